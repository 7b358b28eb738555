"""What people's edits amount to. Only videos with new edits are worked out again."""

import json
from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache
from typing import Any
from weakref import WeakKeyDictionary, ref

from annotate.decisions import Consensus, Decision, SegmentStatus
from annotate.edits.state import SignState, sign_states
from annotate.segments import SegmentKey
from harvest.corpus import decisions, parts, revisions
from harvest.corpus.store import Store

RECENT = 128  # videos whose consensus is kept in memory: about as many as one pull touches

Weak = Callable[[], Any]  # gives the store; what is kept must not hold its database open

_worked_out: WeakKeyDictionary[Store, "KeptConsensus"] = WeakKeyDictionary()


def consensus(store: Store, video: str | None = None) -> Consensus:
    """Of the segments of one video, or of all."""
    return _of_video(ref(store), video, revisions.of_edits(store, video)) if video else of_all(store)


@lru_cache(RECENT)
def _of_video(store: Weak, video: str, _revision: int) -> Consensus:
    return Consensus(decisions.on_segments(store(), video))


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
        "disputed": any(
            s.disputed for s in [*own.signs.values(), *sign_states(decisions.on_other_tiers(store, video))]
        ),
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
        states = sign_states(edit for edit in decisions.every(self._store()) if not edit.tier)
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
