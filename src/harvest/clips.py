"""Short looping clips of segments: cropped to the signer, padded, and slowed enough to be seen."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from annotate.segments import Place
from harvest import drawing
from harvest.corpus import tracks, videos
from harvest.corpus.store import Store
from harvest.encode import write_video
from harvest.errors import HarvestError, cause
from harvest.progress import Reporter
from harvest.video import Video, frames, probe
from harvest.workers import Job, Workers
from segment.normalise import RATE, Signing, normalise, to_frames, to_span
from segment.track import HANDS, Array

FOLDER = "segments"
WIDTH, HEIGHT = 320, 240
VIEW, ABOVE = 3.5, 1.18  # shoulder widths: across the clip, and from its top to the shoulders
MARK = (255, 196, 0)
PER_JOB = 24


@dataclass(frozen=True)
class Style:
    pad: int  # frames on each side
    speed: Fraction


STYLES = {
    "phoneme": Style(3, Fraction(1, 4)),
    "sign": Style(3, Fraction(1, 2)),
    "phrase": Style(3, Fraction(1)),
}


@dataclass(frozen=True, eq=False)
class Cut:
    """All that is needed to make one clip."""

    path: Path
    signing: Signing  # padding included
    first: int  # its first frame, in the video
    core: range  # the segment's own frames, in `signing`
    speed: Fraction
    ringed: int | None = None  # the hand that a phoneme is about


def clip_file(store: Store, place: Place) -> Path:
    return store.clips / FOLDER / f"{place.key}.mp4"


def make_clips(store: Store, places: Iterable[Place], workers: Workers, reporter: Reporter) -> None:
    """Make those that are missing. A video that is gone, or was keypoints only, is shown by the drawn signer."""
    missing: dict[str, list[Place]] = {}
    for place in sorted(set(places), key=lambda place: (place.video, place.start)):
        if not clip_file(store, place).exists():
            missing.setdefault(place.video, []).append(place)
    total, done = sum(-(-len(group) // PER_JOB) for group in missing.values()), 0

    def on_job(*_: object) -> None:
        nonlocal done
        done += 1
        reporter.progress("Making clips", done, total)

    batches = ((video, _jobs(store, video, group)) for video, group in missing.items())
    for video, result in workers.run(batches, on_job):
        if isinstance(result, BaseException):
            raise HarvestError(f"the clips of video {video} could not be made: {cause(result)}")


def _jobs(store: Store, identifier: str, places: list[Place]) -> list[Job]:
    held = videos.get(store, identifier)
    media = videos.media_of(store, held) if held else None
    signers = [normalise(track) for track in tracks.load(store.track_file(identifier))]
    cuts = [_cut(clip_file(store, place), signers[place.signer - 1], place) for place in places]
    video = probe(media) if media else None
    return [partial(render, video, cuts[first : first + PER_JOB]) for first in range(0, len(cuts), PER_JOB)]


def _cut(path: Path, signing: Signing, place: Place) -> Cut:
    style, own = STYLES[place.level], to_frames(place.span)
    first = max(0, min(own.start - style.pad, len(signing) - 1))
    ringed = HANDS.index(place.hand) if place.level == "phoneme" else None
    core = range(own.start - first, own.stop - first)
    return Cut(path, signing[first : own.stop + style.pad], first, core, style.speed, ringed)


def render(video: Video | None, cuts: list[Cut]) -> None:
    """A worker's job. `cuts` are in order of time."""
    for stretch in _stretches(cuts):
        pictures = _filmed(video, stretch) if video else ((cut, _drawn(cut)) for cut in stretch)
        for cut, images in pictures:
            marked = (_marked(image, cut, index) for index, image in enumerate(images))
            write_video(cut.path, marked, RATE * cut.speed)


def _stretches(cuts: list[Cut]) -> list[list[Cut]]:
    """Clips that lie so near each other that decoding on is cheaper than seeking."""
    stretches: list[list[Cut]] = []
    for cut in cuts:
        if not stretches or cut.first - stretches[-1][-1].first > 5 * RATE:
            stretches.append([])
        stretches[-1].append(cut)
    return stretches


def _filmed(video: Video, cuts: list[Cut]) -> Iterator[tuple[Cut, list[Array]]]:
    first, stop = min(cut.first for cut in cuts), max(cut.first + len(cut.signing) for cut in cuts)
    # From a little earlier, since the frame on show at the start began before it.
    source = frames(video, to_span(min(first, int(video.duration * RATE)) - RATE // 2, stop + RATE // 2))
    shown, coming = next(source, None), next(source, None)
    images: dict[Cut, list[Array]] = {cut: [] for cut in cuts}
    for number in range(first, stop):
        while shown and coming and coming.time + shown.time < 2 * number / RATE:
            shown, coming = coming, next(source, None)
        for cut in [cut for cut in images if cut.first <= number]:
            images[cut].append(_crop(shown.image, cut) if shown else _drawn(cut)[number - cut.first])
            if len(images[cut]) == len(cut.signing):
                yield cut, images.pop(cut)


def _view(cut: Cut) -> tuple[float, float, float]:
    """One framing for the whole clip: the neck in the picture, and the clip's pixels for each of the picture's."""
    x, y, width = np.median(cut.signing.camera[cut.core.start : cut.core.stop + 1], axis=0).tolist()
    return x, y, WIDTH / (VIEW * width)


def _crop(image: Array, cut: Cut) -> Array:
    x, y, zoom = _view(cut)
    while zoom < 0.5:  # halving first, since a warp alone would alias
        image, x, y, zoom = cv2.resize(image, None, fx=0.5, fy=0.5), x / 2, y / 2, zoom * 2
    matrix = np.array([[zoom, 0, WIDTH / 2 - zoom * x], [0, zoom, ABOVE * WIDTH / VIEW - zoom * y]])
    return cv2.warpAffine(image, matrix, (WIDTH, HEIGHT), borderValue=(24, 24, 24))


def _drawn(cut: Cut) -> list[Array]:
    canvas = drawing.Canvas(WIDTH, HEIGHT, WIDTH / VIEW, ABOVE)
    return [drawing.draw(canvas, body, hands) for body, hands in zip(cut.signing.body, cut.signing.hands, strict=True)]


def _marked(image: Array, cut: Cut, index: int) -> Array:
    """A bar along the bottom tells the segment itself from its padding."""
    if index in cut.core:
        image[-5:] = MARK
    if cut.ringed is not None and not np.isnan(centre := cut.signing.hands[index, cut.ringed, :, :2].mean(0)).any():
        x, y = drawing.Canvas(WIDTH, HEIGHT, WIDTH / VIEW, ABOVE).pixels(centre).astype(int).tolist()
        cv2.circle(
            image, (x, y), round(0.42 * WIDTH / VIEW), MARK if index in cut.core else (150, 150, 150), 2, cv2.LINE_AA
        )
    return image
