"""A worker's job: a piece of video in, a track for each person in it out."""

from collections.abc import Iterator
from math import ceil, inf

import numpy as np

from harvest.tracking.networks import Body, Detection, networks
from harvest.tracking.person import Person
from harvest.tracking.regions import Region
from harvest.video import Frame, Video, frames
from segment.track import NOSE, Array, Span, Track

HIGHEST_RATE = 32  # frames a second; of faster video every second or third frame is tracked
STEP = 0.11  # seconds, at least, between looks at the body; at twice this, look-up loses hands that it needs
SEARCH_EVERY = 5.0  # seconds between searches for newcomers
SEARCH_EMPTY = 1.0  # and while nobody is in view
MOST_PEOPLE = 4
SMALLEST = 20  # pixels between the shoulders: fingers cannot be seen on less, and it is usually no person
SURE = 1.0  # the detector's logit; below it, a hand or a pattern is often taken for a head


def track_chunk(video: Video, chunk: Span) -> list[Track]:
    whole, *parts = _search_regions(video.width, video.height)
    people: list[Person] = []
    tracks: list[Track] = []
    searched = -inf
    for step in _steps(video, chunk):
        frame = step[-1]
        present: list[Person] = []
        for person in people:
            _admit(person, frame, present)
        if len(present) < len(people) or frame.time - searched >= (SEARCH_EVERY if present else SEARCH_EMPTY):
            searched = frame.time
            _search(frame, [whole, *parts], present)
        elif not present:
            _search(frame, [whole], present)
        for person in people:
            if person not in present:
                person.body = None
                person.follow(step)
                tracks.append(person.track())
        for person in present:
            person.follow(step)
        people = present
    return tracks + [person.track() for person in people]


def _steps(video: Video, chunk: Span) -> Iterator[list[Frame]]:
    every = ceil(video.fps / HIGHEST_RATE)
    step: list[Frame] = []
    stepped = -inf
    for frame in frames(video, chunk, lambda time: round((time - chunk.start) * video.fps) % every == 0):
        step.append(frame)
        if frame.time - stepped >= STEP:
            yield step
            step, stepped = [], frame.time
    if step:
        yield step


def _search_regions(width: int, height: int) -> list[Region]:
    """The whole picture, then overlapping parts: the detector's input is too small to show an inset."""
    side = max(width, height) * 0.4
    xs, ys = (np.linspace(side / 2, length - side / 2, ceil(length / side / 0.9)) for length in (width, height))
    parts = [Region(x, y, side) for y in ys.tolist() for x in xs.tolist()]
    return [Region(width / 2, height / 2, max(width, height)), *parts]


def _search(frame: Frame, where: list[Region], present: list[Person]) -> None:
    for region in where:
        for detection in networks().people(frame.image, region):
            if len(present) < MOST_PEOPLE and not _taken(detection.head, present) and _sure(frame, detection):
                _admit(Person(networks(), detection.region), frame, present)


def _sure(frame: Frame, detection: Detection) -> bool:
    if detection.logit >= SURE:
        return True
    closer = Region(detection.region.x, detection.region.y, detection.region.side)
    return any(second.logit >= SURE for second in networks().people(frame.image, closer))


def _admit(person: Person, frame: Frame, present: list[Person]) -> None:
    body = person.find(frame)
    if body and body.scale >= SMALLEST and not _taken(body.points[NOSE, :2], present):
        present.append(person)


def _taken(head: Array, present: list[Person]) -> bool:
    """Whether this head is on the face or the chest of someone who is already followed."""
    bodies: list[Body] = [person.body for person in present if person.body]
    return any(
        np.linalg.norm(head - place) < 0.6 * body.scale
        for body in bodies
        for place in (body.points[NOSE, :2], body.neck + np.array([0, 0.4 * body.scale]))
    )
