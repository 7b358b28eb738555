"""What speaks for and against each candidate gloss of a sign."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from annotate.glossing.distance import whitening
from annotate.glossing.signs import NO_GLOSS
from cluster.neighbours import BLOCK
from cluster.vectors import as_single, group_sums
from segment.layers import unit
from segment.track import Array

CANDIDATES = 10
EXAMPLES = 32  # of a gloss, at most, are compared with a sign one by one
IN_A_ROW = 1.0  # seconds: the longest gap between signs that follow each other
AROUND, PASSAGE = 25, 12.0  # signs and seconds to each side, within which a gloss tends to come again
FAR = 300.0  # seconds: a label further away counts as one in another video
USUAL_COHESION = 0.45  # a similarity

FEATURES = (
    # Of a gloss's twin alone: see `annotate.glossing.confidence`.
    "twin",
    "twin's passages",  # in how many the gloss was used
    "twin's time apart",  # from the nearest label: as a text moves on, so does the choice of words
    # Of the sign alone. These weigh all glosses against "none of these".
    "constant",
    "vocabulary",  # the more glosses, the more that resemble a sign by chance
    "duration",
    "runner-up",  # the second highest similarity: a sign that resembles several glosses resembles none much
    "subtitled",
    # Of the gloss.
    "count",
    "one example",
    "cohesion",  # how alike its examples are
    "crowding",  # how much it resembles other glosses
    "dictionary only",
    # Of both.
    "similarity",  # to the mean of the gloss's examples
    "nearest example",
    "other duration",
    "other signer",  # this person has signed none of the examples
    "word now",
    "word near",
    # Of the signs around, which need a first round of guesses.
    "neighbours",
    "used nearby",
)
OF_TWIN, CONTEXT = slice(3), FEATURES.index("neighbours")


@dataclass(frozen=True, eq=False)
class Items:
    """All signs that are guessed or learned from, as numbers. Each array has a row for each."""

    vectors: Array  # centred
    glosses: Array  # a person's, or NO_GLOSS
    spans: Array  # seconds; NaN for a dictionary's clip
    tracks: Array  # a track that is cut in two ways has a number for each
    places: Array  # the middles in seconds, with the tracks far apart on one line
    people: Array
    heard: csr_array  # (items, glosses), from `annotate.glossing.words.heard`
    subtitled: Array
    usual_duration: float  # seconds, in this corpus

    def log_durations(self, rows: Array) -> Array:
        """(rows,): 0 for the usual duration."""
        return np.asarray(np.log(np.diff(self.spans[rows])[:, 0].clip(0.04) / self.usual_duration))

    def in_a_row(self, before: Array, after: Array) -> Array:
        """(pairs,): whether each item of `after` follows that of `before` without a pause."""
        same = (self.tracks[before] == self.tracks[after]) & (after > before)
        return np.asarray(same & (self.spans[after, 0] - self.spans[before, 1] < IN_A_ROW))


def no_evidence(count: int) -> tuple[Array, Array]:
    """What `Examples.evidence` gives for items without any candidate."""
    return np.full((count, CANDIDATES), NO_GLOSS, np.int32), np.zeros((count, CANDIDATES, len(FEATURES)), np.float16)


class Examples:
    """What some glossed items say of each gloss.

    Parameters
    ----------
    rows : (examples,)
        The items to learn from, in rising order.
    adapted
        Whether the distance is refitted to them.
    """

    def __init__(self, items: Items, rows: Array, *, adapted: bool):
        self._items, size = items, items.heard.shape[1]
        vectors, glosses = as_single(items.vectors[rows]), items.glosses[rows]
        signed = ~np.isnan(items.spans[rows, 0])
        self._projection = whitening(vectors[signed], glosses[signed]) if adapted else None
        vectors = self._project(vectors)

        self._counts, sums = np.bincount(glosses, minlength=size), group_sums(vectors, glosses, size)
        self._uses = np.bincount(glosses[signed], minlength=size)
        self._known = np.flatnonzero(self._counts)
        self._centres, pairs = unit(sums), self._counts * (self._counts - 1)
        self._cohesion = ((sums * sums).sum(axis=1) - self._counts - pairs * USUAL_COHESION) / (pairs + 2)
        self._durations = np.bincount(glosses[signed], items.log_durations(rows[signed]), size) / self._uses.clip(1)
        places = items.places[rows[signed]]
        passages = np.unique((places // PASSAGE).astype(int) * size + glosses[signed])
        self._passages = np.bincount(passages % size, minlength=size)
        self._places = np.concatenate([[-np.inf], np.sort(places), [np.inf]])
        self._signers = np.unique(items.people[rows] * size + glosses)
        own = np.split(np.argsort(glosses, kind="stable"), self._counts.cumsum()[:-1])
        self._examples = [vectors[each[:: len(each) // (EXAMPLES + 1) + 1]] for each in own]

        sample = self._known[:: len(self._known) // 256 + 1]
        alike = np.where(np.arange(size)[:, None] == sample, 0, self._centres @ self._centres[sample].T)
        self._crowding = np.sort(alike, axis=1)[:, -(len(sample) // 20 + 1) :].sum(axis=1) / (len(sample) // 20 + 1)

        first = np.flatnonzero(items.in_a_row(rows[:-1], rows[1:]))
        self._follows = csr_array((np.ones(len(first), np.float32), (glosses[first], glosses[first + 1])), (size, size))

    def _project(self, vectors: Array) -> Array:
        return vectors if self._projection is None else unit(vectors @ self._projection)

    def evidence(self, rows: Array) -> tuple[Array, Array]:
        """The likeliest glosses of the items `rows`, by their looks and the words.

        Returns
        -------
        candidates : (rows, CANDIDATES)
            Gloss numbers, about the likeliest first, and `NO_GLOSS` where there are fewer.
        features : (rows, CANDIDATES, FEATURES)
            Those of the context are 0.
        """
        candidates, features = no_evidence(len(rows))
        count, step = min(CANDIDATES, len(self._known)), BLOCK // max(len(self._counts), 512)
        for first in range(0, len(rows) if count else 0, step):
            block = slice(first, first + step)
            candidates[block, :count], features[block, :count, :CONTEXT] = self._block(rows[block], count)
        return candidates, features

    def _block(self, rows: Array, count: int) -> tuple[Array, Array]:
        items, known = self._items, self._known
        vectors = self._project(as_single(items.vectors[rows]))
        alike, heard = vectors @ self._centres[known].T, items.heard[rows][:, known]
        promise = alike + (0.03 * np.log(self._counts[known])).astype(np.float32)
        promise[heard.nonzero()] += 0.3
        best = np.argpartition(-promise, count - 1, axis=1)[:, :count]
        best = np.take_along_axis(best, np.argsort(-np.take_along_axis(promise, best, 1), axis=1, kind="stable"), 1)
        glosses, similarity = known[best], np.take_along_axis(alike, best, axis=1)
        nearness, durations = heard[np.arange(len(rows))[:, None], best].toarray(), items.log_durations(rows)[:, None]
        columns = {
            "twin": 1,
            "twin's passages": np.log(self._passages[glosses].clip(1, 16)),
            "constant": 1,
            "vocabulary": np.log((len(known) + 10) / 200),
            "duration": durations.clip(-1.5, 1),
            "runner-up": np.sort(np.pad(similarity, ((0, 0), (1, 0))), axis=1)[:, -2:-1] - 0.5,
            "subtitled": items.subtitled[rows, None],
            "count": np.log(self._counts[glosses].clip(1, 64)),
            "one example": self._counts[glosses] == 1,
            "cohesion": self._cohesion[glosses],
            "crowding": self._crowding[glosses] - 0.3,
            "dictionary only": self._uses[glosses] == 0,
            "similarity": similarity - 0.5,
            "nearest example": self._nearest(vectors, glosses) - 0.5,
            "other duration": np.where(self._uses[glosses], np.abs(durations - self._durations[glosses]) - 0.4, 0),
            "other signer": ~np.isin(items.people[rows, None] * len(self._counts) + glosses, self._signers),
            "twin's time apart": np.log((self._time_apart(rows)[:, None] + PASSAGE) / FAR),
            "word now": nearness**6,
            "word near": np.sqrt(nearness),
        }
        return glosses, np.stack([np.broadcast_to(columns[name], glosses.shape) for name in FEATURES[:CONTEXT]], -1)

    def _time_apart(self, rows: Array) -> Array:
        places = self._items.places[rows]
        after = np.searchsorted(self._places, places)
        return np.asarray(np.minimum(self._places[after] - places, places - self._places[after - 1]).clip(0, FAR))

    def _nearest(self, vectors: Array, glosses: Array) -> Array:
        flat, order = np.empty(glosses.size, np.float32), np.argsort(glosses, axis=None, kind="stable")
        numbers, starts = np.unique(glosses.ravel()[order], return_index=True)
        for gloss, places in zip(numbers.tolist(), np.split(order, starts[1:]), strict=True):
            flat[places] = (self._examples[gloss] @ vectors[places // glosses.shape[1]].T).max(axis=0)
        return flat.reshape(glosses.shape)

    def context(self, rows: Array, candidates: Array, likeliest: Array, sureness: Array) -> Array:
        """(rows, CANDIDATES, 2): how well each candidate suits the glosses next to it, and those further around.

        `likeliest` and `sureness` (items,) are each item's gloss, a person's or a first guess, and its probability.
        """
        items, last = self._items, len(likeliest) - 1
        share = (self._uses[candidates] + 0.5) / (self._uses.sum() + 0.5 * len(self._known) + 1)
        suits, nearby = np.zeros(candidates.shape, np.float32), np.zeros(candidates.shape, np.float32)
        for step, follows in ((-1, self._follows), (1, self._follows.T.tocsr())):
            other = (rows + step).clip(0, last)
            weight = sureness[other] * items.in_a_row(np.minimum(rows, other), np.maximum(rows, other))
            seen = follows[likeliest[other, None], candidates].toarray()
            # How much likelier the candidate is beside that gloss than anywhere.
            lift = (seen / share + 3) / (self._uses[likeliest[other], None] + 3)
            suits += np.log1p(weight[:, None] * (lift - 1))
        for step in (*range(-AROUND, -1), *range(2, AROUND + 1)):
            other = (rows + step).clip(0, last)
            near = np.abs(items.spans[other, 0] - items.spans[rows, 0]) < PASSAGE
            weight = sureness[other] * (near & (items.tracks[other] == items.tracks[rows]) & (other == rows + step))
            nearby += weight[:, None] * (likeliest[other, None] == candidates)
        return np.stack([suits, np.log1p(3 * nearby)], axis=-1)
