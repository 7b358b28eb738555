"""A corpus's predictions against people's labels.

Imported labels are never scored against themselves: a scored video with decisions is cut afresh from its
track, each stretch by boundaries that were refitted without it, and glosses are scored only where people gave none.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

from annotate.scoring.boundaries import boundary_figures
from annotate.scoring.clusters import cluster_figures
from annotate.scoring.figures import Figure
from annotate.scoring.glosses import gloss_figures, held_out_figures
from annotate.scoring.phrases import phrase_figures
from annotate.scoring.spans import in_labelled_part, in_stretches, main_labels
from annotate.segments import SegmentKey
from annotate.text import fold_name, gloss_name
from cluster.constraints import Constraints
from harvest.analysis import adapting, clustering
from harvest.analysis.phrases import find_phrases
from harvest.analysis.segmenting import Cutting, Pinned, segment_video
from harvest.base.errors import HarvestError
from harvest.base.workers import Workers
from harvest.corpus import guesses, learning, segments, settings, statuses, tracks, videos
from harvest.corpus.catalogue import Catalogue
from harvest.corpus.features import vectors_of
from harvest.corpus.store import Store
from harvest.labels.matching import read_labels
from harvest.labels.placing import ImportHints, Placed, label_files
from segment.track import Array

Track = tuple[str, int]


def _by_track(labels: Sequence[Placed]) -> dict[Track, list[Placed]]:
    if not labels:
        raise HarvestError("there are no labels to score against")
    found: dict[Track, list[Placed]] = {}
    for label in labels:
        found.setdefault((label.video.id, label.signer), []).append(label)
    return found


def _predicted_signs(store: Store, labels: Sequence[Placed]) -> tuple[list[SegmentKey], list[bytes]]:
    """Of the whole corpus."""
    _, keys, features = segments.features(store, "sign", list)
    decided = {key.video for key in statuses.consensus(store).status} & {label.video.id for label in labels}
    signs = [sign for sign in zip(keys, features, strict=True) if sign[0].video not in decided]
    how = Cutting(adapting.correction(store), held_out=True)
    for video in videos.every(store):
        if video.id in decided:
            cut = segment_video(tracks.load_signings(store.track_file(video.id)), video, Pinned(), how)
            signs += [(segment.key, packed) for segment, packed in cut.segments]
    signs.sort(key=lambda sign: (sign[0].video, sign[0].signer, sign[0].start))
    return [key for key, _ in signs], [packed for _, packed in signs]


def _numbers(keys: Sequence[SegmentKey]) -> dict[Track, list[int]]:
    found: dict[Track, list[int]] = {}
    for number, key in enumerate(keys):
        found.setdefault((key.video, key.signer), []).append(number)
    return found


def evaluate_signs(store: Store, labels: Sequence[Placed]) -> list[Figure]:
    keys, _ = _predicted_signs(store, labels)
    numbers = _numbers(keys)
    # A two-handed sign may stand on the tiers of both hands.
    return boundary_figures(
        [
            ([keys[number].span for number in numbers.get(track, [])], sorted({label.span for label in own}))
            for track, own in _by_track(labels).items()
        ]
    )


def _clustered(store: Store, labels: Sequence[Placed]) -> tuple[list[SegmentKey], Array, tuple[Array, Array] | None]:
    keys, features = _predicted_signs(store, labels)
    held = {video.id: video for video in videos.every(store)}
    result = clustering.cluster_level(
        "sign", keys, vectors_of(features), held, clustering.setting_for(store, "sign"), Constraints()
    )
    return keys, result.labels, result.neighbours


def evaluate_clusters(store: Store, labels: Sequence[Placed]) -> list[Figure]:
    """A sign has the gloss that it overlaps most."""
    keys, ranks, _ = _clustered(store, labels)
    numbers, found, true, missed = _numbers(keys), list[int | None](), list[str](), list[str]()
    for track, own in _by_track(labels).items():
        ours, theirs = [keys[number].span for number in numbers.get(track, [])], [label.span for label in own]
        main = main_labels(ours, theirs)
        for at in in_labelled_part(ours, theirs):
            rank = int(ranks[numbers[track][at]])
            found.append(rank if rank >= 0 else None)
            true.append(gloss_name(own[main[at]].label.gloss) if at in main else "")
        missed += [gloss_name(label.label.gloss) for label in own if label.label.span is None and not ours]
    return cluster_figures(found, true, missed)


def evaluate_phrases(store: Store, labels: Sequence[Placed]) -> list[Figure]:
    tracks = _by_track(labels)
    keys, _, near = _clustered(store, labels)
    held = {video.id: video for video in videos.every(store)}
    scored = {video for video, _ in tracks}
    phrases = find_phrases(store, held, keys, None if settings.PAPER.get(store) else near, Workers(0), scored)
    found = [
        ((p.video, p.signer), p.span, n) for n, phrase in enumerate(phrases) for p in phrase if p.values[:2] in tracks
    ]
    return phrase_figures(
        found, [(t, one.span, fold_name(one.label.gloss)) for t, own in tracks.items() for one in own]
    )


def evaluate_glosses(store: Store, labels: Sequence[Placed]) -> list[Figure]:
    """Labels that the corpus holds are left out. If it holds them all, its own held-out figures are given."""
    given = {key: status.gloss for key, status in statuses.consensus(store).status.items() if status.gloss}
    glossed, guessed = [key for key in given if key.level == "sign"], dict(guesses.every(store))
    known, recordings = _numbers(glossed), []
    for track, own in _by_track(labels).items():
        true = sorted({label.span: label.label.gloss for label in own}.items())
        held = set(in_stretches([span for span, _ in true], [glossed[at].span for at in known.get(track, [])]))
        keys = [sign.key for sign in segments.of_video(store, track[0], "sign") if sign.key.signer == track[1]]
        if true := [label for at, label in enumerate(true) if at not in held]:
            recordings.append(([(key.span, guessed.get(key)) for key in keys if key not in given], true))
    if not guessed:
        raise HarvestError("there are no glosses to guess from; import some labels, or add a dictionary")
    if not recordings:
        return held_out_figures(learning.progress(store), learning.curve(store))
    return gloss_figures(recordings, {*given.values(), *(gloss for one in guessed.values() for gloss in one.glosses)})


SCORED = {
    "signs": evaluate_signs,
    "clusters": evaluate_clusters,
    "phrases": evaluate_phrases,
    "glosses": evaluate_glosses,
}


def evaluate(store: Store, what: str, paths: Iterable[Path], hints: ImportHints) -> list[Figure]:
    catalogue = Catalogue(store)
    labels = [label for path in label_files(paths) for label in read_labels(catalogue, path, hints)]
    return SCORED[what](store, labels)
