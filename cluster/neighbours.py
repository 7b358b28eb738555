"""The sparse graph of near items, on which all clustering works."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from cluster.vectors import as_single
from segment.track import Array

BLOCK = 2**23  # distances held at a time
EXACT_UP_TO = 12_000  # items
LANDMARKS, FILED, ASKED = 4, 2, 12  # times the root of the size; and how many of them each item uses
TINY = 1e-9  # stands for 0, which a sparse matrix would drop


class Space(Protocol):
    """`size` items, numbered from 0, with a distance between any two."""

    size: int

    def distances(self, rows: Array, columns: Array | None = None) -> Array:
        """From the items numbered `rows` to those numbered `columns`, or to all: (rows, columns)."""


class VectorSpace:
    """Unit vectors (items, dimensions), at the cosine distance: 0 is the same, and 1 or more is unrelated."""

    def __init__(self, vectors: Array):
        self.vectors, self.size = vectors, len(vectors)

    def distances(self, rows: Array, columns: Array | None = None) -> Array:
        """See `Space.distances`."""
        block = as_single(self.vectors[rows]) @ as_single(self.vectors if columns is None else self.vectors[columns]).T
        return np.asarray(np.subtract(1, block, out=block).clip(0, out=block))


def blocks(space: Space, rows: Array, columns: Array | None = None) -> Iterator[tuple[Array, Array]]:
    """Some rows and their distances at a time, in bounded memory."""
    step = max(1, BLOCK // max(space.size if columns is None else len(columns), 1))
    for first in range(0, len(rows), step):
        yield rows[first : first + step], space.distances(rows[first : first + step], columns)


def nearest(space: Space, count: int, *, exact_up_to: int = EXACT_UP_TO) -> tuple[Array, Array]:
    """Each item's `count` nearest others and their distances, nearest first.

    In a large space each item is filed under its nearest landmarks (a seeded sample of the items), and looks
    only at what is filed under those nearest to itself.

    Returns
    -------
    others, distances : (items, count)
        With fewer columns if there are fewer items. Where too few were found: -1, at an infinite distance.

    Examples
    --------
    >>> others, distances = nearest(VectorSpace(np.array([[1, 0], [0.8, 0.6], [0, 1]])), 1)
    >>> others.ravel().tolist()
    [1, 0, 1]
    """
    everything = np.arange(space.size)
    others, distances = _empty(space.size, min(count, space.size - 1))
    groups = [(everything, everything)] if space.size <= exact_up_to else _neighbourhoods(space)
    for askers, filed in groups if others.size else []:
        for rows, block in blocks(space, askers, filed):
            _keep_nearest(block, rows, filed, True, others, distances)
    return others, distances


def _empty(size: int, count: int) -> tuple[Array, Array]:
    return np.full((size, max(count, 0)), -1, np.int32), np.full((size, max(count, 0)), np.inf, np.float32)


def _neighbourhoods(space: Space) -> Iterator[tuple[Array, Array]]:
    count = min(space.size, round(LANDMARKS * space.size**0.5))
    landmarks = np.sort(np.random.default_rng(0).permutation(space.size)[:count])
    near, distances = _empty(space.size, min(ASKED, count))
    for rows, block in blocks(space, np.arange(space.size), landmarks):
        _keep_nearest(block, rows, np.arange(count), False, near, distances)

    def under_each(chosen: Array) -> list[Array]:
        order = np.argsort(chosen, axis=None, kind="stable")
        return np.split(order // chosen.shape[1], np.bincount(chosen.ravel(), minlength=count).cumsum()[:-1])

    yield from zip(under_each(near), under_each(near[:, :FILED]), strict=True)


def graph(others: Array, distances: Array, radius: float) -> csr_array:
    """The result of `nearest`, up to `radius`, with every edge in both directions."""
    near = distances <= radius
    edges = np.maximum(distances[near], TINY), (np.nonzero(near)[0].astype(np.int32), others[near])
    one_way = csr_array(edges, shape=(len(others), len(others)))
    return one_way.maximum(one_way.T)


@njit(cache=True, nogil=True)
def _keep_nearest(block: Array, rows: Array, columns: Array, skip_self: bool, others: Array, distances: Array) -> None:
    for index in range(len(rows)):
        row, found, best = block[index], others[rows[index]], distances[rows[index]]
        worst = best[-1]
        for place in range(len(row)):
            if row[place] >= worst or (skip_self and columns[place] == rows[index]) or columns[place] in found:
                continue
            at = len(best) - 1
            while at and best[at - 1] > row[place]:
                best[at], found[at] = best[at - 1], found[at - 1]
                at -= 1
            best[at], found[at] = row[place], columns[place]
            worst = best[-1]
