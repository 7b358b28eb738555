"""The corpus as tables: each is a file in out/, and a DataFrame of the API.

A table is made of parts, such as the rows of one video. A part is kept until what it is made from changes.
"""

import json
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from annotate.tables import SEGMENT_COLUMNS, csv_lines, write_csv
from annotate.timeline import Annotations
from harvest.analysis import lineups
from harvest.base.progress import Reporter
from harvest.corpus import learning, outputs, parts, segments, sign_index, statuses
from harvest.corpus.revisions import Subject
from harvest.corpus.settings import Stored
from harvest.corpus.videos import VideoRecord
from harvest.corpus.windows import TrackName
from harvest.query import indexing
from harvest.query.concordance import SignTables
from harvest.query.questions import Questions
from harvest.query.signers import Signer
from harvest.query.view import View, dictionary_stamp
from segment.track import Level

Rows = Iterator[list[object]]
MOST_WEIGHED = 100  # signs of a cluster, for its suggestions
SUGGESTED_FROM = Stored[list[str]]("glosses in suggestions", [])
MADE_FROM: dict[Level, tuple[Subject, ...]] = {
    "phoneme": ("phonemes",),
    "phrase": ("phrases",),
    "sign": ("signs", "clusters"),
}


class Part(NamedTuple):
    made_from: object
    rows: Callable[[], Rows]


Parts = dict[str, Part]  # by name, in the order of the table
Table = tuple[list[str], Parts]


def _segments(view: View) -> Parts:
    def rows(video: VideoRecord, signer: int, level: Level) -> Rows:
        where, own = [video.id, video.source, video.signer(signer), level], view.decided(video.id, signer, level)
        for cells in segments.in_brief(view.store, video.id, signer, level):
            status = own.get(cells[:3])
            yield [*where, *cells, *((status.gloss, status.verdict) if status else ("", ""))]

    def made_from(video: str, signer: int, level: Level) -> object:
        # Most edits are of signs, and most rows are of phonemes.
        edits = view.stamp(video, "edits") if level == "sign" else view.decided(video, signer, level)
        return view.stamp(video, *MADE_FROM[level]), edits

    return {
        f"{video.id} {signer} {level}": Part(made_from(video.id, signer, level), partial(rows, video, signer, level))
        for video in view.videos.values()
        for signer in range(1, video.signers + 1)
        for level in MADE_FROM
    }


def _by_signer(
    view: View, own: list[str] | None, rows: Callable[[View, SignTables, Signer], Rows], *more: Subject
) -> Table:
    questions = Questions(view.store)
    tables = questions.tables()
    headings, found = tables.headings(own) if own else tables.headings(), {}
    indexed = {track.video: track.stamp for track in sign_index.tracks(view.store)}  # older while a run is at work
    for signer in questions.signers:
        video = signer.video.id
        behind = indexed.get(video) != indexing.stamp(view, video) and indexed.get(video)
        stamps = view.stamp(video, *indexing.SHOWN, *more), behind
        made_from = stamps, signer.person, tables.about(signer), headings
        found[f"{signer.video.id} {signer.number}"] = Part(made_from, partial(rows, view, tables, signer))
    return headings, found


def _signs(_: View, tables: SignTables, signer: Signer) -> Rows:
    return map(list, zip(*tables.columns(signer.rows), strict=True))


def _utterances(view: View, tables: SignTables, signer: Signer) -> Rows:
    video, signs = signer.video, tables.utterances(signer)
    texts, tiers = view.project_utterances(video.id, signer.number), view.tiers(video.id, signer.number)
    said = [Annotations(tiers.get(name, [])) for name in tables.tiers]
    sung = Annotations(view.lines(video.id))
    for number, span in enumerate(view.utterances(video.id).get(signer.number, []), 1):
        own = signs.get(number, [])
        yield [
            *(video.id, video.source, signer.name, signer.person, number),
            *(span.start, span.end, round(span.duration, 3), "person" if span in texts else "automatic"),
            *(texts.get(span, ""), len(own), " ".join(own), sung.text(span)),
            *tables.about(signer),
            *(tier.text(span) for tier in said),
        ]


def _lookalikes(view: View) -> Rows:
    for pair in learning.lookalikes(view.store):
        examples = [cell for key in pair.examples for cell in (view.videos[key.video].source, key.start, key.end)]
        yield [pair.one, pair.other, round(pair.similarity, 3), *examples]


def _doubts(view: View) -> Rows:
    for doubt in learning.doubts(view.store):
        for sign in segments.at(view.store, [doubt.key]):
            key, video = sign.key, view.videos[sign.key.video]
            where = [sign.id or key.id, video.id, video.source, video.signer(key.signer), key.start, key.end]
            yield [*where, doubt.gloss, doubt.likelier, round(doubt.probability, 3)]


def _suggestions(view: View) -> Parts:
    """A cluster's are ranked again when one of its signs changes, and not for each new example elsewhere."""
    status = view.consensus.status

    def rows(cluster: int) -> Rows:
        keys = segments.keys_of(view.store, "sign", cluster)
        glossed = [key for key in keys if key in status and status[key].gloss][:1]
        weighed = list(dict.fromkeys([*keys[:: len(keys) // MOST_WEIGHED + 1], *glossed]))
        for position, one in enumerate(view.suggest(weighed), 1):
            confidence = None if one.confidence is None else round(one.confidence, 3)
            yield [cluster, "dictionary", position, one.gloss, round(one.score, 3), confidence]
        for position, word in enumerate(view.lyrics.words(cluster), 1):
            yield [cluster, "lyrics", position, word, None, None]

    sung = any(video.lyrics for video in view.videos.values())
    shared = parts.stamp([view.clusterings, dictionary_stamp(view.store), bool(view.lexicon.clips)])
    clusters = sign_index.cluster_checksums(view.store) if view.lexicon.clips or sung else []
    return {str(cluster): Part((shared, checksum), partial(rows, cluster)) for cluster, checksum in clusters}


def _drop_suggestions_of_lost_glosses(view: View) -> None:
    before, now = SUGGESTED_FROM.get(view.store), sorted({entry.id_gloss for entry in view.lexicon.entries})
    if before != now:
        with view.store.transaction():
            for gloss in set(before) - set(now):
                parts.drop_containing(view.store, "suggestions", gloss.replace('"', '""').encode())
            SUGGESTED_FROM.set(view.store, now)


def _phrases(view: View) -> Rows:
    for members in segments.clusters(view.store, "phrase"):
        for one in members:
            video, key = view.videos[one.key.video], one.key
            yield [
                one.cluster,
                video.id,
                video.source,
                video.signer(key.signer),
                key.start,
                key.end,
                view.lyrics.hint(one),
                view.lineups.part_of.get(one.cluster or 0),
            ]


def _repeats(view: View) -> Parts:
    around = parts.current(view.store, "signs of phrases", *_signs_of_phrases(view))
    checksums = {video: json.loads(content) for video, content in around.items()}

    def made_from(phrase: int) -> object:
        keys = view.lineups.phrases[phrase]
        return [checksums[key.video].get(repr(key.values)) for key in keys], view.lineups.part_of.get(phrase)

    return {str(n): Part(made_from(n), partial(view.lineups.rows, n)) for n in sorted(view.lineups.phrases)}


def _signs_of_phrases(view: View) -> tuple[dict[str, str], Callable[[str], bytes]]:
    """Stamps by video, and what makes a stamp for each occurrence in one: of the signs in it and around it."""

    def make(video: str) -> bytes:
        found, signs = {}, cache(partial(segments.in_brief, view.store, video, level="sign"))
        for key in (phrase.key for phrase in segments.of_video(view.store, video, "phrase")):
            start, end, decided = (
                key.start - lineups.BEYOND,
                key.end + lineups.BEYOND,
                view.decided(video, key.signer, "sign"),
            )
            own = [
                (sign[:4], decided.get(sign[:3])) for sign in signs(key.signer) if sign[2] >= start and sign[1] <= end
            ]
            found[repr(key.values)] = parts.stamp([view.stamp(video, "phonemes"), key, own])
        return json.dumps(found).encode()

    subjects = list[Subject](["signs", "clusters", "edits", "phrases", "phonemes"])
    return {video: view.stamp(video, *subjects) for video in view.videos}, make


def _lyrics(view: View, video: VideoRecord) -> Rows:
    if lines := view.lyrics.of_video(video.id):
        found = view.lyrics.agreement(video.id)
        shares = [None if share is None else round(share, 2) for share in (found.signed, found.sung)]
        yield [video.id, video.source, len(lines), found.lag, *shares]


def _covers(view: View) -> Parts:
    def rows(song: str, *tracks: TrackName) -> Rows:
        one, other = (view.videos[video].source for video, _ in tracks)
        for line in view.lyrics.lines_shared_by(*tracks):
            spans = [round(time, 3) for span in (line.one, line.other) for time in (span.start, span.end)]
            yield [song, line.text, line.signed, line.score, one, *spans[:2], other, *spans[2:]]

    return {
        repr(tracks): Part(
            [song, [view.stamp(v, "phonemes", "phrases") for v, _ in tracks]], partial(rows, song, *tracks)
        )
        for song, *tracks in view.lyrics.versions
    }


def _decisions(view: View, video: VideoRecord) -> Rows:
    consensus = statuses.consensus(view.store, video.id)
    for key, found in sorted(consensus.by_key.items()):
        status = consensus.status[key]
        for one in found:
            said = [one.reviewer, one.made, one.verdict, one.gloss]
            yield [key.video, video.source, *key.values[1:], *said, status.boundaries, status.verdict]


def _by_video(rows: Callable[[View, VideoRecord], Rows], *subjects: Subject) -> Callable[[View], Parts]:
    return lambda view: {
        name: Part(view.stamp(name, *subjects), partial(rows, view, video)) for name, video in view.videos.items()
    }


def _short(rows: Callable[[View], Rows]) -> Callable[[View], Parts]:
    """For a table that is made as soon as it is checked."""
    return lambda view: {"": Part(made := list(rows(view)), lambda: iter(made))}


def _whole(rows: Callable[[View], Rows], *subjects: Subject) -> Callable[[View], Parts]:
    return lambda view: {"": Part([view.stamp(name, *subjects) for name in view.videos], partial(rows, view))}


def _fixed(columns: str, made: Callable[[View], Parts]) -> Callable[[View], Table]:
    return lambda view: (columns.split(), made(view))


UTTERANCE_COLUMNS = "video source signer person utterance start end duration boundaries text signs glosses lyrics"
TABLES: dict[str, Callable[[View], Table]] = {
    "signs": lambda view: _by_signer(view, None, _signs, "guesses"),
    "segments": _fixed(" ".join(SEGMENT_COLUMNS), _segments),
    "utterances": lambda view: _by_signer(view, UTTERANCE_COLUMNS.split(), _utterances),
    "suggestions": _fixed("cluster from place suggestion score confidence", _suggestions),
    "phrases": _fixed("cluster video source signer start end lyrics part_of", _whole(_phrases, "phrases")),
    "repeats": _fixed(" ".join(lineups.COLUMNS), _repeats),
    "lyrics": _fixed("video source lines lag signed_repeats_sung sung_repeats_signed", _by_video(_lyrics, "phrases")),
    "covers": _fixed("song line signed score source start end other_source other_start other_end", _covers),
    "decisions": _fixed(
        "video source signer level hand start end reviewer made verdict gloss boundaries outcome",
        _by_video(_decisions, "edits"),
    ),
    "lookalikes": _fixed(
        "gloss other_gloss similarity source start end other_source other_start other_end", _short(_lookalikes)
    ),
    "doubts": _fixed("id video source signer start end gloss likelier probability", _short(_doubts)),
}
ALWAYS = ("signs", "segments")
INDEXED = ("signs", "utterances", "suggestions")


def table(view: View, name: str) -> tuple[list[str], Rows]:
    """As the corpus is now, even if out/ is not."""
    if name in INDEXED:
        indexing.update(view)
    columns, found = TABLES[name](view)
    return columns, (row for part in found.values() for row in part.rows())


def export_csv(view: View, reporter: Reporter) -> list[Path]:
    """The index must be up to date. Other tables than those of signs and segments are written once they have rows."""
    _drop_suggestions_of_lost_glosses(view)
    view.lyrics.keep_words()
    parts.renew(view.store, "signs of phrases", *_signs_of_phrases(view))
    return [path for name in TABLES if (path := _export(view, name, reporter))]


def _export(view: View, name: str, reporter: Reporter) -> Path | None:
    store, (columns, found) = view.store, TABLES[name](view)
    stamps, path = {part: parts.stamp(own.made_from) for part, own in found.items()}, store.out / f"{name}.csv"
    renewed = parts.renew(store, name, stamps, lambda part: csv_lines(found[part].rows()))
    if not (name in ALWAYS or path.exists() or any(parts.contents(store, name, stamps))):
        return None

    def write(files: list[str]) -> list[str]:
        nonlocal path
        for file in files:
            pieces = chain([write_csv(columns, [])], parts.contents(store, name, stamps))
            path = outputs.write(store, file, pieces, reporter)
        return files

    outputs.write_changed(store, path.name, {path.name: [columns, list(stamps), renewed]}, write)
    return path
