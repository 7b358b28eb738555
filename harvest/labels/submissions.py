"""What one of people's files says, in the form that the merge takes."""

import getpass
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from annotate.edits.first_release import ID_PREFIX
from annotate.edits.hands import join_hands, with_other_hand
from annotate.edits.history import History, as_left
from annotate.edits.merge import Submission
from annotate.edits.model import END, EXISTS, GLOSS, HAND, NOTE, START, YES, Version, span_values
from annotate.elan.form import Form, extended
from annotate.elan.lanes import Lane, Layout, other_lanes, read_versions, without
from annotate.elan.read import Document, ReadTier
from annotate.elan.record import fingerprint, read_record
from annotate.elan.returned import Returned, as_returned
from annotate.labels import Label
from annotate.segments import SegmentKey
from annotate.text import counted
from harvest.base.errors import HarvestError
from harvest.corpus import decisions, segments, statuses, tiers, tracks
from harvest.corpus.catalogue import Catalogue
from harvest.corpus.store import Store, now
from harvest.labels.elan_tiers import TierMatcher
from harvest.labels.matching import read_file
from harvest.labels.placing import ImportHints, Placed, check_within, place_labels
from segment.isolated import trim_rest
from segment.normalise import to_span
from segment.track import Hand, Level

ONE_SIGN = 20.0  # seconds: a label without times is not about a longer video, unless that is --isolated


@dataclass
class FileContent:
    """A file's submissions are made from the history, since what counts of its earlier versions lies there."""

    videos: set[str] = field(default_factory=set)
    origins: set[str] = field(default_factory=set)
    labels: int = 0  # that are people's own
    submissions: list[Callable[[History], Submission]] = field(default_factory=list)
    forms: dict[str, Form] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # where its labels go
    is_table: bool = False


class SubmissionReader:
    def __init__(self, store: Store, hints: ImportHints, reviewer: str, level: Level):
        self._store, self._hints, self._reviewer, self._level = store, hints, reviewer.strip(), level
        self._matcher = TierMatcher(Catalogue(store), hints, level)
        self.videos = {video.id: video for video in self._matcher.catalogue.videos}

    def read(self, path: Path) -> FileContent:
        labels, documents = read_file(path)
        content = FileContent(is_table=not documents)
        if content.is_table:
            self._table(path, labels, content)
        for document in documents:
            if record := read_record(document):
                self._ours(as_returned(document, record, partial(decisions.first_description, self._store)), content)
            else:
                ruled = self._matcher.ruled(document, document.tiers, needed=True)
                lanes, offsets = self._matcher.lanes(document, ruled)
                lanes |= other_lanes(document.tiers, lanes, next(iter(offsets))) if lanes else {}
                self._theirs(document, document.tiers, Layout(lanes, offsets), content)
        return content

    def _author(self, annotator: str = "") -> str:
        return self._reviewer or annotator or getpass.getuser()

    def _origin(self, path: Path) -> str:
        """Within the corpus it is relative, so that it still holds after a move."""
        path = path.resolve()
        return path.relative_to(self._store.folder).as_posix() if path.is_relative_to(self._store.folder) else str(path)

    def _table(self, path: Path, labels: list[Label], content: FileContent) -> None:
        placed = place_labels(self._matcher.catalogue, path, labels, self._hints)
        versions = join_hands(
            [self._row(one) for one in dict.fromkeys(replace(p, label=replace(p.label, where="")) for p in placed)]
        )
        # A table that names no video may serve for another one next time.
        about = "" if not placed or labels[0].source else f", for {placed[0].video.id[:8]}"
        origin = f"{self._origin(path)}{about}{', phrases' * (self._level == 'phrase')}"
        self._add_labels(str(path), origin, self._unless_predicted(versions, blank_only=True), content)

    def _row(self, one: Placed) -> Version:
        video, span, hand = one.video, one.span, "both" if self._level == "phrase" else one.label.hand
        if one.label.span is None and self._level == "sign":
            if video.duration > ONE_SIGN and not video.isolated:
                raise HarvestError(f"{video.name} lasts {video.duration:.0f} s, so its label needs a start and an end")
            if sign := trim_rest(tracks.load_signings(self._store.track_file(video.id))[one.signer - 1].hands):
                span = to_span(sign.start, sign.stop)
        key = Lane(video.id, one.signer, self._level, hand or self._matcher.dominant(video, one.signer)).key(span)
        values = {EXISTS: YES, **span_values(key.span), GLOSS: one.label.gloss}
        return Version(key, values | ({HAND: hand} if hand and self._level == "sign" else {}), author=self._author())

    def _unless_predicted(
        self, versions: list[Version], *, blank_only: bool, shown: Sequence[SegmentKey] = ()
    ) -> list[Version]:
        """A label with the very span of a prediction is a copy of ours: at most its gloss is a person's."""
        videos, consensus = {version.key.video for version in versions}, statuses.consensus(self._store)
        keys = [*shown, *(one.key for one in segments.as_versions(self._store, videos, self._level))]
        decided = {
            key for key, status in consensus.status.items() if key.video in videos and status.boundaries == "person"
        }
        predicted = {replace(key, hand="both"): key for key in keys if key not in decided}
        kept = []
        for version in versions:
            key = None if version.tier else predicted.get(replace(version.key, hand="both"))
            if not key or (blank_only and version.values[GLOSS]):
                kept.append(version)
            elif version.values[GLOSS]:
                same_hand = [HAND] if version.values.get(HAND) == key.hand else []
                kept.append(without(replace(version, key=key), EXISTS, START, END, *same_hand))
        return kept

    def _add_labels(
        self, name: str, origin: str, versions: list[Version], content: FileContent, lanes: Sequence[Lane] = ()
    ) -> None:
        """Without `lanes`, they are a table's, which covers all hands."""
        author = versions[0].author if versions else self._author()
        hands = {lane.hand if lane.states_hand else None for lane in lanes}
        one_hand = hands in ({"left"}, {"right"})

        def covers(version: Version) -> bool:
            in_lane = not lanes or version.lane in {
                Version(lane.key(version.key.span), tier=lane.tier).lane for lane in lanes
            }
            if one_hand:
                in_lane &= version.key.hand in hands
            return in_lane and (bool(lanes) or (version.key.level == self._level and not version.tier))

        def submission(history: History) -> Submission:
            earlier = history.earlier_versions(versions, origin, author)
            thread = earlier[0].thread if earlier else f"{author} {origin}"
            stated = with_other_hand(versions, as_left({}, earlier)) if one_hand else versions
            return Submission("labels", origin, thread, now(), author, [], stated, earlier, covers)

        content.submissions.append(submission)
        content.origins.add(origin)
        content.labels += len(versions)
        content.videos |= {version.key.video for version in versions} | {lane.video for lane in lanes}
        by_track: dict[tuple[str, int], list[Hand]] = {}
        for key in (version.key for version in versions if not version.tier):
            by_track.setdefault((key.video, key.signer), []).append(key.hand)
        for (video, signer), own in sorted(by_track.items()):
            sides = sorted(set(own) - {"both"}) if "both" not in own else ["left", "right"]
            target = f"{self.videos[video].name}, signer {signer}, {' and '.join(sides)} hand"
            content.notes.append(f"{name}: {counted(len(own), 'label')} -> {target}")

    def _theirs(
        self,
        document: Document,
        given: Mapping[str, ReadTier],
        layout: Layout,
        content: FileContent,
        shown: Sequence[SegmentKey] = (),
    ) -> None:
        """A submission for each signer's gloss tiers, and one for each other tier."""
        groups: dict[object, dict[str, Lane]] = {}
        for name, lane in layout.lanes.items():
            groups.setdefault(lane.tier or (lane.video, lane.signer), {})[name] = lane
        for lanes in groups.values():
            read = read_versions(given, replace(layout, lanes=lanes))
            versions = [replace(version, author=self._author(version.author)) for version in read]
            names = " and ".join(lanes)
            for version in versions if not next(iter(lanes.values())).tier else []:
                check_within(self.videos[version.key.video], version.key.span, f"{document.path}, tier {names}")
            if not any(lane.tier for lane in lanes.values()):
                versions = self._unless_predicted(versions, blank_only=False, shown=shown)
            origin = f"{self._origin(document.path)}, tier {names}"
            self._add_labels(f"{document.path}, tier {names}", origin, versions, content, list(lanes.values()))
        self._keep_form(document, given, layout.lanes, content)

    def _keep_form(
        self, document: Document, given: Mapping[str, ReadTier], lanes: Mapping[str, Lane], content: FileContent
    ) -> None:
        for video in {lane.video for lane in lanes.values()}:
            own = {name: lane for name, lane in lanes.items() if lane.video == video and name in given}
            form = content.forms.get(video) or tiers.form_of(self._store, video)
            content.forms[video] = extended(form, document.root, given, own)

    def _ours(self, returned: Returned, content: FileContent) -> None:
        document, record = returned.document, returned.record
        offsets = dict(self._offsets(returned))
        first = next(iter(offsets))
        further = returned.further
        glossed, theirs = self._matcher.lanes(document, self._matcher.ruled(document, further, needed=False), first)
        lanes = {**record.layout.lanes, **glossed}
        others = other_lanes(returned.tiers, lanes, first)
        layout = Layout({**record.layout.lanes, **others}, theirs | offsets, record.layout.fields)
        shown, read = returned.versions(layout)

        annotators = [
            t.annotator
            for n, t in returned.tiers.items()
            if n in record.tiers and t.annotator != record.tiers[n].annotator
        ]
        author, origin = self._author(next(filter(None, annotators), "")), self._origin(document.path)
        versions = [replace(version, author=author) for version in read]
        threads = [f"{author} {fingerprint(document)} {origin}"]
        if record.first_format and origin == f"out/{document.path.name}":
            threads.append(f"{first} {fingerprint(document)} {document.path.name}")

        def submission(history: History) -> Submission:
            earlier = [e for e in history.edits if e.thread in threads and e.author == author and not e.withdrawn]
            seen = list(_seen_in_first_format(history, shown)) if record.first_format else shown
            return Submission("elan", origin, threads[0], now(), author, seen, versions, earlier)

        content.submissions.append(submission)
        content.videos |= layout.offsets.keys()
        # The template's empty tiers are not kept, so that a change of template changes the files.
        own = {n: t for n, t in returned.tiers.items() if n not in record.tiers or _holds_peoples_work(n, returned)}
        above = {n: returned.tiers[n] for n in layout.lanes if n in own or any(t.parent == n for t in own.values())}
        self._keep_form(document, own | above, layout.lanes, content)
        if glossed:
            self._theirs(document, further, Layout(glossed, layout.offsets), content, [one.key for one in shown])

    def _offsets(self, returned: Returned) -> Iterator[tuple[str, float]]:
        """Today's, since someone may have set another media offset."""
        document, record = returned.document, returned.record
        for video in record.layout.offsets:
            if video not in self.videos:
                raise HarvestError(f"{document.path}: the corpus has no video {video}; see `harvest status`")
            alone = len(document.media) == len(record.layout.offsets) == 1
            own = [
                one for one in document.media if alone or self._matcher.catalogue.linked(one.path) == self.videos[video]
            ]
            yield video, record.offset_now(video, own)


def _holds_peoples_work(name: str, returned: Returned) -> bool:
    layout = returned.record.layout
    peoples = layout.lanes[name].is_peoples if name in layout.lanes else name not in layout.fields
    return peoples and bool(returned.tiers[name].annotations)


def _seen_in_first_format(history: History, shown: Sequence[Version]) -> Iterator[Version]:
    """A file of release 0.2.0 does not say which decisions it shows, so they are told by their values."""
    for sign, version in zip(history.identify(shown), shown, strict=True):
        old = [edit.id for edit in history.signs.get(sign, []) if edit.id.startswith(ID_PREFIX)]
        verdict = version.values.get(f"{NOTE}verdict", "")
        seen = (
            old
            if verdict in ("disputed", "not a sign")
            else history.seen_by_value(sign, version.values)
            if verdict
            else ()
        )
        yield replace(version, saw=tuple(edit for edit in seen if edit in old))
