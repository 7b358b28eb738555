from dataclasses import replace

import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import as_track

from segment.normalise import normalise
from segment.series import resample
from segment.track import RIGHT


@given(st.lists(st.tuples(st.integers(1, 9), st.floats(-9, 9) | st.just(np.nan)), min_size=1, max_size=12))
def test_resample_agrees_with_its_twin(samples):
    times, values = np.cumsum([step for step, _ in samples]) / 20, np.array([value for _, value in samples])
    at = np.arange(0, times[-1] + 0.2, 0.04)
    expected = [naive.resample(times, values, time, 0.25) for time in at]
    np.testing.assert_allclose(resample(times, values, at, bridge=0.25), expected, atol=1e-4)


@pytest.mark.parametrize("camera", ["fixed", "zoom", "cut"])
def test_the_camera_does_not_move_the_signing(performance, camera):
    frame = np.arange(len(performance.body))
    scale = {"fixed": 40, "zoom": 100 + 2 * frame, "cut": np.where(frame < 50, 100, 260)}[camera]
    origin = np.where(frame[:, None] < 50, (300, 200), (700, 90)) if camera == "cut" else (500, 300)
    signing = normalise(as_track(performance, scale, origin))
    np.testing.assert_allclose(signing.hands, performance.hands, atol=1e-4)


def test_short_gaps_are_bridged_and_long_ones_stay(performance):
    track = as_track(performance)
    track.hands[30:33, RIGHT] = track.hands[60:75, RIGHT] = np.nan
    missing = np.isnan(normalise(track).hands[:, RIGHT, 0, 0])
    assert np.flatnonzero(missing).tolist() == list(range(60, 75))


def test_times_must_rise(performance):
    track = as_track(performance)
    with pytest.raises(ValueError, match="rise strictly"):
        replace(track, times=np.zeros_like(track.times))


def test_mirroring_swaps_the_sides(performance):
    signing = normalise(as_track(performance))
    np.testing.assert_array_equal(signing.mirrored().mirrored().body, signing.body)
    np.testing.assert_allclose(signing.mirrored().body[:, [11, 12]], signing.body[:, [11, 12]], atol=1e-6)
    np.testing.assert_array_equal(signing.mirrored().hands[:, 0, :, 0], -signing.hands[:, 1, :, 0])
