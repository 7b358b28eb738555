"""A track is read from its file a piece at a time, and gives what it would whole."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotate.report import timeline
from harvest.corpus import tracks
from harvest.demo import perform
from segment.normalise import normalise
from segment.track import FACE_POINTS, Span
from segment.windows import windows


@pytest.fixture(scope="module", params=["plain", "compressed", "by columns"])
def saved(request, tmp_path_factory):
    track, path = perform(["SUN", "RISE", "BIRD", "SING"]).track(), tmp_path_factory.mktemp("tracks") / "one.npz"
    times, random = track.times * 25 / 30, np.random.default_rng(0)
    face = random.normal(300, 20, (len(times[::4]), FACE_POINTS, 3)).astype(np.float32)
    world = np.full_like(track.hands, np.nan) if request.param == "compressed" else track.hands / 1000
    hands = np.array(track.hands, order="F" if request.param == "by columns" else "C")
    hands[20:24, 1] = hands[40:70] = np.nan
    track = replace(track, times=times, hands=hands, world=world, face_times=times[::4], face=face)
    tracks.save(path, [track], "test")
    return path, track


def assert_same(one, other):
    for name, part in vars(one).items():
        np.testing.assert_array_equal(part, getattr(other, name))


@given(st.lists(st.tuples(st.floats(-1, 6), st.floats(-1, 2)), max_size=5))
def test_stretches_can_be_taken_in_any_order(saved, stretches):
    path, whole = saved
    spans = [Span(start, start + seconds) for start, seconds in stretches]
    with tracks.opened(path) as [track]:
        taken = [track.during(span) for span in spans]
    for part, span in zip(taken, spans, strict=True):
        assert_same(part, whole.during(span))


def test_blocks_leave_no_seam(saved, monkeypatch):
    path, whole = saved
    signing, skeleton, poor = normalise(whole), timeline.skeleton(whole, 9), timeline.poor_tracking(whole, 9)
    found = windows(signing)
    monkeypatch.setattr("segment.blocks.BLOCK", 7)
    assert_same(tracks.load(path)[0], whole)
    assert_same(tracks.load_signings(path)[0], signing)
    np.testing.assert_allclose(windows(signing).vectors, found.vectors, atol=1e-4)
    with tracks.opened(path, skeletons=True) as [track]:
        assert (timeline.skeleton(track, 9), timeline.poor_tracking(track, 9)) == (skeleton, poor)
