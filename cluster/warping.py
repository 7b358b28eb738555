"""Fitting a whole run of windows, the template, into a longer one by dynamic time warping."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit

from segment.track import Array

STAY, SKIP = 1.2, 1.5  # the cost of using a window again, and of passing one over


@dataclass(frozen=True, eq=False)
class Warping:
    """The best ways to give each window of a template a window of a track, in order.

    Examples
    --------
    >>> gains = np.array([[0, 3, 0, 0, 0], [0, 0, 0, 3, 0], [0, 0, 0, 0, 3]], np.float32)
    >>> Warping.of(gains).path().tolist()
    [1, 3, 4]
    """

    totals: Array  # (template, track): the best score of the template up to each window, if that takes this one

    @classmethod
    def of(cls, gains: Array) -> "Warping":
        """From `cluster.alignment.evidence`, (template, track). Time and memory are in step with its size."""
        return cls(_accumulate(np.ascontiguousarray(gains, np.float32), np.float32(STAY), np.float32(SKIP)))

    @property
    def scores(self) -> Array:
        """Of the best fit that ends at each window of the track, (track,)."""
        return np.asarray(self.totals[-1])

    def path(self, last: int | None = None) -> Array:
        """The track's window for each of the template's, (template,): in the best fit, or the best up to `last`."""
        last = int(self.scores.argmax()) if last is None else last
        return np.asarray(_trace(self.totals, self._tops, last, np.float32(STAY), np.float32(SKIP)))

    @cached_property
    def _tops(self) -> Array:
        return np.asarray(self.totals.max(axis=1))

    def shares(self, path: Array) -> Array:
        """What each window of the template adds to the score of a `path`, (template,)."""
        return np.diff(self.totals[np.arange(len(path)), path], prepend=0)


@njit(cache=True, nogil=True)
def _accumulate(gains: Array, stay: np.float32, skip: np.float32) -> Array:
    totals = gains.copy()
    for row in range(1, len(gains)):
        before, earlier = totals[row - 1], np.float32(-np.inf)
        for column in range(gains.shape[1]):
            totals[row, column] += max(earlier, before[column] - stay)
            earlier = max(earlier - skip, before[column])
    return totals


@njit(cache=True, nogil=True)
def _trace(totals: Array, tops: Array, last: int, stay: np.float32, skip: np.float32) -> Array:
    path = np.full(len(totals), last)
    for row in range(len(totals) - 2, -1, -1):
        after = path[row + 1]
        path[row], best = after, totals[row, after] - stay
        for column in range(after - 1, -1, -1):
            cost = skip * (after - 1 - column)
            if tops[row] - cost < best:
                break
            if totals[row, column] - cost >= best:
                path[row], best = column, totals[row, column] - cost
    return path
