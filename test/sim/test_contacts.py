"""The contact reader against MuJoCo's own `mj_contactForce` and `mj_objectVelocity`."""

import mujoco
import numpy as np
import pytest

from slip_control.robot.shadow.description import BIOTAC_LINKS
from slip_control.sim.contacts import Contacts
from slip_control.sim.container import ObjectSettings
from slip_control.sim.scene import SOLID_GROUP
from slip_control.sim.simulator import SimSettings, Simulator
from slip_control.sim.truth import PATCH_RADIUS_M
from slip_control.tactile.biotac.frame import FINGERS

HELD = ObjectSettings(friction=0.8, kinetic_ratio=0.5)
SCENE = """
<mujoco><option cone="elliptic" timestep="0.001"/>
<default><geom contype="0" conaffinity="0"/></default>
<worldbody>
  <geom name="floor" type="plane" size="1 1 1"/>
  <body name="left" pos="0.2 -0.004 0.05"><geom name="left" type="box" size=".05 .004 .01"/></body>
  <body name="right" pos="0.2 0.004 0.05"><geom name="right" type="box" size=".05 .004 .01"/></body>
  {pads}
</worldbody><contact>{pairs}</contact></mujoco>
"""
PAD = """
<body name="rh_{finger}distal" pos="{at}"><freejoint/>
  <geom name="rh_{finger}distal_solid" size="0.01"/>
  <body name="{link}" euler="20 -35 70"/></body>
"""


@pytest.fixture
def scene():
    """A pad on a plane is its contact's second geom; one on two boxes is the first of both."""
    places = ("0 0 0.0105", "0.2 0.0002 0.072", "0 0.3 0.03", "0 0.6 9", "0 0.9 9")
    pads = [
        PAD.format(at=at, finger=finger, link=link)
        for at, finger, link in zip(places, FINGERS, BIOTAC_LINKS, strict=True)
    ]
    pairs = [
        f'<pair geom1="rh_{finger}distal_solid" geom2="{other}" condim="{dimension}"/>'
        for finger, other, dimension in (
            ("ff", "floor", 3),
            ("mf", "left", 3),
            ("mf", "right", 3),
            ("rf", "floor", 1),
        )
    ]
    model = mujoco.MjModel.from_xml_string(SCENE.format(pads="".join(pads), pairs="".join(pairs)))
    data = mujoco.MjData(model)
    data.qvel[[0, 5, 6, 11]] = 0.4, 2.0, 0.2, -1.0
    model.geom_group[:] = SOLID_GROUP
    return model, data, Contacts(model, data, HELD)


def expected(model, data, pad):
    geom = model.geom(f"rh_{FINGERS[pad]}distal_solid").id
    axes = data.body(BIOTAC_LINKS[pad]).xmat.reshape(3, 3)
    velocity, wrench = np.zeros(6), np.zeros(6)
    mujoco.mj_objectVelocity(model, data, mujoco.mjtObj.mjOBJ_GEOM, geom, velocity, 0)
    normal_n, twist, place, shear_n, sides = 0.0, 0.0, np.zeros(3), np.zeros(3), []
    for index, contact in enumerate(data.contact):
        if geom in contact.geom:
            mujoco.mj_contactForce(model, data, index, wrench)
            outward = contact.pos - data.geom_xpos[geom]
            outward /= np.linalg.norm(outward)
            force = wrench[:3] @ contact.frame.reshape(3, 3)
            force *= -np.sign(force @ outward)
            normal_n += wrench[0]
            place += wrench[0] * outward @ axes
            shear_n += (force + wrench[0] * outward) @ axes
            twist -= wrench[0] * velocity[:3] @ outward
            sides.append(contact.geom.tolist().index(geom))
    return normal_n, place, shear_n, twist, tuple(sides)


def test_forces_places_and_twists_agree_with_mujoco_as_contacts_come_and_go(scene):
    model, data, contacts = scene
    met, counts = set(), set()
    for _ in range(150):
        mujoco.mj_step(model, data)
        mujoco.mj_forward(model, data)
        contacts.update()
        counts.add(data.ncon)
        pads = contacts.pads()
        for pad in range(5):
            normal_n, place, shear_n, twist, sides = expected(model, data, pad)
            assert pads.normal_n[pad] == pytest.approx(normal_n, abs=1e-9)
            assert pads.shear_n[pad] == pytest.approx(shear_n, abs=1e-9)
            if len(sides) == 1:
                body = data.body(BIOTAC_LINKS[pad])
                (touch,) = [
                    c
                    for c in data.contact
                    if model.body(body.id).parentid in model.geom_bodyid[c.geom]
                ]
                lever = (touch.pos - body.xpos) @ body.xmat.reshape(3, 3)
                torque_nm = np.cross(lever, pads.force_n[pad])
                assert pads.torque_nm[pad] == pytest.approx(torque_nm, abs=1e-9)
            if normal_n > 1e-3:
                met.add(sides)
                assert pads.place[pad] == pytest.approx(place / np.linalg.norm(place), abs=1e-5)
                assert pads.twist_rad_s[pad] == pytest.approx(twist / normal_n, abs=1e-4)
    assert {(1,), (0, 0)} <= met
    assert {0, 1, 4} <= counts


def test_friction_falls_on_every_pair_of_a_sliding_pad(scene):
    model, data, contacts = scene
    assert model.pair_friction[:, :2] == pytest.approx(0.8)
    while contacts.now.normal_n[1] == 0:
        mujoco.mj_step(model, data)
        contacts.update()
    middle = model.geom("rh_mfdistal_solid").id
    its_pairs = (model.pair_geom1 == middle) | (model.pair_geom2 == middle)
    assert its_pairs.sum() == 2
    assert contacts.now.speed_m_s[1] == pytest.approx(0.2, rel=0.05)
    assert model.pair_friction[its_pairs, :2] == pytest.approx(0.4)
    assert contacts.now.friction[1] == pytest.approx(0.8), "the step just taken was still static"


@pytest.mark.parametrize(("share", "twists"), [(0.9, False), (1.1, True)])
def test_a_pad_twists_at_friction_times_force_times_the_patch_radius(share, twists):
    held = ObjectSettings(friction=0.5, kinetic_ratio=1)
    sim = Simulator(SimSettings(object=held), 0)
    pair, option = sim.model.pair("ff"), sim.model.opt
    pads = "".join(
        f'<body name="{pad.link}" pos="0 {0.1 * index} 0">'
        f'<body name="{pad.body}"><geom name="{pad.name}" size="0.01" group="3"/></body></body>'
        for index, pad in enumerate(sim.robot.hand.pads)
    )
    model = mujoco.MjModel.from_xml_string(f"""<mujoco>
      <option timestep="0.001" cone="elliptic" impratio="{option.impratio}" tolerance="1e-12"/>
      <default><geom contype="0" conaffinity="0"/></default>
      <worldbody>{pads}<body pos="0 0 0.06"><joint type="slide"/><joint/>
        <geom name="ball" size="0.05" mass="0.2"/></body></worldbody>
      <contact><pair geom1="ff" geom2="ball" condim="{pair.dim[0]}"/></contact></mujoco>""")
    data = mujoco.MjData(model)
    contacts, limit_nm = Contacts(model, data, held), 0.5 * 0.2 * 9.81 * PATCH_RADIUS_M
    for step in range(2000):
        data.qfrc_applied[1] = share * limit_nm * (step > 500)
        mujoco.mj_step(model, data)
        contacts.update()
    assert (contacts.now.twist_rad_s[0] > 0.5) if twists else abs(data.qpos[1]) < 0.005
    assert contacts.torsion_nm[0] == pytest.approx(min(share, 1) * limit_nm, rel=0.05)
