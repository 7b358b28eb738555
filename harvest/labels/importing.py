"""Importing people's ELAN files and tables."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from annotate.edits.history import History
from annotate.edits.merge import Change, merge
from annotate.edits.wording import change_in_words
from annotate.elan.mapping import hand_in
from annotate.tables import write_csv
from annotate.text import clock, counted
from harvest.base.errors import HarvestError, cause
from harvest.base.progress import Reporter
from harvest.corpus import batches, decisions, outputs, segments, tiers
from harvest.corpus.store import Store
from harvest.corpus.videos import VideoRecord
from harvest.labels.elan_tiers import NeedsMapping
from harvest.labels.placing import ImportHints, label_files
from harvest.labels.submissions import FileContent, SubmissionReader
from segment.track import Level

LISTED = 20  # changed signs of one file; `harvest history` gives the rest


@dataclass
class Imported:
    """What an import did. The counts are of signs and other annotations."""

    new: int = 0  # that got a new edit
    retracted: int = 0  # on which earlier work was taken back
    failures: list[str] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)  # a line for each
    batch: int | None = None  # its number, for `Corpus.undo`


class Importer:
    def __init__(
        self,
        store: Store,
        hints: ImportHints,
        reviewer: str,
        level: Level,
        confirm: Callable[[str], bool],
        reporter: Reporter,
    ):
        self._store, self._reviewer, self._level, self._confirm, self._reporter = (
            store,
            reviewer,
            level,
            confirm,
            reporter,
        )
        self._reader, self._result = SubmissionReader(store, hints, reviewer, level), Imported()
        self._hints = hints

    def run(self, paths: Iterable[Path]) -> Imported:
        """A file goes in whole or not at all, but for what it would take back without leave."""
        given = list(paths)
        for path in label_files(given):
            try:
                # A folder may be out/ itself.
                if path in given or path.suffix.lower() == ".eaf" or not outputs.is_ours(self._store, path):
                    self._import(path)
            except (HarvestError, OSError) as error:
                hint = (
                    f"; {propose_mapping(self._store, error)} is a mapping to fill in"
                    if isinstance(error, NeedsMapping)
                    else ""
                )
                self._fail(cause(error) + hint)
        return self._result

    def _fail(self, message: str) -> None:
        self._result.failures.append(message)
        self._reporter.failure(message)

    def _import(self, path: Path) -> None:
        digest, content = hashlib.sha256(path.read_bytes()).hexdigest(), self._reader.read(path)
        # Read in another way, such as with another tier, the same file says something else.
        as_read = hashlib.sha256(
            repr((digest, sorted(content.videos), self._hints.rules(), self._level)).encode()
        ).hexdigest()
        for note in content.notes:
            self._reporter.say(note)
        state, found = self._store.state(), self._merge(content, as_read)
        asked = self._lines([change for change in found if change.takes_back])
        agreed = bool(asked) and self._confirm("\n  ".join([f"{path} would take back earlier work:", *asked]))
        with self._store.transaction():
            if self._store.state() != state:  # others have pulled or imported while the user thought
                found = self._merge(content, as_read)
            agreed = agreed and self._lines([change for change in found if change.takes_back]) == asked
            changes = [change for change in found if agreed or not change.takes_back]
            batch = self._result.batch = self._result.batch or batches.begin(self._store, "import", self._reviewer)
            for change in changes:
                decisions.append(self._store, batch, [change], change.edits[0].author)
            for video, form in content.forms.items():
                tiers.save_form(self._store, video, form)
            for name in (digest, as_read) if len(changes) == len(found) else ():
                batches.note_file(self._store, batch, name)
        self._report(path, [change for change in changes if not change.repeated])
        if declined := self._lines([change for change in found if change.takes_back and not agreed]):
            self._fail(f"{path}: earlier work on {counted(len(declined), 'sign')} is kept; give --yes to take it back")

    def _merge(self, content: FileContent, as_read: str) -> list[Change]:
        videos, unrelated = decisions.around_file(self._store, content.videos, content.origins, content.labels)
        predicted = segments.as_versions(self._store, content.videos, self._level)
        history = History(decisions.of_videos(self._store, videos), predicted, unrelated)
        submissions = [make(history) for make in content.submissions]
        # An old copy says nothing. Only a table that is still where it was may have been put back as it was.
        if batches.has_file(self._store, as_read):
            submissions = [s for s in submissions if content.is_table and any(e.origin == s.origin for e in s.earlier)]
        return [change for submission in submissions for change in merge(history, submission)]

    def _lines(self, changes: Sequence[Change]) -> list[str]:
        return change_lines(changes, self._reader.videos)

    def _report(self, path: Path, changes: list[Change]) -> None:
        result, lines = self._result, self._lines(changes)
        retracted = {change.edits[0].sign for change in changes if change.takes_back}
        result.new += len({change.edits[0].sign for change in changes if change.added or not change.takes_back})
        result.retracted += len(retracted)
        result.changes += lines
        self._reporter.say(f"{path}: {counted(len(lines), 'edit') if lines else 'nothing to import'}")
        for line in lines[:LISTED]:
            self._reporter.say(f"  {line}")
        if len(lines) > LISTED:
            self._reporter.say(f"  and {len(lines) - LISTED:,} more: see `harvest history --batch {result.batch}`")


def propose_mapping(store: Store, error: NeedsMapping) -> Path:
    """Write a mapping of the likely tiers to out/, for the user to fill in."""
    rows = [
        [tier.name, "", "", hand_in(tier.name), "glosses", tier.participant, len(tier.annotations)]
        for tier in error.likely
    ]
    content = write_csv(["tier", "video", "signer", "hand", "holds", "participant", "annotations"], rows)
    return outputs.write(store, f"{error.path.stem}.mapping.csv", content, Reporter())


def change_lines(changes: Sequence[Change], videos: Mapping[str, VideoRecord]) -> list[str]:
    """A line for each sign that is changed, in order of time."""
    signs: dict[str, list[Change]] = {}
    for change in sorted(changes, key=lambda change: (change.edits[0].key.video, change.edits[0].key.start)):
        signs.setdefault(change.edits[0].sign, []).append(change)
    lines = []
    for own in signs.values():
        first = own[0].edits[0]
        where = f"{videos[first.key.video].name} at {clock(first.key.start)}{f', {first.tier}' if first.tier else ''}"
        lines.append(f"{where}: {', '.join(map(change_in_words, own))}")
    return lines
