"""Vectors are kept in half precision, and compared in single."""

import numpy as np
from numba import njit

from segment.track import Array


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


@njit(cache=True, nogil=True)
def _widen(halves: Array, bits: Array, singles: Array) -> None:
    """`bits` and `singles` are the same memory. The fields move into place, and a factor mends the exponent's bias."""
    for at in range(len(halves)):
        bits[at] = (halves[at] << 13) & -0x70000001
    for at in range(len(halves)):
        singles[at] *= np.float32(2.0**112)
