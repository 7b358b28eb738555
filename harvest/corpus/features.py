"""A sign's vector and traits, as they are stored."""

from collections.abc import Iterable

import numpy as np

from segment import embedding, traits
from segment.track import Array

STORED = np.dtype("<f2")
SCALE = 127  # for searching, a unit vector's numbers are kept as single bytes


def pack(vector: Array, estimated: Array) -> bytes:
    return np.concatenate([vector, estimated]).astype(STORED).tobytes()


def halves_of(features: Iterable[bytes]) -> Array:
    """The vectors in half precision, as they are stored."""
    joined, size = bytearray(), embedding.SIZE * STORED.itemsize
    for packed in features:
        joined += packed[:size]
    return np.frombuffer(joined, STORED).reshape(-1, embedding.SIZE)


def vectors_of(features: Iterable[bytes]) -> Array:
    return halves_of(features).astype(np.float32)


def short_vectors(features: Iterable[bytes]) -> Array:
    """As int8, times `SCALE`."""
    return np.rint(vectors_of(features) * SCALE).astype(np.int8)


def traits_of(features: Iterable[bytes]) -> Array:
    return np.array([np.frombuffer(packed, STORED)[embedding.SIZE :] for packed in features]).reshape(-1, traits.SIZE)
