"""Adapting the sign distance to a corpus: to its signers, and to how its signs vary within a gloss."""

from collections.abc import Mapping

import numpy as np

from annotate.glossing.signs import numbered
from cluster.vectors import as_single, group_sums
from segment.blocks import in_blocks
from segment.layers import unit
from segment.track import Array

EVERYBODY = ""
SURE_OF_MEAN = 100  # signs from which a mean counts half
PER_STEP, STRONGEST = 250, 6.0  # repeated signs for each unit of whitening; and the most of it


def person_means(vectors: Array, people: Array, known: Mapping[str, Array] | None = None) -> dict[str, Array]:
    """What all the signs of each person have in common: (dimensions,) by person, and for `EVERYBODY`.

    The mean of a person with few signs lies near that of everybody, and that of few signs in all near zero.

    Parameters
    ----------
    vectors : (signs, dimensions)
    people : (signs,)
        Texts, as in `annotate.glossing.signs.Signs`.
    known
        Means from more signs than these, which stay as they are.
    """
    names, numbers, known = [*dict.fromkeys(people.tolist())], numbered(people.tolist()), known or {}
    sums, sizes = group_sums(vectors, numbers, len(names)), np.bincount(numbers, minlength=len(names))[:, None]
    everybody = known.get(EVERYBODY, sums.sum(axis=0) / (len(vectors) + SURE_OF_MEAN))
    means = np.asarray((sums + SURE_OF_MEAN * everybody) / (sizes + SURE_OF_MEAN), np.float32)
    return {EVERYBODY: everybody, **dict(zip(names, means, strict=True)), **known}


def centred(vectors: Array, people: Array, means: Mapping[str, Array]) -> Array:
    """Unit vectors (signs, dimensions) without their person's mean, in half precision to save memory."""
    table = np.array([means.get(name, means[EVERYBODY]) for name in [*dict.fromkeys(people.tolist()), EVERYBODY]])
    numbers, found = numbered(people.tolist()), np.empty(vectors.shape, np.float16)
    for block in in_blocks(len(vectors)):
        found[block] = unit(as_single(vectors[block]) - table[numbers[block]])
    return found


def whitening(vectors: Array, glosses: Array) -> Array:
    """The matrix (dimensions, dimensions) that shrinks the directions in which signs of one gloss differ.

    The more signs repeat a gloss, the further it departs from the identity.

    Parameters
    ----------
    vectors : (signs, dimensions)
    glosses : (signs,)
        Numbers from 0.

    Examples
    --------
    >>> vectors = np.array([[1, 0.5], [1, -0.5]] * 200)
    >>> along_x, along_y = np.linalg.norm(whitening(vectors, np.zeros(400, int)), axis=1)
    >>> bool(along_y < 0.6 * along_x)
    True
    """
    size, counts = vectors.shape[1], np.bincount(glosses, minlength=1)
    within = vectors - (group_sums(vectors, glosses, len(counts)) / np.maximum(counts, 1)[:, None])[glosses]
    scatter = (within.T @ within).astype(float)
    strength = min((len(glosses) - np.count_nonzero(counts)) / PER_STEP, STRONGEST)
    values, axes = np.linalg.eigh(np.eye(size) + strength * size * scatter / max(np.trace(scatter), 1e-3))
    return np.asarray(axes / np.sqrt(values), np.float32)
