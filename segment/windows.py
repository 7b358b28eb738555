"""Signing as a run of short overlapping windows, for finding what is repeated."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from segment import embedding
from segment.blocks import in_blocks
from segment.layers import unit
from segment.motion import signing_frames
from segment.normalise import RATE, Signing
from segment.track import Array, Span

STRIDE, LENGTH = 3, 5  # frames
STEP = STRIDE / RATE
PRIOR = 200  # windows: what is known of a track counts for little until it has this many
WIDEST_SPREAD = 0.12  # of similarities; more than this means that the track mostly repeats itself
NEARBY, USUAL_COPIES = 12, 2.2


@dataclass(frozen=True, eq=False)
class Windows:
    """The dot product of two rows of `vectors` says by how many standard deviations they are more alike than chance."""

    vectors: Array  # (windows, embedding.SIZE); window i starts near i x STEP seconds
    weights: Array  # (windows,): how much each tells that its neighbours do not; 0 where nobody signs

    def __len__(self) -> int:
        return len(self.weights)

    def __getitem__(self, rows: slice | Array) -> "Windows":
        return Windows(self.vectors[rows], self.weights[rows])

    @cached_property
    def lengths(self) -> Array:
        """Of the vectors, (windows,)."""
        return np.asarray(np.linalg.norm(self.vectors, axis=-1))


def window_rows(span: Span) -> slice:
    """The rows of `Windows` that lie in a span of seconds.

    Examples
    --------
    >>> window_rows(Span(1.2, 2.4))
    slice(10, 20, None)
    """
    return slice(max(0, round(span.start / STEP)), max(0, round(span.end / STEP)))


def windows(signing: Signing) -> Windows:
    """A track as windows of `LENGTH` frames, one every `STRIDE` frames, scaled by what is usual for this signer."""
    centres = np.arange(STRIDE // 2, len(signing), STRIDE)
    signed = signing_frames(signing)[centres]
    vectors = np.zeros((len(centres), embedding.SIZE), dtype=np.float32)
    if not signed.any():
        return Windows(vectors, np.zeros(len(centres), dtype=np.float32))
    own = embedding.quick_vectors(signing, centres[signed, None] + 0.5 + np.array([-LENGTH, LENGTH]) / 2)
    # What all of one signer's signing has in common says nothing about a repeat.
    _to_unit(np.subtract(own, own.sum(axis=0) / (len(own) + PRIOR / 2), out=own))
    vectors[signed] = own
    copies = np.ones(len(centres), dtype=np.float32)
    for lag in range(1, min(NEARBY + 1, len(centres))):
        alike = np.einsum("ij,ij->i", vectors[lag:], vectors[:-lag]).clip(0) ** 2
        copies[lag:] += alike
        copies[:-lag] += alike

    scales, axes = np.linalg.eigh(own.T @ own + PRIOR / embedding.SIZE * np.eye(embedding.SIZE, dtype=np.float32))
    _to_unit(own, (axes / np.sqrt(scales)) @ axes.T)
    usual = own.T @ own / len(own)
    for some in (own[block] for block in in_blocks(len(own))):
        spread = np.sqrt(np.einsum("ij,ij->i", some @ usual, some))
        some /= np.sqrt(spread.clip(embedding.SIZE**-0.5, WIDEST_SPREAD))[:, None]
    vectors[signed] = own
    return Windows(vectors, USUAL_COPIES / copies * signed)


def _to_unit(vectors: Array, after: Array | None = None) -> None:
    """In place, and `after` a product with this matrix."""
    for block in in_blocks(len(vectors)):
        vectors[block] = unit(vectors[block] if after is None else vectors[block] @ after)
