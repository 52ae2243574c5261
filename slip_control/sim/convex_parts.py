"""Splits a concave mesh into convex parts with CoACD, and keeps the result on disk."""

import contextlib
import hashlib
import logging
import os
import tempfile
import zipfile
from pathlib import Path

import numpy as np
from scipy.spatial import QhullError

from slip_control.extras import require_extra
from slip_control.sim.mesh_repair import filled, is_manifold, separate
from slip_control.sim.shape import Mesh, convex_hull, depth_in

VERSION = 1
CONVEX_WITHIN_M = 0.001
"""A surface that is nowhere deeper than this under its hull is taken as that hull."""
_TOLERANCE_M = 0.003
_MOST_PIECES = 12
_SEARCH = {
    "merge": False,
    "resolution": 1000,
    "mcts_nodes": 8,
    "mcts_iterations": 30,
    "mcts_max_depth": 2,
    "seed": 0,
}


def cache_folder() -> Path:
    root = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(root) / "slip_control" / "convex_parts"


def convex_parts(mesh: Mesh, name: str) -> tuple[Mesh, ...]:
    """The cache is keyed by the triangles themselves, so a changed file is split afresh.

    Fingers stay outside a vessel, so it is split as a solid. Its thin wall would fall into dozens
    of slivers, whose seams a sliding fingertip would feel.
    """
    hull, pieces = convex_hull(mesh.vertices), [filled(piece) for piece in separate(mesh)]
    if all(_lies_on(piece, hull) for piece in pieces):
        return (hull,)
    digest = hashlib.sha256(repr((VERSION, _TOLERANCE_M, _SEARCH)).encode())
    digest.update((mesh.vertices.round(7) + 0.0).tobytes() + mesh.faces.astype(np.int64).tobytes())
    path = cache_folder() / f"{digest.hexdigest()[:32]}.npz"
    if (clouds := _recall(path)) is None:
        require_extra(f"{name}, which is concave,", "grasp", "coacd")
        logging.getLogger(__name__).warning("%s: splitting it into convex parts, once", name)
        pieces = pieces if len(pieces) <= _MOST_PIECES else [mesh]
        clouds = [cloud for piece in pieces for cloud in _split(piece, piece is not mesh)]
        _keep(path, clouds)
    parts = []
    for cloud in clouds:
        with contextlib.suppress(QhullError):  # A flat sliver.
            parts.append(convex_hull(cloud))
    return tuple(part for part in parts if part.volume() > 1e-10) or (hull,)


def _lies_on(mesh: Mesh, hull: Mesh) -> bool:
    return bool(depth_in(hull, mesh.sample(4000)).max() < CONVEX_WITHIN_M)


def _split(mesh: Mesh, one_piece: bool) -> list[np.ndarray]:
    import coacd

    if _lies_on(mesh, convex_hull(mesh.vertices)):
        return [mesh.vertices]
    # Remeshing swells the surface a little, so it is kept for what CoACD cannot cut otherwise.
    remesh = "auto" if one_piece and is_manifold(mesh) else "on"
    coacd.set_log_level("off")
    # CoACD scales the mesh to a length of 2.
    threshold = np.clip(2 * _TOLERANCE_M / np.ptp(mesh.vertices, axis=0).max(), 0.03, 0.15)
    found = coacd.run_coacd(coacd.Mesh(*mesh), float(threshold), preprocess_mode=remesh, **_SEARCH)
    return [vertices for vertices, _ in found]


def _recall(path: Path) -> list[np.ndarray] | None:
    """None for a file that is missing, damaged or of another version."""
    try:
        with path.open("rb") as file, np.load(file) as stored:
            if stored["version"] == VERSION:
                return np.split(stored["vertices"], stored["ends"][:-1])
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        pass
    return None


def _keep(path: Path, clouds: list[np.ndarray]) -> None:
    """A cache that cannot be written only costs time."""
    with contextlib.suppress(OSError, ValueError):
        path.parent.mkdir(parents=True, exist_ok=True)
        ends = np.cumsum([len(cloud) for cloud in clouds])
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            scratch = Path(folder, path.name)
            np.savez(scratch, version=VERSION, vertices=np.vstack(clouds), ends=ends)
            scratch.replace(path)
