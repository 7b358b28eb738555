"""The index of signs, which answers questions: one row for each sign, with all that is known about it.

It is derived, and its columns follow the parts of a description. So it has no schema version: it is made anew
whenever its layout changes. One signer's signs in one video, a track, have consecutive row numbers in order of time.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from harvest.base.files import digest
from harvest.corpus.decisions import KEY
from harvest.corpus.settings import Stored
from harvest.corpus.store import Store
from segment.description import PARTS

CONFIRMED, SUGGESTED, UNGLOSSED = range(3)  # a sign's status
LYRICS = ""  # the tier of the words that are sung

# `label` is people's gloss, or else the suggestion; `folded` is that label for comparing. Long texts come last, so
# that a scan need not step over them.
COLUMNS = (
    "status", "folded", "label", "confidence", "cluster", "rank", "spread", "utterance", "milliseconds", "kind",
    *PARTS, "hand", "start", "end", "hamnosys", "id", "verdict", "boundaries",
    "suggestion", "alternatives", "description", "lyrics", "tiers",
)  # fmt: skip
TABLES = f"""
CREATE TABLE indexed_tracks (
    track INTEGER PRIMARY KEY,
    video TEXT NOT NULL REFERENCES videos ON DELETE CASCADE,
    signer INTEGER NOT NULL,
    participant TEXT NOT NULL,
    stamp TEXT NOT NULL,
    digest TEXT NOT NULL,
    first INTEGER NOT NULL,
    count INTEGER NOT NULL,
    UNIQUE (video, signer)
);
CREATE TABLE indexed_vectors (track INTEGER PRIMARY KEY REFERENCES indexed_tracks ON DELETE CASCADE, data BLOB);
CREATE TABLE indexed_signs (
    row INTEGER PRIMARY KEY,
    track INTEGER NOT NULL REFERENCES indexed_tracks ON DELETE CASCADE,
    checksum INTEGER NOT NULL,
    {", ".join(f'"{column}"' for column in COLUMNS)}
);
CREATE INDEX signs_of_track ON indexed_signs (track, status);
CREATE INDEX signs_of_id ON indexed_signs (id);
CREATE INDEX signs_of_gloss ON indexed_signs (folded, status, confidence DESC, track, label);
CREATE INDEX signs_of_cluster ON indexed_signs (cluster, rank, checksum);
CREATE TABLE indexed_words (
    track INTEGER NOT NULL REFERENCES indexed_tracks ON DELETE CASCADE,
    tier TEXT NOT NULL,
    word TEXT NOT NULL,
    first INTEGER NOT NULL,
    last INTEGER NOT NULL
);
CREATE INDEX words_of_track ON indexed_words (track);
CREATE INDEX words_of_tier ON indexed_words (tier, word, first, last)
"""
LAYOUT = Stored("index layout", "")  # set once every video is in the index
LISTED = "IN (SELECT value FROM json_each(?))"

Row = tuple[int, Sequence[object]]  # a checksum of what is said of the sign, and its `COLUMNS`


@dataclass(frozen=True)
class IndexedTrack:
    track: int
    video: str
    signer: int
    participant: str  # a project's own id for the signer
    stamp: str  # of what its rows were made from
    digest: str  # of that part of it which, if it changes, changes all rows
    first: int  # its first row
    count: int


@dataclass(frozen=True)
class Filter:
    """All that is given must hold. Patterns are SQLite's GLOB, on folded text."""

    gloss: str = ""
    hamnosys: str = ""
    form: Sequence[Mapping[str, Sequence[str]]] = ()  # of each mapping, some part has one of its values
    words: Sequence[tuple[str, str]] = ()  # tiers and patterns
    among: Mapping[str, Sequence[object]] = field(default_factory=dict)  # by column, the values that it may have
    any_of: Sequence["Filter"] = ()


def is_built(store: Store) -> bool:
    return LAYOUT.get(store) == digest(TABLES)


def start_anew(store: Store) -> None:
    """An empty index. Fill it in the same transaction."""
    for table in ("words", "signs", "vectors", "tracks"):
        store.db.execute(f"DROP TABLE IF EXISTS indexed_{table}")
    for statement in TABLES.split(";"):
        store.db.execute(statement)
    LAYOUT.set(store, digest(TABLES))


def tracks(store: Store, video: str = "") -> list[IndexedTrack]:
    """Of one video, or of all."""
    own, values = ("WHERE video = ?", [video]) if video else ("", [])
    return [
        IndexedTrack(*row) for row in store.db.execute(f"SELECT * FROM indexed_tracks {own} ORDER BY track", values)
    ]


def delete_track(store: Store, video: str, signer: int) -> None:
    store.db.execute("DELETE FROM indexed_tracks WHERE video = ? AND signer = ?", [video, signer])


def replace_track(
    store: Store,
    video: str,
    signer: int,
    participant: str,
    stamps: tuple[str, str],
    signs: Sequence[Row],
    words: Iterable[tuple[str, str, int, int]],
    vectors: bytes,
) -> None:
    """Each word gives its tier, itself, and the first and last of the signs made with it."""
    with store.transaction():
        delete_track(store, video, signer)
        first = store.db.execute("SELECT coalesce(max(row), 0) + 1 FROM indexed_signs").fetchone()[0]
        about = [video, signer, participant, *stamps, first, len(signs)]
        track = store.db.execute("INSERT INTO indexed_tracks VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", about).lastrowid
        store.db.execute("INSERT INTO indexed_vectors VALUES (?, ?)", [track, vectors])
        _write_signs(store, track, first, enumerate(signs))
        store.db.executemany(
            "INSERT INTO indexed_words VALUES (?, ?, ?, ?, ?)",
            ((track, tier, word, first + one, first + other) for tier, word, one, other in words),
        )


def update_track(store: Store, track: IndexedTrack, stamp: str, signs: Iterable[tuple[int, Row]]) -> None:
    """Write some of its `signs` again, each given with its place among them."""
    _write_signs(store, track.track, track.first, signs)
    store.db.execute("UPDATE indexed_tracks SET stamp = ? WHERE track = ?", [stamp, track.track])


def _write_signs(store: Store, track: int | None, first: int, signs: Iterable[tuple[int, Row]]) -> None:
    store.db.executemany(
        f"INSERT OR REPLACE INTO indexed_signs VALUES (?, ?, ?{', ?' * len(COLUMNS)})",
        ((first + at, track, checksum, *cells) for at, (checksum, cells) in signs),
    )


def checksums(store: Store, track: IndexedTrack) -> list[int]:
    """Of its signs, in order."""
    query = "SELECT checksum FROM indexed_signs WHERE row BETWEEN ? AND ? ORDER BY row"
    return [row[0] for row in store.db.execute(query, [track.first, track.first + track.count - 1]).fetchall()]


def machines_word(store: Store, video: str, signer: int) -> list[tuple[Any, ...]]:
    """A track's signs in order: each one's hand, start, end and spread, and a text of its id, cluster and guess."""
    text = "printf('%s %s %s %s %s %s %s', id, cluster, rank, spread, suggestion, glosses, probabilities)"
    query = f"""SELECT hand, start, end, spread, {text} FROM segments LEFT JOIN guesses USING ({KEY})
        WHERE (video, signer, level) = (?, ?, 'sign') ORDER BY start, hand, end"""
    return [*map(tuple, store.db.execute(query, [video, signer]).fetchall())]


def cluster_checksums(store: Store) -> list[tuple[int, int]]:
    """Each cluster in order, with a number that changes with its signs, and with what is said of them."""
    query = "SELECT cluster, sum(checksum) FROM indexed_signs WHERE cluster NOT NULL GROUP BY 1 ORDER BY 1"
    return [*map(tuple, store.db.execute(query))]


@contextmanager
def reading(store: Store) -> Iterator[tuple[int, int]]:
    """In the `with` block, nobody changes what is read. It gives the `Store.state`."""
    store.db.execute("SAVEPOINT reading")
    try:
        yield store.state()
    finally:
        store.db.execute("RELEASE reading")


def _has_value(part: str) -> str:
    if part == "nonmanual":  # a sign may have several
        return f"{part} > '' AND EXISTS (SELECT 1 FROM json_each(?) WHERE instr({part}, value))"
    return f'"{part}" {LISTED}'


def _where(wanted: Filter) -> tuple[str, list[object]]:
    terms: list[tuple[str, Sequence[object]]] = [("1", [])]
    terms += [("folded GLOB ?", [wanted.gloss])] if wanted.gloss else []
    terms += [("hamnosys GLOB ?", [wanted.hamnosys])] if wanted.hamnosys else []
    terms += [(f'"{column}" {LISTED}', [json.dumps(values)]) for column, values in wanted.among.items()]
    terms += [
        (" OR ".join(map(_has_value, choices)), [json.dumps(values) for values in choices.values()])
        for choices in wanted.form
    ]
    made_with = "SELECT row FROM indexed_words JOIN indexed_signs ON row BETWEEN first AND last"
    terms += [(f"row IN ({made_with} WHERE tier = ? AND word GLOB ?)", word) for word in wanted.words]
    if options := [_where(option) for option in wanted.any_of]:
        terms.append((" OR ".join(f"({sql})" for sql, _ in options), [v for _, values in options for v in values]))
    return " AND ".join(f"({sql})" for sql, _ in terms), [value for _, values in terms for value in values]


def count(store: Store, wanted: Filter) -> int:
    where, values = _where(wanted)
    return int(store.db.execute(f"SELECT count(*) FROM indexed_signs WHERE {where}", values).fetchone()[0])


def columns(store: Store, wanted: Filter, names: Sequence[str]) -> dict[str, list[Any]]:
    """These columns of the signs that match, in no set order. They come much faster as JSON than as rows."""
    where, values = _where(wanted)
    arrays = ", ".join(f'json_group_array("{name}")' for name in names)
    found = store.db.execute(f"SELECT {arrays} FROM indexed_signs WHERE {where}", values).fetchone()
    return {name: json.loads(array) for name, array in zip(names, found, strict=True)}


def columns_at(store: Store, numbers: Sequence[int], names: Sequence[str]) -> dict[str, list[Any]]:
    """These columns of the signs with these row numbers, in their order."""
    found = columns(store, Filter(among={"row": list(numbers)}), ["row", *names])
    if (given := found.pop("row")) == list(numbers):
        return found
    places = {number: at for at, number in enumerate(given)}
    order = [places[number] for number in numbers]
    return {name: [values[at] for at in order] for name, values in found.items()}


def rows(store: Store, numbers: Iterable[int]) -> Iterator[dict[str, Any]]:
    found = store.db.execute(f"SELECT * FROM indexed_signs WHERE row {LISTED} ORDER BY row", [json.dumps([*numbers])])
    names = [column[0] for column in found.description]
    return (dict(zip(names, row, strict=True)) for row in found)  # SQLite's rows search for each name anew


def vectors(store: Store) -> Iterator[tuple[int, bytes]]:
    """For each track, its first row and the vectors of its signs."""
    return store.db.execute("SELECT first, data FROM indexed_vectors JOIN indexed_tracks USING (track)")


def tiers(store: Store) -> list[str]:
    query = "SELECT DISTINCT tier FROM indexed_words WHERE tier > ? ORDER BY 1"
    return [row[0] for row in store.db.execute(query, [LYRICS])]


def status_counts(store: Store) -> Iterator[tuple[int, int, int]]:
    """Tracks, statuses, and how many signs have both."""
    return store.db.execute("SELECT track, status, count(*) FROM indexed_signs GROUP BY 1, 2")


def gloss_counts(store: Store, pattern: str) -> list[tuple[str, int, int]]:
    """Each folded gloss that matches, with how often it is confirmed and how often suggested."""
    counts = f"sum(status = {CONFIRMED}), sum(status = {SUGGESTED})"
    query = f"SELECT folded, {counts} FROM indexed_signs WHERE folded > '' AND folded GLOB ? GROUP BY 1"
    return [tuple(row) for row in store.db.execute(query, [pattern])]


def about_gloss(store: Store, folded: str) -> tuple[str, list[int], int]:
    """Its spelling, the tracks that it occurs in, and the row of its surest sign."""
    own = "FROM indexed_signs WHERE folded = ?"
    label, found = store.db.execute(f"SELECT min(label), json_group_array(DISTINCT track) {own}", [folded]).fetchone()
    surest = store.db.execute(f"SELECT row {own} ORDER BY status, confidence DESC LIMIT 1", [folded]).fetchone()
    return label, json.loads(found), surest[0]


def cluster_sizes(store: Store) -> list[tuple[int, int, int]]:
    """Each cluster's number, rank and size."""
    query = "SELECT cluster, coalesce(rank, 0), count(*) FROM indexed_signs WHERE cluster NOT NULL GROUP BY 1"
    return [tuple(row) for row in store.db.execute(query)]
