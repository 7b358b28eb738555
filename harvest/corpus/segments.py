"""Segments and their clusters. All of this is derived, and can be made again."""

import json
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from sys import intern
from typing import NamedTuple, TypeVar, get_args

from annotate.edits.identity import lasting_ids
from annotate.edits.model import Version
from annotate.segments import Segment, SegmentKey
from harvest.corpus import decisions, settings, statuses
from harvest.corpus.store import Store
from segment.track import Hand, Level

T = TypeVar("T")

KEY = decisions.KEY
AT_A_TIME = 100  # keys in one query
COLUMNS = f"{KEY}, code, hamnosys, cluster, rank, id, kind, parts"
AT = "WHERE (video, signer, level, hand, start, end) = (?, ?, ?, ?, ?, ?)"
IN_ORDER = "ORDER BY video, signer, level, start, hand, end"
QUEUE = f"WHERE level = ? AND rank <= ? ORDER BY rank, spread, {KEY}"
# The + keeps SQLite from reading a whole level by its clusters, and sorting it.
OF_LEVEL, OF_VIDEO = f"WHERE +level = ? {IN_ORDER}", f"WHERE video = ? AND +level = ? {IN_ORDER}"


def _insert(store: Store, segments: Iterable[tuple[Segment, bytes]], *, placed: bool) -> None:
    rows = [
        (*s.key.values, s.code, s.hamnosys, s.cluster, s.rank, *_content(s, packed)[2:], placed)
        for s, packed in segments
    ]
    store.db.executemany(f"INSERT OR IGNORE INTO segments ({COLUMNS}, features, placed) VALUES ({'?,' * 14}?)", rows)


def _content(segment: Segment, packed: bytes) -> tuple[object, ...]:
    return segment.code, segment.hamnosys, segment.id or segment.key.id, segment.kind, json.dumps(segment.parts), packed


def replace_video(
    store: Store, video: str, segments: Sequence[tuple[Segment, bytes]], levels: Sequence[Level] = get_args(Level)
) -> None:
    """Replace its segments of these levels. Each comes with its features.

    A sign keeps the id that it had, and a segment that is as it was stays in its cluster.
    """
    decided = {key: state.id for key, state in statuses.consensus(store, video).signs.items()}
    signs = [segment.key for segment, _ in segments if segment.key.level == "sign"]
    named = decided | lasting_ids(signs, as_versions(store, [video], "sign"), decided)
    new = {s.key.values: (replace(s, id=named.get(s.key, "")), packed) for s, packed in reversed(segments)}
    query = f"SELECT {KEY}, cluster, code, hamnosys, id, kind, parts, features FROM segments {OF_VIDEO}"
    gone, left = [], set[tuple[Level, int]]()
    for row in [tuple(row) for level in levels for row in store.db.execute(query, [video, level])]:
        if row[:6] in new and _content(*new[row[:6]]) == row[7:]:
            del new[row[:6]]
        else:
            gone.append(row[:6])
            left |= {(row[2], row[6])} if row[6] and row[2] != "phrase" else set()
    store.db.executemany(f"DELETE FROM segments {AT}", gone)
    _insert(store, reversed(new.values()), placed=False)
    # A segment that is left alone in its cluster is placed again.
    own = "level = ?1 AND cluster = ?2"
    alone = f"{own} AND NOT EXISTS (SELECT 1 FROM segments WHERE {own} LIMIT 1 OFFSET 1)"
    store.db.executemany(f"UPDATE segments SET placed = 0 WHERE {alone}", sorted(left))


def ids(store: Store, video: str, level: Level) -> list[tuple[SegmentKey, str]]:
    """The key and the id of each of a video's segments, in order."""
    rows = store.db.execute(f"SELECT {KEY}, id FROM segments {OF_VIDEO}", [video, level])
    return [(key := SegmentKey(*row[:6]), row[6] or key.id) for row in rows]


def as_versions(store: Store, videos: Iterable[str], level: Level) -> list[Version]:
    """The `ids` of these videos."""
    return [Version(key, sign=identity) for video in videos for key, identity in ids(store, video, level)]


def replace_phrases(store: Store, phrases: Iterable[Segment]) -> None:
    """Only those that differ are written."""
    new = {phrase.key: phrase for phrase in phrases}
    for old in _select(store, "WHERE level = 'phrase'", []):
        if old.key in new and (new[old.key].cluster, new[old.key].rank) == (old.cluster, old.rank):
            del new[old.key]
        else:
            store.db.execute(f"DELETE FROM segments {AT}", old.key.values)
    _insert(store, ((phrase, b"") for phrase in new.values()), placed=True)


def features(
    store: Store, level: Level, gather: Callable[[Iterator[bytes]], T]
) -> tuple[Sequence[int], list[SegmentKey], T]:
    """Row numbers, keys and what `gather` makes of their features, in an order that no order of input affects."""
    rows, keys, hands = array("q"), list[SegmentKey](), {hand: hand for hand in get_args(Hand)}

    def each() -> Iterator[bytes]:
        query = f"SELECT rowid, video, signer, hand, start, end, features FROM segments {OF_LEVEL}"
        for row, video, signer, hand, start, end, packed in store.db.execute(query, [level]):
            rows.append(row)
            # There may be millions, so they share their strings.
            keys.append(SegmentKey(intern(video), signer, level, hands[hand], start, end))
            yield packed

    return rows, keys, gather(each())


def numbers(store: Store, level: Level) -> list[int | None]:
    """Each segment's cluster, in the order of `features`."""
    return [row[0] for row in store.db.execute(f"SELECT cluster FROM segments {OF_LEVEL}", [level])]


def set_clusters(store: Store, places: Iterable[tuple[int | None, int | None, float | None, int]]) -> None:
    """Each gives a cluster, its rank, the segment's spread, and its row."""
    store.db.executemany("UPDATE segments SET cluster = ?, rank = ?, spread = ?, placed = 1 WHERE rowid = ?", places)


def _select(store: Store, rest: str, values: Sequence[object]) -> list[Segment]:
    rows = store.db.execute(f"SELECT {COLUMNS} FROM segments {rest}", values)
    return [
        Segment(SegmentKey(*key), code, hamnosys, cluster, rank, identity, kind, json.loads(parts))
        for *key, code, hamnosys, cluster, rank, identity, kind, parts in rows
    ]


def of_video(store: Store, video: str, level: Level | None = None) -> list[Segment]:
    if level:
        return _select(store, OF_VIDEO, [video, level])
    return _select(store, f"WHERE video = ? {IN_ORDER}", [video])


def at(store: Store, keys: Iterable[SegmentKey]) -> list[Segment]:
    """Those of the keys that are segments."""
    return [segment for key in keys for segment in _select(store, AT, key.values)]


def features_of(store: Store, keys: Iterable[SegmentKey]) -> dict[SegmentKey, bytes]:
    """Those of the keys that are segments, in their order."""
    asked, found = list(keys), dict[SegmentKey, bytes]()
    for first in range(0, len(asked), AT_A_TIME):
        some = asked[first : first + AT_A_TIME]
        listed = f"asked (at, {KEY}) AS (VALUES {', '.join(['(?, ?, ?, ?, ?, ?, ?)'] * len(some))})"
        query = f"WITH {listed} SELECT at, features FROM asked CROSS JOIN segments USING ({KEY}) ORDER BY at"
        values = [value for at, key in enumerate(some) for value in (at, *key.values)]
        found |= {some[at]: packed for at, packed in store.db.execute(query, values)}
    return found


def features_in(store: Store, video: str, level: Level) -> dict[SegmentKey, bytes]:
    """Of all of one video's, in order."""
    query = f"SELECT {KEY}, features FROM segments {OF_VIDEO}"
    return {SegmentKey(*row[:6]): row[6] for row in store.db.execute(query, [video, level])}


def unclustered(store: Store, level: Level) -> list[Segment]:
    return _select(store, f"WHERE level = ? AND cluster IS NULL {IN_ORDER}", [level])


def clusters(store: Store, level: Level, most: int = 2**31) -> list[list[Segment]]:
    """The level's review queue: best cluster first, and in each the most typical member first."""
    members = _select(store, QUEUE, [level, most])
    return [list(cluster) for _, cluster in groupby(members, key=lambda segment: segment.rank)]


def cluster_keys(store: Store, level: Level) -> list[list[SegmentKey]]:
    """The keys of its `clusters`, which are read several times as fast."""
    rows = store.db.execute(f"SELECT {KEY}, rank FROM segments {QUEUE}", [level, 2**31])
    return [[SegmentKey(*row[:6]) for row in cluster] for _, cluster in groupby(rows, key=lambda row: row[6])]


def sample(store: Store, level: str, most: int) -> tuple[list[bytes], list[int | None]]:
    """Features and clusters of segments that are spread evenly over the corpus."""
    numbers = [row[0] for row in store.db.execute(f"SELECT rowid FROM segments {OF_LEVEL}", [level])]
    query = "SELECT features, cluster FROM segments WHERE rowid = ?"
    rows = [store.db.execute(query, [number]).fetchone() for number in numbers[:: len(numbers) // most + 1]]
    return [row[0] for row in rows], [row[1] for row in rows]


def phoneme_lengths(store: Store, rate: float) -> dict[str, dict[int, int]]:
    """How many phonemes each hand has of each number of frames."""
    found: dict[str, dict[int, int]] = {}
    query = "SELECT hand, round((end - start) * ?), count(*) FROM segments WHERE level = 'phoneme' GROUP BY 1, 2"
    for hand, frames, count in store.db.execute(query, [rate]):
        found.setdefault(hand, {})[int(frames)] = count
    return found


def tally(store: Store) -> dict[str, list[int]]:
    """Segments and clusters, by level."""
    rows = store.db.execute("SELECT level, count(*), count(DISTINCT cluster) FROM segments GROUP BY level")
    return {level: [segments, found] for level, segments, found in rows}


def counts(store: Store) -> dict[str, list[int]]:
    """The `tally`. While the clusters are up to date, so is the one that was kept with them."""
    return (settings.COUNTS.get(store) if settings.CLUSTERED.get(store) else None) or tally(store)


def keys_of(store: Store, level: Level, cluster: int) -> list[SegmentKey]:
    """Of one cluster, the most typical first."""
    query = f"SELECT {KEY} FROM segments WHERE level = ? AND cluster = ? ORDER BY spread, {KEY}"
    return [SegmentKey(*row) for row in store.db.execute(query, [level, cluster])]


def in_brief(store: Store, video: str, signer: int, level: Level) -> list[tuple[Hand, float, float, int, int, str]]:
    """The hand, start, end, cluster, rank and code of each of a track's segments, in order."""
    own = "FROM segments WHERE (video, signer, level) = (?, ?, ?)"
    query = f"SELECT hand, start, end, cluster, rank, code {own} {IN_ORDER}"
    return [*map(tuple, store.db.execute(query, [video, signer, level]))]


class Member(NamedTuple):
    """A segment as clustering sees it."""

    row: int
    cluster: int | None
    rank: int | None
    spread: float | None
    features: bytes


def _members(store: Store, rest: str, values: Sequence[object]) -> dict[SegmentKey, Member]:
    rows = store.db.execute(f"SELECT {KEY}, rowid, cluster, rank, spread, features FROM segments {rest}", values)
    return {SegmentKey(*row[:6]): Member(*row[6:]) for row in rows.fetchall()}


def members_at(store: Store, keys: Iterable[SegmentKey]) -> dict[SegmentKey, Member]:
    """Those of the keys that are segments."""
    return dict(found for key in keys for found in _members(store, AT, key.values).items())


def members_of(store: Store, level: Level, clusters: Iterable[int], most: int = -1) -> dict[SegmentKey, Member]:
    """All of each cluster, or else the first `most`."""
    rest = "WHERE level = ? AND cluster = ? LIMIT ?"
    return dict(found for cluster in clusters for found in _members(store, rest, [level, cluster, most]).items())


def unplaced(store: Store, level: Level) -> dict[SegmentKey, Member]:
    """Those that have come since the level was last clustered."""
    return _members(store, "INDEXED BY segments_to_place WHERE level = ? AND NOT placed", [level])


def count_unplaced(store: Store, level: Level) -> int:
    query = "SELECT count(*) FROM segments INDEXED BY segments_to_place WHERE level = ? AND NOT placed"
    return int(store.db.execute(query, [level]).fetchone()[0])


def most_typical(store: Store, level: Level, above: int) -> dict[int, bytes]:
    """For each cluster whose number is `above` this, the features of the member that is nearest to the others."""
    query = "SELECT cluster, features, min(spread) FROM segments WHERE level = ? AND cluster > ? GROUP BY 1"
    return {cluster: packed for cluster, packed, _ in store.db.execute(query, [level, above])}
