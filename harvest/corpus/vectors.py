"""Each video's sign vectors in one piece, so that all of a corpus's are searched in a moment."""

from collections.abc import Iterator
from functools import partial
from typing import get_args

import numpy as np

from annotate.segments import SegmentKey
from harvest.corpus import parts, revisions, segments
from harvest.corpus.features import SCALE, short_vectors
from harvest.corpus.store import Store
from segment import embedding
from segment.track import Array, Hand

SIGN = np.dtype([("signer", "u1"), ("hand", "u1"), ("start", "<f8"), ("end", "<f8"), ("vector", "i1", embedding.SIZE)])
HANDS = get_args(Hand)


def renew(store: Store) -> list[str]:
    """Store those of the videos whose signs have changed. Returns all videos."""
    stamps = {video: parts.stamp(own["signs"]) for video, own in sorted(revisions.every(store).items())}
    parts.renew(store, "vectors", stamps, partial(_pack, store))
    return list(stamps)


def _pack(store: Store, video: str) -> bytes:
    features = segments.features_in(store, video, "sign")
    short = short_vectors(features.values())
    signs = [(k.signer, HANDS.index(k.hand), k.start, k.end, vector) for k, vector in zip(features, short, strict=True)]
    return np.array(signs, SIGN).tobytes()


class SignVectors:
    """The signs of a corpus, numbered in the order of their videos."""

    def __init__(self, store: Store):
        self._store, self._videos = store, renew(store)
        self._places: list[Array] = []

    def blocks(self) -> Iterator[Array]:
        """Each video's vectors (signs, dimensions), to about 0.004."""
        self._places = []
        for content in parts.contents(self._store, "vectors", self._videos):
            signs = np.frombuffer(content, SIGN)
            self._places.append(signs[["signer", "hand", "start", "end"]].astype(SIGN.descr[:-1]))
            yield signs["vector"] / np.float32(SCALE)

    def keys(self, numbers: Array) -> dict[int, SegmentKey]:
        """Of signs whose vectors `blocks` has given."""
        firsts, found = np.cumsum([0, *map(len, self._places)]), {}
        for number, at in zip(numbers.tolist(), firsts.searchsorted(numbers, side="right") - 1, strict=True):
            signer, hand, start, end = self._places[at][number - firsts[at]].item()
            found[number] = SegmentKey(self._videos[at], signer, "sign", HANDS[hand], start, end)
        return found
