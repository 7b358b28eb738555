"""Clustering the whole corpus, or some of its segments by themselves."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from annotate.glossing.decided import successive
from annotate.glossing.signs import numbered
from annotate.segments import SegmentKey
from cluster import phonemes, signs
from cluster.constraints import Constraints
from cluster.methods import NOISE
from cluster.sweep import Clustering, Setting
from cluster.updating import kept_numbers
from harvest.corpus import segments, settings, sweeps
from harvest.corpus.store import Store
from harvest.corpus.videos import VideoRecord
from segment.track import Array, Level

PAPER = {"phoneme": phonemes.PAPER, "sign": signs.PAPER}


def setting_for(store: Store, level: str) -> Setting | None:
    """None leaves the choice to the sweep."""
    return PAPER[level] if settings.PAPER.get(store) else sweeps.chosen(store, level)


def people(videos: Mapping[str, VideoRecord], keys: Iterable[SegmentKey]) -> dict[tuple[str, int], str]:
    """Who signs in each (video, signer) of `keys`."""
    return {track: videos[track[0]].person(track[1]) for track in {(key.video, key.signer) for key in keys}}


def cluster_level(
    level: Level,
    keys: Sequence[SegmentKey],
    features: Any,  # phonemes' code strings, or signs' vectors
    videos: Mapping[str, VideoRecord],
    setting: Setting | None,
    known: Constraints,
    minor: Collection[SegmentKey] = (),  # pointing and fingerspelling
    *,
    swept: bool = True,
) -> Clustering:
    person = people(videos, keys)
    signers = numbered(person[key.video, key.signer] for key in keys)
    if level == "phoneme":
        return phonemes.cluster_phonemes(features, signers, setting, known, swept=swept)
    durations = np.array([max(key.end - key.start, 0.04) for key in keys])
    others = np.array([key in minor for key in keys])
    return signs.cluster_signs(
        features, signers, setting, in_turn_apart(keys, known), durations=durations, minor=others, swept=swept
    )


def in_turn_apart(keys: Sequence[SegmentKey], known: Constraints) -> Constraints:
    """With signs that follow each other kept apart too."""
    return replace(known, apart=np.vstack([known.apart, successive(keys)]))


def as_numbers(clusters: Iterable[int | None]) -> Array:
    return np.array([cluster or NOISE for cluster in clusters], dtype=int)


def keep_clusters(store: Store, level: Level, rows: Sequence[int], result: Clustering, *, renumber: bool) -> None:
    """With `renumber`, clusters are numbered as they first occur. Without, each keeps the number that it had."""
    labels = result.labels.tolist()
    if renumber:
        first = {label: n for n, label in enumerate(dict.fromkeys(one for one in labels if one != NOISE), 1)}
        numbers = [first.get(label, NOISE) for label in labels]
    else:
        before = as_numbers(segments.numbers(store, level))
        numbers = kept_numbers(before, result.labels, first_free(store, level)).tolist()
    places = zip(numbers, labels, result.spread.tolist(), rows, strict=True)
    segments.set_clusters(
        store, ((None, None, None, row) if n == NOISE else (n, label + 1, far, row) for n, label, far, row in places)
    )
    note_numbers(store, level, numbers, renumbered=renumber)
    sweeps.save(store, level, result.chosen, result.trials)


def first_free(store: Store, level: Level) -> int:
    """The number for the level's next new cluster."""
    return settings.HIGHEST.get(store).get(level, 0) + 1


def note_numbers(store: Store, level: Level, numbers: Iterable[int], *, renumbered: bool = False) -> None:
    highest = max(0 if renumbered else first_free(store, level) - 1, max(numbers, default=0))
    settings.HIGHEST.set(store, settings.HIGHEST.get(store) | {level: highest})
