"""Videos and keypoint files alike: the jobs that turn one into its signers' tracks."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from harvest import tracking
from harvest.base.errors import HarvestError
from harvest.base.progress import Reporter
from harvest.base.workers import Job, Workers
from harvest.keypoints.layout import sightings
from harvest.keypoints.openpose import read_openpose
from harvest.media.decode import Video, portable, probe
from harvest.media.discovery import kind_of
from segment.signers import find_signers, shows_signing
from segment.track import Span, Track

Key = TypeVar("Key")

SAMPLED_FROM, SAMPLES, SAMPLE = 400.0, 80, 1.5  # seconds of video, at most how many samples, and seconds of each


@dataclass(frozen=True, eq=False)
class Recording:
    name: str
    width: int
    height: int
    fps: float
    duration: float
    tracker: str
    jobs: list[Job]  # each gives a list of tracks
    video: Video | None = None
    sightings: Sequence[Track] = ()  # those of a keypoint file, which need no job


def open_recording(path: Path, name: str, fps: float | None = None, within: Span | None = None) -> Recording:
    """`within` limits the part of a video that is tracked."""
    kind = kind_of(path)
    if kind == "video":
        video = probe(path)
        if video.defect:
            raise HarvestError(video.defect)
        chunks = [within] if within else sorted(video.chunks, key=lambda chunk: -chunk.duration)  # to end together
        jobs: list[Job] = [partial(_track_chunk, video, chunk, tracking.VERSION) for chunk in chunks]
        return Recording(name, video.width, video.height, video.fps, video.duration, tracking.VERSION, jobs, video)
    from harvest.keypoints.pose_file import read_pose  # the workers do without pose-format

    points = (read_pose if kind == "pose" else read_openpose)(path, fps)
    if points.body[..., 3].any() and not (points.left[..., 3].any() or points.right[..., 3].any()):
        raise HarvestError(
            "its keypoints have a body but no hands" + "; run OpenPose with --hand" * (kind == "openpose")
        )
    return Recording(
        name, points.width, points.height, points.fps, points.duration, kind, [], sightings=sightings(points)
    )


def _track_chunk(video: Video, chunk: Span, version: str) -> list[Track]:
    from harvest.tracking.chunk import track_chunk  # only the workers need OpenVINO

    if version != tracking.VERSION:
        raise HarvestError(f"a worker has the tracker {tracking.VERSION}, and this machine {version}; install the same")
    return track_chunk(video, chunk)


def _jobs(recording: Recording, workers: Workers) -> list[Job]:
    if not (workers.scheduler and (video := recording.video)):
        return list(recording.jobs)
    return [partial(_track_chunk, portable(video, chunk), chunk, tracking.VERSION) for chunk in video.chunks]


def seems_unsigned(recording: Recording) -> bool:
    """Whether a long video shows no moving hand in any of many short samples. Usually the first settles it."""
    video = recording.video
    if not video or video.duration < SAMPLED_FROM:
        return False
    starts = [chunk.start for chunk in video.chunks[:: len(video.chunks) // SAMPLES + 1]]
    samples = (
        Span(start, start + SAMPLE) for start in sorted(starts, key=lambda start: abs(start - video.duration / 2))
    )
    return not any(shows_signing(track) for span in samples for track in _track_chunk(video, span, tracking.VERSION))


def track_recordings(
    recordings: Iterable[tuple[Key, Recording]], workers: Workers, reporter: Reporter, meanwhile: Job = lambda: None
) -> Iterator[tuple[Key, Recording, list[Track] | BaseException]]:
    """Each recording's signers, the one who signs most first, or its error.

    `meanwhile` is done here once the last recording is with the workers. It is for loading what comes next.
    """
    done: dict[Recording, int] = {}

    def on_job(item: tuple[Key, Recording], _: int) -> None:
        recording = item[1]
        done[recording] = done.get(recording, 0) + 1
        reporter.progress(f"Tracking {recording.name}", done[recording], len(recording.jobs))

    def batches() -> Iterator[tuple[tuple[Key, Recording], list[Job]]]:
        item = None
        for item in recordings:
            yield item, _jobs(item[1], workers)
        if item:
            meanwhile()

    def on_idle() -> None:
        reporter.say(f"The Dask scheduler at {workers.scheduler} has no workers; waiting for one to start")

    for (key, recording), result in workers.run(batches(), on_job, on_idle):
        done.pop(recording, None)
        if isinstance(result, BaseException):
            reporter.progress(f"Tracking {recording.name}", 1, 1)
            yield key, recording, result
        else:
            yield key, recording, find_signers([*recording.sightings, *(track for chunk in result for track in chunk)])
