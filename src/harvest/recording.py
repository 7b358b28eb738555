"""Videos and keypoint files alike: the jobs that turn one into its signers' tracks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from harvest import tracking
from harvest.keypoints.layout import sightings
from harvest.keypoints.openpose import read_openpose
from harvest.keypoints.pose_file import read_pose
from harvest.progress import Reporter
from harvest.sources import kind_of
from harvest.video import Video, probe
from harvest.workers import Job, Workers
from segment.signers import find_signers
from segment.track import Span, Track

Key = TypeVar("Key")


@dataclass(frozen=True, eq=False)
class Recording:
    name: str
    width: int
    height: int
    fps: float
    duration: float
    tracker: str
    jobs: list[Job]  # each gives a list of tracks


def open_recording(path: Path, name: str, fps: float | None = None) -> Recording:
    kind = kind_of(path)
    if kind == "video":
        video = probe(path)
        jobs: list[Job] = [partial(_track_chunk, video, chunk) for chunk in video.chunks]
        return Recording(name, video.width, video.height, video.fps, video.duration, tracking.VERSION, jobs)
    points = (read_pose if kind == "pose" else read_openpose)(path, fps)
    return Recording(name, points.width, points.height, points.fps, points.duration, kind, [partial(sightings, points)])


def _track_chunk(video: Video, chunk: Span) -> list[Track]:
    from harvest.tracking.chunk import track_chunk  # only the workers need OpenVINO

    return track_chunk(video, chunk)


def track_recordings(
    recordings: Iterable[tuple[Key, Recording]], workers: Workers, reporter: Reporter
) -> Iterator[tuple[Key, Recording, list[Track] | BaseException]]:
    """Each recording's signers, the one who signs most first, or its error."""
    done: dict[Recording, int] = {}

    def on_job(item: tuple[Key, Recording], _: int) -> None:
        recording = item[1]
        done[recording] = done.get(recording, 0) + 1
        reporter.progress(f"Tracking {recording.name}", done[recording], len(recording.jobs))

    for (key, recording), result in workers.run(((item, item[1].jobs) for item in recordings), on_job):
        done.pop(recording, None)
        if isinstance(result, BaseException):
            reporter.progress(f"Tracking {recording.name}", 1, 1)
            yield key, recording, result
        else:
            yield key, recording, find_signers([track for chunk in result for track in chunk])
