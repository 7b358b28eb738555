"""Pairs of stretches that are signed alike: within a track, between tracks, and by the paper's chaining."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from math import ceil, log

import numpy as np

from cluster.alignment import Alignment, align
from cluster.levenshtein import CodeSpace
from cluster.neighbours import blocks
from segment.phonemes import Phoneme, substitution_costs
from segment.track import Array, Span
from segment.windows import STEP, Windows, window_rows

SHORTEST = 1.5  # seconds
# The best score that chance gives grows with the logarithm of the number of pairs looked at.
SURE, AMONG, GROWTH = 28.0, 5e5, 3.0
SAMPLE, PIECE = 2000, 5  # windows: that chance is measured on; and so few that a piece of a true repeat scores little
RANK, USUAL = 9, 20.0  # the ninth best score in a wrong order, which is about the most that real signing gives
TILE, MARGIN = 60.0, 15.0  # seconds
WHOLE, OVERLAP = 30 * TILE, 3 * TILE  # a longer track is compared with itself in sections, which overlap
PARTNERS, COVERS = 5, 4  # for each tile, and for each version of a song
DRIFT = 4.0  # seconds by which two versions may part within a tile
PAPER_THRESHOLD = 0.5

Load = Callable[[int], Windows]  # a track's windows, by its number


@dataclass(frozen=True, order=True)
class Stretch:
    """A span of one track, which is known by its number."""

    track: int
    span: Span


@dataclass(frozen=True)
class Match:
    """Two stretches that are signed alike. The score is that of `cluster.alignment.align`."""

    one: Stretch
    other: Stretch
    score: float


def _least(pairs: float) -> float:
    return SURE + GROWTH * log(max(pairs, AMONG / 4) / AMONG)


def wrong_order(count: int, piece: int) -> Array:
    """So many windows in pieces, the last piece first: the same signs, but no phrase."""
    return np.argsort(-(np.arange(count) // piece), kind="stable")


def chance_factor(track: Windows) -> float:
    """How many times as much as usual a track must score, at least 1.

    Where signs recur almost unchanged, as in spliced or computer-made signing, two or three common ones score as much
    as a phrase does elsewhere. That shows when one half of a sample is compared with the other in a wrong order.
    """
    sample = track[max(0, len(track) - SAMPLE) // 2 :][:SAMPLE]
    one, other = sample[: len(sample) // 2], sample[len(sample) // 2 :]
    found = align(one, other[wrong_order(len(other), PIECE)], USUAL)
    return found[RANK - 1].score / USUAL if len(found) >= RANK else 1.0


def repeats_within(track: Windows, least: float | None = None) -> list[Alignment]:
    """What one track signs twice, the earlier stretch first.

    A repeat must score `least`, or else more than chance gives in a track of this length. Time grows with the square
    of that length, so only repeats within a section of half an hour are found. `likely_tiles` leads to the others.
    """
    found: list[Alignment] = []
    for start in range(0, max(1, ceil(len(track) * STEP - OVERLAP)), int(WHOLE)):
        own = track[round(start / STEP) : round((start + WHOLE + OVERLAP) / STEP)]
        needed = least or _least(len(own) ** 2 / 2) * chance_factor(own)
        for one in align(own, own, needed, least_lag=round(SHORTEST / STEP)):
            spans = (Span(span.start + start, span.end + start) for span in (one.one, one.other))
            found += _without_overlap(Alignment(next(spans), next(spans), one.score))
    return found


def _without_overlap(alignment: Alignment) -> Iterator[Alignment]:
    """Back-to-back repeats align as one long stretch that overlaps itself. Cut it into its periods."""
    one, other = alignment.one, alignment.other
    period = (other.start - one.start + other.end - one.end) / 2
    count = max(1, round(one.duration / period))
    edges = np.linspace(one.start, one.end, count + 1), np.linspace(other.start, other.end, count + 1)
    for index in range(count):
        later = Span(float(edges[1][index]), float(edges[1][index + 1]))
        earlier = Span(float(edges[0][index]), min(float(edges[0][index + 1]), later.start))
        if min(earlier.duration, later.duration) >= SHORTEST:
            yield Alignment(earlier, later, alignment.score / count)


@dataclass(frozen=True, eq=False)
class Pair:
    """Two stretches to compare, with their windows, so that it can be done anywhere. A match must score `least`."""

    stretches: tuple[Stretch, Stretch]
    windows: tuple[Windows, Windows]
    least: float

    @classmethod
    def of(cls, load: Load, one: Stretch, other: Stretch, least: float) -> "Pair":
        """`load` gives a track's windows, by its number."""
        ours, theirs = (load(stretch.track)[window_rows(stretch.span)] for stretch in (one, other))
        return cls((one, other), (ours, theirs), least)

    def matches(self) -> list[Match]:
        """What the two both sign."""
        firsts, matches = [window_rows(stretch.span).start * STEP for stretch in self.stretches], []
        for found in align(*self.windows, self.least):
            one, other = (
                Stretch(stretch.track, Span(span.start + first, span.end + first))
                for stretch, span, first in zip(self.stretches, (found.one, found.other), firsts, strict=True)
            )
            if min(one.span.duration, other.span.duration) >= SHORTEST:
                matches.append(Match(one, other, found.score))
        return matches


def tile_pairs(load: Load, lengths: Sequence[int], tiles: set[tuple[int, int, int, int]]) -> Iterator[Pair]:
    """The pairs in which to look for what two tracks both sign.

    Parameters
    ----------
    load
        Gives a track's windows, by its number.
    lengths
        Each track's number of windows.
    tiles
        The minutes to compare, as (track, minute, track, minute): see `likely_tiles` and `cover_tiles`.
    """
    total, factor = sum(lengths), cache(lambda track: chance_factor(load(track)))
    for one, ours, other, theirs in sorted(tiles):
        spans = [Span(tile * TILE - MARGIN, (tile + 1) * TILE + MARGIN) for tile in (ours, theirs)]
        least = _least(min(lengths[one], 3000) * (total - min(lengths[one], WHOLE / STEP)))
        yield Pair.of(load, Stretch(one, spans[0]), Stretch(other, spans[1]), least * max(factor(one), factor(other)))


def repeats_between(pairs: Iterable[Pair]) -> list[Match]:
    """The matches of all `pairs`, in their order."""
    return [match for pair in pairs for match in pair.matches()]


def likely_tiles(tracks: Array, times: Array, others: Array, distances: Array) -> set[tuple[int, int, int, int]]:
    """Where to look, from the signs' neighbours: in a repeat, many signs have a neighbour at the same lag.

    A tile is a minute of a track. Each gets a few partners, so the work grows in step with the corpus.

    Parameters
    ----------
    tracks, times : (signs,)
        Each sign's track and its start in seconds, in that order. A track below 0 takes no part.
    others, distances : (signs, neighbours)
        Each sign's nearest signs, or -1, and their cosine distances.

    Returns
    -------
    set of (track, minute, track, minute)
    """
    chosen = set()
    tiles = np.column_stack([tracks, times // TILE]).astype(int)
    starts = np.flatnonzero(np.diff(tiles, axis=0, prepend=-2).any(axis=1))
    for signs in np.split(np.arange(len(tracks)), starts[1:]) if len(tracks) else []:
        track, tile = tiles[signs[0]].tolist()
        theirs = tiles[others[signs]]
        far = (theirs[..., 1] * TILE // WHOLE != tile * TILE // WHOLE) & (abs(theirs[..., 1] - tile) * TILE >= OVERLAP)
        asker, rank = np.nonzero((others[signs] >= 0) & (theirs[..., 0] >= 0) & ((theirs[..., 0] != track) | far))
        if track < 0 or not len(asker):
            continue
        found = others[signs[asker], rank]
        lag = (times[found] - times[signs[asker]]) // DRIFT
        band = np.unique(tracks[found] * 2**20 + lag.astype(int), return_inverse=True)[1]
        # A sign votes once for each lag.
        once = np.unique(band * len(signs) + asker, return_index=True)[1]
        votes = np.bincount(band[once], 1 - distances[signs[asker], rank][once])
        partners = dict.fromkeys(map(tuple, tiles[found[np.argsort(-votes[band], kind="stable")]].tolist()))
        chosen |= {min((track, tile, *other), (*other, track, tile)) for other in list(partners)[:PARTNERS]}
    return chosen


def cover_tiles(versions: Sequence[int], lengths: Sequence[int]) -> set[tuple[int, int, int, int]]:
    """Like `likely_tiles`, for the tracks of one song: all of each, against the next few. `lengths` are in windows."""
    tiles = {track: range(int(min(lengths[track] * STEP, 10 * TILE) // TILE) + 1) for track in versions}
    pairs = ((one, other) for at, one in enumerate(versions) for other in versions[at + 1 : at + 1 + COVERS])
    return {(one, ours, other, theirs) for one, other in pairs for ours in tiles[one] for theirs in tiles[other]}


def chain_phonemes(phonemes: Sequence[Phoneme]) -> list[Alignment]:
    """Section 4.5 of Mocialov et al. 2022: runs of one hand's phonemes that are pairwise 50% alike.

    Chance makes very many, so only the longest are kept: one for each ten seconds.
    """
    if not phonemes:
        return []
    space, found = CodeSpace([phoneme.codes for phoneme in phonemes], substitution_costs()), list[Alignment]()
    starts, ends = np.array([(phoneme.span.start, phoneme.span.end) for phoneme in phonemes]).T
    most, run = int(ends[-1] / 10) + 1, np.zeros(len(phonemes), dtype=int)
    joined = np.append(False, starts[1:] - ends[:-1] < 0.5)

    def close(row: int, columns: Array) -> None:
        for column in columns[np.argsort(-run[columns], kind="stable")[:2]].tolist():
            one, other = (Span(starts[last + 1 - run[column]], ends[last]) for last in (row, column))
            found.extend(_without_overlap(Alignment(one, other, float(run[column]))))

    for rows, block in blocks(space, np.arange(len(phonemes))):
        for row, distances in zip(rows.tolist(), block, strict=True):
            alike = (distances <= PAPER_THRESHOLD + 1e-6) & (starts >= starts[row] + SHORTEST)
            goes_on = alike & joined & joined[row]
            close(row - 1, np.flatnonzero((run > 1) & ~np.append(goes_on[1:], False)))
            run = alike + np.append(0, run[:-1]) * goes_on
    return sorted(found, key=lambda alignment: -alignment.score)[:most]
