"""From pairs of like stretches to phrases, each with all its occurrences."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from cluster import profiles
from cluster.known_phrases import KnownPhrases, Phrase
from cluster.likely_places import LikelyPlaces, widened
from cluster.profiles import Occurrence, Profile
from cluster.repeats import SHORTEST, Load, Match, Pair, Stretch, chance_factor, repeats_within
from segment.track import Span
from segment.windows import STEP, window_rows

SAME = 0.5  # IoU at which two stretches are one occurrence, for people and in the paper's chaining
LONGEST = profiles.MOST * STEP  # seconds; a longer repeat is given in pieces
AVERAGED, ROUNDS = 12, 5  # the most occurrences in a profile, and the most times that it is fitted again
# The scores below are multiplied by the `chance_factor` of a match's tracks.
TRIED, PAIR = 4.0, 5.0  # z-scores of a match: to look for further occurrences, and to be a phrase without any
POSSIBLE, SURE = 2.5, 5.0  # z-scores of a further occurrence: to try it in the profile, and to keep it there
LEFT_OVER, UNIT = 28.0, 20.0  # the scores that a match needs: in the rest of a longer one, and within a phrase


def find_phrases(load: Load, matches: Iterable[Match], versions: Iterable[Sequence[int]] = ()) -> list[Phrase]:
    """Grow each match, the best first, into a phrase with all its occurrences.

    Parameters
    ----------
    load
        Gives a track's windows, by its number.
    matches
        From `cluster.repeats`.
    versions
        For each song, the tracks that perform it. They are searched even if no match joins them.

    Returns
    -------
    list of Phrase
        Best first. A phrase is given in its longest form. A part of it is a phrase too if it also stands alone, or
        is repeated within it.
    """
    matches = [piece for match in matches for piece in _pieces(match)]
    known, places = KnownPhrases(), LikelyPlaces(matches, versions)
    queue = [(-match.score, match.one, match.other) for match in matches]
    heapq.heapify(queue)
    tried, inner = set[tuple[Stretch, Stretch]](), set[Match]()
    chance = cache(lambda track: chance_factor(load(track)))
    while queue:
        loss, one, other = heapq.heappop(queue)
        match = Match(one, other, -loss)
        if known.account_for(match) or not (pair := profiles.profile_of_match(load, match)):
            continue
        sides = pair.occurrences[0].stretch, pair.occurrences[1].stretch
        if sides in tried:
            continue
        tried.add(sides)
        trimmed, factor = Match(*sides, match.score), max(chance(one.track), chance(other.track))
        further = list(_left_over(load, match, trimmed, factor))
        if pair.z_scores[0] >= TRIED * factor and not known.account_for(trimmed):
            profile = _grow(pair, places, factor)
            found = [one for one in _everywhere(profile, places, SURE * factor) if one.is_long_enough]
            is_phrase = len(found) > 2 or (match not in inner and profile.z_scores[0] >= PAIR * factor)
            if is_phrase and known.add(Phrase([occurrence.stretch for occurrence in found], match.score)):
                further += (units := list(_repeats_inside(profile, UNIT * factor)))
                inner |= set(units)
        for each in further:
            heapq.heappush(queue, (-each.score, each.one, each.other))
    return _best_first(phrase for phrase in known.phrases if not known.is_redundant(phrase))


def join_matches(matches: Iterable[Match]) -> list[Phrase]:
    """Phrases from the matches alone, best first: those that share a stretch are one phrase."""
    known = KnownPhrases()
    for match in sorted(matches, key=lambda match: (-match.score, match.one, match.other)):
        known.add(Phrase([match.one, match.other], match.score), SAME)
    return _best_first(known.phrases)


def parts_of(phrases: Sequence[Sequence[Stretch]]) -> dict[int, int]:
    """For each phrase that lies within a longer one, that one; both by their index. Of several, the commonest.

    >>> line = [Stretch(0, Span(start, start + 4)) for start in (0, 4, 20, 24)]
    >>> parts_of([[Stretch(0, Span(0, 8)), Stretch(0, Span(20, 28))], line])
    {1: 0}
    """
    known, number = KnownPhrases(), {}
    for index, stretches in enumerate(phrases):
        number[known.place(Phrase([]), stretches)] = index
    wholes = {part: Counter(whole for s in part.stretches for whole, _ in known.around(s)) for part in number}
    return {number[part]: number[whole] for part in number for whole, count in wholes[part].most_common(1) if count > 1}


def _best_first(phrases: Iterable[Phrase]) -> list[Phrase]:
    return sorted(phrases, key=lambda phrase: (-phrase.score, phrase.stretches))


def _pieces(match: Match) -> Iterator[Match]:
    """Cut at whole minutes, so that matches from overlapping tiles give the same pieces."""
    one, other = match.one.span, match.other.span
    if one.duration <= LONGEST:
        yield match
        return
    edges = [one.start, *np.arange(one.start // LONGEST + 1, one.end / LONGEST) * LONGEST, one.end]
    theirs = np.interp(edges, [one.start, one.end], [other.start, other.end]).tolist()
    for ours, their in zip(pairwise(map(float, edges)), pairwise(theirs), strict=True):
        if min((span := Span(*ours)).duration, Span(*their).duration) >= SHORTEST:
            sides = Stretch(match.one.track, span), Stretch(match.other.track, Span(*their))
            yield Match(*sides, match.score * span.duration / one.duration)


def _left_over(load: Load, match: Match, trimmed: Match, factor: float) -> Iterator[Match]:
    """What else a match holds, before and after the part that was kept."""
    sides = (match.one, trimmed.one.span), (match.other, trimmed.other.span)
    before = [Stretch(side.track, Span(side.span.start, min(kept.start, side.span.end))) for side, kept in sides]
    after = [Stretch(side.track, Span(max(kept.end, side.span.start), side.span.end)) for side, kept in sides]
    for one, other in before, after:
        if min(one.span.duration, other.span.duration) >= SHORTEST and one != match.one:
            yield from Pair.of(load, one, other, LEFT_OVER * factor).matches()


def _grow(profile: Profile, places: LikelyPlaces, factor: float) -> Profile:
    """Add occurrences and set the ends, in turn, until neither changes."""
    refused: list[Occurrence] = []
    moved = False
    for _ in range(ROUNDS):
        held = profile.occurrences
        near = places.near([one.stretch for one in held]) if len(held) < AVERAGED else []
        found = profile.search(near, POSSIBLE * factor)
        tried = [*held, *(one for one in found if not one.is_among(refused))][:AVERAGED]
        if tried == held and not moved:
            break
        wide, inner = profiles.align_occurrences(profile.load, tried)
        core = wide[inner]
        sure = core.z_scores >= SURE * factor
        kept = [one for at, one in enumerate(tried) if at < 2 or (sure[at] and core.is_whole(at))]
        if kept == held and not moved:
            break
        if kept != tried:
            wide, inner = profiles.align_occurrences(profile.load, kept)
        if not (fitted := profiles.set_ends(wide, inner)):
            break
        moved, profile = abs(len(fitted) - (inner.stop - inner.start)) > profiles.SLACK, fitted
        refused = [] if moved else [*refused, *(one for one in tried if one not in kept)]
    return profile


def _everywhere(profile: Profile, places: LikelyPlaces, least: float) -> list[Occurrence]:
    """Its own occurrences, and those that it has no room for, which are reached from match to match."""
    found = list(profile.occurrences)
    fresh, tracks = found if len(found) >= AVERAGED else [], defaultdict[int, list[Occurrence]](list)
    while fresh:
        for one in fresh:
            tracks[one.track].append(one)
        partners = places.partners([one.stretch for one in fresh])
        held = ((s, sum(one.stretch.span.overlap(s.span) for one in tracks[s.track])) for s in partners)
        unknown = [stretch for stretch, seconds in held if seconds < stretch.span.duration - SHORTEST]
        margin = len(profile) * STEP
        fresh = [one for one in profile.search(widened(unknown, margin), least) if not one.is_among(tracks[one.track])]
        found = found + fresh
    return found


def _repeats_inside(profile: Profile, least: float) -> Iterator[Match]:
    """A short unit may be too weak a match in any one occurrence, and still be clear in their average."""
    first = profile.occurrences[0]
    for found in repeats_within(profile.template, least):
        one, other = (Occurrence(first.track, first.rows[window_rows(s)]).stretch for s in (found.one, found.other))
        if min(one.span.duration, other.span.duration) >= SHORTEST:
            yield Match(one, other, found.score)
