"""What to ask reviewers, in the order of the signs that each question is expected to confirm."""

import heapq
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
from scipy.special import expit

from annotate.glossing.confidence import Prior
from annotate.glossing.evidence import FEATURES
from annotate.guesses import Guess
from annotate.segments import SegmentKey
from annotate.text import gloss_name
from cluster.neighbours import BLOCK
from segment.layers import unit
from segment.track import Array

WORTH_A_GLANCE = 0.03  # the probability that a clip belongs
RIVAL = 0.3  # of the probability that it has in any other task
CHOSEN = 0.65  # a cluster's signs were chosen for being alike, so fewer are one sign than their similarity says
WHOLE = 0.3  # the chance that a sign beside one with the same gloss is another sign, and not its other half
NEAR = 48  # signs around a cluster that may fill its task

Chance = tuple[float, SegmentKey]  # the probability that a sign belongs, and the sign


@dataclass(frozen=True, eq=False)
class Question:
    """Are these all one sign? Or, with a `gloss`: are they all that?"""

    fillers: Sequence[Chance]  # the likeliest first
    gloss: str = ""
    members: Sequence[Chance] = field(default_factory=list)  # of the cluster that is asked about; they come first
    anchor: SegmentKey | None = None  # a confirmed member: accepting the others with it says that they are the same


def gloss_questions(
    guesses: Iterable[tuple[SegmentKey, Guess]], beside: Collection[tuple[SegmentKey, str]] = ()
) -> list[Question]:
    """One for each gloss that is guessed for any of the signs.

    `beside` holds (sign, `gloss_name`) wherever people gave that gloss to the sign before or after it.
    """
    chances, name_of = dict[str, list[Chance]](), cache(gloss_name)
    for key, guess in guesses:
        for gloss, probability in zip(guess.glosses, guess.probabilities, strict=True):
            if probability >= WORTH_A_GLANCE:
                share = WHOLE if (key, name_of(gloss)) in beside else 1
                chances.setdefault(gloss, []).append((share * probability, key))
    return [Question(sorted(own, key=lambda chance: -chance[0]), gloss) for gloss, own in sorted(chances.items())]


def cluster_chances(vectors: Array, clusters: Sequence[Array]) -> Iterator[tuple[Array, Array, Array]]:
    """How likely the signs in and around each cluster are its sign, as if its members were examples of a gloss.

    Parameters
    ----------
    vectors : (signs, dimensions)
        Centred unit vectors.
    clusters
        Each is (members,): rows of `vectors`.

    Yields
    ------
    own : (members,)
        The members' probabilities.
    near, probabilities : (up to NEAR,)
        The other rows that are worth a glance, the likeliest first.
    """
    weights = dict(zip(FEATURES, Prior.shipped().weights.tolist(), strict=True))

    def chance(similarity: Array, examples: int) -> Array:
        slope = weights["similarity"] + weights["nearest example"]
        odds = weights["constant"] + weights["count"] * np.log(examples) + slope * (similarity - 0.5)
        return np.asarray(CHOSEN * expit(odds))

    step = max(1, BLOCK // len(vectors))
    for first in range(0, len(clusters), step):
        lot = clusters[first : first + step]
        sums = np.stack([vectors[rows].sum(axis=0) for rows in lot])
        for rows, total, alike in zip(lot, sums, unit(sums) @ vectors.T, strict=True):
            to_rest = np.einsum("ij,ij->i", vectors[rows], unit(total - vectors[rows]))
            alike[rows] = -np.inf
            near = np.argpartition(-alike, min(NEAR, len(alike) - 1))[:NEAR]
            near = near[np.argsort(-alike[near], kind="stable")]
            probabilities = chance(alike[near], len(rows))
            worth = probabilities >= WORTH_A_GLANCE
            yield chance(to_rest, len(rows)), near[worth], probabilities[worth]


def by_gain(
    questions: Iterable[Question],
    size: int,
    taken: set[SegmentKey],
    apart: Mapping[SegmentKey, Collection[SegmentKey]],
    is_minor: Callable[[SegmentKey], bool] = lambda _: False,
) -> Iterator[tuple[list[SegmentKey], str, float]]:
    """Tasks as (clips, gloss, expected gain), the highest gain first. No sign but an anchor comes in two.

    Parameters
    ----------
    size
        Clips in a task, at most.
    taken
        Signs that are not to be asked about. Those of each task are added to it.
    apart
        For a sign, those that people have told apart from it.
    is_minor
        A task with a third or more of such signs comes after all others.

    Examples
    --------
    >>> a, b, c = (SegmentKey("video", 1, "sign", "right", second, second + 0.4) for second in range(3))
    >>> questions = [Question([(0.5, a), (0.25, c)], "RAIN"), Question([(0.75, b), (0.5, a)], "SUN")]
    >>> [(gloss, len(clips), gain) for clips, gloss, gain in by_gain(questions, 12, set(), {})]
    [('SUN', 2, 1.25), ('RAIN', 1, 0.25)]
    """

    questions, best = list(questions), dict[SegmentKey, float]()
    for probability, key in (chance for question in questions for chance in (*question.members, *question.fillers)):
        best[key] = max(best.get(key, 0), probability)
    # A sign is not spent on a task if it is far likelier to be confirmed in another.
    questions = [replace(one, fillers=[c for c in one.fillers if c[0] >= RIVAL * best[c[1]]]) for one in questions]

    def entry(number: int, question: Question) -> tuple[bool, float, int, list[SegmentKey], Question]:
        clips, gain = _fill(question, size, taken, apart)
        return 3 * sum(map(is_minor, clips)) >= len(clips), -gain, number, clips, question

    heap = sorted(entry(*numbered) for numbered in enumerate(questions))
    while heap:
        _, loss, number, clips, question = heapq.heappop(heap)
        if not clips:
            continue
        if taken.isdisjoint(clip for clip in clips if clip != question.anchor):
            taken.update(clips)
            yield clips, question.gloss, -loss
            # The rest of a cluster waits for the answer, or else two answers could not say that they are one sign.
            if not (question.gloss or question.anchor):
                continue
        heapq.heappush(heap, entry(number, question))


def _fill(
    question: Question, size: int, taken: set[SegmentKey], apart: Mapping[SegmentKey, Collection[SegmentKey]]
) -> tuple[list[SegmentKey], float]:
    clips, gain = [question.anchor] if question.anchor else [], 0.0

    def add(chances: Sequence[Chance]) -> None:
        nonlocal gain
        for probability, key in chances:
            if len(clips) == size:
                return
            # A sign next to one of the others may be its second half.
            clashes = (
                other in apart.get(key, ()) or (key.level == "sign" and key.is_next_to(other)) for other in clips
            )
            if key not in taken and not any(clashes):
                clips.append(key)
                gain += probability

    add(question.members)
    if len(clips) < 2 and not question.gloss:
        return [], 0.0
    add(question.fillers)
    return clips, gain
