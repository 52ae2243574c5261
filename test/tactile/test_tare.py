"""Ten minutes of drift, at the fastest rates that real sensors show."""

from dataclasses import replace

import numpy as np
import pytest

from slip_control.sim.biotac import slow_channels
from slip_control.tactile.registry import set_up_sensor
from support.seeds import for_most_seeds
from support.trials import bench_frames, pressed_from

pytestmark = [pytest.mark.seeded, pytest.mark.slow]


@for_most_seeds
def test_ten_minutes_of_drift_neither_fake_a_contact_nor_tare_one_away(monkeypatch, seed):
    monkeypatch.setattr(slow_channels, "WARM_UP_S", 1e9)  # The drift never levels off.
    monkeypatch.setattr(slow_channels, "CREEP_RAD", 0.0)  # Drift alone; see docs/fidelity.md.
    pressed_n = np.array([0, 0, 0.4, 0.4, 1.6])
    sensor, felt, touching = set_up_sensor().build(), [], []
    frames = bench_frames(600, pressed_from(2, pressed_n), seed=seed)
    for frame in frames:
        # The first finger's hand is open; the second is untouched, but cannot be known to be.
        untouched = ~sensor.contact & ((frame.time_s < 1) | (np.arange(5) == 0))
        touch = sensor.update(replace(frame, pac=frame.pac[:, :0]), untouched, with_shear=False)
        felt.append(touch.normal_n)
        touching.append(sensor.contact)
    assert (np.array(touching[300:]) == (pressed_n > 0)).all()
    # In contact, part of each electrode's own drift passes for force: often a tenth of a newton.
    assert np.mean(felt[-200:], axis=0) == pytest.approx(
        np.mean(felt[300:500], axis=0), rel=0.1, abs=0.15
    )
