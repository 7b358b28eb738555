"""Refitting the boundaries to the way in which a project cuts its signs.

A linear correction is added to the boundary networks' logits. It reads their last layer, and their logits in the
frames around. Every `BLOCK` frames belong to one of `FOLDS` folds, and a correction is also fitted without each
fold, so that any labelled stretch can be cut by one that never saw it. Then spans of the lengths that the project's
signs have are favoured.
"""

import io
from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from annotate.scoring.boundaries import mf1s
from annotate.scoring.spans import in_stretches, labelled_stretches, overlaps
from segment.boundaries import FrameEstimates, estimate_frames, predict
from segment.normalise import RATE, Signing, to_frames
from segment.spans import FINE, LONGEST, frame_targets, likely_spans
from segment.track import Array, Span

LAGS = (-8, -5, -3, -2, -1, 0, 1, 2, 3, 5, 8)  # frames
FOLDS, BLOCK = 3, 8 * RATE
STIFFNESS = 30.0
CONSTANT = 3.0  # the last feature; it is large so that its weight is held loosely
BLUR, ROUNDS = 0.3, 8  # lengths this far apart in their logarithm count as alike; rounds in which they are fitted
FRAMES_FOR_LENGTHS = 12_000
FEWEST, IN_A_ROW = 30, 6  # labelled signs: for a refit, and in a stretch
CLEARLY = 1.0  # mF1S points by which a refit must win; more, where the signs are few
MARGIN = 3.0  # seconds around a stretch that the networks look at
PAUSE = 2.5  # seconds: a longer gap between labels ends a stretch
COVERED = 0.8  # of the machine's signs in a stretch have a label, if people labelled all of it


@dataclass(frozen=True, eq=False)
class Excerpt:
    """A stretch of one track in which people have gone through every sign, with a margin around it."""

    first: int  # the track's frame at which `estimates` begin
    estimates: FrameEstimates
    spans: Sequence[Span]  # in seconds from `first`
    automatic: Sequence[Span] = ()  # those that people left as the machine cut them: scored, but not learned from
    new: bool = True  # most of its labels came after the last refit


@dataclass(frozen=True, eq=False)
class Correction:
    """How a project's cuts differ from the networks'."""

    weights: Array  # (1 + FOLDS, features, 3): fitted to all frames, and then without each fold
    lengths: Array  # as `segment.spans.likely_spans` takes them

    def tobytes(self) -> bytes:
        """As it is stored."""
        file = io.BytesIO()
        for values in (self.weights, self.lengths):
            np.save(file, values, allow_pickle=False)
        return file.getvalue()

    @classmethod
    def frombytes(cls, packed: bytes) -> "Correction":
        """From what `tobytes` gave."""
        file = io.BytesIO(packed)
        return cls(np.load(file), np.load(file))


def whole_stretches(labels: Sequence[Span], predicted: Sequence[Span], fewest: int = IN_A_ROW) -> list[Span]:
    """The stretches in which people labelled sign after sign, and did not pick some out.

    Parameters
    ----------
    labels, predicted
        People's spans in one track, and the machine's.
    fewest
        Labels in a row.

    Examples
    --------
    >>> signs = [Span(second, second + 0.5) for second in range(12)]
    >>> whole_stretches(signs[:6], signs), whole_stretches(signs[::2], signs)
    ([Span(start=0, end=5.5)], [])
    """
    runs, shared = labelled_stretches(labels, PAUSE), overlaps(predicted, labels)
    met = {one for one, label, both in shared if 3 * both >= min(predicted[one].duration, labels[label].duration)}
    counts, found, labelled = np.zeros((3, len(runs)))
    for _, run, _ in overlaps(labels, runs):
        counts[run] += 1
    for one, run, _ in overlaps(predicted, runs):
        found[run] += 1
        labelled[run] += one in met
    return [run for run, whole in zip(runs, (counts >= fewest) & (labelled >= COVERED * found), strict=True) if whole]


def excerpts_of(
    signing: Signing, spans: Sequence[Span], automatic: Collection[Span], new: Collection[Span], most: int
) -> list[Excerpt]:
    """The whole stretches of one track, up to `most` frames of them.

    `spans` are the signs that people have gone through. See `Excerpt` for those that are `automatic` and `new`.
    """
    found, spans = [], sorted(spans)
    starts = [span.start for span in spans]
    for stretch in labelled_stretches(spans, PAUSE):
        own = spans[bisect_left(starts, stretch.start) : bisect_left(starts, stretch.end)]
        own = [span for span in own if span.end <= stretch.start + most / RATE]
        if len(own) < IN_A_ROW:
            continue
        frames = to_frames(Span(stretch.start - MARGIN, own[-1].end + MARGIN))
        estimates, zero = estimate_frames(signing[frames]), frames.start / RATE
        moved = {span: Span(span.start - zero, span.end - zero) for span in own}
        if whole_stretches([*moved.values()], predict(estimates).spans):
            left, fresh = [moved[span] for span in own if span in automatic], sum(span in new for span in own)
            found.append(Excerpt(frames.start, estimates, [*moved.values()], left, 2 * fresh > len(own)))
            most -= len(estimates.logits)
    return found


def corrected(
    estimates: FrameEstimates, correction: Correction | None, held_out_from: int | None = None
) -> FrameEstimates:
    """The estimates with a correction from `refit` added to their logits.

    Parameters
    ----------
    correction
        None leaves them as they are.
    held_out_from
        The track's frame at which the estimates begin. If it is given, each frame is corrected by the fit that
        left its fold out.
    """
    if correction is None:
        return estimates
    logits = estimates.logits.copy()
    for first in range(0, len(logits), 50 * BLOCK):
        frames = np.arange(first, min(first + 50 * BLOCK, len(logits)))
        fits = np.zeros(len(frames), int) if held_out_from is None else 1 + _folds(held_out_from + frames)
        features = _features(estimates, frames)
        for fit in np.unique(fits):
            logits[frames[fits == fit]] += features[fits == fit] @ correction.weights[fit]
    return replace(estimates, logits=logits, lengths=correction.lengths)


def refit(excerpts: Sequence[Excerpt], current: Correction | None) -> Correction | None:
    """A new correction if it cuts held-out signs clearly better than the `current` one, and else that one.

    None stands for the networks as they are. They come back when they beat the `current` correction clearly.
    """
    judged = [excerpt for excerpt in excerpts if excerpt.new] or excerpts
    if sum(len(excerpt.spans) - len(excerpt.automatic) for excerpt in excerpts) < FEWEST:
        return current
    features, logits, targets, folds = map(np.concatenate, zip(*map(_examples, excerpts), strict=True))
    fits = [_fit(features[folds != f], logits[folds != f], targets[folds != f]) for f in range(-1, FOLDS)]
    unseen = logits + np.sum([(folds == f)[:, None] * (features @ fits[1 + f]) for f in range(FOLDS)], axis=0)
    options = [Correction(np.stack(fits), _lengths(excerpts, unseen)), *([] if current is None else [None])]
    scores = [held_out_score(judged, option) for option in options]
    needed = CLEARLY * max(1.0, (400 / sum(len(excerpt.spans) for excerpt in judged)) ** 0.5)
    return options[int(np.argmax(scores))] if max(scores) >= held_out_score(judged, current) + needed else current


def held_out_score(excerpts: Sequence[Excerpt], correction: Correction | None) -> float:
    """The mF1S of the excerpts, each frame being cut by the fit that left it out."""
    pairs = []
    for excerpt in excerpts:
        found = predict(corrected(excerpt.estimates, correction, excerpt.first)).spans
        pairs.append(([found[at] for at in in_stretches(found, [_extent(excerpt)])], excerpt.spans))
    return mf1s(pairs)


def _extent(excerpt: Excerpt) -> Span:
    return Span(min(span.start for span in excerpt.spans), max(span.end for span in excerpt.spans))


def _folds(frames: Array) -> Array:
    return frames // BLOCK % FOLDS


def _features(estimates: FrameEstimates, frames: Array) -> Array:
    around = estimates.logits[(frames[:, None] + LAGS).clip(0, len(estimates.logits) - 1)].reshape(-1, 3 * len(LAGS))
    parts = [estimates.hidden[frames] / 2, around / 3, 2 * expit(around), np.full((len(frames), 1), CONSTANT)]
    return np.hstack(parts, dtype=np.float32)


def _taught(excerpt: Excerpt) -> Array:
    """The frames that people have cut themselves."""
    taught = np.zeros(len(excerpt.estimates.logits), bool)
    taught[to_frames(_extent(excerpt))] = True
    for span in excerpt.automatic:
        taught[to_frames(Span(span.start - 1 / RATE, span.end + 2 / RATE))] = False
    return np.flatnonzero(taught)


def _lengths(excerpts: Sequence[Excerpt], logits: Array) -> Array:
    """Log-odds by length, with which the `logits` of the taught frames give as many signs of each as people did."""
    theirs = RATE * np.array([span.duration for e in excerpts for span in {*e.spans} - {*e.automatic}])
    possible = np.concatenate([excerpt.estimates.possible[_taught(excerpt)] for excerpt in excerpts])
    used = np.arange(len(logits)) // BLOCK % (len(logits) // FRAMES_FOR_LENGTHS + 1) == 0
    steps, lengths = np.arange(LONGEST + 1).clip(1), np.zeros(LONGEST + 1)

    def counted(frames: Array, shares: Array | None = None) -> Array:
        counts = np.bincount(np.rint(FINE * frames).astype(int).clip(1, LONGEST), shares, LONGEST + 1)
        return np.asarray(np.exp(-0.5 * (np.log(steps[:, None] / steps) / BLUR) ** 2) @ counts)

    for _ in range(ROUNDS):
        spans, shares = likely_spans(logits[used], possible[used], lengths)
        lengths += np.log((used.mean() * counted(theirs) + 2) / (counted(np.diff(spans)[:, 0], shares) + 2))
    return lengths


def _examples(excerpt: Excerpt) -> tuple[Array, Array, Array, Array]:
    estimates, frames = excerpt.estimates, _taught(excerpt)
    targets = frame_targets(RATE * np.array([(s.start, s.end) for s in excerpt.spans]), len(estimates.logits))
    return _features(estimates, frames), estimates.logits[frames], targets[frames], _folds(excerpt.first + frames)


def _fit(features: Array, logits: Array, targets: Array) -> Array:
    """Ridge logistic regression of the targets, on top of the logits."""
    from scipy.optimize import minimize

    # In whitened units the search takes tens of steps, and not hundreds.
    scale = np.linalg.inv(np.linalg.cholesky(0.1 * features.T @ features + STIFFNESS * np.eye(features.shape[1]))).T

    def loss(flat: Array) -> tuple[float, Array]:
        weights = scale @ flat.reshape(-1, 3)
        out = logits + features @ weights.astype(np.float32)
        value = (np.logaddexp(0, out) - targets * out).sum(dtype=float) + STIFFNESS / 2 * (weights**2).sum()
        return value, (scale.T @ (features.T @ (expit(out) - targets) + STIFFNESS * weights)).ravel()

    found = minimize(loss, np.zeros(3 * len(scale)), jac=True, method="L-BFGS-B", options={"maxiter": 40, "ftol": 1e-5})
    return np.asarray(scale @ found.x.reshape(-1, 3), np.float32)
