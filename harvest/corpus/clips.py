"""The clip files of a corpus. They are derived, and made again when they are missing."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, partial
from pathlib import Path

from annotate.segments import SegmentKey
from harvest.base import files
from harvest.base.errors import HarvestError, cause
from harvest.base.progress import Reporter
from harvest.base.workers import Job, Workers
from harvest.corpus import tracks, videos
from harvest.corpus.store import Store
from harvest.corpus.videos import VideoRecord
from harvest.media import discovery, for_browsers
from harvest.media.decode import Video, probe_known
from harvest.media.render import REVIEW, ClipJob, Style, render
from segment.normalise import RATE, Signing, normalise, to_frames, to_span
from segment.track import HANDS, Track

FOLDER = "segments"
PER_JOB, FEW_JOBS = 8, 5
PAD = 3  # frames on each side
CONTEXT = 25  # frames on each side that normalising needs, to give what it gives on the whole track
SLOWED = {"phoneme": Fraction(1, 4), "sign": Fraction(1, 2)}


def clip_file(store: Store, key: SegmentKey) -> Path:
    return store.clips / FOLDER / f"{key.id}.mp4"


def copy_preview(store: Store, preview: Path) -> Path:
    """A dictionary's clip, copied to where the review server and the report can reach it."""
    copy = store.clips / FOLDER / preview.name
    if not copy.exists():
        files.write(copy, preview.read_bytes())
    return copy


def clip(store: Store, key: SegmentKey, *, drawn: bool = False) -> Path:
    """One clip, made in this thread if it is missing. `drawn` asks for the drawn signer, under a name of its own."""
    path = clip_file(store, key).with_suffix(".drawn.mp4" if drawn else ".mp4")
    if not path.exists():
        for job in _jobs(store, key.video, {key: path}, replace(REVIEW, drawn=drawn)):
            job()
    return path


def make_clips(
    store: Store, wanted: Mapping[SegmentKey, Path], workers: Workers, reporter: Reporter, style: Style = REVIEW
) -> set[SegmentKey]:
    """Make those that are missing, and return the keys that are left without one.

    Keypoints are shown by the drawn signer. A film that is absent gets no clips, unless `style` asks for drawn ones;
    `videos.check_files` tells the user of it. Any other failure is reported, and costs only that video's clips.
    """
    missing: dict[str, dict[SegmentKey, Path]] = {}
    for key in sorted(wanted, key=lambda key: (key.video, key.start)):
        if not wanted[key].exists():
            missing.setdefault(key.video, {})[key] = wanted[key]
    held = [video for identifier in missing if (video := videos.get(store, identifier))]
    possible = [video for video in held if style.drawn or not videos.absence(store, video)]
    total, done = sum(-(-len(missing[video.id]) // PER_JOB) for video in possible), 0

    def on_job(*_: object) -> None:
        nonlocal done
        done += 1
        reporter.progress("Making clips", done, total)

    def fail(video: VideoRecord, error: BaseException) -> None:
        reporter.failure(f"{video.source}: its clips could not be made: {cause(error)}")

    def batches() -> Iterator[tuple[VideoRecord, list[Job]]]:
        for video in possible:
            try:
                yield video, _jobs(store, video.id, missing[video.id], style)
            except (HarvestError, OSError) as error:
                fail(video, error)

    for video, result in workers.unless_few(total <= FEW_JOBS).run(batches(), on_job):
        if isinstance(result, BaseException):
            fail(video, result)
    if done < total:
        reporter.progress("Making clips", total, total)
    return {key for group in missing.values() for key, path in group.items() if not path.exists()}


def playable_now(store: Store, video: VideoRecord) -> Path | None:
    """The whole film as every browser plays it, if that needs no encoding now. Its time 0 is the first frame."""
    if not (media := videos.media_of(store, video)):
        return None
    copy = _copy_of(store, video)
    return copy if copy.exists() else media if _plays(media, discovery.stamp(media)) else None


def playable(store: Store, video: VideoRecord) -> Path:
    """As `playable_now`, but it makes a copy where one is needed, which may take minutes."""
    if ready := playable_now(store, video):
        return ready
    for_browsers.write_copy(_film(store, video), _copy_of(store, video))
    return _copy_of(store, video)


def _copy_of(store: Store, video: VideoRecord) -> Path:
    return store.clips / FOLDER / f"{video.id}.whole.mp4"


def _film(store: Store, video: VideoRecord) -> Path:
    if media := videos.media_of(store, video):
        return media
    raise HarvestError(videos.absence(store, video) or f"{video.source} is keypoints, without a film")


@lru_cache(maxsize=1024)
def _plays(path: Path, _stamp: str) -> bool:
    return for_browsers.plays_as_it_is(path)


@lru_cache(maxsize=256)
def _probed(path: Path, _stamp: str, fps: float, duration: float) -> Video:
    return probe_known(path, fps, duration)


def _jobs(store: Store, identifier: str, keys: Mapping[SegmentKey, Path], style: Style) -> list[Job]:
    held = videos.get(store, identifier)
    if not held:
        raise HarvestError(f"the corpus has no video {identifier}")
    media = _film(store, held) if held.kind == "video" and not style.drawn else None
    with tracks.opened(store.track_file(identifier), skeletons=True) as signers:
        cuts = [_clip_job(path, signers[key.signer - 1], key, style) for key, path in keys.items()]
    video = _probed(media, discovery.stamp(media), held.fps, held.duration) if media else None
    return [partial(render, video, cuts[first : first + PER_JOB]) for first in range(0, len(cuts), PER_JOB)]


def _clip_job(path: Path, track: Track, key: SegmentKey, style: Style) -> ClipJob:
    own, pad = to_frames(key.span), PAD * style.for_review
    first = max(0, min(own.start - pad, int(track.times[-1] * RATE)))
    signing = _normalised(track, first, own.stop + pad)
    if not style.for_review:
        return ClipJob(path, signing, first, style=style)
    ringed = HANDS.index(key.hand) if key.level == "phoneme" else None
    core = range(own.start - first, min(own.stop - first, len(signing)))
    return ClipJob(path, signing, first, core, SLOWED.get(key.level, Fraction(1)), ringed, style)


def _normalised(track: Track, first: int, stop: int) -> Signing:
    """`normalise(track)[first:stop]`, at a cost that does not grow with the track."""
    # Out to the nearest frames in which the signer was seen, since a gap takes its framing from them.
    before, after = track.times.searchsorted([(first - CONTEXT) / RATE, (stop + CONTEXT) / RATE])
    start = min(first, int(track.times[max(0, before - 1)] * RATE)) if before else 0
    part = track.during(to_span(start, track.times[min(after, len(track.times) - 1)] * RATE + 1))
    moved = replace(part, times=part.times - start / RATE, face_times=part.face_times - start / RATE)
    return normalise(moved)[first - start : stop - start]
