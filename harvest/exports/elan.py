"""An ELAN file for each video, in our own form or in the project's; and our tiers in a copy of someone's own file."""

import glob
import hashlib
import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from annotate.edits.history import History
from annotate.edits.model import GLOSS, NOTE, Version
from annotate.elan import definitions, mapping, write
from annotate.elan.fill import Filler
from annotate.elan.form import add_form
from annotate.elan.lanes import LYRICS, UTTERANCES, Lane, other_lanes
from annotate.elan.read import Document, read_eaf
from annotate.elan.record import read_record
from annotate.elan.tier_names import NAMES, tier_name
from harvest.base.errors import HarvestError
from harvest.base.files import digest
from harvest.base.progress import Reporter
from harvest.base.workers import Job, Workers
from harvest.corpus import batches, decisions, outputs, settings, templates, tiers
from harvest.corpus.catalogue import Catalogue
from harvest.corpus.revisions import Subject
from harvest.corpus.store import Store, now
from harvest.corpus.videos import VideoRecord, media_of
from harvest.exports import elan_links
from harvest.exports.elan_content import shown_versions
from harvest.labels.elan_tiers import TierMatcher
from harvest.labels.placing import ImportHints, People
from harvest.query.view import View, dictionary_of, dictionary_stamp
from segment.track import HANDS

BACKUPS = "backups"  # in the corpus's folder, since out/ is passed on
WORTH_WORKERS = 3 * 3600  # seconds of video: the files of less are written sooner than workers start


class ElanExport:
    def __init__(self, view: View, reporter: Reporter):
        self._view, self._store, self._reporter = view, view.store, reporter
        self._names = settings.TIER_NAMES.get(view.store) or NAMES
        self._by_name = {f"{video.stem}.eaf": video for video in view.with_signers}

    @cached_property
    def _glosses(self) -> dict[str, str]:
        """The dictionary's, with their meanings."""
        dictionary = dictionary_of(self._store)
        return {entry.id_gloss: entry.translations for entry in dictionary.entries().values()} if dictionary else {}

    @cached_property
    def _template(self) -> templates.Template | None:
        return templates.load(self._store)

    @cached_property
    def _matcher(self) -> TierMatcher:
        return TierMatcher(Catalogue(self._store), ImportHints())

    def every_video(self, workers: Workers) -> list[Path]:
        self._write_vocabularies()
        paths = dict(self._write_videos(workers, list(self._by_name)))
        return [paths[name] for name in self._by_name]

    def changed_videos(self, workers: Workers) -> None:
        """Only the files that would now differ."""
        self._write_vocabularies()
        view, store = self._view, self._store
        subjects = list[Subject](["signs", "phrases", "suggestions", "edits", "form"])
        shared = [str(store.folder), self._names, templates.STORED.get(store), dictionary_stamp(store)]
        if described := settings.DESCRIPTIONS.get(store):
            subjects += ["clusters", "guesses", "phonemes"]
            # The words that are sung with a sign's cluster come from all videos.
            shared += [view.stamp(v.id, "signs", "clusters", "phrases") for v in view.with_signers if v.lyrics]
        of_all = digest([described, shared])
        made_from = {
            name: [of_all, view.stamp(video.id, *subjects), media_of(store, video)]
            for name, video in self._by_name.items()
        }
        outputs.write_changed(
            store, "ELAN files", made_from, lambda names: (name for name, _ in self._write_videos(workers, names))
        )

    def _write_videos(self, workers: Workers, names: Sequence[str]) -> Iterator[tuple[str, Path]]:
        few = len(names) < 2 or sum(self._by_name[name].duration for name in names) < WORTH_WORKERS
        jobs = ((name, [self._job(self._by_name[name])]) for name in names)
        for name, result in workers.unless_sooner_here(few).run(jobs):
            if isinstance(result, BaseException):
                raise result
            yield name, self._write(name, result[0])

    def _write_vocabularies(self) -> None:
        template = self._template
        for element in definitions.external_vocabularies(template.root) if template else []:
            ecv = template.vocabularies.get(element.get("EXT_REF_ID")) if template else None
            if ecv is not None and element.get("VALUE").startswith("./"):
                outputs.write(self._store, element.get("VALUE")[2:], write.to_bytes(ecv), self._reporter)

    def _job(self, video: VideoRecord) -> Job:
        template = self._template
        root = deepcopy(template.root) if template else write.new_document(video.added)
        elan_links.link_video(self._store, root, video)
        write.set_property(root, "harvest.source", video.source)
        filler = Filler(root, {video.id: 0.0}, template.vocabularies if template else {})
        for tier, rule in mapping.ruled_tiers(filler.given.tiers, template.rules) if template else []:
            if signer := _signer_under(rule, video):
                filler.lanes[tier.name] = self._matcher.lane(video, signer, tier.name, rule)
        filler.lanes |= other_lanes(filler.given.tiers, filler.lanes, video.id)
        versions = self._add_tiers(filler, video)
        add_form(filler, tiers.form_of(self._store, video.id), lambda lane: self._our_tier(filler, lane))
        return filler.job(versions)

    def into(self, path: Path, hints: ImportHints) -> list[Path]:
        """One copy for all videos that the file links to. A template, which links to none, gets one for each."""
        document, matcher = read_eaf(path), TierMatcher(Catalogue(self._store), hints)
        if not document.media:
            named = [matcher.catalogue.require(hints.video)] if hints.video else self._view.with_signers
            if not hints.video and any(tier.annotations for tier in document.tiers.values()):
                named = [matcher.catalogue.of_file(path)]
            return [
                self._into(read_eaf(path), TierMatcher(Catalogue(self._store), replace(hints, video=v.id)), {v: 0.0})
                for v in named
            ]
        linked = {} if hints.video else matcher.linked_videos(document)
        return [self._into(document, matcher, linked or dict([matcher.linked_video(document, hints.video)]))]

    def _into(self, document: Document, matcher: TierMatcher, videos: dict[VideoRecord, float]) -> Path:
        record, offsets = read_record(document), {video.id: offset for video, offset in videos.items()}
        if record and (record.first_format or offsets.keys() & record.layout.offsets.keys()):
            raise HarvestError(
                f"{document.path} already has our tiers; import it, and use the file that it was made from"
            )
        stated = matcher.stated(document.tiers)
        if not document.media:
            [video] = videos
            stated = [(tier, replace(rule, video="")) for tier, rule in stated if _signer_under(rule, video)]
            elan_links.link_video(self._store, document.root, video)
        filler = Filler(document.root, offsets, elan_links.read_vocabularies(document, self._reporter))
        elan_links.follow_to_out(self._store, document)
        check_independent(document, [tier.name for tier, _ in stated])
        if stated:
            lanes, _ = matcher.lanes(document, stated, next(iter(offsets)) if len(offsets) == 1 else "")
            filler.lanes |= {name: lane for name, lane in lanes.items() if lane.video in offsets}
        self._fill(filler, list(videos))
        ids = ".".join(video[:8] for video in offsets)
        return self._write(f"{document.path.stem}.merged.{ids}.eaf", filler.finish())

    def _fill(self, filler: Filler, videos: Sequence[VideoRecord]) -> None:
        """Someone's own file. People's tiers that it lacks stay out of it."""
        history = History(decisions.of_videos(self._store, [video.id for video in videos]))

        def seen(version: Version, value: str) -> tuple[str, ...]:
            agrees = version.values.get(GLOSS, "") == value
            return version.saw if agrees else history.seen_by_value(version.sign, {GLOSS: value})

        for video in videos:
            versions, lanes = self._add_tiers(filler, video), tiers.form_of(self._store, video.id).lanes
            filler.lanes |= {
                name: lane for name, lane in lanes.items() if lane.is_peoples and name in filler.given.tiers
            }
            filler.put(versions, seen)

    def _add_tiers(self, filler: Filler, video: VideoRecord) -> list[Version]:
        """Those of ours that the video needs. Returns what is to go on them."""
        versions, everyone = shown_versions(self._view, video.id), range(1, video.signers + 1)
        followed = {"left": everyone[:1], "right": everyone[-1:]}.get(video.follow, everyone)
        wanted = {Lane(video.id, signer, "sign", hand, True) for signer in followed for hand in HANDS}
        unlike = {(version.lane, version.key.hand): version for version in versions}.values()
        wanted |= {lane for version in unlike for lane in _lanes_of(version) if not lane.is_peoples}
        for lane in sorted(wanted, key=_order):
            self._our_tier(filler, lane)
        return versions

    def _our_tier(self, filler: Filler, lane: Lane) -> str:
        """The tier that serves a lane: the project's, or else one of ours."""
        video = self._view.videos[lane.video]
        # In a dialogue's file, signers are numbered through all its videos.
        number = lane.signer + sum(self._view.videos[v].signers for v in filler.videos[: filler.videos.index(video.id)])
        level = "utterance" if lane.tier == UTTERANCES else lane.level
        name = "lyrics" if lane.tier == LYRICS else tier_name(self._names, number, level, lane.hand)
        participant = tiers.participants(self._store, video.id).get(lane.signer) or (
            video.signer(lane.signer) if lane.signer else ""
        )
        return filler.add_lane(lane, name, participant, self._glosses if level == "sign" else {})

    def _write(self, name: str, content: bytes) -> Path:
        """Edited versions whose edits are all imported make way, so that there is one current file."""
        store, wanted = self._store, self._store.out / name
        beside = [
            p
            for p in store.out.glob(f"{glob.escape(wanted.stem)}.new*.eaf")
            if re.fullmatch(r"\.new\d*", p.suffixes[-2])
        ]
        for path in [*([wanted] if wanted.exists() else []), *beside]:
            if not outputs.is_ours(store, path) and batches.has_file(
                store, hashlib.sha256(path.read_bytes()).hexdigest()
            ):
                _back_up(store, path, self._reporter)
        written = outputs.write(store, name, content, self._reporter)
        for path in beside:
            if path != written and path.exists() and outputs.is_ours(store, path):
                path.unlink()
        return written


def _back_up(store: Store, path: Path, reporter: Reporter) -> None:
    backup = store.folder / BACKUPS / f"{path.stem}.{re.sub(r'[:.]', '-', now()[:23])}.eaf"
    backup.parent.mkdir(exist_ok=True)
    try:
        path.rename(backup)
    except PermissionError:  # on Windows, while it is open
        return
    reporter.say(f"{path.name} now has everyone's work; open it anew in ELAN. Your version is kept as {backup}")


def check_independent(document: Document, names: Sequence[str]) -> None:
    for tier in (document.tiers[name] for name in names):
        if tier.parent:
            raise HarvestError(
                f"{document.path}: tier {tier.name} depends on {tier.parent}, so segments cannot go on it"
            )


def _signer_under(rule: mapping.TierRule, video: VideoRecord) -> int:
    """The signer of this video whom a template's rule is about, or 0 if it is about none."""
    names = (video.name, video.id, video.id[:8], Path(video.source).name, f"{video.name}{Path(rule.video).suffix}")
    if rule.video and not any(mapping.matches(name, rule.video) for name in names):
        return 0
    if video.signers == 1:
        return int(rule.signer.strip().lower() not in ("2", "3", "4", "right"))
    return People().number(video, rule.signer or "1", "", f"the template's tier {rule.tier}")


def _lanes_of(version: Version) -> list[Lane]:
    key = version.key
    if key.level == "phrase":
        return [Lane(key.video, key.signer, tier=version.tier)]
    field = f"{NOTE}code" if key.level == "phoneme" else GLOSS
    return [
        Lane(key.video, key.signer, key.level, hand, True, field=field) for hand in HANDS if key.hand in (hand, "both")
    ]


def _order(lane: Lane) -> tuple[object, ...]:
    return lane.signer, ("sign", "phrase", "phoneme").index(lane.level), not lane.tier, lane.hand == "left"
