import numpy as np
import pytest

from cluster import phrases, repeats
from cluster.phrases import find_phrases, join_matches, parts_of
from cluster.repeats import Match, Stretch
from harvest.demo import perform
from segment.layers import unit
from segment.normalise import normalise
from segment.phonemes import Phoneme
from segment.track import Span
from segment.windows import STEP, Windows, windows

RANDOM = np.random.default_rng(0)


@pytest.fixture(autouse=True)
def _same_signing_in_any_order_of_tests():
    RANDOM.bit_generator.state = np.random.default_rng(0).bit_generator.state


def stretch(count):
    return unit(RANDOM.normal(size=(count, 224))).astype(np.float32)


def track(*parts, noise=1.3):
    vectors = unit(np.concatenate(parts) + noise * stretch(sum(map(len, parts))))
    return Windows(vectors * np.float32(224**0.25), np.ones(len(vectors), np.float32))


def at(first, stop, number=0):
    return Stretch(number, Span(first * STEP, stop * STEP))


def grown(tracks, matches, versions=()):
    found = find_phrases(tracks.__getitem__, matches, versions)
    return sorted(([s.span for s in phrase.stretches] for phrase in found), key=lambda spans: -spans[0].duration)


def phrases_of(found):
    return grown(
        [found], [Match(Stretch(0, a.one), Stretch(0, a.other), a.score) for a in repeats.repeats_within(found)]
    )


def assert_near(found, wanted):
    assert [len(phrase) for phrase in found] == [len(phrase) for phrase in wanted]
    for spans, rows in zip(found, wanted, strict=True):
        assert all(span.iou(Span(a * STEP, b * STEP)) > 0.85 for span, (a, b) in zip(spans, rows, strict=True))


def test_tempo_and_added_or_dropped_signs_are_allowed_for():
    chorus = stretch(60)
    slower, changed = (
        chorus[np.arange(0, 60, 0.75).astype(int)],
        np.concatenate([chorus[:20], stretch(4), chorus[20:35], chorus[39:]]),
    )
    found = phrases_of(track(stretch(50), chorus, stretch(90), slower, stretch(70), changed, stretch(30)))
    assert_near(found, [[(50, 110), (200, 280), (350, 410)]])


def test_an_occurrence_with_changed_signs_near_its_end_is_still_whole():
    chorus = stretch(56)
    changed = np.concatenate([chorus[:16], stretch(8), chorus[24:40], chorus[48:]])
    song = track(*(part for one in (chorus, chorus, changed, chorus) for part in (stretch(60), one)), noise=0.5)
    assert_near(phrases_of(song), [[(60, 116), (176, 232), (292, 340), (400, 456)]])


def test_a_part_is_a_phrase_only_where_it_also_stands_alone():
    chorus = stretch(90)
    found = phrases_of(track(chorus, stretch(80), chorus, stretch(80), chorus[:30], stretch(40)))
    assert_near(found, [[(0, 90), (170, 260)], [(0, 30), (170, 200), (340, 370)]])


def test_back_to_back_repeats_are_separate_occurrences():
    chorus = stretch(40)
    assert_near(
        phrases_of(track(stretch(30), chorus, chorus, chorus, stretch(30))), [[(30, 70), (70, 110), (110, 150)]]
    )


@pytest.mark.parametrize("match", [(at(50, 170), at(250, 370)), (at(70, 95), at(270, 295))], ids=["long", "short"])
def test_the_ends_do_not_hang_on_the_match_that_found_a_phrase(match):
    chorus = stretch(60)
    song = track(stretch(50), chorus, stretch(140), chorus, stretch(100), chorus, stretch(40))
    assert_near(grown([song], [Match(*match, 50)]), [[(50, 110), (250, 310), (410, 470)]])


def test_two_phrases_with_a_short_verse_between_them_stay_two():
    chorus, bridge = stretch(80), stretch(50)
    song = track(*(part for _ in range(2) for part in (stretch(100), chorus, stretch(45), bridge)))
    found = grown([song], [Match(at(100, 275), at(375, 550), 200)])
    assert_near(found, [[(100, 180), (375, 455)], [(225, 275), (500, 550)]])


def test_a_chorus_that_is_mostly_followed_by_the_bridge_does_not_overrun_where_it_is_not():
    chorus, bridge = stretch(70), stretch(50)
    song = track(*(part for _ in range(3) for part in (stretch(80), chorus, bridge)), stretch(80), chorus, stretch(80))
    whole = [(80, 200), (280, 400), (480, 600)]
    assert_near(phrases_of(song), [whole, [(80, 150), (280, 350), (480, 550), (680, 750)]])


@pytest.mark.parametrize("times", [2, 4])
def test_a_passage_made_of_repeats_gives_its_shortest_unit_too(times):
    passage = np.tile(stretch(30), (times, 1))
    found = phrases_of(track(stretch(50), passage, stretch(250 - len(passage)), passage, stretch(50)))
    units = [(start + 30 * n, start + 30 * n + 30) for start in (50, 300) for n in range(times)]
    assert_near(found, [[(50, 50 + len(passage)), (300, 300 + len(passage))], units])
    assert parts_of([[Stretch(0, span) for span in phrase] for phrase in found]) == {1: 0}


def test_another_version_of_the_song_is_searched_without_a_match():
    chorus = stretch(60)
    tracks = [track(chorus, stretch(90), chorus), track(stretch(200), chorus, stretch(50), noise=2.5)]
    match = Match(at(0, 60), at(150, 210), 100)
    assert_near(grown(tracks, [match]), [[(0, 60), (150, 210)]])
    assert_near(grown(tracks, [match], [[0, 1]]), [[(0, 60), (150, 210), (200, 260)]])


def test_a_phrase_is_followed_from_match_to_match_through_many_tracks():
    chorus = stretch(40)
    tracks = [track(stretch(60), chorus, stretch(60)) for _ in range(3 * phrases.AVERAGED)]
    chain = [Match(at(60, 100, n), at(60, 100, n + 1), 90 - n) for n in range(len(tracks) - 1)]
    assert_near(grown(tracks, chain), [len(tracks) * [(60, 100)]])


def test_a_copy_of_a_whole_video_is_given_in_pieces_of_a_minute():
    song = stretch(1250)
    tracks = [track(song), track(song)]
    matches = repeats.repeats_between(
        repeats.tile_pairs(tracks.__getitem__, [1250, 1250], repeats.cover_tiles([0, 1], [1250, 1250]))
    )
    found = sorted(grown(tracks, list(matches)))
    assert_near(found[:2], [2 * [(0, 500)], 2 * [(500, 1000)]])
    assert [span.end for phrase in found[2:] for span in phrase] == [150, 150]


def test_a_match_of_unrelated_signing_gives_no_phrase():
    assert grown([track(stretch(600))], [Match(at(50, 150), at(300, 400), 100)]) == []


def test_matches_that_share_a_stretch_are_joined():
    matches = [Match(at(0, 20), at(50, 70), 3), Match(at(52, 70), at(90, 110), 2), Match(at(200, 220), at(300, 320), 4)]
    assert [phrase.stretches for phrase in join_matches(matches)] == [
        [at(0, 20), at(50, 70), at(90, 110)],
        [at(200, 220), at(300, 320)],
    ]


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


def test_a_long_track_is_compared_with_itself_in_sections_and_by_tiles(monkeypatch):
    monkeypatch.setattr(repeats, "WHOLE", 240.0)
    near, far = stretch(40), stretch(40)
    long = track(far, stretch(1900), near, stretch(200), near, stretch(1900), far)
    [found] = repeats.repeats_within(long)
    assert (found.one.start, found.other.start) == pytest.approx((1940 * STEP, 2180 * STEP), abs=1)

    times = np.arange(0, 500, 0.5)
    others = np.arange(len(times))[:, None] ^ 1  # each sign's neighbour is next to it, but in the repeat
    others[:10, 0] = np.arange(10) + round(2 * 4120 * STEP) - 1
    tiles = repeats.likely_tiles(np.zeros(len(times), int), times, others, np.full(others.shape, 0.5))
    [match] = repeats.repeats_between(repeats.tile_pairs([long].__getitem__, [len(long)], tiles))
    assert (match.one.span.start, match.other.span.start) == pytest.approx((0, 4120 * STEP), abs=1)


def test_common_signs_that_recur_unchanged_make_few_phrases(monkeypatch):
    signs, shares = [stretch(4) for _ in range(400)], 1 / np.arange(5, 405)
    text = [signs[at] for at in RANDOM.choice(400, 600, p=shares / shares.sum())]
    chorus = stretch(60)
    song = track(*text[:100], chorus, *text[100:400], chorus, *text[400:], noise=0.3)
    assert repeats.chance_factor(track(stretch(2000))) == 1 < repeats.chance_factor(song)
    measured = phrases_of(song)
    assert_near([spans for spans in measured if spans[0].overlap(at(400, 460).span) > 6], [[(400, 460), (1660, 1720)]])

    for module in (phrases, repeats):
        monkeypatch.setattr(module, "chance_factor", lambda _: 1)
    assert 4 * sum(map(len, measured)) < sum(map(len, phrases_of(song)))
