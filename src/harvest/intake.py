"""From what the user named to tracked videos in the corpus. Every input ends with an outcome."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from harvest import sources
from harvest.corpus import tracks, videos
from harvest.corpus.store import Store, now, transaction
from harvest.corpus.videos import HeldVideo
from harvest.errors import HarvestError, Skipped, cause
from harvest.options import Options
from harvest.progress import Outcome, Reporter, Status
from harvest.recording import Recording, open_recording, track_recordings
from harvest.workers import Workers
from segment.signers import left_to_right, shows_signing
from segment.track import Track

NO_SIGNER = "no signer was found in it"


@dataclass(frozen=True)
class _Input:
    key: str  # the URL, or the absolute path
    source: str  # as it was given
    stamp: str = ""


class Intake:
    def __init__(self, store: Store, options: Options, reporter: Reporter):
        self._store, self._options, self._reporter = store, options, reporter
        self._outcomes: dict[str, Outcome] = {}
        self._seen: set[str] = set()
        self._tracking: dict[str, list[_Input]] = {}  # the inputs that wait for each video
        self._tracked: set[str] = set()

    def run(self, given: Iterable[str], workers: Workers) -> list[Outcome]:
        opened = (item for source in given for item in self._open(source))
        for identifier, recording, result in track_recordings(opened, workers, self._reporter):
            first, *copies = self._tracking.pop(identifier)
            if isinstance(result, BaseException):
                for item in (first, *copies):
                    self._end(item, "failed", cause(result), identifier)
                continue
            video = self._keep(identifier, recording, result)
            self._end_held(first, video, "done")
            for item in copies:
                self._end_held(item, video, "held")
        return list(self._outcomes.values())

    def _open(self, source: str) -> Iterator[tuple[str, Recording]]:
        whole, find = self._finder(source)
        try:
            found = find()
        except (HarvestError, OSError) as error:
            self._end(whole, "failed", cause(error))
            return
        self._store.db.execute("DELETE FROM sources WHERE key = ? AND video IS NULL", [whole.key])
        for item, obtain in found:
            if item.key in self._seen:
                continue
            self._seen.add(item.key)
            try:
                yield from self._admit(item, obtain())
            except Skipped as error:
                self._end(item, "skipped", cause(error))
            except (HarvestError, OSError) as error:
                self._end(item, "failed", cause(error))

    def _finder(self, source: str) -> tuple[_Input, Callable[[], list[tuple[_Input, Callable[[], HeldVideo]]]]]:
        if sources.is_link(source):
            from harvest.fetch import without_password  # yt-dlp is slow to import

            return _Input(without_password(source), without_password(source)), partial(self._links, source)
        path = Path(source).expanduser()
        return _Input(str(path.absolute()), source), partial(self._files, path, source)

    def _links(self, url: str) -> list[tuple[_Input, Callable[[], HeldVideo]]]:
        from harvest.downloads import download
        from harvest.fetch import Entry, Fetcher, without_password

        fetcher = Fetcher()
        known = videos.from_source(self._store, without_password(url))
        entries = [Entry(url, {"_type": "url", "url": url})] if known else fetcher.entries(url)
        if not entries:
            raise HarvestError("the list has no videos")
        return [
            (
                _Input(*[without_password(entry.url)] * 2),
                partial(download, self._store, fetcher, entry, self._reporter),
            )
            for entry in entries
        ]

    def _files(self, top: Path, source: str) -> list[tuple[_Input, Callable[[], HeldVideo]]]:
        found = [
            (_Input(str(path.absolute()), source if path == top else str(path), sources.stamp(path)), path)
            for path in sources.recordings(top)
        ]
        return [(item, partial(self._local, item, path)) for item, path in found]

    def _local(self, item: _Input, path: Path) -> HeldVideo:
        video = videos.from_source(self._store, item.key, item.stamp)
        if not video:
            identifier, kind = sources.content_id(path), sources.kind_of(path)
            name = path.resolve().name if kind == "openpose" else path.stem
            video = videos.get(self._store, identifier) or HeldVideo(identifier, name, item.source, now(), kind=kind)
        return video if videos.file_of(self._store, video) else videos.linked(self._store, video, path)

    def _admit(self, item: _Input, video: HeldVideo) -> Iterator[tuple[str, Recording]]:
        options, recording = self._options, None
        # Of several sources the same one is shown, whichever came first.
        video = replace(video, source=min(video.source, item.source), follow=options.signer or video.follow)
        if video.id not in self._tracking and video.id not in self._tracked and self._needs_tracking(video):
            path = videos.file_of(self._store, video)
            assert path
            recording = open_recording(path, video.name, options.fps)
            self._tracking[video.id] = []
        with transaction(self._store.db):
            videos.save(self._store, video)
            videos.record(self._store, item.key, item.stamp, Outcome(item.source, "waiting", video=video.id))
        if video.id in self._tracking:
            self._tracking[video.id].append(item)
        else:
            self._end_held(item, video, "held")
        if recording:
            yield video.id, recording

    def _needs_tracking(self, video: HeldVideo) -> bool:
        other_rate = video.kind != "video" and self._options.fps not in (None, video.fps)
        missing = not video.tracker or not self._store.track_file(video.id).exists()
        return missing or other_rate or self._options.retrack

    def _keep(self, identifier: str, recording: Recording, signers: list[Track]) -> HeldVideo:
        video = videos.get(self._store, identifier)
        assert video
        signers = left_to_right([track for track in signers if shows_signing(track)])
        tracks.save(self._store.track_file(identifier), signers, recording.tracker)
        self._tracked.add(identifier)
        if video.kind == "openpose" and not self._options.fps:
            self._reporter.say(
                f"{video.source}: OpenPose states no frame rate, so {recording.fps:g} is taken (see --fps)"
            )
        facts = {name: getattr(recording, name) for name in ("width", "height", "fps", "duration", "tracker")}
        return videos.save(self._store, replace(video, signers=len(signers), segmented="", **facts))

    def _end_held(self, item: _Input, video: HeldVideo, status: Status) -> None:
        if not video.signers:
            self._end(item, "skipped", NO_SIGNER, video.id)
            return
        notes = [f"the same video as {video.source}"] if status == "held" and video.source != item.source else []
        if video.signers > 1:
            followed = "each gets a track" if video.follow == "all" else f"all but the {video.follow} one are left out"
            notes.append(f"{video.signers} people sign in it; {followed}")
        self._end(item, status, "; ".join(notes), video.id)

    def _end(self, item: _Input, status: Status, reason: str, video: str | None = None) -> None:
        outcome = self._outcomes[item.key] = Outcome(item.source, status, reason, video)
        videos.record(self._store, item.key, item.stamp, outcome)
        self._reporter.say(str(outcome))
