"""Sending the best clusters to reviewers."""

from dataclasses import dataclass
from itertools import islice

from annotate.labelstudio.tasks import TASK_SIZE, Tile, task_data, task_key
from annotate.segments import Segment, clock, counted
from harvest import clips
from harvest.corpus import segments, tasks, videos
from harvest.progress import Reporter
from harvest.review.session import Project
from harvest.workers import Workers
from segment.track import Level


@dataclass(frozen=True)
class Pushed:
    added: int
    waiting: int
    url: str


def push(project: Project, level: Level, count: int, workers: Workers, reporter: Reporter) -> Pushed:
    """Add tasks until `count` wait for an answer. The server's own list decides what has been sent."""
    store, remote = project.store, project.studio.tasks(project.id)
    saved = tasks.members(store)
    shown = {place for key in remote for place in saved.get(key, [])}
    waiting = sum(not task.answered for task in remote.values())
    fresh = (c[:TASK_SIZE] for c in segments.clusters(store, level) if not any(s.place in shown for s in c))
    chosen = list(islice(fresh, max(0, count - waiting)))

    clips.make_clips(store, [segment.place for members in chosen for segment in members], workers, reporter)
    names = {video.id: video.name for video in videos.every(store)}
    data = []
    for members in chosen:
        key = task_key(segment.place for segment in members)
        tasks.save(store, key, [segment.place for segment in members])
        data.append(task_data(key, level, _title(members), [_tile(project, names, s) for s in members]))
    project.studio.add(project.id, data)
    return Pushed(len(data), waiting + len(data), project.url)


def _title(members: list[Segment]) -> str:
    first, sources = members[0], len({segment.place.video for segment in members})
    size = f"{counted(len(members), 'clip')} from {counted(sources, 'video')}"
    return f"{first.place.level.capitalize()} cluster {first.cluster} · {size}"


def _tile(project: Project, names: dict[str, str], segment: Segment) -> Tile:
    place = segment.place
    url = project.clip_url(clips.clip_file(project.store, place))
    return Tile(place.key, url, f"{clock(place.start)} · {names[place.video]}")
