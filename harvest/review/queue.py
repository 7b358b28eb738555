"""Which clips go before a reviewer next."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from annotate.decisions import Consensus
from annotate.glossing.decided import successive
from annotate.glossing.distance import centred, person_means
from annotate.glossing.questions import Question, by_gain, cluster_chances, gloss_questions
from annotate.glossing.signs import track_name
from annotate.labelstudio.tasks import TASK_SIZE
from annotate.segments import Segment, SegmentKey
from annotate.text import gloss_name
from cluster.vectors import as_single
from harvest.corpus import guesses, segments
from harvest.corpus.features import halves_of
from harvest.corpus.store import Store
from segment.track import Level

PHRASES_AT_ONCE = 6  # they are long
CLUSTERS_AT_ONCE = 500  # the best that are left compete; each costs a pass over all signs


@dataclass(frozen=True)
class Task:
    members: list[Segment]
    gloss: str = ""  # asked about all of them: "are these all HOUSE?"; empty for a cluster or a single sign
    gain: float = 0.0  # the signs that it is expected to confirm


def ranked_tasks(
    store: Store, level: Level, consensus: Consensus, out: Collection[SegmentKey], *, singles: bool = False
) -> Iterator[Task]:
    """Signs by the highest gain, with pointing and fingerspelling last; phrases and phonemes by their clusters' rank.

    `out` are the segments in tasks that wait. None of them is asked about again, unless it is confirmed.
    """
    if singles:
        return _singles(store, consensus, out)
    apart: dict[SegmentKey, set[SegmentKey]] = {}
    for pair in consensus.apart():
        for one, other in (pair, pair[::-1]):
            apart.setdefault(one, set()).add(other)
    taken = {*out, *(key for key in consensus.status if not _is_open(key, consensus))}
    clusters = [
        (anchor, [key for key in members if key not in taken])
        for members in segments.cluster_keys(store, level)
        if (anchor := _anchor(members, consensus)) or not _is_waiting(members, out)
    ]
    clusters = [(anchor, keys) for anchor, keys in clusters if len(keys) + bool(anchor) > 1]
    if level == "sign":
        found = _signs(store, consensus, clusters, taken, apart)
    else:
        # One task for each cluster of phonemes: the long tail of a huge one must not keep all others waiting.
        asked = (Question([], "", [(1, key) for key in keys], anchor) for anchor, keys in clusters)
        size = PHRASES_AT_ONCE if level == "phrase" else TASK_SIZE
        found = (t for one in asked if level == "phrase" or not one.anchor for t in by_gain([one], size, taken, apart))
    return (Task(segments.at(store, clips), gloss, gain) for clips, gloss, gain in found)


def _signs(
    store: Store,
    consensus: Consensus,
    clusters: list[tuple[SegmentKey | None, list[SegmentKey]]],
    taken: set[SegmentKey],
    apart: dict[SegmentKey, set[SegmentKey]],
) -> Iterator[tuple[list[SegmentKey], str, float]]:
    _, keys, vectors = segments.features(store, "sign", halves_of)
    people = np.array([track_name(key.video, key.signer) for key in keys], dtype=object)
    vectors = as_single(centred(vectors, people, person_means(vectors, people)))
    row = {key: at for at, key in enumerate(keys)}
    minor = guesses.not_plain_signs(store)
    guessed = ((key, guess) for key, guess in guesses.every(store) if key not in taken)
    questions = gloss_questions(guessed, _beside(keys, consensus))
    for first in range(0, max(len(clusters), 1), CLUSTERS_AT_ONCE):
        lot = clusters[first : first + CLUSTERS_AT_ONCE]
        rows = [np.array([row[key] for key in [*members, *filter(None, [anchor])]]) for anchor, members in lot]
        for (anchor, members), (own, near, chances) in zip(lot, cluster_chances(vectors, rows), strict=True):
            fillers = [(chance, keys[at]) for chance, at in zip(chances.tolist(), near.tolist(), strict=True)]
            questions.append(Question(fillers, "", list(zip(own.tolist(), members, strict=False)), anchor))
        yield from by_gain(questions, TASK_SIZE, taken, apart, minor.__contains__)
        questions = []


def _beside(keys: list[SegmentKey], consensus: Consensus) -> set[tuple[SegmentKey, str]]:
    pairs = ((keys[one], keys[other]) for pair in successive(keys).tolist() for one, other in (pair, pair[::-1]))
    return {(key, gloss_name(consensus.status[other].gloss)) for key, other in pairs if other in consensus.status}


def _singles(store: Store, consensus: Consensus, out: Collection[SegmentKey]) -> Iterator[Task]:
    """Signs in no cluster, the longest first, since short ones are more often badly cut."""
    alone = [s for s in segments.unclustered(store, "sign") if s.key not in out and s.key not in consensus.status]
    return (Task([sign]) for sign in sorted(alone, key=lambda s: (s.kind not in ("", "sign"), -s.key.span.duration)))


def _anchor(members: list[SegmentKey], consensus: Consensus) -> SegmentKey | None:
    """The most typical confirmed member that is well cut."""
    known = ((key, consensus.status.get(key)) for key in members)
    return next(
        (key for key, status in known if status and status.confirmed and status.boundaries != "badly cut"), None
    )


def _is_waiting(members: list[SegmentKey], out: Collection[SegmentKey]) -> bool:
    """Whether the cluster is being asked about, and has not just lent a member to another task."""
    return sum(key in out for key in members) > 1


def _is_open(key: SegmentKey, consensus: Consensus) -> bool:
    """A rejected clip may still be the same as others. One that was badly cut, or left unsure, is not asked again."""
    status = consensus.status[key]
    return status.verdict in ("reject", "struck out") and status.boundaries != "badly cut"
