"""From tracks to segments and clusters. Only what has changed is made again."""

from dataclasses import asdict
from pathlib import Path

import numpy as np

from annotate.segments import Place, Segment
from cluster import phonemes as phoneme_clusters
from cluster.sweep import Setting
from harvest.corpus import segments, tracks, videos
from harvest.corpus.store import Store, transaction
from harvest.corpus.videos import HeldVideo
from harvest.progress import Reporter
from segment.normalise import normalise
from segment.phonemes import cut_phonemes
from segment.signers import chosen_signers

# Raise these when the results for a given track change, and every corpus is brought up to date.
SEGMENTING, CLUSTERING = 1, 1


def analyse(store: Store, reporter: Reporter) -> None:
    stale = [video for video in videos.every(store) if video.tracker and video.segmented != _settings(video)]
    for done, video in enumerate(stale, 1):
        segments.replace(store, video.id, _settings(video), _segment(store.track_file(video.id), video))
        reporter.progress("Cutting", done, len(stale))
    wanted = {
        "version": CLUSTERING,
        "paper": store.setting("paper", False),
        "chosen": store.setting("chosen", {}),
    }
    if store.setting("clustered") != wanted:
        reporter.progress("Clustering", 0, 1)
        _cluster(store, wanted)
        reporter.progress("Clustering", 1, 1)


def _settings(video: HeldVideo) -> str:
    return f"version={SEGMENTING} signer={video.follow}"


def _segment(track_file: Path, video: HeldVideo) -> list[tuple[Segment, bytes]]:
    found = []
    for signer, track in chosen_signers(tracks.load(track_file), video.follow).items():
        for phoneme in cut_phonemes(normalise(track)):
            place = Place(video.id, signer, "phoneme", phoneme.hand, phoneme.span.start, phoneme.span.end)
            found.append((Segment(place, phoneme.readable, phoneme.hamnosys), phoneme.codes))
    return found


def _cluster(store: Store, wanted: dict) -> None:
    rows, places, codes = segments.features(store, "phoneme")
    numbers: dict[tuple[str, int], int] = {}
    signers = np.array([numbers.setdefault((place.video, place.signer), len(numbers)) for place in places], int)
    chosen = wanted["chosen"].get("phoneme")
    setting = phoneme_clusters.PAPER if wanted["paper"] else Setting(**chosen) if chosen else None
    result = phoneme_clusters.cluster_phonemes(codes, signers, setting)
    with transaction(store.db):
        segments.set_clusters(store, rows, result.labels.tolist(), result.spread.tolist())
        store.set("phoneme sweep", {"chosen": asdict(result.chosen), "trials": [asdict(t) for t in result.trials]})
        store.set("clustered", wanted)
