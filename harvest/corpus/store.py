"""Opening a corpus: its folder, its database and its lock."""

import json
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from harvest.base.errors import Busy, HarvestError
from harvest.base.files import readable
from harvest.corpus.database import open_database, transaction
from harvest.corpus.schema import MIGRATIONS


def now() -> str:
    return timestamp(datetime.now(UTC))


def timestamp(moment: datetime) -> str:
    """These sort as text."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds")


class Store:
    def __init__(self, folder: Path, *, create: bool):
        self.folder = folder.resolve()
        self.videos, self.tracks = self.folder / "videos", self.folder / "tracks"
        self.clips, self.out = self.folder / "clips", self.folder / "out"
        if readable(self.folder) != self.folder.as_posix():
            raise HarvestError(f"the name of {readable(self.folder)} is not in UTF-8; keep the corpus elsewhere")
        if not (self.folder / "corpus.db").exists():
            if not create:
                raise HarvestError(f"there is no corpus at {folder}; make one with `harvest run`, or give --corpus")
            self.folder.mkdir(parents=True, exist_ok=True)
        self.db = open_database(self.folder / "corpus.db", MIGRATIONS)
        if not (row := self.db.execute("SELECT value FROM settings WHERE name = 'id'").fetchone()):
            self.db.execute("INSERT OR IGNORE INTO settings VALUES ('id', ?)", [json.dumps(uuid.uuid4().hex)])
            row = self.db.execute("SELECT value FROM settings WHERE name = 'id'").fetchone()
        self.id: str = json.loads(row[0])

    def close(self) -> None:
        """Let go of the database. Until then, Windows lets nobody move or delete the folder."""
        self.db.close()

    def transaction(self) -> AbstractContextManager[object]:
        """All changes in the `with` block are made, or none."""
        return transaction(self.db)

    def state(self) -> tuple[int, int]:
        """Changes whenever anyone changes the database."""
        return self.db.execute("PRAGMA data_version").fetchone()[0], self.db.total_changes

    def track_file(self, video: str) -> Path:
        return self.tracks / f"{video}.npz"

    @contextmanager
    def lock(self, name: str = "run") -> Iterator[None]:
        """One process at a time does the work of this name. The lock ends with its process."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.folder / f".{name}.lock", blocking=False)
        try:
            lock.acquire()
        except Timeout:
            raise Busy(f"another {name} is at work on {self.folder}; wait for it to end") from None
        try:
            yield
        finally:
            lock.release()
