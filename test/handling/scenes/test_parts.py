import pickle
from pathlib import Path

import numpy as np
import pytest

from slip_control.errors import InputError
from slip_control.handling import scenes
from slip_control.handling.scenes import CellScenario, load_cell_scenario, load_parts
from slip_control.handling.scenes.bodies import HULL_ERROR_M, contact_pieces
from slip_control.handling.scenes.parts import generated_part
from slip_control.sim.generated import KINDS
from slip_control.sim.shape import depth_in, primitive
from slip_control.trials.scenario import load_scenario, setting_fields, setting_meaning

PARTS_FILE = str(Path(__file__).parents[2] / "stored" / "parts_v1.yaml")


@pytest.mark.parametrize("kind", range(len(KINDS)), ids=KINDS)
def test_a_generated_part_is_closed_and_filled_by_its_pieces(kind):
    for number in range(kind, 100, len(KINDS)):
        part = generated_part(number)
        surface, pieces = part.shape.surface, part.shape.parts
        edges = np.stack([surface.faces, np.roll(surface.faces, -1, axis=1)], axis=-1).reshape(
            -1, 2
        )
        assert sorted(edges.tolist()) == sorted(edges[:, ::-1].tolist())
        volume = sum(piece.volume() for piece in pieces)
        assert volume == pytest.approx(surface.volume(), rel=0.25 if KINDS[kind] == "cup" else 1e-3)
        assert 0.025 <= part.object.size_m().max() <= 0.2
        assert 0.015 <= part.object.mass_kg <= 0.6
        assert 0.5 <= part.object.friction <= 1
    points = surface.sample(200)
    depths = np.max([depth_in(piece, points) for piece in contact_pieces(part.shape)], axis=0)
    assert -1.5 * HULL_ERROR_M < depths.min() <= depths.max() < 0.0015


def test_a_generated_part_never_changes_and_needs_no_file():
    part = generated_part(17)
    assert (part.name, part.object.mass_kg) == ("channel_17", 0.2817)
    assert part.object.size_m() == pytest.approx([0.117, 0.099, 0.044], abs=5e-4)
    assert len(pickle.dumps(part)) < 3000
    assert load_parts(["generated:17"], CellScenario()) == [part]
    scenario = load_scenario("rigid_cup", ["object.mesh=generated:17"], any_grasp=True)
    assert (scenario.files(), scenario.object.height_m) == ({}, part.object.height_m)


def test_a_setting_comes_from_the_first_place_that_has_it():
    def masses(*overrides):
        texts = ["ball:30mm=0.2", PARTS_FILE, "ball:40mm"]
        scenario = CellScenario.from_dict(load_cell_scenario(overrides).as_dict(), "stored")
        return {part.name: part.object.mass_kg for part in load_parts(texts, scenario)}

    assert masses() == {"sphere": 0.2, "block": 0.37, "cup_6": 0.0283, "sphere_4": 0.05}
    assert list(masses("object.mass_kg=0.05").values()) == [0.2, 0.05, 0.05, 0.05]


def test_parts_are_drawn_by_their_frequencies():
    block, cup = load_parts([PARTS_FILE], CellScenario())
    assert (block.look.finish, block.object.crush_force_n) == ("steel", 200)
    drawn = scenes.draw_parts([block, cup], 2000, np.random.default_rng(0))
    assert sum(part is block for part in drawn) == pytest.approx(1500, abs=80)


def test_a_thin_small_mesh_is_found_beside_its_parts_file(tmp_path):
    pytest.importorskip("trimesh")
    mesh = primitive("box", np.array([12.0, 10.0, 1.0])).surface
    lines = [f"v {x} {y} {z}" for x, y, z in mesh.vertices]
    (tmp_path / "shim.obj").write_text(
        "\n".join(lines + [f"f {a} {b} {c}" for a, b, c in mesh.faces + 1])
    )
    (tmp_path / "parts.yaml").write_text("parts: [{mesh: shim.obj=0.001}]")
    (shim,) = load_parts([str(tmp_path / "parts.yaml")], CellScenario())
    assert (shim.name, shim.object.mass_kg) == ("shim", 0.001)
    assert shim.object.size_m() == pytest.approx([0.012, 0.01, 0.001])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("- ball", "must hold a list of parts"),
        ("parts: []", "parts: .*at least 1"),
        ("{version: 2, parts: [{mesh: ball}]}", "upgrade"),
        ("parts: [{name: a}]", "parts.0.mesh: is required"),
        ("parts: [{mesh: ball}, {mesh: gone.stl}]", "parts.1.mesh: .*gone.stl: cannot be read"),
        ("parts: [{mesh: parts.yaml}]", "parts.0.mesh: .*cannot list another"),
        ("parts: [{mesh: 'generated:x'}]", "whole number"),
        ("parts: [{mesh: 'generated:0-99999'}]", "the limit for the parts"),
        ("parts: [{mesh: ball=heavy}]", "object.mass_kg: must be a valid number"),
        ("parts: [{mesh: ball, object: {friction: 9}}]", "parts.0.object.friction: must be less"),
        (
            "parts: [{mesh: ball, object: {height_m: 0.1}}]",
            "parts.0.object.height_m: cannot be set",
        ),
        ("parts: [{mesh: ball, frequency: 0}]", "parts.0.frequency"),
    ],
)
def test_a_faulty_parts_file_is_refused(tmp_path, content, cause):
    (tmp_path / "parts.yaml").write_text(content)
    with pytest.raises(InputError, match=cause):
        load_parts([str(tmp_path / "parts.yaml")], CellScenario())


def test_a_cell_has_more_settings_than_a_trial(cli, tmp_path):
    cell = load_cell_scenario(["scene={layout: Quincunx}", "camera.model=zed2i_2.1mm"])
    assert (cell.robot.hand, cell.scene.layout, cell.files()) == ("parallel_jaw", "quincunx", {})
    assert all(setting_meaning(key, CellScenario) for key in setting_fields(CellScenario))
    with pytest.raises(InputError, match=r"did you mean scene\.layout"):
        load_cell_scenario(["scene.layuot=regular"])
    with pytest.raises(InputError, match="unknown setting"):
        load_scenario("rigid_cup", ["scene.layout=regular"])
    (tmp_path / "cell.yaml").write_text(cli("settings", "--cell", "--set", "scene.rows=3")[1])
    assert load_cell_scenario((), tmp_path / "cell.yaml").scene == scenes.SceneSettings(rows=3)
