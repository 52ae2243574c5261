"""The scene as one MJCF text that MuJoCo's own tools open."""

import mujoco

from slip_control.sim import scene
from slip_control.sim.arm_planner import Reach
from slip_control.sim.settings import SimSettings

VERSION = 1


def scene_mjcf(settings: SimSettings, name: str) -> str:
    """Meshes are written into it. Its keyframes are `home` and, within reach, `pregrasp`."""
    robot = settings.robot.load()
    parts = settings.object, settings.hand, settings.lab, robot
    spec, model = scene.build_spec(*parts, visuals=True), scene.build_model(*parts, visuals=True)
    spec.modelname = "".join(letter for letter in name if letter.isprintable())
    spec.add_numeric(name="slip_control_version", data=[VERSION], size=1)
    tuned = {
        frozenset(model.geom(geom).name for geom in geoms): solref
        for *geoms, solref in zip(
            model.pair_geom1, model.pair_geom2, model.pair_solref, strict=True
        )
    }
    for pair in spec.pairs:
        pair.solref = tuned[frozenset((pair.geomname1, pair.geomname2))]

    grasp, data = settings.grasp, mujoco.MjData(model)
    poses = {"home": grasp.home(robot)}
    palm = grasp.palm_pose(settings.lab.object_centre(settings.object.height_m))
    if grasp.taught_arm_rad:
        poses["pregrasp"] = grasp.reference(robot)
    elif (path := Reach(model, robot).line(grasp.home(robot), palm)) is not None:
        poses["pregrasp"] = path[-1]
    for key, joints in poses.items():
        data.qpos[: len(joints)] = joints
        mujoco.mj_forward(model, data)
        targets = data.actuator_length.copy()
        spec.add_key(
            name=key, qpos=data.qpos, ctrl=targets, act=targets[model.actuator_actadr >= 0]
        )
    spec.compile()
    return str(spec.to_xml())
