"""Bringing a large corpus up to date by looking only around what has changed."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from annotate.decisions import Consensus
from annotate.segments import SegmentKey
from cluster.signs import LINKED, NEIGHBOURS
from cluster.updating import nearest_among
from harvest.analysis import phrases
from harvest.analysis.placing import Placing
from harvest.analysis.recutting import Changes
from harvest.base.workers import Workers
from harvest.corpus import segments, settings
from harvest.corpus.features import vectors_of
from harvest.corpus.store import Store
from harvest.corpus.vectors import SignVectors
from harvest.corpus.videos import VideoRecord
from segment.track import Array

Near = dict[SegmentKey, dict[SegmentKey, float]]  # each sign's nearest others with their distances, nearest first


def prepare(
    store: Store, videos: Mapping[str, VideoRecord], consensus: Consensus, changes: Changes, workers: Workers
) -> tuple[Callable[[], None], list[SegmentKey]]:
    """Work out the new clusters and phrases.

    Returns what stores them, and the signs whose glosses are to be guessed again.
    """
    signs, phonemes = Placing(store, "sign", consensus, changes), Placing(store, "phoneme", consensus, changes)
    described, searched = phrases.descriptions(store, videos), phrases.SEARCHED.get(store)
    fresh = [video for video in videos if searched.get(video) != described[video]]
    in_fresh = {key: packed for video in fresh for key, packed in segments.features_in(store, video, "sign").items()}
    decided = segments.features_of(store, [key for key in changes if key.level == "sign"])
    near = _nearest(store, in_fresh | decided | {key: member.features for key, member in signs.moving.items()})

    signs.place(videos, (other for key in signs.moving for other in list(near[key])[:LINKED]))
    phonemes.place(videos)
    found = None
    if fresh or any(key.level == "phrase" for key in changes):
        keys, graph = _as_graph({key: near[key] for key in in_fresh})
        new = phrases.find_phrases(store, videos, keys, None if settings.PAPER.get(store) else graph, workers, fresh)
        found = phrases.with_known(store, new)

    def keep() -> None:
        signs.keep()
        phonemes.keep()
        if found is not None:
            phrases.keep_phrases(store, found, consensus, described, renumber=False)
        settings.PLACED.set(store, settings.PLACED.get(store) + len(signs.unplaced))

    return keep, sorted({*near, *(other for key in decided for other in near[key])})


def _nearest(store: Store, features: Mapping[SegmentKey, bytes]) -> Near:
    if not features:
        return {}
    every, asked = SignVectors(store), sorted(features)
    others, distances = nearest_among(vectors_of(map(features.__getitem__, asked)), every.blocks(), NEIGHBOURS + 1)
    keys = every.keys(np.unique(others))
    return {
        key: {keys[other]: distance for other, distance in zip(*found, strict=True) if keys[other] != key}
        for key, *found in zip(asked, others.tolist(), distances.tolist(), strict=True)
    }


def _as_graph(near: Near) -> tuple[Sequence[SegmentKey], tuple[Array, Array]]:
    """The signs in order, and their neighbours as `cluster.neighbours.nearest` gives them."""
    keys = sorted({*near, *(other for others in near.values() for other in others)})
    numbers = {key: number for number, key in enumerate(keys)}
    others, distances = np.full((len(keys), NEIGHBOURS + 1), -1), np.full((len(keys), NEIGHBOURS + 1), np.inf)
    for key, own in near.items():
        others[numbers[key], : len(own)] = [numbers[other] for other in own]
        distances[numbers[key], : len(own)] = list(own.values())
    return keys, (others, distances)
