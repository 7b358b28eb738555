"""People's edits. They are only ever appended; `harvest remove` alone deletes any."""

import json
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from typing import Any
from weakref import WeakKeyDictionary, ref

from annotate.decisions import Consensus, Decision, SegmentStatus
from annotate.edits.merge import Change
from annotate.edits.model import Edit
from annotate.edits.state import SignState, sign_states
from annotate.segments import SegmentKey
from harvest.corpus import batches, parts, revisions
from harvest.corpus.store import Store

KEY = "video, signer, level, hand, start, end"
COLUMNS = f"{KEY}, id, sign, tier, field, value, before, saw, author, made, via, thread, origin, predicted"
IN_LIST = "IN (SELECT value FROM json_each(?))"
RECENT = 128  # videos whose consensus is kept in memory: about as many as one pull touches

Weak = Callable[[], Any]  # gives the store; what is kept must not hold its database open

_worked_out: WeakKeyDictionary[Store, "KeptConsensus"] = WeakKeyDictionary()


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


def consensus(store: Store, video: str | None = None) -> Consensus:
    """Of the segments of one video, or of all. Only videos with new edits are worked out again."""
    return _of_video(ref(store), video, revisions.of_edits(store, video)) if video else of_all(store)


@lru_cache(RECENT)
def _of_video(store: Weak, video: str, _revision: int) -> Consensus:
    return Consensus(_select(store(), "video = ? AND tier = ''", [video]))


def with_disputes(store: Store) -> list[str]:
    """The videos that have one, on any tier."""
    return of_all(store).with_disputes


def of_all(store: Store) -> "KeptConsensus":
    """The `consensus` of all videos."""
    wanted = {video: parts.stamp(own["edits"]) for video, own in sorted(revisions.every(store).items()) if own["edits"]}
    if not (last := _worked_out.get(store)) or last.stamps != wanted:
        found = (
            {video: own for video, own in last.videos.items() if last.stamps[video] == wanted.get(video)}
            if last
            else {}
        )
        others = {video: stamp for video, stamp in wanted.items() if video not in found}
        made = parts.current(store, "consensus", others, lambda video: json.dumps(_in_brief(store, video)).encode())
        found = {video: found.get(video) or json.loads(made[video]) for video in wanted}
        _worked_out[store] = KeptConsensus(ref(store), wanted, found)
    return _worked_out[store]


def _in_brief(store: Store, video: str) -> dict[str, Any]:
    """What one video's edits amount to, for JSON. Segments are named by their place in its "status"."""
    own = consensus(store, video)
    number = {key: at for at, key in enumerate(sorted(own.status))}
    return {
        "status": [[key.values[1:], *vars(own.status[key]).values()] for key in number],
        "answers": [
            [thread, number[key], said] for thread, answer in own.answers.items() for key, said in answer.items()
        ],
        "denied": [[number[key], sorted(glosses)] for key, glosses in own.denied().items()],
        "tasks": sorted(own.answered_tasks),
        "judged twice": own.judged_twice,
        "disputed": any(s.disputed for s in [*own.signs.values(), *sign_states(on_other_tiers(store, video))]),
    }


class KeptConsensus(Consensus):
    """Put together from each video's `_in_brief`. Edits are read only for `signs` and `disputes`."""

    def __init__(self, store: Weak, stamps: dict[str, str], videos: Mapping[str, dict[str, Any]]):
        self._store, self.stamps, self.videos = store, stamps, videos
        self.status, self._denied, answers = {}, dict[SegmentKey, set[str]](), dict[str, dict[SegmentKey, str]]()
        for video, own in videos.items():
            keys = [SegmentKey(video, *row[0]) for row in own["status"]]
            for key, (_, verdict, gloss, boundaries, reviewers) in zip(keys, own["status"], strict=True):
                self.status[key] = SegmentStatus(verdict, gloss, boundaries, tuple(reviewers))
            self._denied |= {keys[at]: set(glosses) for at, glosses in own["denied"]}
            for thread, at, said in own["answers"]:
                answers.setdefault(thread, {})[keys[at]] = said
        self.answers = dict(sorted(answers.items()))
        self.answered_tasks = {task for own in videos.values() for task in own["tasks"]}
        self.judged_twice = [(one, other) for own in videos.values() for one, other in own["judged twice"]]
        self.with_disputes = [video for video, own in videos.items() if own["disputed"]]

    @cached_property
    def signs(self) -> dict[SegmentKey, SignState]:  # type: ignore[override]
        states = sign_states(_select(self._store(), "tier = ''"))
        return {state.key: state for state in states if state.key in self.status}  # someone may have pulled since

    @property
    def disputes(self) -> dict[SegmentKey, list[Decision]]:
        return {k: said for video in self.with_disputes for k, said in consensus(self._store(), video).disputes.items()}

    def denied(self) -> dict[SegmentKey, set[str]]:
        return self._denied

    def together(self) -> list[list[SegmentKey]]:
        return self._together

    @cached_property
    def _together(self) -> list[list[SegmentKey]]:
        return super().together()

    def keep(self) -> None:
        """Store it for the next process, once the clusters and guesses agree with it."""
        parts.renew(self._store(), "consensus", self.stamps, lambda video: json.dumps(self.videos[video]).encode())

    def changes(self) -> dict[SegmentKey, SegmentStatus | None]:
        """The segments of which people say something else than at the last `keep`, each with its status then."""
        kept, found = parts.stamps(self._store(), "consensus"), dict[SegmentKey, SegmentStatus | None]()
        for video in (video for video, stamp in self.stamps.items() if kept.get(video) != stamp):
            earlier = dict(
                zip([video], map(json.loads, parts.contents(self._store(), "consensus", [video])), strict=False)
            )
            before, now = (KeptConsensus(self._store, {}, one) for one in (earlier, {video: self.videos[video]}))
            said = before._said(), now._said()
            differ = (key for key in sorted({*said[0], *said[1]}) if said[0].get(key) != said[1].get(key))
            found |= {key: before.status.get(key) for key in differ}
        return found

    def _said(self) -> dict[SegmentKey, list[object]]:
        said: dict[SegmentKey, list[object]] = {key: [own, self._denied.get(key)] for key, own in self.status.items()}
        for thread, answer in self.answers.items():
            for key, verdict in answer.items():
                said[key].append((thread, verdict))
        return said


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
