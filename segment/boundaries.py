"""Finding signs in continuous signing, apart from transitions and rest.

Small networks (training/boundaries.py) say of each frame whether it is in a sign, and whether a sign starts or ends
there. `estimate_frames` runs them, and `find_signs` reads the signs from what they say.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from segment import frame_features, kinds, motion
from segment.frame_network import Layout, run_networks
from segment.layers import Weights, load_weights
from segment.normalise import RATE, Signing, to_frames, to_span
from segment.spans import best_spans
from segment.track import Array, Kind, Span

LAYOUT = Layout(each_hand=(1, 2, 4, 1, 2), both_hands=(1, 4))
BLOCK = 2048  # frames at a time
MARGIN = frame_features.REACH + max(LAYOUT.reach, kinds.SPELLING_LAYOUT.reach)


@dataclass(frozen=True, eq=False)
class FrameEstimates:
    """What the networks say of each frame of a signing, at 25 frames a second.

    Attributes
    ----------
    hidden : (frames, features), float16
        The last layer of the boundary networks. `logits` is linear in it.
    logits : (frames, 3)
        Log-odds of `segment.spans.frame_targets`: in a sign, at its start, at its end.
    possible : (frames,), bool
        Where a hand is in the signing space, and not at rest.
    spelling : (frames,)
        The probability of being in a fingerspelled word.
    hands : (frames, 2, 21, 3)
        The signing's own.
    lengths
        Which lengths of signs a corpus favours, if it has learned that: see `segment.spans.likely_spans`.
    """

    hidden: Array
    logits: Array
    possible: Array
    spelling: Array
    hands: Array
    lengths: Array | None = None


def estimate_frames(
    signing: Signing, weights: Weights | None = None, spelling: Weights | None = None
) -> FrameEstimates:
    """Run the boundary and fingerspelling networks: the shipped ones, unless other weights are given."""
    weights, spelling = weights or load_weights("boundaries"), spelling or load_weights("fingerspelling")
    parts: list[Array] = []
    hands = signing.hands if len(signing) else np.full((1, *signing.hands.shape[1:]), np.nan)
    for first in range(0, len(hands), BLOCK):
        low = max(0, first - MARGIN)
        features = frame_features.frame_features(hands[low : first + BLOCK + MARGIN])
        hidden, logits = run_networks(features, weights, LAYOUT)
        outputs = hidden.astype(np.float16), logits, kinds.spelling_probabilities(features, spelling)
        parts = parts or [np.empty((len(hands), *output.shape[1:]), output.dtype) for output in outputs]
        for part, output in zip(parts, outputs, strict=True):
            part[first : first + BLOCK] = output[first - low :][:BLOCK]
    hidden, logits, spelled = (part[: len(signing)] for part in parts)
    return FrameEstimates(hidden, logits, motion.signing_frames(signing), spelled, signing.hands)


def find_signs(estimates: FrameEstimates) -> dict[Span, Kind]:
    """The predicted signs, in order, each with its kind.

    Spans are in seconds, and do not overlap. A fingerspelled word is one span. Hands that lie still in the lap, or
    drop to rest, give none.

    Examples
    --------
    >>> from harvest.demo import perform
    >>> from segment.normalise import normalise
    >>> signs = find_signs(estimate_frames(normalise(perform(["RAIN"]).track())))
    >>> list(signs.values())
    ['sign']
    """
    found = predict(estimates)
    return dict(zip(found.spans, found.kinds_of(estimates.hands, found.spans), strict=True))


@dataclass(frozen=True)
class Prediction:
    """The `spans` of the predicted signs, in order; and the fingerspelled `words`, by first frame and the one after."""

    spans: Sequence[Span]
    words: Sequence[Sequence[int]]

    def kinds_of(self, hands: Array, spans: Sequence[Span]) -> list[Kind]:
        """The kind of each span, whoever placed it. It is fingerspelling if most of it is in such a word.

        `hands` (frames, 2, 21, 3) are the signing's.
        """
        spelled = np.zeros(len(hands), bool)
        for first, stop in self.words:
            spelled[first:stop] = True
        edges = np.array([(span.start, span.end) for span in spans]).reshape(-1, 2) * RATE
        points = kinds.pointing_probabilities(hands, edges.round(3), load_weights("pointing")) > kinds.POINTING
        frames = [spelled[to_frames(span)] for span in spans]
        return [
            "fingerspelling" if 2 * each.sum() > len(each) else "pointing" if pointing else "sign"
            for each, pointing in zip(frames, points, strict=True)
        ]


def predict(estimates: FrameEstimates) -> Prediction:
    """What `find_signs` reads from the estimates, before any kinds are worked out."""
    words, free = kinds.spelled_words(estimates.spelling * estimates.possible).tolist(), estimates.possible.copy()
    for first, stop in words:
        free[first:stop] = False
    signs = best_spans(estimates.logits, free, estimates.lengths)
    signs = signs[~motion.resting(estimates.hands, signs)]
    return Prediction(sorted(to_span(start, end) for start, end in [*signs.tolist(), *words]), words)


def find_spans(signing: Signing, weights: Weights | None = None) -> list[Span]:
    """The spans of `find_signs` alone, by the shipped boundary networks or by `weights`."""
    return list(predict(estimate_frames(signing, weights)).spans)
