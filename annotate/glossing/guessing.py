"""A gloss for each sign, or none.

The glossed signs are split into `FOLDS` stretches. The signs of each stretch are guessed from the other stretches,
which shows how far such guesses can be trusted, and the weights of the evidence are refitted to that. The machine
learns from people's glosses only, and never from its own guesses.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import expit, logit

from annotate.glossing.confidence import Prior, fit_weights, least_to_suggest, ranked
from annotate.glossing.distance import person_means
from annotate.glossing.evidence import CONTEXT, Examples, no_evidence
from annotate.glossing.material import Material
from annotate.glossing.signs import NO_GLOSS, Vocabulary
from annotate.guesses import GUESSES, CurvePoint, Fit
from segment.blocks import in_blocks
from segment.track import Array

FOLDS = 6
UNSEEN = -1  # the fold of an item that is guessed from all glossed signs
MOST_JUDGED, RUN = 3000, 50  # held-out signs that are scored, in runs of so many
CAUTION, FEW = 0.4, 100  # log-odds that are added to the precision without held-out signs; half with so many
ENOUGH = 100  # signs, to tell whether a refitted distance helps
FEWEST_CHECKED = 10  # held-out suggestions, for a measured precision


@dataclass(frozen=True, eq=False)
class Guesses:
    """A row for each sign. A glossed sign is guessed without the labels of its own stretch."""

    vocabulary: Vocabulary
    glosses: Array  # (signs, GUESSES): numbers in the vocabulary, best first; NO_GLOSS where there are fewer
    probabilities: Array  # (signs, GUESSES)
    suggested: Array  # (signs,), bool: it has no gloss, and the first guess is sure enough
    fit: Fit
    precision: float | None = None  # the share right of the suggestions for held-out signs
    checked: int = 0  # how many those were
    curve: Sequence[CurvePoint] = ()


def guess(material: Material, precision: float = 0.8, prior: Prior | None = None) -> Guesses:
    """Rank the glosses for each sign, and suggest the first where it is sure enough.

    Parameters
    ----------
    material
        The signs, and what is known.
    precision
        The share of the suggestions that is to be right.
    prior
        By default the shipped one.

    Examples
    --------
    >>> from annotate.glossing.signs import Signs
    >>> from annotate.segments import SegmentKey
    >>> keys = [SegmentKey("video", 1, "sign", "right", second, second + 0.4) for second in range(5)]
    >>> signs = Signs.of(keys, np.eye(8)[[0, 1, 0, 1, 1]], ["SUN", "RAIN", "SUN", "RAIN", ""])
    >>> found = guess(Material(signs))
    >>> [found.vocabulary.spellings[gloss] for gloss in found.glosses[4, :2]]
    ['RAIN', 'SUN']
    """
    prior, glosser, vocabulary = prior or Prior.shipped(), Glosser(material), material.vocabulary
    count, judged, folds = len(material.signs), glosser.judged, glosser.judged_folds
    wanted = float(expit(logit(precision) + CAUTION * FEW / (FEW + len(judged))))
    if not len(vocabulary):
        nothing = np.full((count, GUESSES), NO_GLOSS)
        fit = Fit(prior.weights.tolist(), False, wanted, glosser.items.usual_duration)
        return Guesses(vocabulary, nothing, np.zeros(nothing.shape), np.zeros(count, bool), fit)
    candidates, features = glosser.evidence(np.arange(len(glosser.folds)), prior.weights)
    allowed = glosser.allowed(judged, candidates[judged])

    def fitted(chosen: Array) -> Array:
        rows = judged[chosen]
        return fit_weights(candidates[rows], features[rows], allowed[chosen], prior.weights, prior.stiffness)

    weights, wanting = fitted(np.arange(len(judged))), material.wanting
    glosses, shares = ranked(candidates[:count], features[:count], weights, glosser.denied)
    least = least_to_suggest(shares[wanting, 0], wanted)
    fit = Fit(weights.tolist(), glosser.adapted, least, glosser.items.usual_duration)

    # Each fold is scored by weights that were fitted without it.
    held_out = {fold: fitted(np.flatnonzero(folds != fold)) for fold in np.unique(folds).tolist()}
    curve: list[CurvePoint] = []
    checks: Array = np.empty(0, bool)
    for share in (1 / 8, 1 / 4, 1 / 2, 1) if len(judged) else ():
        found = glosser.evidence(judged, prior.weights, share) if share < 1 else (candidates[judged], features[judged])
        point, checks = glosser.score(found[0], found[1], held_out, wanted, share)
        curve += [point] if point.labels > (curve[-1].labels if curve else 0) else []
    measured = float(checks.mean()) if len(checks) >= FEWEST_CHECKED else None
    return Guesses(vocabulary, glosses, shares, wanting & (shares[:, 0] >= least), fit, measured, len(checks), curve)


def guess_some(
    material: Material, rows: Array, fit: Fit, means: Mapping[str, Array], earlier: Mapping[int, tuple[str, float]]
) -> Guesses:
    """Guess for a few signs of a large corpus, from all its labels, and refit nothing.

    Parameters
    ----------
    material
        Its signs are all the glossed ones, those to guess, and those around the latter, whose vectors are not read.
    rows : (signs to guess,)
        The result has a row for each. None of them has a gloss.
    fit, means
        The `fit` of the last `guess`, and the `person_means` of the corpus.
    earlier
        By row, the first guess and the confidence that the signs around were given before.
    """
    items, vocabulary = material.items(means, fit.usual_duration), material.vocabulary
    (candidates, features), glossed = no_evidence(len(rows)), np.flatnonzero(items.glosses != NO_GLOSS)
    if len(glossed):
        examples = Examples(items, glossed, adapted=fit.adapted)
        candidates, features = examples.evidence(rows)
        likeliest, sureness = items.glosses.copy(), np.ones(len(items.glosses), np.float32)
        likeliest[list(earlier)] = vocabulary.numbers([gloss for gloss, _ in earlier.values()])
        sureness[list(earlier)] = [confidence for _, confidence in earlier.values()]
        likeliest[rows], sureness[rows] = (each[:, 0] for each in ranked(candidates, features, np.array(fit.weights)))
        features[..., CONTEXT:] = examples.context(rows, candidates, likeliest, sureness * (likeliest != NO_GLOSS))
    denied = {at: vocabulary.numbers([*material.denied[row]]) for at, row in enumerate(rows) if row in material.denied}
    glosses, shares = ranked(candidates, features, np.array(fit.weights), denied)
    return Guesses(vocabulary, glosses, shares, material.wanting[rows] & (shares[:, 0] >= fit.least), fit)


class Glosser:
    """The material's items, split into folds, with those on which the guesses are `judged`."""

    def __init__(self, material: Material):
        signs, held_out = material.parts[:2]
        own, guessed = len(signs), len(signs) + len(held_out)
        usual_duration = float(np.median(np.diff(signs.spans).clip(0.04))) if own else 1.0
        self.items = material.items(person_means(signs.vectors, signs.people), usual_duration)
        self.denied = {row: material.vocabulary.numbers([*glosses]) for row, glosses in material.denied.items()}

        glossed = np.flatnonzero(self.items.glosses != NO_GLOSS)
        self._own, self._outside = glossed[glossed < own], glossed[glossed >= guessed]
        places = self.items.places[:guessed]
        # A reviewer's signs say little of a gloss's first examples, which got it because they were alike.
        common = np.flatnonzero(np.bincount(self.items.glosses[self._own]) >= 3)
        telling = np.isin(self.items.glosses[:own], common)
        reviewed = [row for row in sorted(material.reviewed) if row in self.denied or telling[row]]
        judged = np.array([*reviewed, *range(own, guessed)], dtype=int)
        self.judged = judged[np.arange(len(judged)) // RUN % (len(judged) // MOST_JUDGED + 1) == 0]
        self.folds = np.full(guessed, UNSEEN)
        held = np.append(self._own, np.arange(own, guessed))
        stretches = _folds(places, places[self._own], self.items.spans[self._own])
        self.folds[held], self.judged_folds = stretches[held], stretches[self.judged]
        self.adapted = self._refit_helps()

    def _learned_from(self, fold: int, share: float) -> Array:
        """The corpus's glossed signs outside a fold; or a share of them, in runs."""
        rows = self._own[self.folds[self._own] != fold]
        runs = np.arange(len(rows)) * 16 // max(len(rows), 1)
        return np.asarray(rows[runs % round(1 / share) == 0])

    def _without(self, fold: int, share: float, adapted: bool) -> Examples:
        rows = np.append(self._learned_from(fold, share), self._outside)
        return Examples(self.items, rows, adapted=adapted)

    def _refit_helps(self) -> bool:
        """Whether the refitted distance ranks the right glosses of held-out signs higher than the plain one.

        A corpus with too few labels to tell follows the corpora that it learns from.
        """
        if len(self._own) < ENOUGH <= np.isfinite(self.items.spans[self._outside, 0]).sum():
            return True
        rows, gain = self.judged if len(self.judged) >= ENOUGH else self._own, 0.0
        rows = rows[self.items.glosses[rows] != NO_GLOSS]
        for fold, adapted in product(np.unique(self.folds[rows]).tolist(), (True, False)):
            own = rows[self.folds[rows] == fold]
            candidates, _ = self._without(fold, 1, adapted).evidence(own)
            ranks = 1 + np.nonzero(candidates == self.items.glosses[own, None])[1]
            gain += (1 if adapted else -1) * (1 / ranks).sum()
        return bool(gain > 0)

    def evidence(self, rows: Array, weights: Array, share: float = 1) -> tuple[Array, Array]:
        """The candidates and features of the items `rows`: see `Examples.evidence`.

        `weights` make the first guesses, which are the context of the signs around them.
        """
        places = {fold: np.flatnonzero(self.folds[rows] == fold) for fold in np.unique(self.folds[rows]).tolist()}
        examples = {fold: self._without(fold, share, self.adapted) for fold in places}
        candidates, features = no_evidence(len(rows))
        for fold, at in places.items():
            for some in (at[block] for block in in_blocks(len(at))):
                candidates[some], features[some] = examples[fold].evidence(rows[some])

        likeliest, sureness = np.zeros(len(self.folds), int), np.zeros(len(self.folds), np.float32)
        glosses, shares = ranked(candidates, features, weights)
        likeliest[rows], sureness[rows] = glosses[:, 0], shares[:, 0]
        for fold, at in places.items():
            known, sure, given = likeliest.copy(), sureness.copy(), self._learned_from(fold, share)
            known[given], sure[given] = self.items.glosses[given], 1
            for some in (at[block] for block in in_blocks(len(at))):
                features[some, :, CONTEXT:] = examples[fold].context(rows[some], candidates[some], known, sure)
        return candidates, features

    def allowed(self, rows: Array, candidates: Array) -> Array:
        """(rows, CANDIDATES + 1): which answers agree with what people said of judged items. See `fit_weights`."""
        right = (candidates == self.items.glosses[rows, None]) & (candidates != NO_GLOSS)
        allowed = np.column_stack([right, ~right.any(axis=1)])
        for at, row in enumerate(rows.tolist()):
            if row in self.denied and self.items.glosses[row] == NO_GLOSS:
                allowed[at, :-1] = ~np.isin(candidates[at], self.denied[row]) & (candidates[at] != NO_GLOSS)
        return allowed

    def score(
        self, candidates: Array, features: Array, weights: Mapping[int, Array], precision: float, share: float
    ) -> tuple[CurvePoint, Array]:
        """How well the judged items are guessed, by each fold's `weights`; and whether each suggestion is right."""
        rows = self.judged
        glosses, shares = np.zeros((len(rows), GUESSES), int), np.zeros((len(rows), GUESSES))
        for fold, own in weights.items():
            at = self.judged_folds == fold
            glosses[at], shares[at] = ranked(candidates[at], features[at], own)
        right = (glosses == self.items.glosses[rows, None]) & (glosses != NO_GLOSS)
        answered = ~self.allowed(rows, glosses)[:, 0] | right[:, 0]
        checks = right[(shares[:, 0] >= least_to_suggest(shares[:, 0], precision)) & answered, 0]
        labels = round(np.mean([len(self._learned_from(fold, share)) for fold in weights]))
        shown = right[:, 0].mean(), right.any(axis=1).mean(), checks.sum() / len(rows)
        return CurvePoint(labels, *(round(float(value), 3) for value in shown)), checks


def _folds(places: Array, glossed: Array, spans: Array) -> Array:
    """The stretch of each of `places`, such that each holds as many of the `glossed` ones, which rise."""
    firsts = np.unique(np.arange(1, FOLDS) * len(glossed) // FOLDS)[: len(glossed)]
    return np.searchsorted(glossed[firsts] - np.diff(spans[firsts])[:, 0] / 2 - 1e-3, places)
