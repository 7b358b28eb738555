"""Segments and their clusters. All of this is derived, and can be made again."""

from collections.abc import Iterable
from dataclasses import astuple
from itertools import groupby

from annotate.segments import Place, Segment
from harvest.corpus.store import Store, transaction
from segment.track import Level

PLACE = "video, signer, level, hand, start, end"
IN_ORDER = "ORDER BY video, signer, level, start, hand, end"


def replace(store: Store, video: str, settings: str, segments: Iterable[tuple[Segment, bytes]]) -> None:
    """Put these segments, each with its features, in the place of the video's present ones."""
    rows = [(*astuple(segment.place), segment.code, segment.hamnosys, features) for segment, features in segments]
    with transaction(store.db) as db:
        db.execute("DELETE FROM segments WHERE video = ?", [video])
        db.executemany(f"INSERT INTO segments ({PLACE}, code, hamnosys, features) VALUES (?,?,?,?,?,?,?,?,?)", rows)
        db.execute("UPDATE videos SET segmented = ? WHERE id = ?", [settings, video])
        db.execute("DELETE FROM settings WHERE name = 'clustered'")


def features(store: Store, level: Level) -> tuple[list[int], list[Place], list[bytes]]:
    """Row numbers, places and features, in an order that the order of input does not affect."""
    rows = store.db.execute(
        f"SELECT rowid, {PLACE}, features FROM segments WHERE level = ? {IN_ORDER}", [level]
    ).fetchall()
    return [row[0] for row in rows], [Place(*row[1:7]) for row in rows], [row[7] for row in rows]


def set_clusters(store: Store, rows: list[int], labels: list[int], spreads: list[float]) -> None:
    """`labels` rank the clusters from 0, or are negative. Clusters are numbered as they first occur."""
    numbers: dict[int, int] = {}
    values = [
        (numbers.setdefault(label, len(numbers) + 1), label + 1, spread, row) if label >= 0 else (None, None, None, row)
        for row, label, spread in zip(rows, labels, spreads, strict=True)
    ]
    store.db.executemany("UPDATE segments SET cluster = ?, rank = ?, spread = ? WHERE rowid = ?", values)


def _select(store: Store, rest: str, values: list[str]) -> list[Segment]:
    rows = store.db.execute(f"SELECT {PLACE}, code, hamnosys, cluster, rank FROM segments {rest}", values)
    return [Segment(Place(*row[:6]), *row[6:]) for row in rows]


def of_video(store: Store, video: str) -> list[Segment]:
    return _select(store, f"WHERE video = ? {IN_ORDER}", [video])


def clusters(store: Store, level: Level) -> list[list[Segment]]:
    """The level's review queue: best cluster first, and in each the most typical member first."""
    members = _select(store, f"WHERE level = ? AND rank NOT NULL ORDER BY rank, spread, {PLACE}", [level])
    return [list(cluster) for _, cluster in groupby(members, key=lambda segment: segment.rank)]


def counts(store: Store) -> dict[str, tuple[int, int]]:
    """Segments and clusters, by level."""
    rows = store.db.execute("SELECT level, count(*), count(DISTINCT cluster) FROM segments GROUP BY level")
    return {level: (segments, found) for level, segments, found in rows}
