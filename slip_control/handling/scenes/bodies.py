"""Adds the container and the parts to a MuJoCo model, and moves the parts in it."""

from collections.abc import Sequence
from functools import lru_cache

import mujoco
import numpy as np
from scipy.spatial import ConvexHull, QhullError

from slip_control.handling.scenes.parts import Part
from slip_control.handling.scenes.settings import SceneSettings
from slip_control.sim.scene import SOLID_GROUP
from slip_control.sim.shape import Mesh, Shape, convex_hull

CONTAINER = "container"
FLOOR = "container_floor"
FLOOR_M = 0.02
"""The floor's thickness, under z = 0."""
TABLE_MARGIN_M = 0.15
"""How far the table reaches past the area in which parts lie."""
VISUAL_GROUP = 1
HULL_ERROR_M = 0.0005
"""What collides lies at most this far inside the convex piece that it stands for."""
_FEW_CORNERS = 16
_DIRECTIONS = np.random.default_rng(0).normal(size=(300, 3))
_DIRECTIONS /= np.linalg.norm(_DIRECTIONS, axis=1, keepdims=True)
_ROLLING_M = 0.0005
"""Rolling friction of a round primitive. A mesh comes to rest on its facets."""
_SOLID = {
    "contype": 1,
    "conaffinity": 1,
    "group": SOLID_GROUP,
    "solref": [0.008, 1.0],
    "solimp": [0.95, 0.99, 0.001, 0.5, 2],
}
_NO_GRAVCOMP = 1e-12
"""Not zero, or the model would be compiled without what keeps a parked part from falling."""
_PARKING_M = np.array([0.0, 0.0, -50.0])
_Geom = mujoco.mjtGeom


def container_boxes(scene: SceneSettings) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """The middle and the half sizes of the floor and of each wall, by their geoms' names."""
    x, y, z = np.divide(scene.size_m, 2)
    wall = scene.wall_m / 2
    rim = scene.wall_m if scene.container == "bin" else TABLE_MARGIN_M
    boxes = {FLOOR: ([0, 0, -FLOOR_M / 2], [x + rim, y + rim, FLOOR_M / 2])}
    for sign, side in ((1, "+"), (-1, "-")) if scene.container == "bin" else ():
        boxes[f"{CONTAINER}_wall{side}x"] = ([sign * (x + wall), 0, z], [wall, y + rim, z])
        boxes[f"{CONTAINER}_wall{side}y"] = ([0, sign * (y + wall), z], [x, wall, z])
    return {name: (np.array(middle), np.array(half)) for name, (middle, half) in boxes.items()}


def add_scene(
    spec: mujoco.MjSpec,
    parts: Sequence[Part],
    scene: SceneSettings,
    *,
    origin_m: Sequence[float] | np.ndarray = (0.0, 0.0, 0.0),
    visuals: bool = False,
) -> list[str]:
    """Add the fixed body `container` and a free body for each part. Gives the parts' bodies.

    A part's body has its shape's frame. The geoms `BODY_solid0`, ... collide with the part's
    friction. The parts start in a stack over the container; `PartBodies` places or parks them.

    Args:
        origin_m: The middle of the container's floor, in the world.
        visuals: Give each part its full surface too, as the geom `BODY_visual`.
    """
    container = spec.worldbody.add_body(name=CONTAINER, pos=origin_m)
    # Of two geoms, MuJoCo takes the greater friction, which is to be the part's.
    drawn = _SOLID | {"group": 0, "rgba": [0.3, 0.38, 0.5, 1], "friction": [0.1, 0, 0]}
    for name, (middle, half) in container_boxes(scene).items():
        container.add_geom(name=name, type=_Geom.mjGEOM_BOX, pos=middle, size=half, **drawn)
    names = [f"part_{index}" for index in range(len(parts))]
    meshes: dict[int, str] = {}
    height_m = scene.size_m[2]
    for name, part in zip(names, parts, strict=True):
        low_m, high_m = part.shape.bounds[:, 2]
        body = _add_body(spec, name, part, np.add(origin_m, [0, 0, height_m - low_m]))
        height_m += high_m - low_m + 0.002
        solid = _SOLID | {"friction": [part.object.friction, _ROLLING_M, _ROLLING_M]}
        for index, geom in enumerate(_solids(spec, part, meshes)):
            body.add_geom(name=f"{name}_solid{index}", **solid, **geom)
        if visuals:
            seen = _mesh_geom(spec, part.shape.surface, meshes)
            body.add_geom(
                name=f"{name}_visual", contype=0, conaffinity=0, group=VISUAL_GROUP, **seen
            )
    return names


def _add_body(spec: mujoco.MjSpec, name: str, part: Part, place_m: np.ndarray) -> mujoco.MjsBody:
    centre, inertia = part.shape.moments
    gyration, axes = np.linalg.eigh(inertia)
    axes[:, 0] *= np.linalg.det(axes)
    attitude = np.zeros(4)
    mujoco.mju_mat2Quat(attitude, axes.ravel())
    mass_kg = part.object.mass_kg
    body = spec.worldbody.add_body(
        name=name,
        pos=place_m,
        explicitinertial=True,
        mass=mass_kg,
        ipos=centre,
        iquat=attitude,
        inertia=mass_kg * gyration,
        gravcomp=_NO_GRAVCOMP,
    )
    body.add_freejoint(name=name)
    return body


def _solids(spec: mujoco.MjSpec, part: Part, meshes: dict[int, str]) -> list[dict[str, object]]:
    half = part.object.size_m() / 2
    match part.object.shape:
        case "box":
            return [{"type": _Geom.mjGEOM_BOX, "size": half}]
        case "sphere":
            return [{"type": _Geom.mjGEOM_SPHERE, "size": half, "condim": 6}]
        case "capsule":
            size = [half[0], max(half[2] - half[0], 1e-6), 0]
            return [{"type": _Geom.mjGEOM_CAPSULE, "size": size, "condim": 6}]
    return [_mesh_geom(spec, piece, meshes) for piece in contact_pieces(part.shape)]


def _mesh_geom(spec: mujoco.MjSpec, mesh: Mesh, meshes: dict[int, str]) -> dict[str, object]:
    """Parts of one kind share their meshes."""
    if id(mesh) not in meshes:
        meshes[id(mesh)] = f"part_mesh{len(meshes)}"
        spec.add_mesh(
            name=meshes[id(mesh)],
            uservert=mesh.vertices.ravel(),
            userface=mesh.faces.ravel(),
            inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
        )
    return {"type": _Geom.mjGEOM_MESH, "meshname": meshes[id(mesh)]}


@lru_cache(maxsize=256)
def contact_pieces(shape: Shape) -> tuple[Mesh, ...]:
    """Its convex pieces, each with no more corners than it needs to be within `HULL_ERROR_M`."""
    return tuple(map(_coarse, shape.parts))


def _coarse(piece: Mesh) -> Mesh:
    """Qhull leaves out what lies near a face, which could blunt a sharp edge; that is put back."""
    points = piece.vertices
    if len(points) <= _FEW_CORNERS or np.ptp(points @ _DIRECTIONS.T, axis=0).min() < 0.003:
        return piece
    try:
        kept = ConvexHull(points, qhull_options=f"W{0.8 * HULL_ERROR_M}").vertices
    except QhullError:
        return piece
    reach = points @ _DIRECTIONS.T
    short = reach.max(axis=0) - reach[kept].max(axis=0) > 0.8 * HULL_ERROR_M
    return convex_hull(points[np.union1d(kept, reach[:, short].argmax(axis=0))])


class PartBodies:
    """The parts of `add_scene` in a compiled model. Poses are in the container's frame.

    A pose is x, y, z and a quaternion w, x, y, z. Call `mj_forward` after moving parts.

    Attributes:
        ids: Each part's body, shape (n,).
        geoms: For each part, the ids of the geoms with which it collides.
        dofs: Each part's entries of `qvel`, shape (n, 6).
    """

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, names: Sequence[str]) -> None:
        self._model = model
        self._data = data
        self.ids = np.array([model.body(name).id for name in names], int)
        solid = model.geom_group == SOLID_GROUP
        self.geoms = [np.flatnonzero(solid & (model.geom_bodyid == body)) for body in self.ids]
        self.dofs = model.body_dofadr[self.ids, None] + np.arange(6)
        self._coordinates = model.jnt_qposadr[model.body_jntadr[self.ids], None] + np.arange(7)
        self._origin = np.concatenate([model.body(CONTAINER).pos, np.zeros(4)])

    def poses(self) -> np.ndarray:
        """Shape (n, 7)."""
        return self._data.qpos[self._coordinates] - self._origin

    def place(self, index: int, pose: np.ndarray) -> None:
        """Put a part there, at rest. A parked one comes back into the scene."""
        self._data.qpos[self._coordinates[index]] = pose + self._origin
        self._data.qvel[self.dofs[index]] = 0
        self._model.body_gravcomp[self.ids[index]] = _NO_GRAVCOMP

    def place_all(self, poses: np.ndarray) -> None:
        """Put the first parts at `poses`, shape (k, 7), and park the others."""
        for index, pose in enumerate(poses):
            self.place(index, pose)
        for index in range(len(poses), len(self.ids)):
            self.park(index)

    def park(self, index: int) -> None:
        """Take a part out of the scene: it floats far under the floor, and touches nothing."""
        self.place(index, np.array([*(_PARKING_M - [0, 0, index]), 1, 0, 0, 0]))
        self._model.body_gravcomp[self.ids[index]] = 1.0

    def wake(self) -> None:
        """Wake every part, as is needed when one that others lay on is taken away."""
        self._data.qvel[self.dofs[:, 0]] += 1e-12
