"""What people may want to check: two glosses that look like one sign, and labels that look wrong."""

from collections.abc import Sequence

import numpy as np

from annotate.glossing.distance import centred, person_means
from annotate.glossing.guessing import Guesses
from annotate.glossing.signs import NO_GLOSS, Signs, Vocabulary
from annotate.guesses import Doubt, Lookalike
from annotate.segments import SegmentKey
from cluster.neighbours import VectorSpace, nearest
from cluster.vectors import as_single, group_sums
from segment.layers import unit

ALIKE, CHANCE = 0.8, 0.25  # of the similarity within the glosses; and how much more for a gloss with one sign
LIKELIER = 0.75  # the probability of another gloss
MOST = 200


def lookalikes(keys: Sequence[SegmentKey], signs: Signs) -> list[Lookalike]:
    """Pairs of glosses whose signs are about as like each other as the signs of one gloss. The most alike first.

    At least one of the two has been used twice, since any two signs may resemble each other by chance.

    Parameters
    ----------
    keys, signs
        The corpus's signs, glossed or not.
    """
    vocabulary = Vocabulary(signs.glosses)
    numbers = vocabulary.numbers(signs.glosses)
    rows = np.flatnonzero(numbers != NO_GLOSS)
    glosses, counts = numbers[rows], np.bincount(numbers[rows])
    if len(counts) < 2 or counts.max() < 2:
        return []
    means = person_means(signs.vectors, signs.people)
    vectors = as_single(centred(signs.vectors[rows], signs.people[rows], means))
    sums, pairs = group_sums(vectors, glosses, len(counts)), counts * (counts - 1)
    together = (sums * sums).sum(axis=1) - counts
    # A gloss with few signs is taken to be as tight as the tighter glosses are.
    usual = np.quantile(together[pairs > 0] / pairs[pairs > 0], 0.75)
    within = ((together + 6 * usual) / (pairs + 6)).clip(usual)
    by_fit = np.argsort(np.einsum("ij,ij->i", vectors, sums[glosses]), kind="stable")
    typical = dict(zip(glosses[by_fit].tolist(), rows[by_fit].tolist(), strict=True))

    found = []
    others, _ = nearest(VectorSpace(unit(sums)), 2)
    for one, other in sorted(
        {(min(a, b), max(a, b)) for a, near in enumerate(others.tolist()) for b in near if b >= 0}
    ):
        between = sums[one] @ sums[other] / (counts[one] * counts[other])
        similarity = float(between / max(np.sqrt(max(within[one] * within[other], 0)), 1e-6))
        if similarity >= ALIKE + CHANCE / min(counts[one], counts[other]) and counts[one] + counts[other] > 2:
            names = vocabulary.spellings[one], vocabulary.spellings[other]
            found.append(Lookalike(*names, round(similarity, 2), (keys[typical[one]], keys[typical[other]])))
    return sorted(found, key=lambda pair: -pair.similarity)[:MOST]


def doubts(keys: Sequence[SegmentKey], glosses: Sequence[str], guesses: Guesses) -> list[Doubt]:
    """The labels for which another gloss is likely. The most doubtful first.

    Parameters
    ----------
    keys, glosses, guesses
        For each of the corpus's signs: its key, a person's gloss or "", and what is guessed without that.
    """
    given, first, sure = guesses.vocabulary.numbers(glosses), guesses.glosses[:, 0], guesses.probabilities[:, 0]
    rows = np.flatnonzero((given != NO_GLOSS) & (given != first) & (sure >= LIKELIER))
    return [
        Doubt(keys[row], glosses[row], guesses.vocabulary.spellings[first[row]], round(float(sure[row]), 3))
        for row in rows[np.argsort(-sure[rows], kind="stable")][:MOST].tolist()
    ]
