"""Bringing reviewers' answers into the corpus."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from Levenshtein import ratio

from annotate.decisions import Decision, is_lexical
from annotate.edits.history import History
from annotate.edits.merge import Change, Submission, merge
from annotate.edits.model import EITHER, GLOSS, Edit, task_origin
from annotate.labelstudio.answers import TaskAnswer, as_answered, shown_in
from annotate.labelstudio.client import RemoteAnswer, RemoteTask
from annotate.segments import SegmentKey
from annotate.text import fold_name
from harvest.base.errors import HarvestError
from harvest.base.progress import Reporter
from harvest.corpus import batches, decisions, statuses, tasks
from harvest.corpus.store import Store, timestamp
from harvest.query.view import dictionary_of, lexical_examples
from harvest.review.project import Project

NEAR_MISS = 0.75


@dataclass(frozen=True)
class Pulled:
    answers: int  # new or changed
    disputes: dict[SegmentKey, list[Decision]]
    agreement: tuple[int, float, float] | None  # clips seen by two, the share judged alike, and Scott's pi
    taken_back: list[Edit] = field(default_factory=list)  # by changing or deleting an answer
    batch: int | None = None  # its number, for `Corpus.undo`


def pull(project: Project, reporter: Reporter) -> Pulled:
    """A task that is gone from the server keeps its edits. Those of an answer that was deleted are withdrawn."""
    store, remote = project.store, project.studio.tasks(project.id)
    puller, batch, answers, taken_back = _Puller(project, remote, reporter), None, 0, []
    # The edits are stored together with the note that they have been, so a kill loses and repeats nothing.
    with store.transaction():
        for name, digest, author, changes in puller.news():
            batch = batch or batches.begin(store, "pull")
            decisions.append(store, batch, changes, author)
            tasks.note_answer(store, name, digest)
            answers += 1
            taken_back += [edit for change in changes for edit in change.withdrawn]
        project.note(remote)
    consensus = statuses.consensus(store)
    return Pulled(answers, consensus.disputes, consensus.agreement(), taken_back, batch)


def _digest(answer: RemoteAnswer) -> str:
    return hashlib.sha256(repr((answer.made, answer.result)).encode()).hexdigest()


class _Puller:
    def __init__(self, project: Project, remote: list[RemoteTask], reporter: Reporter):
        self._project, self._store, self._users = project, project.store, project.studio.users()
        self._members, self._choices = tasks.members(project.store), tasks.choices(project.store)
        self._remote = [task for task in remote if task.data["key"] in self._members]
        self._spelling = _Spelling(project.store, reporter)

    @cached_property
    def _changed(self) -> list[RemoteTask]:
        """The tasks whose answers are not as they were at the last pull."""
        return [
            task
            for task in self._remote
            if self._known(task) != {reviewer: _digest(answer) for reviewer, answer in self._latest(task).items()}
        ]

    @cached_property
    def _history(self) -> History:
        """As it was before this pull. No answer builds on another of the same pull."""
        videos = {key.video for task in self._changed for key in self._members[task.data["key"]]}
        return History(decisions.of_videos(self._store, videos))

    @cached_property
    def _threads(self) -> dict[str, list[Edit]]:
        found: dict[str, list[Edit]] = {}
        for edit in (edit for edit in self._history.edits if edit.via == "task" and not edit.withdrawn):
            found.setdefault(edit.thread, []).append(edit)
        return found

    def _name(self, user: int) -> str:
        return self._users.get(user, f"user {user}")

    def _prefix(self, task: RemoteTask) -> str:
        return f"{self._project.server} {self._project.id} {task.id} "

    def _known(self, task: RemoteTask) -> dict[str, str]:
        return tasks.answer_digests(self._store, self._prefix(task))

    def _latest(self, task: RemoteTask) -> dict[str, RemoteAnswer]:
        return {self._name(answer.first_author): answer for answer in task.answers}

    def news(self) -> Iterator[tuple[str, str | None, str, list[Change]]]:
        """For each answer that is new, changed or deleted: its name, its digest, who did that, and the changes."""
        for task in self._changed:
            key, prefix, known, latest = task.data["key"], self._prefix(task), self._known(task), self._latest(task)
            for reviewer in sorted(known.keys() - latest.keys()):
                yield prefix + reviewer, None, reviewer, [Change(withdrawn=self._threads.get(f"{key} {reviewer}", []))]
            for reviewer, answer in latest.items():
                if known.get(reviewer) != _digest(answer):
                    submission = self._submission(task, answer, f"{key} {reviewer}")
                    yield prefix + reviewer, _digest(answer), submission.author, merge(self._history, submission)

    def _submission(self, task: RemoteTask, found: RemoteAnswer, thread: str) -> Submission:
        answer, earlier = TaskAnswer.read(found.result), self._threads.get(thread, [])
        before = [gloss for edit in earlier if edit.field == GLOSS for gloss in edit.value.split(EITHER)]
        glosses = [
            self._spelling.of(answer.typed, before) if answer.typed else "",
            self._choices.get(answer.chosen, ""),
        ]
        shown, author = shown_in(task.data, self._members[task.data["key"]]), self._name(found.last_author)
        returned = as_answered(task.data, shown, answer, glosses, author)
        origin = task_origin(task.data["key"])
        return Submission("task", origin, thread, timestamp(found.made), author, shown, returned, earlier)


class _Spelling:
    """Checks typed glosses against the dictionary and the corpus's other glosses."""

    def __init__(self, store: Store, reporter: Reporter):
        self._reporter, self._known, self._in_dictionary = reporter, dict[str, str](), set[str]()
        try:
            dictionary = dictionary_of(store)
            listed = [entry.id_gloss for entry in dictionary.entries().values()] if dictionary else []
        except HarvestError as error:  # answers matter more than their spelling
            reporter.say(f"Typed glosses are not checked: {error}")
            return
        used = dict.fromkeys(lexical_examples(statuses.consensus(store)).values())
        self._known = {fold_name(gloss): gloss for gloss in [*reversed(used), *listed]}
        self._in_dictionary = {*map(fold_name, listed)}

    def of(self, typed: str, before: list[str]) -> str:
        """The known spelling, if only letter case or spaces differ. Anything else stays as it was typed.

        So does a gloss that its answer had `before`, unless it is the dictionary's: the reviewer is respelling it.
        """
        name = fold_name(typed)
        if name in map(fold_name, before) and name not in self._in_dictionary:
            self._known[name] = typed
        if name not in self._known and is_lexical(typed):
            near = max(self._known, key=lambda known: ratio(name, known), default="")
            guess = f"; is {self._known[near]} meant?" if ratio(name, near) >= NEAR_MISS else ""
            if guess or self._in_dictionary:
                self._reporter.say(f"The gloss {typed} is not in the lexicon, and is kept as typed{guess}")
        return self._known.setdefault(name, typed)
