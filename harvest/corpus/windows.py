"""What phrase matching keeps of each track: its windows, the repeats within it, and the hands' paths."""

import json
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from annotate.segments import SegmentKey
from cluster.alignment import Alignment
from harvest.corpus.store import Store
from segment.track import Array, Span
from segment.windows import Windows

TrackName = tuple[str, int]
STORED = np.dtype("<f2")
OF_TRACK = "FROM windows WHERE video = ? AND signer = ?"
EVERY = slice(None)


class TrackWindows(NamedTuple):
    windows: Windows
    repeats: list[Alignment]
    paths: Array  # (frames, 2, 2): see segment.motion.centroids


def replace_video(store: Store, video: str, signers: Mapping[int, TrackWindows]) -> None:
    store.db.execute("DELETE FROM windows WHERE video = ?", [video])
    for signer, (windows, repeats, paths) in signers.items():
        found = json.dumps([[a.one.start, a.one.end, a.other.start, a.other.end, a.score] for a in repeats])
        data = np.hstack([windows.weights[:, None], windows.vectors], dtype=STORED).tobytes()
        row = [video, signer, len(windows), found, data, paths.astype(STORED).tobytes()]
        store.db.execute("INSERT INTO windows VALUES (?, ?, ?, ?, ?, ?)", row)


def load(store: Store, track: TrackName, rows: slice = EVERY) -> Windows:
    row, count, size = store.db.execute(f"SELECT rowid, count, length(data) {OF_TRACK}", track).fetchone()
    table = _read(store, row, "data", size // count // STORED.itemsize, rows)
    return Windows(table[:, 1:], table[:, 0].astype(np.float32))


def load_paths(store: Store, track: TrackName, frames: slice) -> Array:
    [row] = store.db.execute(f"SELECT rowid {OF_TRACK}", track).fetchone()
    return _read(store, row, "paths", 4, frames).reshape(-1, 2, 2).astype(np.float32)


def _read(store: Store, row: int, column: str, width: int, rows: slice) -> Array:
    """Only these rows of an array, since a long track's is large."""
    with store.db.blobopen("windows", column, row, readonly=True) as blob:
        first, stop, _ = rows.indices(len(blob) // (size := width * STORED.itemsize))
        blob.seek(first * size)
        return np.frombuffer(blob.read((stop - first) * size), STORED).reshape(-1, width)


def tracks(store: Store) -> dict[TrackName, tuple[int, list[Alignment]]]:
    """Each track's number of windows, and its repeats."""
    rows = store.db.execute("SELECT video, signer, count, repeats FROM windows ORDER BY video, signer")
    return {
        (video, signer): (count, [Alignment(Span(*a[:2]), Span(*a[2:4]), a[4]) for a in json.loads(repeats)])
        for video, signer, count, repeats in rows
    }


def exist(store: Store, track: TrackName) -> bool:
    return store.db.execute(f"SELECT 1 {OF_TRACK}", track).fetchone() is not None


def signs_during(store: Store, key: SegmentKey) -> list[SegmentKey]:
    """The signs of that track whose middle lies in that span, in order."""
    query = """SELECT hand, start, end FROM segments WHERE video = ? AND signer = ? AND level = 'sign'
        AND start < ? AND (start + end) / 2 BETWEEN ? AND ? ORDER BY start, hand"""
    rows = store.db.execute(query, [key.video, key.signer, key.end, key.start, key.end])
    return [SegmentKey(key.video, key.signer, "sign", *row) for row in rows]
