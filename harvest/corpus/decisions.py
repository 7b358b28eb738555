"""People's edits. They are only ever appended; `harvest remove` alone deletes any."""

import json
from collections.abc import Collection, Iterable, Sequence
from functools import cache

from annotate.edits.merge import Change
from annotate.edits.model import Edit
from annotate.segments import SegmentKey
from harvest.corpus import batches
from harvest.corpus.store import Store

KEY = "video, signer, level, hand, start, end"
COLUMNS = f"{KEY}, id, sign, tier, field, value, before, saw, author, made, via, thread, origin, predicted"
IN_LIST = "IN (SELECT value FROM json_each(?))"


def _withdrawn(store: Store) -> str:
    """The condition on the edits `e`."""
    undone = f"({', '.join(map(str, sorted(batches.undone(store))))})"
    return (
        f"(batch IN {undone} OR EXISTS (SELECT 1 FROM withdrawals w WHERE w.row = e.row AND w.batch NOT IN {undone}))"
    )


def _select(store: Store, where: str, values: Sequence[object] = ()) -> list[Edit]:
    rows = store.db.execute(
        f"SELECT {COLUMNS}, row, {_withdrawn(store)} FROM edits e WHERE {where} ORDER BY row", values
    )
    key = cache(SegmentKey)
    return [
        Edit(row[6], row[7], key(*row[:6]), *row[8:12], tuple(row[12].split()), *row[13:])  # type: ignore[call-arg]
        for row in rows
    ]


def of_videos(store: Store, videos: Collection[str]) -> list[Edit]:
    """All their edits, on every tier, also those that were withdrawn."""
    return _select(store, f"video {IN_LIST}", [json.dumps(sorted(videos))])


def on_segments(store: Store, video: str) -> list[Edit]:
    return _select(store, "video = ? AND tier = ''", [video])


def on_other_tiers(store: Store, video: str) -> list[Edit]:
    return _select(store, "video = ? AND tier != ''", [video])


def videos_of_batch(store: Store, number: int) -> set[str]:
    query = "SELECT video FROM edits WHERE batch = ?1 OR row IN (SELECT row FROM withdrawals WHERE batch = ?1)"
    return {row[0] for row in store.db.execute(query, [number])}


def batches_of(store: Store, video: str) -> list[tuple[int, int, str | None]]:
    """For each edit of a video, its row and its batch; and those of each withdrawal, with its author."""
    made = "SELECT row, batch, NULL FROM edits WHERE video = ?1"
    withdrawn = "SELECT row, w.batch, w.author FROM withdrawals w JOIN edits USING (row) WHERE video = ?1"
    return [*map(tuple, store.db.execute(f"{made} UNION ALL {withdrawn} ORDER BY 2, 1", [video]))]


def every(store: Store) -> list[Edit]:
    return _select(store, "1")


def around_file(
    store: Store, videos: Collection[str], origins: Collection[str], labels: int
) -> tuple[set[str], set[str]]:
    """The videos whose edits bear on a file of so many `labels`; and the threads that are too large to be its own.

    An earlier version of it was at one of its `origins`, or named one of its `videos` and had under twice its labels.
    """
    related = f"SELECT thread FROM edits WHERE via = 'labels' AND (video {IN_LIST} OR origin {IN_LIST})"
    lists = [json.dumps(sorted(one)) for one in (videos, origins)]
    by_author = f"""SELECT thread, count(DISTINCT sign) AS signs, max(origin {IN_LIST}) AS here FROM edits e
        WHERE thread IN ({related}) AND NOT {_withdrawn(store)} GROUP BY thread, author"""
    query = f"SELECT thread, min(signs) >= ? AND NOT max(here) FROM ({by_author}) GROUP BY thread"
    threads = dict(map(tuple, store.db.execute(query, [2 * labels, lists[1], *lists])))
    own = json.dumps([thread for thread, too_large in threads.items() if not too_large])
    rows = store.db.execute(f"SELECT DISTINCT video FROM edits WHERE thread {IN_LIST}", [own])
    return {*videos, *(row[0] for row in rows)}, {thread for thread, too_large in threads.items() if too_large}


def version(store: Store) -> list[int]:
    """Changes whenever the edits do."""
    others = "(SELECT count(*) FROM withdrawals), (SELECT count(undoes) FROM batches)"
    return list(store.db.execute(f"SELECT count(*), coalesce(max(row), 0), {others} FROM edits").fetchone())


def append(store: Store, batch: int, changes: Iterable[Change], author: str) -> None:
    """Store what a merge has found. `author` makes its withdrawals."""
    for change in changes:
        if e := change.added:
            values = [*e.key.values, e.id, e.sign, e.tier, e.field, e.value, e.before, " ".join(e.saw), e.author]
            values += [e.made, e.via, e.thread, e.origin, e.predicted]
            store.db.execute(f"INSERT INTO edits (batch, {COLUMNS}) VALUES (?{', ?' * len(values)})", [batch, *values])
        store.db.executemany(
            "INSERT INTO withdrawals VALUES (?, ?, ?)", [(e.row, batch, author) for e in change.withdrawn]
        )


def exist_for(store: Store, video: str) -> bool:
    return store.db.execute("SELECT 1 FROM edits WHERE video = ?", [video]).fetchone() is not None


def first_description(store: Store, key: SegmentKey) -> dict[str, str]:
    """What release 0.2.0 wrote below a sign in ELAN, by kind of note. Empty if it had no such sign."""
    query = f"SELECT code, hamnosys AS HamNoSys FROM first_descriptions WHERE ({KEY}) = (?, ?, ?, ?, ?, ?)"
    return dict(store.db.execute(query, key.values).fetchone() or {})
