"""Keeping the index of signs up to date."""

import json
from collections.abc import Iterator, Sequence
from zlib import crc32

import numpy as np

from annotate.segments import Segment, SegmentKey
from annotate.tables import ALTERNATIVES
from annotate.text import fold_name, words_of
from annotate.timeline import Annotations, Timeline
from harvest.base.files import digest
from harvest.corpus import segments, sign_index, tiers
from harvest.corpus.features import SCALE, short_vectors
from harvest.corpus.revisions import Subject
from harvest.corpus.sign_index import CONFIRMED, LYRICS, SUGGESTED, UNGLOSSED, IndexedTrack
from harvest.corpus.store import Store
from harvest.query.view import View
from segment.description import PARTS
from segment.track import Array, Span

# What a video's signs are shown with in running text, where only a guess that is a suggestion counts.
SHOWN: tuple[Subject, ...] = ("signs", "clusters", "suggestions", "edits", "form", "phrases")
SUNG_NEAR = 1.0  # seconds between a sign and a word that counts as sung with it


def update(view: View) -> None:
    """Only the videos that have changed are read, and only the rows that differ are written."""
    store = view.store
    if sign_index.is_built(store):
        _update(view)
    else:
        with store.transaction():
            sign_index.start_anew(store)
            _update(view)


def stamp(view: View, video: str) -> str:
    """Of all that a video's rows are made from."""
    return view.stamp(video, *SHOWN, "guesses")


def _update(view: View) -> None:
    held: dict[str, dict[int, IndexedTrack]] = {}
    for track in sign_index.tracks(view.store):
        held.setdefault(track.video, {})[track.signer] = track
    for video in view.videos.values():
        if {track.stamp for track in held.get(video.id, {}).values()} != {stamp(view, video.id)}:
            with view.store.transaction():
                now = {track.signer: track for track in sign_index.tracks(view.store, video.id)}
                for signer in sorted({*range(1, video.signers + 1), *now}):
                    _update_track(view, video.id, signer, now.get(signer))


def _update_track(view: View, video: str, signer: int, held: IndexedTrack | None) -> None:
    store, decided = view.store, view.decided(video, signer, "sign")
    no_signs = {place for place, status in decided.items() if status.verdict == "not a sign"}
    said = [sign for sign in sign_index.machines_word(store, video, signer) if sign[:3] not in no_signs]
    if not said:
        return sign_index.delete_track(store, video, signer)
    seed = crc32(view.stamp(video).encode())
    checksums = [crc32(f"{sign[4]} {decided.get(sign[:3])}".encode(), seed) for sign in said]
    # Its phrases tell how far its lyrics lag, and edits may be on people's own tiers.
    lagging, tiered = bool(view.videos[video].lyrics), bool(tiers.form_of(store, video).lanes)
    subjects = (
        list[Subject](["signs", "form"]) + list[Subject](["phrases"]) * lagging + list[Subject](["edits"]) * tiered
    )
    fixed = digest([view.stamp(video, *subjects), sorted(no_signs)])

    if held and held.digest == fixed and held.count == len(said):
        places = [at for at, old in enumerate(sign_index.checksums(store, held)) if old != checksums[at]]
        signs = view.at([SegmentKey(video, signer, "sign", *said[at][:3]) for at in places])
        rows = zip([checksums[at] for at in places], _rows(view, signs, [said[at][3] for at in places]), strict=True)
        return sign_index.update_track(store, held, stamp(view, video), zip(places, rows, strict=True))
    signs = [
        s for s in view.segments(video, "sign", hints=False) if s.key.signer == signer and s.verdict != "not a sign"
    ]
    rows = zip(checksums, _rows(view, signs, [sign[3] for sign in said]), strict=True)
    features = segments.features_in(store, video, "sign")
    short = short_vectors(features[sign.key] for sign in signs).tobytes()
    participant, stamps = view.participants(video).get(signer, ""), (stamp(view, video), fixed)
    return sign_index.replace_track(
        store, video, signer, participant, stamps, [*rows], _track_words(view, signs), short
    )


def _rows(view: View, signs: Sequence[Segment], spreads: Sequence[float | None]) -> Iterator[list[object]]:
    """Of some signs of one track."""
    if not signs:
        return
    video, signer = signs[0].key.video, signs[0].key.signer
    said = {name: Annotations(annotations) for name, annotations in view.tiers(video, signer).items()}
    sung, utterances = Annotations(view.lines(video)), Timeline(view.utterances(video).get(signer, []))
    for sign, spread in zip(signs, spreads, strict=True):
        key, span, status = sign.key, sign.key.span, view.consensus.status.get(sign.key)
        label = sign.gloss or sign.suggestion
        others = {name: text for name, tier in said.items() if (text := tier.text(span))}
        cells = {
            **{part: sign.parts.get(part, "") for part in PARTS},
            "status": CONFIRMED if sign.gloss else SUGGESTED if label else UNGLOSSED,
            "folded": fold_name(label),
            "label": label,
            "confidence": sign.confidence,
            "cluster": sign.cluster,
            "rank": sign.rank,
            "spread": spread,
            "utterance": max(utterances.during(span), default=-1) + 1,
            "milliseconds": round((key.end - key.start) * 1000),
            "kind": sign.kind or "sign",
            "hand": key.hand,
            "start": key.start,
            "end": key.end,
            "hamnosys": sign.hamnosys,
            "id": sign.id or key.id,
            "verdict": sign.verdict,
            "boundaries": status.boundaries if status else "automatic",
            "suggestion": sign.suggestion,
            "alternatives": ALTERNATIVES.join(sign.suggestions),
            "description": sign.code,
            "lyrics": sung.text(span),
            "tiers": json.dumps(others, ensure_ascii=False) if others else "",
        }
        yield [cells[column] for column in sign_index.COLUMNS]


def _track_words(view: View, signs: Sequence[Segment]) -> list[tuple[str, str, int, int]]:
    video, signer = signs[0].key.video, signs[0].key.signer
    (lines, lag), times = view.sung(video), Timeline([sign.key.span for sign in signs])
    near = [(Span(t + lag - SUNG_NEAR, t + lag + SUNG_NEAR), word) for line in lines for t, word in line.words]
    texts = {LYRICS: near, **view.tiers(video, signer)}
    return [word for tier, annotations in texts.items() for word in _words(times, tier, annotations)]


def _words(signs: Timeline, tier: str, annotations: Sequence[tuple[Span, str]]) -> Iterator[tuple[str, str, int, int]]:
    for span, text in annotations:
        if during := signs.during(span):
            yield from ((tier, word, during[0], during[-1]) for word in dict.fromkeys(words_of(fold_name(text))))


def similarities(store: Store, vector: Array) -> tuple[Array, Array]:
    """The row of every sign, and its cosine similarity to a unit vector, to about 0.005."""
    rows, scaled = [np.empty(0, dtype=int)], (vector / SCALE).astype(np.float32)
    found: list[Array] = [np.empty(0)]
    for first, data in sign_index.vectors(store):
        found.append(np.frombuffer(data, np.int8).reshape(-1, len(vector)).astype(np.float32) @ scaled)
        rows.append(np.arange(first, first + len(found[-1])))
    return np.concatenate(rows), np.concatenate(found)
