import numpy as np
import pytest

from slip_control.errors import InputError
from slip_control.handling.picking.cell import Cell
from slip_control.handling.picking.reward import reward_of

gymnasium = pytest.importorskip("gymnasium")
from gymnasium.utils.env_checker import check_env  # noqa: E402

from slip_control.learning.envs import PICK_ID  # noqa: E402

CUBE = "box:40,40,40mm"


def make(**chosen):
    return gymnasium.make(PICK_ID, **chosen).unwrapped


def test_it_passes_gymnasium_s_checker():
    """With so many rows, nearly every sampled action is masked out, which is quick."""
    env = make(parts=CUBE, count=1, settings={"pick.candidates": 200})
    env.action_space.seed(0)
    check_env(env, skip_render_check=True)


def test_an_episode_is_the_command_s_scene_and_ends_when_it_is_empty():
    env = make(parts=[CUBE], count="1:1", render_mode="rgb_array")
    seen, _ = env.reset(seed=3)
    same = Cell(env.scenario, env.cell.parts, 3).offer()
    mask = env.action_masks()
    assert seen["features"][mask] == pytest.approx(same.table(), abs=1e-5)
    assert not seen["features"][~mask].any()
    assert np.unique(seen["heights"].round(3)).tolist().count(np.float32(0.04)) == 1
    before = env.render()

    _, reward, over, _, info = env.step(len(mask) - 1)
    assert (reward, over, info["attempt"], env.cell.log) == (-1, False, None, [])
    with pytest.raises(InputError, match="must be a whole number from 0 to"):
        env.step(len(mask))
    while not over:
        seen, reward, over, _, info = env.step(0)
        assert reward == reward_of(info["attempt"])
    assert (info["remaining"], info["left"], seen["action_mask"].any()) == (0, {}, False)
    assert (env.render() != before).any()
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)


def test_each_episode_has_new_parts_and_idling_is_cut_short():
    env = make(count=2, settings={"object.mass_kg": 0.1, "pick.attempts_per_part": 1})
    env.reset(seed=0)
    first = env.cell.parts
    assert env.reset()[1]["seed"] >= 2**32
    assert not set(first) & set(env.cell.parts)
    assert {part.object.mass_kg for part in first} == {0.1}
    assert [env.step(env.action_space.n - 1)[3] for _ in range(4)] == [False, False, False, True]
