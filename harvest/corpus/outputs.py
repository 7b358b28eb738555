"""Files in out/. One that a person has changed is never overwritten."""

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping
from itertools import count
from pathlib import Path
from urllib.parse import quote

from harvest.base import files
from harvest.base.progress import Reporter
from harvest.corpus import parts
from harvest.corpus.settings import Stored
from harvest.corpus.store import Store

DELAYED = Stored[list[str]]("delayed outputs", [])


def write(store: Store, name: str, content: bytes | Iterable[bytes], reporter: Reporter) -> Path:
    """Write out/`name`, or beside it as NAME.new.EXT if it is not as we left it.

    A file that another program holds open is reported as a failure and noted for `take_delayed`, and nothing is raised.
    """
    try:
        return _write(store, name, [content] if isinstance(content, bytes) else content, reporter)
    except PermissionError:
        if not (store.out / name).exists():
            raise
    DELAYED.set(store, sorted({*DELAYED.get(store), name}))
    reporter.failure(
        f"{store.out / name} is out of date: it cannot be written while it is open in another program, such as Excel "
        "or ELAN. Close it, and export again."
    )
    return store.out / name


def take_delayed(store: Store) -> list[str]:
    """The names of the files that could not be written since the last call. The caller writes them again."""
    if names := DELAYED.get(store):
        DELAYED.set(store, [])
    return names


def write_changed(
    store: Store, kind: str, made_from: Mapping[str, object], write_each: Callable[[list[str]], Iterable[str]]
) -> None:
    """Give `write_each` the names in out/ whose files are not as we last made them from `made_from[name]`.

    It yields each name once its file is written.
    A file that someone has edited, or that could not be written, is tried each time.
    """
    noted = parts.stamps(store, kind)

    def stamp(name: str) -> str:
        return parts.stamp([made_from[name], files.size_and_time(store.out / name)])

    def unsettled() -> set[str]:
        beside = (re.sub(r"\.new\d*(\.\w+)$", r"\1", path.name) for path in store.out.glob("*.new*"))
        return {*beside, *DELAYED.get(store)}

    before = unsettled()
    stale = [name for name in made_from if name in before or noted.get(name) != stamp(name)]
    fresh = [(name, stamp(name), b"") for name in write_each(stale)]
    after = unsettled()
    parts.save(store, kind, fresh, (noted.keys() - made_from.keys()) | (after & made_from.keys()))


def _write(store: Store, name: str, pieces: Iterable[bytes], reporter: Reporter) -> Path:
    wanted, hashed = store.out / name, hashlib.sha256()
    with files.drafting(wanted) as draft:
        with draft.open("wb") as file:
            for piece in pieces:
                file.write(piece)
                hashed.update(piece)
        digest = hashed.hexdigest()
        ours = {row[0] for row in store.db.execute("SELECT digest FROM outputs WHERE name = ?", [name])}
        for attempt in count():
            path = wanted.with_stem(f"{wanted.stem}.new{attempt if attempt > 1 else ''}") if attempt else wanted
            present = _digest(path) if path.exists() else None
            if present is None or present == digest or present in ours:
                break
        # The digest goes in first, so that after a kill the file is still known as ours.
        store.db.execute("INSERT OR IGNORE INTO outputs VALUES (?, ?)", [name, digest])
        if present != digest:
            files.put_in_place(draft, path)
    if path != wanted:
        reporter.say(f"{wanted} has been edited, so it is kept; the new version is {path.name}")
    return path


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_ours(store: Store, path: Path) -> bool:
    """Whether it is as we wrote it."""
    return store.db.execute("SELECT 1 FROM outputs WHERE digest = ?", [_digest(path)]).fetchone() is not None


def relative_url(store: Store, path: Path) -> str:
    """From out/."""
    way = files.relative(path, store.out)
    return way.as_uri() if way.is_absolute() else quote(way.as_posix())
