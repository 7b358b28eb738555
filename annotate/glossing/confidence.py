"""From the evidence to each gloss's probability, and which guesses are sure enough to suggest.

Each candidate gloss has a twin in the choice: a gloss that nobody has written yet, for a sign that looks the same.
Annotators do write two words for one sign. So however alike two signs are, a gloss that was used once is not certain.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from annotate import choice
from annotate.glossing.evidence import FEATURES, OF_TWIN
from annotate.glossing.signs import NO_GLOSS
from annotate.guesses import GUESSES
from segment.blocks import in_blocks
from segment.track import Array

SHARPNESS = 0.25  # by about this share, signs are easier or harder to tell apart in one corpus than in another


@dataclass(frozen=True, eq=False)
class Prior:
    """The weights (features,) that hold until a corpus has held-out signs, and how firmly."""

    weights: Array
    strength: Array

    @property
    def stiffness(self) -> Array:
        """(features, features): the inverse covariance. All but the twins' may grow together more freely."""
        together = SHARPNESS * self.weights
        together[OF_TWIN] = 0
        return np.linalg.inv(np.diag(1 / self.strength) + np.outer(together, together))

    @staticmethod
    @cache
    def shipped() -> "Prior":
        """The one that training/glossing.py fitted."""
        stored = json.loads((files("annotate.glossing") / "prior.json").read_text(encoding="utf-8"))
        return Prior(*np.array([stored[name] for name in FEATURES]).T)


def _with_twins(candidates: Array, features: Array) -> tuple[Array, Array]:
    both = np.concatenate([features, features], axis=1, dtype=np.float32)
    both[:, : candidates.shape[1], OF_TWIN] = 0
    return both, np.tile(candidates != NO_GLOSS, 2)


def fit_weights(candidates: Array, features: Array, allowed: Array, prior: Array, stiffness: Array) -> Array:
    """The weights (features,) that best explain what people said of some items.

    Parameters
    ----------
    candidates, features
        From `annotate.glossing.evidence.Examples`.
    allowed : (items, candidates + 1), bool
        The answers that may be right. The last is "none of these".
    prior, stiffness
        See `annotate.choice.fit`.
    """
    none = np.repeat(allowed[:, -1:], candidates.shape[1], axis=1)
    return choice.fit(*_with_twins(candidates, features), np.hstack([allowed, none]), prior, stiffness)


def ranked(
    candidates: Array, features: Array, weights: Array, denied: Mapping[int, Array] | None = None
) -> tuple[Array, Array]:
    """The best of each item's candidates, and their probabilities: (items, GUESSES) each.

    `denied` holds, by row, glosses that are ruled out. Their probability goes to "none of these".
    """
    shares, left = np.empty(candidates.shape, np.float32), candidates.copy()
    for at in in_blocks(len(candidates)):
        found = choice.probabilities(*_with_twins(candidates[at], features[at]), weights.astype(np.float32))
        shares[at] = found[:, : candidates.shape[1]]
    for row, glosses in (denied or {}).items():
        left[row, np.isin(left[row], glosses)] = NO_GLOSS
    shares[left == NO_GLOSS] = -1
    order = np.argsort(-shares, axis=1, kind="stable")[:, :GUESSES]
    return np.take_along_axis(left, order, axis=1), np.take_along_axis(shares, order, axis=1).clip(0).astype(float)


def least_to_suggest(confidences: Array, precision: float) -> float:
    """The confidence from which a guess is suggested, so that the suggestions are right with this `precision`.

    It is at most `precision`. No guess is taken that errs over two and a half times as often as that allows.

    Parameters
    ----------
    confidences : (signs,)
        Of the first guesses for the signs without a gloss.

    Examples
    --------
    >>> least_to_suggest(np.array([0.95, 0.3, 0.7, 0.6]), 0.8)
    0.7
    """
    falling = -np.sort(-confidences)
    enough = (falling.cumsum() >= precision * np.arange(1, len(falling) + 1)) & (falling > 1 - 2.5 * (1 - precision))
    return float(falling[enough & (falling > 0)].min(initial=precision))
