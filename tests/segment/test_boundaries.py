from dataclasses import replace

import numpy as np
import pytest
from support import rows

from annotate.scoring.boundaries import mf1s
from annotate.scoring.spans import paired_by_iou
from harvest.demo import perform
from harvest.keypoints.layout import sightings
from harvest.keypoints.pose_file import read_pose
from segment import boundaries
from segment.boundaries import estimate_frames, find_signs, find_spans, predict
from segment.motion import resting
from segment.normalise import normalise
from segment.track import Span

PERFORMANCE = perform(["BIRD", "SING", "WIDE", "SKY", "RAIN", "HEART", "LOVE", "STAR"])
SIGNING = normalise(PERFORMANCE.track())


def kinds_of(estimates, spans):
    return predict(estimates).kinds_of(estimates.hands, spans)


def test_signs_are_found_apart_from_rest():
    found, true = find_spans(SIGNING), [span for span, _ in PERFORMANCE.signs]
    assert sum(iou > 0.4 for iou, _, _ in paired_by_iou(found, true)) >= 6
    assert found[0].start > 0.4
    assert find_spans(SIGNING[np.full(200, 30)]) == []


def test_boundaries_are_the_same_for_a_left_handed_signer_in_2d_and_in_any_blocks(monkeypatch):
    whole = estimate_frames(SIGNING)
    flat = replace(SIGNING, hands=SIGNING.hands * np.float32([1, 1, np.nan]))
    others = [estimate_frames(SIGNING.mirrored()), estimate_frames(flat)]
    monkeypatch.setattr(boundaries, "BLOCK", 50)
    for other in [*others, estimate_frames(SIGNING)]:
        np.testing.assert_allclose(other.logits, whole.logits, atol=1e-3)
        np.testing.assert_allclose(other.spelling, whole.spelling, atol=1e-4)
        assert find_signs(other) == find_signs(whole)


@pytest.mark.parametrize("frames", [0, 1, 2, 5])
@pytest.mark.filterwarnings("error")
def test_a_very_short_recording_is_read(frames):
    estimates = estimate_frames(SIGNING[40 : 40 + frames])
    assert estimates.logits.shape == (frames, 3)
    assert all(span.end <= frames / 25 for span in find_signs(estimates))
    assert kinds_of(estimates, [Span(5, 6)]) == ["sign"]


@pytest.mark.filterwarnings("error")
def test_without_hands_there_are_no_signs():
    assert find_spans(replace(SIGNING, hands=np.full_like(SIGNING.hands, np.nan))) == []


def test_the_logits_are_linear_in_the_hidden_features():
    estimates = estimate_frames(SIGNING)
    hidden = np.column_stack([estimates.hidden, np.ones(len(SIGNING))]).astype(float)
    assert len(hidden) > 1.5 * hidden.shape[1]
    np.testing.assert_allclose(hidden @ np.linalg.lstsq(hidden, estimates.logits)[0], estimates.logits, atol=0.01)


def test_a_fingerspelled_word_is_one_span_whatever_the_boundary_networks_say():
    estimates = estimate_frames(SIGNING)
    spelled = replace(estimates, spelling=np.where(abs(np.arange(len(SIGNING)) - 79.5) < 30, 0.8, 0))
    word = Span(2.0, 4.4)
    assert sum(span.overlap(word) > 0 for span in find_signs(estimates)) > 1
    assert {span: kind for span, kind in find_signs(spelled).items() if span.overlap(word)} == {word: "fingerspelling"}
    assert kinds_of(spelled, [Span(2.2, 4.6), Span(4.3, 5.6)]) == ["fingerspelling", "sign"]


@pytest.mark.parametrize(
    ("heights", "is_rest"),
    [
        ([-0.9] * 30, True),  # clasped
        ([0.2] * 30, False),  # held
        ([*np.linspace(0.2, -1.4, 12), *[-1.4] * 18], True),  # dropped
        ([*np.linspace(0.2, -1.4, 12), *[np.nan] * 18], True),  # dropped out of the picture
        ([*np.linspace(0.2, -0.6, 8), *[-0.6] * 22], False),  # a sign that moves down
        ([*np.linspace(0.2, -1.2, 10), *np.linspace(-1.2, 0.2, 20)], False),  # down, and up again
    ],
)
def test_hands_that_lie_low_or_drop_are_at_rest(heights, is_rest):
    hands = np.full((30, 2, 21, 3), np.nan)
    hands[:, 1] = np.multiply.outer(heights, [0, 1, 0])[:, None]
    assert resting(hands, np.array([[1, 7.5]])).tolist() == [is_rest]


def test_the_shipped_networks_fit_their_features(data):
    """This recording was trained on, so it is no measure of accuracy."""
    [track] = sightings(read_pose(data / "continuous/dgs-1413451.pose"))
    labels = rows(data / "continuous/dgs-1413451.signs.csv")
    true, estimates = (
        [Span(float(row["start"]), float(row["end"])) for row in labels],
        estimate_frames(normalise(track)),
    )
    assert mf1s([(list(find_signs(estimates)), true)]) > 58
    kinds = np.array(kinds_of(estimates, true))
    points = np.array([row["gloss"].startswith(("$INDEX", "ICH1", "DU1")) for row in labels])
    assert points[kinds == "pointing"].mean() > 0.55
    assert (kinds[points] == "pointing").mean() > 0.4
    assert (kinds == "fingerspelling").mean() < 0.01
