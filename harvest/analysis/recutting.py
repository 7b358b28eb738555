"""Cutting the videos that are new, or whose stored segments are out of date."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from zlib import crc32

from annotate.decisions import Consensus, SegmentStatus
from annotate.segments import SegmentKey
from harvest.analysis import adapting
from harvest.analysis.phrases import REPEATS_VERSION, SEARCHED
from harvest.analysis.segmenting import Cutting, Pinned, Segmentation, segment_video
from harvest.analysis.version import VERSION
from harvest.base.errors import HarvestError, cause
from harvest.base.files import digest
from harvest.base.progress import Reporter
from harvest.base.workers import Job, Workers
from harvest.corpus import guesses, learned, predictions, segments, settings, tasks, tracks, utterances, videos, windows
from harvest.corpus.learning import STAGES
from harvest.corpus.store import Store
from harvest.corpus.videos import VideoRecord
from segment.normalise import Signing
from segment.track import Level

WORTH_WORKERS = 1200  # seconds of video: less is cut sooner than workers start
IN_PART = " in part"  # ends the name of a cut in which most signs were taken over from the one before

Changes = Mapping[SegmentKey, SegmentStatus | None]  # see `KeptConsensus.changes`


@dataclass(frozen=True, eq=False)
class _Due:
    video: VideoRecord
    pinned: Pinned
    how: Cutting
    made_with: str
    predicted_with: str


class Recutting:
    """Given the `changes` of a corpus that is updated in place, it spares the work that would change no segment."""

    def __init__(self, store: Store, consensus: Consensus, changes: Changes | None, reporter: Reporter):
        self._store, self._consensus, self._changes, self._reporter = store, consensus, changes, reporter
        self._failed: set[str] = set()
        self._paper, self._correction = settings.PAPER.get(store), adapting.correction(store)
        self._pinned = Pinned.by_video(consensus)

    def run(self, held: Iterable[VideoRecord], workers: Workers, *, held_out: bool = False) -> None:
        """With `held_out`, the machine's own cuts of the stretches that people glossed must be up to date too."""
        reshaped = self._reshaped()
        found = (self._due(video, reshaped=video.id in reshaped, held_out=held_out) for video in held if video.tracker)
        due = [one for one in found if one and one.video.id not in self._failed]
        few = len(due) < 2 or sum(one.video.duration for one in due) <= WORTH_WORKERS
        for done, (one, cut) in enumerate(workers.unless_sooner_here(few).run(self._jobs(due)), 1):
            if isinstance(cut, BaseException):
                self._fail(one.video, cut)
            else:
                self._keep(one, cut[0])
            self._reporter.progress("Cutting", done, len(due))

    def _reshaped(self) -> set[str]:
        """The videos in which a change adds a segment or takes one away."""
        changes, status, found = self._changes or {}, self._consensus.status, set[str]()
        present = segments.features_of(self._store, changes)
        for key, earlier in changes.items():
            if key in status:
                reshapes = (key in present) == (status[key].verdict == "moved")
            else:
                reshapes = bool(earlier and (earlier.boundaries == "person" or earlier.verdict == "moved"))
            found |= {key.video} if reshapes else set()
        return found

    def _due(self, video: VideoRecord, *, reshaped: bool, held_out: bool) -> _Due | None:
        pinned, made = self._pinned.get(video.id, Pinned()), video.segmented
        refit = None if video.isolated or self._correction is None else crc32(self._correction.tobytes())
        # Each part of the name begins the next, since what it stands for costs more and changes less often.
        windowed = f"version={VERSION}.{REPEATS_VERSION} signer={video.follow} dominant={video.dominant} "
        windowed += f"isolated={bool(video.isolated)} paper={self._paper} "
        phonemes = f"{windowed}phonemes={digest(pinned.only('phoneme'))} "
        bounded = f"{phonemes}refit={refit} "
        in_place = self._changes is not None and made.startswith(windowed)
        spared = in_place and made.startswith(bounded) and not reshaped
        if spared and not held_out:
            return None
        pinned = replace(pinned, glossed=()) if in_place and not held_out else pinned
        glossed = f"{bounded}glossed={digest([*pinned.glossed])} "
        signs = f"{glossed}signs={digest(pinned.only('sign'))}" + IN_PART * in_place
        if signs in (made, made + IN_PART * in_place) or (spared and made.startswith(glossed)):
            return None
        how = Cutting(
            self._correction,
            phonemes=not made.startswith(phonemes),
            phrases=not made.startswith(windowed),
            paper=self._paper,
        )
        return _Due(video, pinned, how, signs, bounded)

    def _jobs(self, due: list[_Due]) -> Iterator[tuple[_Due, list[Job]]]:
        """Each track is read only when a worker is about to be free for it."""
        waiting = [key for key in tasks.waiting_members(self._store) if key.level == "sign"] if due else []
        for one in due:
            how = replace(one.how, waiting=[key for key in waiting if key.video == one.video.id])
            if one.made_with.endswith(IN_PART):
                signs = segments.features_in(self._store, one.video.id, "sign")
                known = predictions.load(self._store, one.video.id, one.predicted_with)
                how = replace(how, described=[k for k in signs if k not in (self._changes or {})], predicted=known)
            try:
                yield one, [partial(_cut, VERSION, self._signings(one.video), one.video, one.pinned, how)]
            except HarvestError as error:
                self._fail(one.video, error)

    def _signings(self, video: VideoRecord) -> list[Signing]:
        return tracks.load_signings(self._store.track_file(video.id))

    def _fail(self, video: VideoRecord, error: BaseException) -> None:
        self._failed.add(video.id)
        videos.mark_segmented(self._store, video.id, video.segmented.partition("refit=")[0])  # so it is tried again
        self._reporter.failure(f"{video.source}: it could not be cut into segments: {cause(error)}")

    def _keep(self, due: _Due, cut: Segmentation) -> None:
        store, video, how = self._store, due.video.id, due.how
        levels = list[Level](["sign", "phoneme", "phrase"])[: 1 + how.phonemes + how.phrases]
        kept = []
        if cut.described:
            signs, features = segments.of_video(store, video, "sign"), segments.features_in(store, video, "sign")
            described = set(cut.described)
            kept = [(sign, features[sign.key]) for sign in signs if sign.key in described]
        with store.transaction():
            segments.replace_video(store, video, [*kept, *cut.segments], levels)
            guesses.drop_stray(store, video)
            predictions.save(store, video, due.predicted_with, cut.predicted)
            learned.replace_held_out(store, video, cut.held_out)
            utterances.replace_video(store, video, cut.utterances)
            if how.phrases:
                windows.replace_video(store, video, cut.windows)
                SEARCHED.set(store, {other: made for other, made in SEARCHED.get(store).items() if other != video})
            videos.mark_segmented(store, video, due.made_with)
            STAGES.set(store, {level: made for level, made in STAGES.get(store).items() if level not in levels})
            settings.CLUSTERED.set(store, None)


def _cut(version: str, signers: list[Signing], video: VideoRecord, pinned: Pinned, how: Cutting) -> Segmentation:
    if version != VERSION:
        raise HarvestError(f"a worker has the networks {VERSION}, and this machine {version}; install the same")
    return segment_video(signers, video, pinned, how)
