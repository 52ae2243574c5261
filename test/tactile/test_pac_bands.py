import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from slip_control.tactile.biotac.pac_bands import RING, SLIDE, THUD, PacBands, band_pass_response


def blocks(stream, sizes):
    bands, out, sent = PacBands(), [], 0
    for size in [*sizes, stream.shape[1]]:
        batch = stream[:, sent : sent + size]
        sent += batch.shape[1]
        out += bands.update(sent / 2000, batch)
    return np.array(out)


@pytest.mark.parametrize(("hz", "band"), [(90, SLIDE), (310, THUD), (650, RING)])
def test_a_tone_puts_its_power_into_its_own_band(hz, band):
    tone = 2048 + 100 * np.sin(2 * np.pi * hz * np.arange(2000) / 2000)
    power = blocks(np.tile(tone.round(), (5, 1)), [])[20:, 0].mean(axis=0)
    assert power[band] == pytest.approx(100**2 / 2, rel=0.05)
    assert np.delete(power, band).max() < 0.1 * power[band]


@given(st.lists(st.sampled_from([0, 1, 2, 20, 22, 270]), max_size=12))
def test_batching_changes_no_block(sizes):
    stream = np.random.default_rng(0).integers(1900, 2200, (5, 1200))
    np.testing.assert_allclose(blocks(stream, [20, *sizes]), blocks(stream, []))


@pytest.mark.parametrize(("order", "edges"), [(1, (8, 25)), (3, (45, 170)), (3, (420, 950))])
def test_the_filters_are_scipys_butterworths(order, edges):
    sections = signal.butter(order, edges, "band", fs=2000, output="sos")
    expected = signal.sosfilt(sections, signal.unit_impulse(200))
    np.testing.assert_allclose(band_pass_response(order, *edges)[:200], expected, atol=1e-9)
