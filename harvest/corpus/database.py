"""Opening a SQLite database at its newest schema, and changing it all at once."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from harvest.base.errors import HarvestError

ROWS = 32  # that are read at a time
CACHE = 64_000  # KiB; with SQLite's own 2,000, each new cluster number reads the index from disk again


@dataclass(frozen=True)
class Migration:
    """The step from one schema version to the next."""

    sql: str  # statements, with an empty line after each
    convert: Callable[[sqlite3.Connection], None] = lambda _: None  # what SQL alone cannot do


def _damaged(path: Path) -> HarvestError:
    return HarvestError(
        f"{path} is damaged; put back a copy of it from a backup, or else move it away and add the videos again "
        "(the files in out/ can then be imported)"
    )


def _naming_damage(method: Callable[..., Any]) -> Callable[..., Any]:
    """SQLite finds a damaged page only when it reads it, and does not say in which file."""

    def checked(cursor: "_Cursor", *arguments: Any) -> Any:
        try:
            return method(cursor, *arguments)
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise _damaged(cursor.connection.path) from error  # type: ignore[attr-defined]
            raise

    return checked


class _Cursor(sqlite3.Cursor):
    execute = _naming_damage(sqlite3.Cursor.execute)
    executemany = _naming_damage(sqlite3.Cursor.executemany)
    fetchone = _naming_damage(sqlite3.Cursor.fetchone)
    fetchall = _naming_damage(sqlite3.Cursor.fetchall)
    fetchmany = _naming_damage(sqlite3.Cursor.fetchmany)

    def __iter__(self) -> Iterator[Any]:  # type: ignore[override]
        return chain.from_iterable(iter(partial(self.fetchmany, ROWS), []))


class _Connection(sqlite3.Connection):
    path: Path

    def execute(self, *arguments: Any) -> Any:
        return self.cursor(_Cursor).execute(*arguments)

    def executemany(self, *arguments: Any) -> Any:
        return self.cursor(_Cursor).executemany(*arguments)


def open_database(path: Path, migrations: Sequence[Migration]) -> sqlite3.Connection:
    """Open it at the newest schema. Transactions are short, so others wait for them rather than fail."""
    # SQLite would take an emptied file for a new database.
    if path.exists() and not path.stat().st_size and any(path.parent.glob("tracks/*.npz")):
        raise _damaged(path)
    db = sqlite3.connect(path, timeout=120, isolation_level=None, check_same_thread=False, factory=_Connection)
    db.path, db.row_factory = path, sqlite3.Row
    try:
        db.execute("PRAGMA secure_delete = FAST")
        db.execute(f"PRAGMA cache_size = -{CACHE}")
        _migrate(db, migrations)
        db.execute("PRAGMA foreign_keys = ON")
    except BaseException:
        db.close()  # or Windows would not let the user replace the file
        raise
    return db


def _migrate(db: _Connection, migrations: Sequence[Migration]) -> None:
    version = db.execute("PRAGMA user_version").fetchone()[0]
    if version > len(migrations):
        raise HarvestError(f"{db.path.parent} was written by a newer sign-harvest; upgrade to open it")
    if version < len(migrations):
        with transaction(db):
            # Read again: another process may have been first.
            for step in migrations[db.execute("PRAGMA user_version").fetchone()[0] :]:
                for statement in step.sql.split(";\n\n"):
                    db.execute(statement)
                step.convert(db)
            db.execute(f"PRAGMA user_version = {len(migrations)}")
        if version:
            db.execute("VACUUM")  # so that nothing that a migration took out, such as a token, stays in the file


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[sqlite3.Connection]:
    """All or nothing. Inside another transaction, it is a part of that one."""
    if db.in_transaction:
        yield db
        return
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield db
