import mujoco
import numpy as np
import pytest

from slip_control.sim.container import BODY
from slip_control.sim.scene import build_model
from slip_control.sim.simulator import SimSettings


@pytest.mark.parametrize(("restitution", "expected"), [(None, 0.1), (0.3, 0.3), (0.8, 0.8)])
def test_the_cup_bounces_on_its_stand_to_the_height_that_restitution_gives(restitution, expected):
    settings = SimSettings(object={"restitution": restitution})
    model = build_model(settings.object, settings.hand, settings.lab)
    data = mujoco.MjData(model)
    data.qpos[:30] = settings.grasp.home()
    model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_ACTUATION
    pose = data.joint(BODY).qpos
    rest_m, heights = pose[2], []
    pose[2] += 0.1
    for _ in range(300):
        mujoco.mj_step(model, data)
        heights.append(pose[2] - rest_m)
    rebound = np.sqrt(max(*heights[150:], 0) / 0.1)
    assert rebound < expected if restitution is None else abs(rebound - expected) < 0.05
