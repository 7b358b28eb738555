"""Three annotators edit copies of any age and name, and import them in any order, between runs and pulls.

The files, the merge and the store are the real ones. The machine's segments are made up, and Label Studio's answers
are handed to `pull` directly, so that many histories can be tried. HISTORIES=10000 tries that many.
"""

import os
import shutil
import tempfile
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from types import SimpleNamespace

from elan import Eaf
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from annotate.edits.state import distinct_values
from annotate.labelstudio.client import RemoteAnswer, RemoteTask
from annotate.segments import Segment, SegmentKey
from harvest.base.progress import Reporter
from harvest.base.workers import Workers
from harvest.corpus import segments, statuses, tasks, videos
from harvest.corpus import settings as stored
from harvest.corpus.store import Store
from harvest.exports.elan import ElanExport
from harvest.labels.importing import Importer
from harvest.labels.placing import ImportHints
from harvest.query.view import View
from harvest.review import pull
from harvest.review.project import Project
from harvest.review.task_data import TaskWriter

PEOPLE, NAMES = ["ann", "bo", "cy"], ["a.eaf", "b.eaf", "old/a.eaf", "in out"]
SLOTS = 2  # each of two seconds: a predicted sign, the second half that a split gives it, and a gap to add one in
PARTS = {"sign": (0.2, 1.0), "half": (0.74, 1.0), "gap": (1.4, 1.9)}
ANY = st.integers(0, 5)
CHANGES = st.lists(
    st.tuples(st.sampled_from(["gloss", "start", "end", "split", "add", "delete"]), ANY), min_size=1, max_size=3
)


@dataclass(eq=False)
class Act:
    """The naive model's edit."""

    unit: tuple  # video, slot and part
    field: str
    value: object
    saw: set = field(repr=False)
    submitted: list = field(
        default_factory=list, repr=False
    )  # each time: the author, the path and which file it was a copy of


@dataclass
class Copy:
    file: Eaf
    video: str
    shown: set  # the acts that had been imported when we wrote it
    acts: list


def unit_at(video, start):
    slot, within = divmod(start, 2)
    return video, int(slot), "sign" if within < 0.6 else "half" if within < 1.2 else "gap"


class Lab(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.store = Store(self.folder / "corpus", create=True)
        self.store.db.execute("PRAGMA synchronous = OFF")
        stored.DESCRIPTIONS.set(self.store, True)
        self.numbers, self.videos, self.copies, self.acts, self.remote, self.asked = count(1), [], [], [], [], {}
        self.imported = set()

    def teardown(self):
        self.store.close()
        shutil.rmtree(self.folder)

    @initialize(changes=CHANGES)
    def begin(self, changes):
        self.new_video()
        self.take_copy(0)
        self.duplicate(0)
        self.edit_and_import(0, changes, PEOPLE[0], NAMES[0])

    @precondition(lambda self: len(self.videos) < 2)
    @rule()
    def new_video(self):
        name = f"{len(self.videos) + 1:08x}" * 2
        record = videos.VideoRecord(name, name, name, "2027-01-01T00:00:00", kind="pose", duration=2 * SLOTS, signers=1)
        self.videos.append(videos.save(self.store, record).id)
        self.run(0)

    @rule(shift=st.sampled_from([0, 0.04, 0.08]))
    def run(self, shift):
        """As a run does: decided spans stay, and the predictions between them are made anew."""
        status = statuses.consensus(self.store).status
        for video in self.videos:
            decided = [key for key in status if key.video == video]
            predicted = [
                SegmentKey(video, 1, "sign", "right", round(2 * slot + 0.2 + shift, 3), 2 * slot + 1.0)
                for slot in range(SLOTS)
            ]
            keys = [key for key in decided if status[key].verdict != "moved"]
            keys += [key for key in predicted if not any(key.span.overlap(other.span) for other in decided)]
            segments.replace_video(self.store, video, [(Segment(key, code="MACHINE"), b"") for key in keys])

    @rule(video=ANY)
    def take_copy(self, video):
        self.run(0)
        export = ElanExport(View(self.store), Reporter())
        export._glosses = {}
        video = self.videos[video % len(self.videos)]
        [path] = [path for path in export.every_video(Workers(0)) if video[:8] in path.name]
        self.copies.append(Copy(Eaf(path), video, set(self.imported), []))

    @rule(copy=ANY)
    def duplicate(self, copy):
        copy = self.copies[copy % len(self.copies)]
        self.copies.append(replace(copy, file=copy.file.copy(), acts=list(copy.acts)))

    @rule(copy=ANY, changes=CHANGES)
    def edit(self, copy, changes):
        for what, number in changes:
            self.change(copy, what, number)

    @rule(copy=ANY, changes=CHANGES, author=st.sampled_from(PEOPLE), name=st.sampled_from(NAMES))
    def edit_and_import(self, copy, changes, author, name):
        self.edit(copy, changes)
        self.import_copy(copy, author, name, twice=False)

    def change(self, copy, what, number):
        own, fresh = self.copies[copy % len(self.copies)], next(self.numbers)
        there = own.file.on()
        units = [unit_at(own.video, start) for start, *_ in there]

        def act(unit, name, value):
            saw = {one for one in (*own.shown, *own.acts) if one.unit == unit}
            own.acts.append(Act(unit, name, value, saw))
            self.acts.append(own.acts[-1])

        def add(unit):
            start, end = (round(2 * unit[1] + time, 3) for time in PARTS[unit[2]])
            own.file.add(start, end, f"G{fresh}")
            act(unit, "gloss", f"G{fresh}")

        touched = {one.unit for one in (*own.shown, *own.acts)}
        if what == "add" and (unit := (own.video, number % SLOTS, "gap")) not in touched:
            add(unit)
        elif there and what != "add":
            at, nudge = number % len(there), fresh / 1000
            unit, (start, end) = units[at], (2 * units[at][1] + time for time in PARTS[units[at][2]])
            halved = there[at][1] < 2 * unit[1] + 0.75 or (*unit[:2], "half") in touched
            if what == "gloss":
                own.file.type(at, f"G{fresh}")
                act(unit, "gloss", f"G{fresh}")
            elif what == "start":
                own.file.move(at, start=start + nudge)
                act(unit, "start", round(start + nudge, 3))
            elif what == "delete":
                # To split a sign and delete its first half is to move its start, which "start" does.
                if unit[2] == "sign" and any(one.unit == (*unit[:2], "half") for one in own.acts):
                    return
                own.file.delete(at)
                act(unit, "deleted", unit[2] == "sign" or any(one.unit == unit for one in own.shown))
            else:
                split = what == "split" and unit[2] == "sign" and not halved
                end = round((end - 0.3 if unit[2] == "sign" and (split or halved) else end) - nudge, 3)
                own.file.move(at, end=end)
                act(unit, "end", end)
                if split:
                    add((*unit[:2], "half"))

    @rule(copy=ANY, author=st.sampled_from(PEOPLE), name=st.sampled_from(NAMES), twice=st.booleans())
    def import_copy(self, copy, author, name, twice):
        own = self.copies[copy % len(self.copies)]
        [current] = self.store.out.glob(f"{own.video}.{own.video[:8]}.eaf")
        path = own.file.copy().save(current if name == "in out" else self.folder / name)
        importer = lambda: Importer(self.store, ImportHints(), author, "sign", lambda _: True, Reporter())  # noqa: E731
        assert importer().run([path]).failures == []
        # A file holds only the last value of each field, and nothing else of a sign that was deleted in it.
        deleted = {one.unit for one in own.acts if one.field == "deleted"}
        last = {(one.unit, one.field): one for one in own.acts if one.field == "deleted" or one.unit not in deleted}
        where = author, name, hash(own.file.root.xpath("string(//PROPERTY[@NAME='harvest.written'])"))
        earlier = {one for one in self.imported if where in one.submitted}
        for one in last.values():
            one.submitted.append(where)
        self.imported |= set(last.values())
        # Whoever saves over their own file takes back what it no longer holds.
        for one in earlier - set(last.values()):
            one.submitted.append("taken back")
        self.check()
        if twice:
            assert importer().run([path]).changes == []

    @rule(video=ANY, slot=ANY)
    def push(self, video, slot):
        self.run(0)
        view, video = View(self.store), self.videos[video % len(self.videos)]
        signs = [one for one in view.segments(video, "sign") if one.verdict != "not a sign"]
        if signs:
            sign, key = signs[slot % len(signs)], f"task{len(self.remote)}"
            shown = TaskWriter(SimpleNamespace(store=self.store), view, None, None)._shown(sign)
            data = {"key": key, "shown": {sign.key.id: [shown.sign, shown.values["gloss"], list(shown.saw)]}}
            tasks.save(self.store, key, [sign.key])
            unit = unit_at(video, sign.key.start)
            seen = {one for one in self.imported if one.unit == unit and shown.saw}
            self.asked[key] = unit, seen
            self.remote.append(RemoteTask(len(self.remote), data, [], False, 1, False))

    @precondition(lambda self: self.remote)
    @rule(task=ANY, author=st.integers(0, 2))
    def answer_and_pull(self, task, author):
        task, gloss = self.remote[task % len(self.remote)], f"G{next(self.numbers)}"
        unit, seen = self.asked[task.data["key"]]
        where = PEOPLE[author], task.id, None
        result = [
            {"from_name": "verdict", "value": {"choices": ["accept"]}},
            {"from_name": "gloss", "value": {"text": [gloss]}},
        ]
        task.answers[:] = [one for one in task.answers if one.first_author != author]
        task.answers.append(RemoteAnswer(author, author, datetime.now(UTC), result))
        act = Act(unit, "gloss", gloss, seen | {one for one in self.imported if where in one.submitted}, [where])
        self.imported.add(act)
        studio = SimpleNamespace(
            tasks=lambda _: self.remote, users=lambda: dict(enumerate(PEOPLE)), task_url=lambda *_: "url"
        )
        pull.pull(Project(self.store, studio, "server", 1), Reporter())
        self.check()

    def check(self):
        consensus, signs = statuses.consensus(self.store), {}
        for key, state in consensus.signs.items():
            signs.setdefault(unit_at(key.video, key.start), []).append(state)
        for act in self.imported:
            self.check_act(act, signs.get(act.unit, []))
        for unit, states in signs.items():
            own = [act for act in self.imported if act.unit == unit]
            current = sorted((edit for state in states for edit in state.current), key=lambda edit: edit.row)
            assert not any("MACHINE" in edit.value for edit in current)
            # Someone who takes over a colleague's gloss in the place of their own has an edit too, but a later one.
            first = {edit.value: edit.author for edit in reversed(current) if edit.field == "gloss" and edit.value}
            for gloss, author in first.items():
                [act] = [act for act in own if act.value == gloss]
                assert author == act.submitted[0][0] or "taken back" in act.submitted
            if unit[2] == "sign" and not any(act.field in ("start", "end") for act in own):
                assert all(consensus.status[state.key].boundaries == "automatic" for state in states)
            if len({act.submitted[0] for act in own}) == 1 and all(len(set(act.submitted)) == 1 for act in own):
                assert not any(state.disputed for state in states)

    def check_act(self, act, states):
        """It holds, or is replaced by one that saw it, or stands in a dispute."""
        # Nothing tells two deletions of one sign from one deletion in a file that was passed on.
        same = {one for one in self.imported if (one.unit, one.field, one.value) == (act.unit, act.field, act.value)}
        later = [one for one in self.imported if same & one.saw]
        if any("taken back" in one.submitted for one in same):
            return
        if any(one.field in (act.field, "deleted") or act.field == "deleted" for one in later):
            return
        if act.field == "deleted":
            # A sign that was added and deleted in one file leaves no trace in it.
            assert not act.value or any(state.deleted or state.disputed for state in states), f"{act} is lost"
            return
        value = act.value if act.field == "gloss" else f"{act.value:.3f}"
        for state in states:
            values = distinct_values(edit for edit in state.current if edit.field == act.field)
            if value in values and not state.deleted and (len(values) == 1 or state.disputed):
                return
        raise AssertionError(f"{act} is lost")


TestLab = Lab.TestCase
TestLab.settings = settings(
    max_examples=int(os.environ.get("HISTORIES", 60)),
    stateful_step_count=14,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.generate],
)
