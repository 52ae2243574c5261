"""Makes triangles from a scanner or a CAD export into a closed surface that winds outwards.

trimesh is an extra and slow to import, so it is imported on first use.
"""

from collections import defaultdict
from typing import Any

import numpy as np
from scipy.sparse import coo_matrix

from slip_control.sim.shape import Mesh, convex_hull, depth_in

_MERGE_TOLERANCE = 1e-6
"""Vertices this close are one, as a share of the mesh's length."""
_LEAST_AREA_SHARE = 0.002
"""A connected component with less of the area is a scanner's noise."""


def repaired(mesh: Mesh) -> tuple[Mesh, list[str]]:
    """The watertight mesh, and a few words for each kind of fault that was repaired."""
    merged = _merge_vertices(mesh)
    vertices, faces = np.array(merged.vertices), np.array(merged.faces)
    if not len(faces):
        return Mesh(vertices, faces), []
    notes = []
    component, flipped = _oriented_components(merged)
    faces[flipped] = faces[flipped, ::-1]
    areas = np.bincount(component, merged.area_faces)
    kept = np.flatnonzero(areas >= min(_LEAST_AREA_SHARE * areas.sum(), areas.max()))
    if specks := len(np.unique(component)) - len(kept):
        notes.append(f"dropped {_counted(specks, 'loose speck')}")
    solids: list[Mesh] = []
    holes = turned = 0
    for index in kept[np.argsort(-areas[kept])]:
        own = component == index
        solid, count = _fill_holes(Mesh(vertices, faces[own]))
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
    return concatenate(solids), notes


def concatenate(meshes: list[Mesh]) -> Mesh:
    """One mesh that holds all their vertices and triangles."""
    from trimesh.util import append_faces

    return Mesh(*append_faces(*zip(*meshes, strict=True)))


def separate(mesh: Mesh) -> list[Mesh]:
    """A repaired mesh's connected components, without its sealed cavities."""
    component = _oriented_components(_as_trimesh(mesh))[0]
    parts = (Mesh(mesh.vertices, mesh.faces[component == one]) for one in np.unique(component))
    solids = [_fill_holes(part)[0] for part in parts]
    return [solid for solid in solids if solid.volume() > 0]


def _as_trimesh(mesh: Mesh) -> Any:
    from trimesh import Trimesh

    return Trimesh(mesh.vertices, mesh.faces, process=False)


def _merge_vertices(mesh: Mesh) -> Any:
    """An STL file repeats each corner for every triangle. Drops empty and repeated triangles.

    Unlike `Trimesh.merge_vertices`, this sorts the vertices, so the same shape from any format
    has the same convex parts.
    """
    cells = np.round(mesh.vertices / (_MERGE_TOLERANCE * np.ptp(mesh.vertices, axis=0).max()))
    _, first, same = np.unique(cells + 0.0, axis=0, return_index=True, return_inverse=True)
    faces = same.ravel()[mesh.faces]
    distinct = (faces != np.roll(faces, 1, axis=1)).all(axis=1)
    merged = _as_trimesh(Mesh(mesh.vertices[first], faces[distinct]))
    merged.update_faces(merged.unique_faces())
    return merged


def _edge_keys(surface: Any) -> np.ndarray:
    """A number for each of `surface.edges`, which ignores its direction."""
    return surface.edges_sorted @ (len(surface.vertices), 1)


def _shared_edges(surface: Any) -> np.ndarray:
    """The pairs of `surface.edges` that coincide, shape (n, 2).

    `Trimesh.face_adjacency` leaves out edges of more than two triangles, which scans often have.
    """
    keys = _edge_keys(surface)
    order = np.argsort(keys)
    same = np.flatnonzero(np.diff(keys[order]) == 0)
    return np.column_stack([order[same], order[same + 1]])


def _oriented_components(surface: Any) -> tuple[np.ndarray, np.ndarray]:
    """Each triangle's connected component, and whether to flip it to agree with its neighbours.

    The graph has a node for either side of each triangle, so a component falls into two. This is
    over 100 times faster on a scan than `trimesh.repair.fix_winding`.
    """
    from scipy.sparse.csgraph import connected_components  # A trial never needs it.

    count = len(surface.faces)
    shared = _shared_edges(surface)
    pairs, starts = surface.edges_face[shared], surface.edges[shared, 0]
    clash = starts[:, 0] == starts[:, 1]
    rows = np.concatenate([pairs[:, 0], pairs[:, 0] + count])
    columns = np.concatenate([pairs[:, 1] + count * clash, pairs[:, 1] + count * ~clash])
    graph = coo_matrix((np.ones(len(rows)), (rows, columns)), shape=(2 * count, 2 * count))
    front, back = connected_components(graph, directed=False)[1].reshape(2, count)
    return np.minimum(front, back), front > back


def _fill_holes(mesh: Mesh) -> tuple[Mesh, int]:
    """Cap each boundary loop with a fan of triangles about its centroid, and count the loops.

    `Trimesh.fill_holes` closes only triangles and quadrilaterals.
    """
    surface = _as_trimesh(mesh)
    surface.remove_unreferenced_vertices()
    vertices = np.array(surface.vertices)
    _, first, counts = np.unique(_edge_keys(surface), return_index=True, return_counts=True)
    onward = defaultdict(list)
    for start, end in surface.edges[first[counts == 1]].tolist():
        onward[start].append(end)
    centroids: list[np.ndarray] = []
    caps = []
    for start in list(onward):
        while onward[start]:
            loop = [start, onward[start].pop()]
            while loop[-1] != start and onward[loop[-1]]:
                loop.append(onward[loop[-1]].pop())
            centre = len(vertices) + len(centroids)
            caps += [(loop[at + 1], loop[at], centre) for at in range(len(loop) - 1)]
            centroids.append(vertices[loop[1:]].mean(axis=0))
    faces = np.vstack([np.array(surface.faces), *caps])
    return Mesh(np.vstack([vertices, *centroids]), faces), len(centroids)


def _is_inside(piece: Mesh, outer: Mesh) -> bool:
    return outer.volume() > 1.001 * piece.volume() and bool(
        (depth_in(convex_hull(outer.vertices), piece.vertices) > 0).all()
    )


def _counted(count: int, thing: str) -> str:
    return f"{count} {thing}{'' if count == 1 else 's'}"
