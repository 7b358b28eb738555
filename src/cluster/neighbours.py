"""The sparse graph of near items, on which all clustering works."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from segment.track import Array

BLOCK = 2**23  # distances held at a time
TINY = 1e-9  # stands for 0, which a sparse matrix would drop


class Space(Protocol):
    size: int

    def distances(self, rows: Array) -> Array:
        """From the items numbered `rows` to all items: (len(rows), size)."""


def blocks(space: Space, rows: Array) -> Iterator[tuple[Array, Array]]:
    """Some rows and their distances at a time, in bounded memory."""
    step = max(1, BLOCK // max(space.size, 1))
    for first in range(0, len(rows), step):
        yield rows[first : first + step], space.distances(rows[first : first + step])


def nearest(space: Space, count: int) -> tuple[Array, Array]:
    """Each item's `count` nearest others and their distances, nearest first; ties go to the lower number."""
    count = max(0, min(count, space.size - 1))
    others, distances = (
        np.zeros((space.size, count), np.int32),
        np.full((space.size, count), np.inf, np.float32),
    )
    if count:
        for rows, block in blocks(space, np.arange(space.size)):
            _keep_nearest(block, rows, others, distances)
    return others, distances


def graph(others: Array, distances: Array, radius: float) -> csr_array:
    """The result of `nearest`, up to `radius`, with every edge in both directions."""
    near = distances <= radius
    edges = np.maximum(distances[near], TINY), (np.nonzero(near)[0].astype(np.int32), others[near])
    one_way = csr_array(edges, shape=(len(others), len(others)))
    return one_way.maximum(one_way.T)


@njit(cache=True, nogil=True)
def _keep_nearest(block: Array, rows: Array, others: Array, distances: Array) -> None:
    for index in range(len(rows)):
        row, found, best = block[index], others[rows[index]], distances[rows[index]]
        for column in range(len(row)):
            if row[column] < best[-1] and column != rows[index]:
                at = len(best) - 1
                while at and best[at - 1] > row[column]:
                    best[at], found[at] = best[at - 1], found[at - 1]
                    at -= 1
                best[at], found[at] = row[column], column
