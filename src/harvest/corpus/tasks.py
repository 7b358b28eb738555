"""The members of each review task, saved before anyone can see it."""

from collections.abc import Iterable
from dataclasses import astuple

from annotate.segments import Place
from harvest.corpus.segments import PLACE
from harvest.corpus.store import Store, now, transaction


def save(store: Store, key: str, members: Iterable[Place]) -> None:
    with transaction(store.db) as db:
        db.execute("INSERT OR IGNORE INTO tasks VALUES (?, ?)", [key, now()])
        rows = [(key, *astuple(place)) for place in members]
        db.executemany(f"INSERT OR IGNORE INTO task_members (task, {PLACE}) VALUES (?,?,?,?,?,?,?)", rows)


def members(store: Store) -> dict[str, list[Place]]:
    found: dict[str, list[Place]] = {}
    for key, *place in store.db.execute(f"SELECT task, {PLACE} FROM task_members ORDER BY rowid"):
        found.setdefault(key, []).append(Place(*place))
    return found
