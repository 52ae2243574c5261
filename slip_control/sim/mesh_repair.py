"""Makes triangles from a scanner or a CAD export into a closed surface that winds outwards."""

from collections import defaultdict

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from slip_control.sim.shape import Mesh, convex_hull, depth_in, is_open_above, landing

_SAME_POINT = 1e-6
"""Of the mesh's length."""
_BRIM_M = 0.001
_SPECK = 0.002
"""A loose piece with less than this share of the area is a scanner's noise."""


def repaired(mesh: Mesh) -> tuple[Mesh, list[str]]:
    """The mended mesh, and a few words for each kind of fault that was mended."""
    vertices, faces = _welded(mesh)
    if not len(faces):
        return Mesh(vertices, faces), []
    notes = []
    piece, flipped = _pieces(faces)
    faces[flipped] = faces[flipped, ::-1]
    areas = np.bincount(piece, np.linalg.norm(Mesh(vertices, faces).area_vectors(), axis=1))
    kept = np.flatnonzero(areas >= min(_SPECK * areas.sum(), areas.max()))
    if specks := len(np.unique(piece)) - len(kept):
        notes.append(f"dropped {_counted(specks, 'loose speck')}")
    solids: list[Mesh] = []
    holes = turned = 0
    for index in kept[np.argsort(-areas[kept])]:
        own = piece == index
        solid, count = _closed(Mesh(vertices, faces[own]))
        holes += count
        if inward := solid.volume() < 0:
            solid = Mesh(solid.vertices, solid.faces[:, ::-1])
        if solids and _is_inside(solid, solids[0]) and (flipped[own] != inward).all():
            solid = Mesh(solid.vertices, solid.faces[:, ::-1])  # A sealed cavity.
        else:
            turned += int(np.count_nonzero(flipped[own] != inward))
        solids.append(solid)
    if holes:
        notes.append(f"is open; closed {_counted(holes, 'hole')}")
    if turned:
        notes.append(f"turned {_counted(turned, 'triangle')} that faced inwards")
    starts = np.cumsum([0] + [len(solid.vertices) for solid in solids])
    faces = np.vstack([solid.faces + start for solid, start in zip(solids, starts, strict=False)])
    return Mesh(np.vstack([solid.vertices for solid in solids]), faces), notes


def separate(mesh: Mesh) -> list[Mesh]:
    """A repaired mesh's connected pieces, without its sealed cavities."""
    piece = _pieces(mesh.faces)[0]
    solids = [_closed(Mesh(mesh.vertices, mesh.faces[piece == one]))[0] for one in np.unique(piece)]
    return [solid for solid in solids if solid.volume() > 0]


def filled(mesh: Mesh) -> Mesh:
    """A vessel about the z axis, filled to its brim; anything else as it is."""
    if not is_open_above(mesh, np.zeros(2)):
        return mesh
    edges, keys = _edges(mesh.faces)
    heights = mesh.vertices[:, 2]
    brim = heights > heights.max() - _BRIM_M
    one, other = _neighbours(keys)
    middles = mesh.vertices[edges[one]].mean(axis=1)
    within = ~brim[edges[one]].all(axis=1) & (depth_in(convex_hull(mesh.vertices), middles) > 1e-4)
    links = (np.ones(within.sum()), (one[within] // 3, other[within] // 3))
    region = connected_components(coo_matrix(links, (len(mesh.faces),) * 2), directed=False)[1]
    lining = region == region[landing(mesh, np.zeros(2))[0]]
    rim = edges[one[lining[one // 3] != lining[other // 3]]]
    if not len(rim) or np.ptp(heights[rim]) > 0.1 * np.ptp(heights):
        return mesh  # The lining runs on into the outside, as at a spout.
    solid = _closed(Mesh(mesh.vertices, mesh.faces[~lining]))[0]
    return solid if solid.volume() > mesh.volume() else mesh


def is_manifold(mesh: Mesh) -> bool:
    """Whether every edge joins exactly two triangles."""
    return bool((np.unique(_edges(mesh.faces)[1], return_counts=True)[1] == 2).all())


def _neighbours(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pairs of directed edges that lie on each other."""
    order = np.argsort(keys)
    shared = np.flatnonzero(np.diff(keys[order]) == 0)
    return order[shared], order[shared + 1]


def _welded(mesh: Mesh) -> Mesh:
    """An STL file repeats each corner for every triangle. Drops empty and repeated triangles."""
    cells = np.round(mesh.vertices / (_SAME_POINT * np.ptp(mesh.vertices, axis=0).max()))
    _, first, same = np.unique(cells + 0.0, axis=0, return_index=True, return_inverse=True)
    faces = same.ravel()[mesh.faces]
    faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
    _, once = np.unique(np.sort(faces, axis=1), axis=0, return_index=True)
    return Mesh(mesh.vertices[first], faces[np.sort(once)])


def _edges(faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each triangle's three directed edges, shape (3k, 2), and a key that ignores direction."""
    edges = np.stack([faces, np.roll(faces, -1, axis=1)], axis=-1).reshape(-1, 2).astype(np.int64)
    return edges, edges.min(axis=1) * (faces.max() + 1) + edges.max(axis=1)


def _pieces(faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each triangle's connected piece, and whether to turn it to agree with its neighbours.

    The graph has a node for either side of each triangle, so a piece falls into two components.
    """
    edges, keys = _edges(faces)
    (one, other), count = _neighbours(keys), len(faces)
    clash = edges[one, 0] == edges[other, 0]
    rows = np.concatenate([one // 3, one // 3 + count])
    columns = np.concatenate([other // 3 + count * clash, other // 3 + count * ~clash])
    graph = coo_matrix((np.ones(len(rows)), (rows, columns)), shape=(2 * count, 2 * count))
    front, back = connected_components(graph, directed=False)[1].reshape(2, count)
    return np.minimum(front, back), front > back


def _closed(mesh: Mesh) -> tuple[Mesh, int]:
    """Caps each rim with a fan of triangles about its middle. Also gives the number of rims."""
    used, faces = np.unique(mesh.faces, return_inverse=True)
    vertices, faces = mesh.vertices[used], faces.reshape(-1, 3)
    edges, keys = _edges(faces)
    _, first, counts = np.unique(keys, return_index=True, return_counts=True)
    onward = defaultdict(list)
    for start, end in edges[first[counts == 1]].tolist():
        onward[start].append(end)
    middles: list[np.ndarray] = []
    caps = []
    for start in list(onward):
        while onward[start]:
            rim = [start, onward[start].pop()]
            while rim[-1] != start and onward[rim[-1]]:
                rim.append(onward[rim[-1]].pop())
            middle = len(vertices) + len(middles)
            caps += [(rim[at + 1], rim[at], middle) for at in range(len(rim) - 1)]
            middles.append(vertices[rim[1:]].mean(axis=0))
    return Mesh(np.vstack([vertices, *middles]), np.vstack([faces, *caps])), len(middles)


def _is_inside(piece: Mesh, outer: Mesh) -> bool:
    return outer.volume() > 1.001 * piece.volume() and bool(
        (depth_in(convex_hull(outer.vertices), piece.vertices) > 0).all()
    )


def _counted(count: int, thing: str) -> str:
    return f"{count} {thing}{'' if count == 1 else 's'}"
