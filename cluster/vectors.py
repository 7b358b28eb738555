"""Sums and products of very many vectors. They may be kept in half precision, and are worked on in single."""

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from segment.blocks import in_blocks
from segment.track import Array

COLUMNS = 32  # of all vectors, that are widened at a time


def as_single(vectors: Array) -> Array:
    """Finite `vectors` (items, dimensions) as float32. From float16, NumPy takes ten times as long.

    Examples
    --------
    >>> as_single(np.array([[0.5, -2]], np.float16))
    array([[ 0.5, -2. ]], dtype=float32)
    """
    if vectors.dtype != np.float16:
        return vectors.astype(np.float32, copy=False)
    singles = np.empty(vectors.shape, np.float32)
    _widen(np.ascontiguousarray(vectors).view(np.int16).ravel(), singles.view(np.int32).ravel(), singles.ravel())
    return singles


def group_sums(vectors: Array, groups: Array, count: int) -> Array:
    """(count, dimensions): the sum of the `vectors` (items, dimensions) in each of the `groups` (items,).

    Examples
    --------
    >>> group_sums(np.eye(3), np.array([1, 0, 1]), 2).tolist()
    [[0.0, 1.0, 0.0], [1.0, 0.0, 1.0]]
    """
    members = csr_array((np.ones(len(groups), np.float32), (groups, np.arange(len(groups)))), (count, len(groups)))
    sums = np.empty((count, vectors.shape[1]), np.float32)
    for first in range(0, vectors.shape[1], COLUMNS):
        sums[:, first : first + COLUMNS] = members @ as_single(vectors[:, first : first + COLUMNS])
    return sums


def pair_similarities(vectors: Array, pairs: Array, others: Array) -> Array:
    """(pairs,): the dot product of each pair's first in `vectors` and its second in `others`."""
    parts = (pairs[block].T for block in in_blocks(len(pairs)))
    return np.concatenate([np.einsum("ij,ij->i", as_single(vectors[a]), as_single(others[b])) for a, b in parts])


@njit(cache=True, nogil=True)
def _widen(halves: Array, bits: Array, singles: Array) -> None:
    """`bits` and `singles` are the same memory. The fields move into place, and a factor mends the exponent's bias."""
    for at in range(len(halves)):
        bits[at] = (halves[at] << 13) & -0x70000001
    for at in range(len(halves)):
        singles[at] *= np.float32(2.0**112)
