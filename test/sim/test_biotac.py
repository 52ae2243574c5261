"""The simulated sensor against the statistics of three real BioTac SPs at rest."""

import numpy as np
import pytest

from slip_control.errors import InputError
from slip_control.recordings import open_recording
from slip_control.sim.biotac import skin
from slip_control.sim.sensors import simulated_sensors
from slip_control.tactile.biotac.layout import ELECTRODE_DIRECTIONS
from slip_control.tactile.pad_contacts import PadContacts
from slip_control.tactile.registry import load_sensor, set_up_sensor
from support.seeds import seeds
from support.trials import bench_frames

pytestmark = pytest.mark.seeded

# The span of the three real sensors over 9.8 s, widened a little because three are few.
REAL = {
    "lowest electrode": (1700, 3000),
    "highest electrode": (3050, 3600),
    "electrode sigma": (3.9, 7.7),
    "share over 15 below the median": (0.005, 0.035),
    "deepest spike": (-160, -45),
    "highest spike": (10, 25),
    "electrode drift": (0.45, 0.85),
    "lag-1 autocorrelation": (0.29, 0.5),
    "share of repeated values": (0.32, 0.37),
    "pac mean": (2035, 2053),
    "pac sigma": (9, 13),
    "pac neighbours": (0.52, 0.68),
    "pdc mean": (1650, 2850),
    "pdc drift": (-0.8, 0.05),
    "tac mean": (1985, 2012),
    "tac sigma": (0.9, 1.5),
    "tdc mean": (2245, 2325),
    "tdc drift": (0.65, 1.25),
}


def statistics(frames, finger):
    electrodes, pac, pdc, tac, tdc = (
        np.array([getattr(frame, name)[finger] for frame in frames], dtype=float)
        for name in ("electrodes", "pac", "pdc", "tac", "tdc")
    )
    times = np.arange(len(frames)) / 100
    off = electrodes - np.median(electrodes, axis=0)
    return {
        "lowest electrode": electrodes.mean(axis=0).min(),
        "highest electrode": electrodes.mean(axis=0).max(),
        "electrode sigma": np.median(electrodes.std(axis=0)),
        "share over 15 below the median": np.mean(off < -15),
        "deepest spike": off.min(),
        "highest spike": off.max(),
        "electrode drift": np.median(np.polyfit(times, electrodes, 1)[0]),
        "lag-1 autocorrelation": np.median([np.corrcoef(e[1:], e[:-1])[0, 1] for e in off.T]),
        "share of repeated values": np.mean(np.diff(electrodes, axis=0) == 0),
        "pac mean": pac.mean(),
        "pac sigma": pac.std(),
        "pac neighbours": np.corrcoef(pac[:, 0], pac[:, 1])[0, 1],
        "pdc mean": pdc.mean(),
        "pdc drift": np.polyfit(times, pdc, 1)[0],
        "tac mean": tac.mean(),
        "tac sigma": tac.std(),
        "tdc mean": tdc.mean(),
        "tdc drift": np.polyfit(times, tdc, 1)[0],
    }


def outside_the_real_span(sensors):
    medians = {name: np.median([sensor[name] for sensor in sensors]) for name in REAL}
    return {name: v for name, v in medians.items() if not REAL[name][0] <= v <= REAL[name][1]}


def test_a_simulated_sensor_at_rest_has_the_real_statistics():
    runs = [list(bench_frames(9.8, seed=seed)) for seed in seeds(3)]
    assert outside_the_real_span([statistics(run, f) for run in runs for f in range(5)]) == {}


def test_the_real_sensors_lie_in_the_stated_span(real_data):
    frames = [f for f, _ in open_recording(next((real_data / "biotacsp-rest").glob("*.bag")))]
    assert outside_the_real_span([statistics(frames, finger) for finger in (0, 1, 4)]) == {}


def test_pdc_has_its_knee_near_2_newtons():
    slopes = np.diff([skin.fluid_pressure(force_n) for force_n in (0.5, 1.5, 4.0, 5.0)])
    assert slopes[2] < 0.1 * slopes[0]


def test_the_electrode_under_the_contact_answers_most():
    change = skin.impedance_change(np.ones(24), ELECTRODE_DIRECTIONS, np.zeros((24, 3)))
    assert change.argmax(axis=1).tolist() == list(range(24))


def test_shear_moves_the_electrodes_ahead_and_behind_in_opposite_ways():
    middle = np.array([[0.0, -1, 0]] * 2)
    still, dragged = skin.impedance_change(np.ones(2), middle, np.array([[0, 0, 0], [0, 0, 0.5]]))
    assert (np.sign(dragged - still) == np.sign(ELECTRODE_DIRECTIONS[:, 2])).all()


def test_sliding_vibration_grows_with_speed_and_is_as_strong_as_on_real_slides():
    rms = [
        np.std([frame.pac for frame in bench_frames(3, lambda _: 0.3, speed)][50:])
        for speed in (0, 0.005, 0.025)
    ]
    assert rms[0] < rms[1] / 2 < rms[2] / 4
    assert rms[2] == pytest.approx(138, rel=0.3)


def test_the_older_biotac_is_quieter_and_its_force_and_shear_are_read():
    sensor = set_up_sensor(load_sensor("biotac")).build()
    rngs = np.random.default_rng(1), np.random.default_rng(2)
    model = simulated_sensors(sensor.setup, rngs, 50e3, 0.01)
    place, frames = np.tile((0.0, -1.0, 0.0), (5, 1)), []
    for step in range(100):
        share = np.clip(step / 20 - 2.5, 0, 1)
        shear_n = np.tile((2 * share**2, 0.0, 0.0), (5, 1))
        model.touch(PadContacts(np.full(5, 5 * share), np.zeros(5), place, shear_n))
        frames.append(model.frame(step / 100))
        touch = sensor.update(frames[-1], np.full(5, step < 50))
    assert frames[0].electrodes.shape == (5, 19)
    assert np.hstack([frame.pac for frame in frames[:50]]).std(axis=1).max() < 8
    assert np.median(touch.normal_n) == pytest.approx(5, rel=0.25)  # Pdc alone would say 2 N.
    assert np.median(touch.shear.shear_n[:, 0]) == pytest.approx(2, rel=0.3)
    with pytest.raises(InputError, match="biotac_sp"):
        sensor.tared_channels(set_up_sensor().build().warm_up_frame(0.0, pressed=False))
