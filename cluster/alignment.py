"""Local alignment of two runs of signing, which allows for changes of tempo and for added or dropped signs."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from cluster.timeline import Timeline
from cluster.vectors import as_single
from segment.track import Array, Span
from segment.windows import STEP, Windows

# In standard deviations of the similarity of unrelated windows.
CHANCE, MOST = 1.15, 6.0  # what a pair of windows must beat, and the most that it can count
WARP, GAP = 0.6, 2.0  # for two windows against one, and for one against none
DROP = 20.0  # a match has ended once its score has fallen this far
RESTING = -0.5  # for a pair in which someone does not sign
ROWS = 256
SCORE, PEAK, FROM_ROW, FROM_COLUMN = range(4)


@dataclass(frozen=True)
class Alignment:
    """Two spans that are signed alike, in seconds from the start of their runs, and the evidence for that."""

    one: Span
    other: Span
    score: float


def evidence(one: Windows, other: Windows) -> Array:
    """For each pair of windows, (one, other): positive where they are more alike than chance makes them."""
    gains = as_single(one.vectors) @ as_single(other.vectors).T
    _weigh(gains, np.sqrt(one.weights, dtype=np.float32), np.sqrt(other.weights, dtype=np.float32))
    return np.asarray(gains)


def align(one: Windows, other: Windows, least: float, *, least_lag: int | None = None) -> list[Alignment]:
    """Find the spans that two runs of windows have in common.

    Memory is in step with the runs' lengths, and time with their product.

    Parameters
    ----------
    one, other
        From `segment.windows.windows`.
    least
        The lowest score that counts. A second of like signing scores about 10.
    least_lag
        To align a run with itself: by how many windows the second span must come after the first.

    Returns
    -------
    list of Alignment
        Best first. Their ends are rough: `cluster.phrases.find_phrases` sets them.

    Examples
    --------
    >>> def run(numbers):
    ...     return Windows(2 * np.eye(40)[numbers], np.ones(len(numbers)))
    >>> [found] = align(run(range(20)), run(range(10, 40)), least=20)
    >>> found.one, found.other
    (Span(start=1.2, end=2.4), Span(start=0.0, end=1.2))
    """
    cells = np.zeros((3, len(other) + 2, 4), dtype=np.float32)
    other = Windows(as_single(other.vectors), other.weights)
    best: dict[tuple[float, float], tuple[float, float, float]] = {}
    for first in range(0, len(one), ROWS):
        above = min(first, 1)
        skipped = 0 if least_lag is None else first
        gains = evidence(one[first - above : first + ROWS], other[skipped:])
        lag = -len(one) if least_lag is None else least_lag
        for score, *start, row, column in _sweep(gains, above, first, skipped, lag, least, cells):
            if score > best.get((start[0], start[1]), (0,))[0]:
                best[start[0], start[1]] = (score, row, column)
    found = [
        Alignment(_span(start[0], row), _span(start[1], column), score) for start, (score, row, column) in best.items()
    ]
    kept, timeline = [], Timeline[Alignment]()
    for candidate in sorted(found, key=lambda alignment: -alignment.score):
        if not any(_same(candidate, better) for better in timeline.near(candidate.one)):
            kept.append(candidate)
            timeline.add(candidate, candidate.one)
    return kept


def _span(first: float, last: float) -> Span:
    return Span(round(first * STEP, 3), round((last + 1) * STEP, 3))


def _same(weaker: Alignment, better: Alignment) -> bool:
    """A variant of a better alignment: it covers the same stretches, at about the same lag."""
    lags = [a.other.start + a.other.end - a.one.start - a.one.end for a in (weaker, better)]
    near = abs(lags[0] - lags[1]) / 2 < 1 + 0.1 * min(better.one.duration, 20)
    return near and weaker.one.overlap(better.one) > 0.5 * weaker.one.duration


@njit(cache=True, nogil=True, fastmath=True)
def _weigh(gains: Array, down: Array, across: Array) -> None:
    for row in range(len(down)):
        for column in range(len(across)):
            weight = down[row] * across[column]
            gain = (min(max(gains[row, column], np.float32(0)), np.float32(MOST)) - np.float32(CHANCE)) * weight
            gains[row, column] = gain if weight > 0 else np.float32(RESTING)


@njit(cache=True, nogil=True)
def _sweep(
    gains: Array, above: int, first: int, skipped: int, lag: int, least: float, cells: Array
) -> list[tuple[float, float, float, float, float]]:
    """Go on for some rows. Returns score, start and end wherever a path reaches a new peak of `least` or more."""
    peaks = [(0.0, 0.0, 0.0, 0.0, 0.0)][:0]
    for line in range(above, len(gains)):
        row = first + line - above
        here, up, up_two = cells[row % 3], cells[(row + 2) % 3], cells[(row + 1) % 3]
        here[:] = 0
        for column in range(max(0, row + lag), len(here) - 2):
            at, gain = column + 2, gains[line, column - skipped]
            # Most cells hold no path, and cannot start one.
            nearby = up[at - 2, SCORE] + up[at - 1, SCORE] + up[at, SCORE] + here[at - 1, SCORE] + up_two[at - 1, SCORE]
            if gain <= 0 and nearby == 0:
                continue
            score, back, to = up[at - 1, SCORE] + gain, 1, at - 1
            for way in range(4):
                if way == 0:
                    rows, source, extra = 2, at - 1, 0.75 * (gain + gains[max(line - 1, 0), column - skipped]) - WARP
                elif way == 1:
                    rows, source, extra = 1, at - 2, 0.75 * (gain + gains[line, max(column - skipped - 1, 0)]) - WARP
                else:
                    rows, source, extra = 3 - way, at + 2 - way, -GAP
                before = cells[(row + 3 - rows) % 3, source, SCORE]
                if before > 0 and before + extra > score:
                    score, back, to = before + extra, rows, source
            previous = (row + 3 - back) % 3
            peak = cells[previous, to, PEAK]
            if score <= max(0, peak - DROP):
                continue
            fresh = cells[previous, to, SCORE] == 0
            here[at, SCORE], here[at, PEAK] = score, max(peak, score)
            here[at, FROM_ROW] = row if fresh else cells[previous, to, FROM_ROW]
            here[at, FROM_COLUMN] = column if fresh else cells[previous, to, FROM_COLUMN]
            if score > peak and score >= least:
                peaks.append(
                    (score, float(here[at, FROM_ROW]), float(here[at, FROM_COLUMN]), float(row), float(column))
                )
    return peaks
