"""A phrase as the average of its occurrences.

Two productions of a sign may look quite unlike, so a pair of occurrences often misses an end or runs on into unrelated
signing. Each occurrence is much more like the average of the others. Every score here is counted from what the same
windows get in a wrong order, so it means the same for any signer and any embedding.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
from numba import njit
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from cluster.alignment import evidence
from cluster.repeats import SHORTEST, Load, Match, Stretch, wrong_order
from cluster.vectors import as_single
from cluster.warping import Warping
from segment.layers import unit
from segment.track import Array, Span
from segment.windows import STEP, Windows, window_rows

# In windows.
FEWEST, MOST = round(SHORTEST / STEP), 500
MARGIN, SLACK = 25, 8  # by which one fit may move an end; and the further room that an occurrence has to shift in
AROUND, BLOCK = 400, 8  # what chance is measured on, to each side; and the pieces that are put in a wrong order
BREAK = 33  # a phrase ends where its occurrences are unlike for so long

# Shares of the support that the phrase has elsewhere.
BROKEN = 0.2  # at a break
LACKING = 0.25  # at an end that one occurrence lacks; changed signs leave it more
END, END_OF_PAIR = 0.5, 0.3  # at an end; three or more align with each other by chance more easily than two

SPREAD = 1.7  # a score's standard deviation, from those of its parts, which are not independent
CLEAR = 0.8  # in standard deviations: so much support keeps an end, however strong the rest is
LACKS = 10.0  # the weight of evidence, in about the units of log odds, at which an occurrence lacks an end
LEAST_END, SLOWEST = 0.2, 2.5  # a shorter end than this share is not missed; and the most that tempos differ


@dataclass(frozen=True, eq=False)
class Occurrence:
    """Where a track signs a phrase."""

    track: int
    rows: Array  # (phrase's windows,): for each, the track's window that stands for it

    @property
    def stretch(self) -> Stretch:
        """In seconds."""
        return Stretch(self.track, Span(int(self.rows[0]) * STEP, (int(self.rows[-1]) + 1) * STEP))

    @property
    def is_long_enough(self) -> bool:
        """Whether it lasts as long as the shortest phrase."""
        return bool(self.rows[-1] + 1 - self.rows[0] >= FEWEST)

    def is_among(self, others: Iterable["Occurrence"]) -> bool:
        """Whether it overlaps one of them by more than back-to-back repeats do."""
        span = self.stretch.span
        return any(o.track == self.track and o.stretch.span.overlap(span) > span.duration / 4 for o in others)


@dataclass(frozen=True, eq=False)
class Profile:
    """Occurrences that are aligned window by window. The first two are those that the phrase was found by."""

    load: Load
    occurrences: list[Occurrence]
    support: Array  # (occurrences, windows): how much more than by chance each is like the average of the others
    spread: float  # the standard deviation that chance gives to a sum of support, per square root of its windows

    def __len__(self) -> int:
        return int(self.support.shape[1])

    def __getitem__(self, windows: slice) -> "Profile":
        occurrences = [Occurrence(o.track, o.rows[windows]) for o in self.occurrences]
        return Profile(self.load, occurrences, self.support[:, windows], self.spread)

    @cached_property
    def template(self) -> Windows:
        """The average occurrence."""
        return average([_take(self.load(o.track), o.rows) for o in self.occurrences])

    @property
    def z_scores(self) -> Array:
        """By how many standard deviations each occurrence beats chance, (occurrences,)."""
        return np.asarray(self.support.sum(axis=1) / (self.spread * len(self) ** 0.5))

    def whole_part(self, at: int) -> slice:
        """The windows of the phrase, without the ends that one occurrence clearly lacks."""
        return _whole_part(self.support[at], np.delete(self.support, at, axis=0).mean(axis=0), self.spread)

    def is_whole(self, at: int) -> bool:
        """Whether one occurrence has both ends of the phrase."""
        return self.whole_part(at) == slice(0, len(self))

    def search(self, stretches: Iterable[Stretch], least: float) -> list[Occurrence]:
        """Further occurrences in `stretches` that have a z-score of `least`, best first."""
        found = sorted((hit for stretch in stretches for hit in self._hits(stretch, least)), key=lambda hit: -hit[0])
        kept: list[Occurrence] = []
        for _, occurrence in found:
            if not occurrence.is_among([*self.occurrences, *kept]):
                kept.append(occurrence)
        return kept

    def _hits(self, stretch: Stretch, least: float) -> Iterator[tuple[float, Occurrence]]:
        rows = window_rows(stretch.span)
        region = self.load(stretch.track)[rows]
        if not region.weights.any():
            return
        gains = evidence(self.template, region)
        (usual, spread), warping = _chance(gains, region.weights), Warping.of(gains)
        scores = (warping.scores - usual * len(self)) / (spread * len(self) ** 0.5)
        support = self.support.mean(axis=0)
        for last in np.flatnonzero((scores >= least) & (scores == maximum_filter1d(scores, len(self)))).tolist():
            path = warping.path(last)
            whole = _whole_part(warping.shares(path) - usual, support, spread)
            if whole == slice(0, len(self)) and path[-1] + 1 - path[0] >= max(FEWEST, len(self) / SLOWEST):
                yield float(scores[last]), Occurrence(stretch.track, path + rows.start)


def profile_of_match(load: Load, match: Match) -> Profile | None:
    """The two sides of a match, with their ends set anew. None if too little of them is alike."""
    sides = [(side.track, window_rows(side.span)) for side in (match.one, match.other)]
    count = sides[0][1].stop - sides[0][1].start
    even = [Occurrence(track, np.linspace(at.start, at.stop - 1, count).round().astype(int)) for track, at in sides]
    return set_ends(*align_occurrences(load, even))


def align_occurrences(load: Load, occurrences: Sequence[Occurrence]) -> tuple[Profile, slice]:
    """Align each occurrence with the average of the others, also for a margin beyond its ends.

    Returns
    -------
    profile : Profile
        With the margins.
    inner : slice
        Its windows without them.
    """
    occurrences = _at_mean_tempo(occurrences)
    count = len(occurrences[0].rows)
    margin = min(MARGIN, max(0, MOST - count) // 2)
    inner, steps = slice(margin, margin + count), np.arange(1, margin + 1)
    rooms = [_room(one, occurrences, len(load(one.track))) for one in occurrences]
    regions, firsts, paths = [], [], []
    for one, (low, high) in zip(occurrences, rooms, strict=True):
        rows = np.arange(one.rows[0] - margin - SLACK, one.rows[-1] + 1 + margin + SLACK)
        regions.append(_take(load(one.track), np.where((low <= rows) & (rows <= high), rows, -1)))
        firsts.append(rows[0])
        paths.append(np.concatenate([one.rows[0] - steps[::-1], one.rows, one.rows[-1] + steps]) - rows[0])
    runs = [_take(region, path) for region, path in zip(regions, paths, strict=True)]

    # The first moves last, since it is the surest. Of a pair, it stays, and has the support of the second.
    support, templates = np.zeros((len(runs), len(paths[0]))), {}
    for at in [1] if len(runs) == 2 else [*range(1, len(runs)), *range(len(runs))]:
        others = average(runs[:at] + runs[at + 1 :])
        warping = Warping.of(evidence(others, regions[at]))
        paths[at] = warping.path()
        runs[at], support[at] = _take(regions[at], paths[at]), warping.shares(paths[at])
        templates[at] = others[inner]
    if len(runs) == 2:
        support[0], templates[0] = support[1], runs[1][inner]
    usual, spread = np.mean([_chance_around(load, occurrences[at], templates[at]) for at in (0, 1)], axis=0)
    aligned = [
        Occurrence(one.track, (path + first).clip(*room))
        for one, path, first, room in zip(occurrences, paths, firsts, rooms, strict=True)
    ]
    return Profile(load, aligned, support - usual, float(spread)), inner


def set_ends(profile: Profile, inner: slice) -> Profile | None:
    """The windows that the occurrences share, starting from `inner`. None if they are too few."""
    support, many = profile.support.mean(axis=0), len(profile.occurrences) > 2
    unbroken = _unbroken(support, inner)
    core = slice(max(inner.start, unbroken.start) - unbroken.start, min(inner.stop, unbroken.stop) - unbroken.start)
    profile, support = profile[unbroken], support[unbroken]
    for _ in range(2):
        if core.stop - core.start < FEWEST:
            return None
        level = (END if many else END_OF_PAIR) * max(support[core].mean(), 0)
        core = best_run(support - min(level, CLEAR * profile.spread))
    profile = profile[core]
    # What only the others go on with belongs to a longer phrase.
    for at in (0, 1):
        profile = profile[profile.whole_part(at)] if many and len(profile) >= FEWEST else profile
    long_enough = len(profile) >= FEWEST and all(one.is_long_enough for one in profile.occurrences[:2])
    return profile if long_enough else None


def average(runs: Sequence[Windows]) -> Windows:
    """Of equally long runs of windows. Its vectors are as long as theirs, so that similarities keep their scale."""
    total, lengths = reduce(np.add, (run.vectors for run in runs)), np.array([run.lengths for run in runs])
    length = lengths.sum(axis=0) / np.maximum((lengths > 0).sum(axis=0), 1).astype(np.float32)
    return Windows(unit(total) * length[:, None], np.mean([run.weights for run in runs], axis=0))


def best_run(values: Array) -> slice:
    """The run of `values` with the highest sum.

    >>> best_run(np.array([1, -2, 3, -1, 2, -5, 1]))
    slice(2, 5, None)
    """
    sums = np.append(0, np.cumsum(values))
    stop = int((sums - np.minimum.accumulate(sums)).argmax())
    return slice(int(sums[: stop + 1].argmin()), stop)


def _take(track: Windows, rows: Array) -> Windows:
    """Nobody signs in rows that lie outside the track."""
    inside, rows = (rows >= 0) & (rows < len(track)), rows.clip(0, len(track) - 1)
    return Windows(as_single(track.vectors[rows]) * inside[:, None], track.weights[rows] * inside)


def _at_mean_tempo(occurrences: Sequence[Occurrence]) -> Sequence[Occurrence]:
    """Or else all would come to dwell on the window where they are most alike. Of a pair, the first sets the tempo."""
    if len(occurrences) == 2:
        return occurrences
    progress = np.mean([one.rows for one in occurrences], axis=0)
    even = np.linspace(progress[0], progress[-1], max(FEWEST, round(progress[-1] - progress[0]) + 1))
    return [Occurrence(one.track, np.interp(even, progress, one.rows).round().astype(int)) for one in occurrences]


def _room(one: Occurrence, occurrences: Sequence[Occurrence], length: int) -> tuple[int, int]:
    """The first and last row that it may take: up to halfway to its neighbours, or it would match itself in them."""
    rows = [other.rows for other in occurrences if other.track == one.track]
    low = max(((r[-1] + one.rows[0]) // 2 + 1 for r in rows if r[0] < one.rows[0]), default=0)
    high = min(((one.rows[-1] + r[0]) // 2 for r in rows if r[0] > one.rows[0]), default=length - 1)
    return int(low), int(high)


def _chance(gains: Array, weights: Array) -> tuple[float, float]:
    """What a template scores per window where it is not signed, and the `spread` of that."""
    scores, signed = Warping.of(gains[wrong_order(len(gains), BLOCK)]).scores, weights > 0
    if not signed.any():
        return 0.0, 1.0
    # A fit that ends early in the track has had no room.
    ends = np.flatnonzero(signed)
    usual = np.median(scores[ends[min(len(gains), len(ends) // 2) :]]) / len(gains)
    return float(usual), max(SPREAD * float(gains[:, signed].std()), 0.5)


def _chance_around(load: Load, occurrence: Occurrence, template: Windows) -> tuple[float, float]:
    around = load(occurrence.track)[max(0, occurrence.rows[0] - AROUND) : occurrence.rows[-1] + AROUND]
    return _chance(evidence(template, around), around.weights)


def _unbroken(support: Array, inner: slice) -> slice:
    """Two repeats with a short verse between them align as one. Keep the better."""
    start, stop, half = 0, len(support), BREAK // 2
    smooth = uniform_filter1d(support, BREAK)
    while (last := min(stop, inner.stop) - half) > (first := max(start, inner.start) + half):
        lowest = first + int(smooth[first:last].argmin())
        if smooth[lowest] >= BROKEN * np.percentile(smooth[first:last], 90):
            break
        start, stop = (start, lowest) if support[start:lowest].sum() >= support[lowest:stop].sum() else (lowest, stop)
    return slice(start, stop)


def _whole_part(own: Array, usual: Array, spread: float) -> slice:
    """An end is lacking where an occurrence's support is clearly below what its rest leads to expect."""
    own, usual = own.astype(float), usual.astype(float)
    return slice(_lacking(own, usual, spread), len(own) - _lacking(own[::-1].copy(), usual[::-1].copy(), spread))


@njit(cache=True, nogil=True)
def _lacking(own: Array, usual: Array, spread: float) -> int:
    """How many windows are lacking at the start."""
    got, expected = np.cumsum(own)[:-1], np.cumsum(usual)[:-1]
    strength = ((own.sum() - got) / np.maximum(usual.sum() - expected, 1e-6)).clip(0, 1)
    odds = (strength * expected * LACKING - got) * np.maximum(strength * expected / np.arange(1, len(own)), 0)
    count = int(odds.argmax()) + 1
    return count if count >= LEAST_END * len(own) and odds.max() > LACKS * spread**2 else 0
