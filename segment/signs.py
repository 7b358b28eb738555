"""Signs: given a vector, and described."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from segment.description import Description, describe
from segment.embedding import embed_spans
from segment.features import LOWEST
from segment.isolated import trim_rest
from segment.nonmanual import Face
from segment.normalise import Signing, to_frames, to_span
from segment.track import HANDS, Array, Hand, Kind, Span

DOMINANT_BIAS = 1.5


@dataclass(frozen=True, eq=False)
class Sign:
    """One sign of one signer.

    Attributes
    ----------
    hand
        The one that leads.
    span
        In seconds.
    vector : (embedding.SIZE,)
        Of length 1. The dot product of two is their similarity.
    traits : (traits.SIZE,)
        The probabilities of `segment.traits.CATEGORIES`.
    description
        Its form, in words and in HamNoSys.
    """

    hand: Hand
    span: Span
    vector: Array
    traits: Array
    description: Description

    @property
    def kind(self) -> Kind:
        """Whether it is a fingerspelled word, a point, or any other sign."""
        return self.description.kind


def isolated_span(signing: Signing) -> Span | None:
    """The one sign in a recording, without the rest around it. None if no hand is seen."""
    frames = trim_rest(signing.hands)
    return to_span(frames.start, frames.stop) if frames else None


def describe_signs(signing: Signing, spans: Sequence[Span], dominant: Hand, kinds: Sequence[Kind] = ()) -> list[Sign]:
    """Embed and describe the sign in each span.

    Parameters
    ----------
    signing
        The whole recording.
    spans
        In seconds. They may overlap.
    dominant
        The signer's, from `segment.motion.dominant_hand`. It leads unless the other is clearly higher and busier.
    kinds
        One for each span, from `segment.boundaries.Prediction.kinds_of`. Without them, each is a "sign".

    Examples
    --------
    >>> from harvest.demo import perform
    >>> from segment.normalise import normalise
    >>> performance = perform(["RAIN"])
    >>> [sign] = describe_signs(normalise(performance.track()), [performance.signs[0][0]], "right")
    >>> sign.kind, sign.description.parts()["movement"]
    ('sign', 'down')
    """
    face, signs, plain = Face(signing), [], list[Kind](["sign"]) * len(spans)
    for span, kind, vector, traits in zip(spans, kinds or plain, *embed_spans(signing, spans), strict=True):
        frames = to_frames(span)
        own = signing[frames.start : frames.stop + 1]  # a movement ends where the next frame begins
        hand = _leading_hand(own, dominant)
        signs.append(Sign(hand, span, vector, traits, describe(own, traits, face.during(frames), hand, kind)))
    return signs


def _leading_hand(sign: Signing, dominant: Hand) -> Hand:
    middle = sign.hands[..., :2].mean(axis=2)
    height = np.nan_to_num(middle[..., 1] - LOWEST).clip(0).sum(axis=0)
    travel = np.nansum(np.linalg.norm(np.diff(middle, axis=0), axis=-1), axis=0)
    effort = height * (travel + 0.02 * len(sign))
    effort[HANDS.index(dominant)] *= DOMINANT_BIAS**2
    return HANDS[int(effort.argmax())] if effort.any() else dominant
