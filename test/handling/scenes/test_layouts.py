import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from slip_control.errors import InputError
from slip_control.handling import scenes
from slip_control.handling.scenes import SceneSettings, lay_out
from slip_control.handling.scenes.pile import turned
from slip_control.sim.shape import depth_in

AWKWARD = [
    "ball:50mm",
    "capsule:25,90mm",
    "cylinder:60,90mm=0.4",
    "box:80,50,1.5mm",
    "box:9,9,4mm=0.002",
]


def kinds(*texts):
    return scenes.load_parts(texts, scenes.CellScenario())


def in_a_cell(parts, scene, poses):
    """With a trial's solver and a finer step, no drag and no sleeping, away from the origin."""
    spec = mujoco.MjSpec()
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.option.impratio = 1e5
    spec.option.tolerance = 1e-12
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    names = scenes.add_scene(spec, parts, scene, origin_m=(0.6, 0.1, 0.7), visuals=True)
    model = spec.compile()
    data = mujoco.MjData(model)
    bodies = scenes.PartBodies(model, data, names)
    bodies.place_all(poses)
    return model, data, bodies


@pytest.mark.parametrize("container", ["bin", "table"])
def test_thrown_parts_rest_inside_and_apart(container):
    scene = SceneSettings(container=container, spread=0.3)
    moved_m, stacked = [], 0
    for seed in range(3):
        rng = np.random.default_rng(seed)
        parts = [scenes.random_part(rng) for _ in range(5)]
        parts = scenes.draw_parts(kinds(*AWKWARD), 3, rng) + parts
        poses = lay_out(parts, scene, rng)
        points = [
            turned(part.shape.surface.sample(300), pose)
            for part, pose in zip(parts, poses, strict=True)
        ]
        for index, (part, pose) in enumerate(zip(parts, poses, strict=True)):
            assert (np.abs(turned(part.shape.moments[0][None], pose)[0, :2]) < (0.2, 0.15)).all()
            assert points[index][:, 2].min() > -0.0015
            others = np.vstack(points[:index] + points[index + 1 :])
            local = Rotation.from_quat(np.roll(pose[3:], -1)).inv().apply(others - pose[:3])
            assert max(depth_in(piece, local).max() for piece in part.shape.parts) < 0.002
        stacked += sum(own[:, 2].min() > 0.005 for own in points)
        model, data, bodies = in_a_cell(parts, scene, poses)
        mujoco.mj_step(model, data, 150)
        moved_m += np.linalg.norm((bodies.poses() - poses)[:, :3], axis=1).tolist()
    assert np.percentile(moved_m, 90) < 0.001
    assert stacked or container == "table"


def test_a_seed_gives_one_scene_and_its_stages():
    parts, scene = kinds("generated:0-3"), SceneSettings()
    stages = scenes.lay_out_in_stages(parts, scene, np.random.default_rng(1))
    assert [len(stage) for stage in stages] == [1, 2, 3, 4]
    assert np.array_equal(stages[-1], lay_out(parts, scene, np.random.default_rng(1)))
    assert not np.allclose(stages[-1], lay_out(parts, scene, np.random.default_rng(2)))


def test_a_parked_part_stays_away_and_comes_back():
    model, data, bodies = in_a_cell(kinds("ball:50mm") * 3, SceneSettings(), np.empty((0, 7)))
    parked = bodies.poses()
    bodies.place(1, np.array([0, 0, 0.05, 1, 0, 0, 0]))
    mujoco.mj_step(model, data, 250)
    assert bodies.poses()[[0, 2]] == pytest.approx(parked[[0, 2]])
    assert bodies.poses()[1, :3] == pytest.approx([0, 0, 0.025], abs=3e-4)


@pytest.mark.parametrize(("layout", "shift"), [("regular", 0), ("quincunx", 0.04)])
def test_a_mosaic_has_its_spacing_and_orientation(layout, shift):
    scene = SceneSettings(
        layout=layout,
        rows=2,
        columns=3,
        row_spacing_m=0.1,
        column_spacing_m=0.08,
        orientation_deg=(90, 0, 0),
    )
    poses = lay_out(kinds("box:50,30,70mm") * 6, scene, np.random.default_rng(0))
    rows = ((-shift / 2, -0.05), (shift / 2, 0.05))
    expected = [
        (x + start, y, 0.015, 0.5**0.5, 0.5**0.5, 0, 0)
        for start, y in rows
        for x in (-0.08, 0, 0.08)
    ]
    assert poses == pytest.approx(np.array(expected), abs=2e-4)


def test_a_mosaic_fills_its_tolerances_and_keeps_them():
    parts, rng = kinds("box:30,20,10mm") * 40, np.random.default_rng(0)
    exact = lay_out(parts, SceneSettings(layout="regular"), rng)
    loose = SceneSettings(layout="regular", place_tolerance_m=0.004, angle_tolerance_deg=(0, 0, 15))
    poses = lay_out(parts, loose, rng)
    off = np.column_stack(
        [(poses - exact)[:, :2] / 0.004, 2 * np.arcsin(poses[:, 6]) / np.radians(15)]
    )
    assert np.abs(off).max() < 1.01
    assert (off.max(axis=0) > 0.6).all()
    assert (off.min(axis=0) < -0.6).all()


@pytest.mark.parametrize(
    ("text", "count", "settings", "cause"),
    [
        ("box:90,90,90mm", 1, {"size_m": (0.08, 0.08, 0.1)}, "90 x 90 x 90 mm, and does not fit"),
        ("ball:70mm", 9, {"size_m": (0.1, 0.1, 0.02), "container": "table"}, "table is full after"),
        (
            "ball:50mm",
            2,
            {"layout": "regular", "rows": 1, "column_spacing_m": 0.04},
            "1 .* overlaps part 2",
        ),
        (
            "ball:50mm",
            2,
            {"layout": "regular", "rows": 1, "column_spacing_m": 0.37},
            "mm past the bin's wall",
        ),
        ("ball:50mm", 5, {"layout": "quincunx", "rows": 2, "columns": 2}, "no room for 5 parts"),
        ("ball:50mm", 201, {}, "the limit for a scene"),
    ],
)
def test_what_does_not_fit_is_refused(text, count, settings, cause):
    with pytest.raises(InputError, match=cause):
        lay_out(kinds(text) * count, SceneSettings(**settings), np.random.default_rng(0))
