import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cluster import alignment, repeats
from cluster.phrases import group_phrases
from cluster.repeats import Match, Stretch
from harvest.demo import perform
from segment.layers import unit
from segment.normalise import normalise
from segment.phonemes import Phoneme
from segment.track import Span
from segment.windows import STEP, Windows, windows

RANDOM = np.random.default_rng(0)


def stretch(count):
    return unit(RANDOM.normal(size=(count, 224))).astype(np.float32)


def track(*parts):
    vectors = unit(np.concatenate(parts) + 1.3 * stretch(sum(map(len, parts))))
    return Windows(vectors * np.float32(224**0.25), np.ones(len(vectors), np.float32))


def phrases_of(found):
    matches = (Match(Stretch(0, a.one), Stretch(0, a.other), a.score) for a in repeats.repeats_within(found))
    return [[stretch.span for stretch in phrase.stretches] for phrase in group_phrases(matches)]


def assert_near(found, wanted):
    assert [len(phrase) for phrase in found] == [len(phrase) for phrase in wanted]
    for spans, rows in zip(found, wanted, strict=True):
        assert all(span.iou(Span(a * STEP, b * STEP)) > 0.8 for span, (a, b) in zip(spans, rows, strict=True))


@given(st.integers(0, 999))
def test_alignment_agrees_with_its_twin(seed):
    random = np.random.default_rng(seed)
    one, other = (Windows(random.normal(size=(n, 3)).astype(np.float32), np.ones(n, np.float32)) for n in (14, 17))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(alignment, "ROWS", 5)
        found = alignment.align(one, other, 0.1)[0].score
    assert found == pytest.approx(
        naive.best_alignment(alignment.evidence(one, other), alignment.WARP, alignment.GAP), abs=1e-3
    )


def test_tempo_and_added_or_dropped_signs_are_allowed_for():
    chorus = stretch(60)
    slower, changed = (
        chorus[np.arange(0, 60, 0.75).astype(int)],
        np.concatenate([chorus[:20], stretch(4), chorus[20:35], chorus[39:]]),
    )
    found = phrases_of(track(stretch(50), chorus, stretch(90), slower, stretch(70), changed, stretch(30)))
    assert_near(found, [[(50, 110), (200, 280), (350, 410)]])


def test_a_part_is_a_phrase_only_where_it_also_stands_alone():
    chorus = stretch(90)
    found = phrases_of(track(chorus, stretch(80), chorus, stretch(80), chorus[:30], stretch(40)))
    assert_near(found, [[(0, 90), (170, 260)], [(0, 30), (170, 200), (340, 370)]])


def test_back_to_back_repeats_are_separate_occurrences():
    chorus = stretch(40)
    assert_near(
        phrases_of(track(stretch(30), chorus, chorus, chorus, stretch(30))), [[(30, 70), (70, 110), (110, 150)]]
    )


def test_unrelated_signing_and_rest_give_no_phrase():
    assert phrases_of(track(stretch(1500))) == []
    signing = normalise(perform(["SING"]).track())
    for frame in (0, 25):  # at rest, and a still picture of a raised hand
        still = signing[np.full(1500, frame)]
        still.hands[:] += np.random.default_rng(0).normal(0, 0.005, still.hands.shape)
        assert phrases_of(windows(still)) == []


def test_each_tile_is_compared_with_few_others_among_them_the_right_one():
    tracks, times = np.arange(40).repeat(100), np.tile(np.arange(100) / 2, 40)
    others = np.random.default_rng(0).integers(4000, size=(4000, 8))
    others[10:30, 3] = np.arange(2750, 2770)
    tiles = repeats.likely_tiles(tracks, times, others, np.full(others.shape, 0.5))
    assert (0, 0, 27, 0) in tiles
    assert len(tiles) <= 40 * repeats.PARTNERS


def test_the_papers_chaining_finds_a_run_of_like_phonemes():
    codes = [bytes([code]) * 5 for code in np.random.default_rng(0).choice([0, 14], 150).tolist()]
    codes[100:130] = codes[20:50]
    best, *_ = repeats.chain_phonemes([Phoneme("right", Span(n / 5, (n + 1) / 5), c) for n, c in enumerate(codes)])
    assert best.one.iou(Span(4, 10)) > 0.8
    assert best.other.iou(Span(20, 26)) > 0.8
