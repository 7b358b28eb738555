"""Decoding: frames by their real timestamps, upright, with square pixels."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from math import inf
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.stream import Disposition
from av.video.reformatter import VideoReformatter

from harvest.errors import HarvestError
from segment.series import ON_THE_FRAME
from segment.track import Array, Span

CHUNK = 8.0  # seconds, at least: a chunk starts on a keyframe, so that no frame is decoded twice
LONGEST_CHUNK = 30.0  # where keyframes are rarer than this, sharing the work matters more
MISSING_END = 1.0  # seconds of promised frames that may be absent before a file counts as cut short


@dataclass(frozen=True)
class Video:
    """What a pass over the packets tells, without decoding them."""

    path: Path
    width: int  # upright, in square pixels
    height: int
    fps: float  # the usual rate; frames need not keep to it
    duration: float
    origin: float | None  # the first frame's timestamp; None in a raw stream, which has none
    chunks: tuple[Span, ...]  # cut by a rule that depends on the file alone


class Frame:
    """A decoded frame. Its pixels are converted only if someone looks at them."""

    def __init__(self, time: float, decoded: av.VideoFrame, aspect: float, converter: VideoReformatter):
        self.time = time
        self._decoded, self._aspect, self._converter = decoded, aspect, converter

    @cached_property
    def image(self) -> Array:
        """RGB, (height, width, 3)."""
        width = round(self._decoded.width * self._aspect)
        image: Array = self._converter.reformat(self._decoded, width=width, format="rgb24", threads=1).to_ndarray()
        matrix = self._decoded.side_data.get("DISPLAYMATRIX")
        if matrix is None:
            return image
        # `frame.rotation` reads a mirror as half a turn, so the matrix itself is followed.
        a, b, _, c, d = np.frombuffer(bytes(matrix), dtype=np.int32)[:5]
        if abs(b) > abs(a):
            image, a, d = cv2.transpose(image), c, b
        if a < 0:
            image = cv2.flip(image, 1)
        return cv2.flip(image, 0) if d < 0 else image


@contextmanager
def open_media(path: Path) -> Iterator[InputContainer]:
    """Open a file, and report FFmpeg's errors, also those while reading, as ours."""
    try:
        # The absolute path keeps a name such as "concat:a" from being read as a protocol.
        container = av.open(str(path.absolute()), metadata_errors="ignore")
    except av.FFmpegError as error:
        raise HarvestError(f"not a video that can be read ({error.strerror})") from error
    with container:
        try:
            yield container
        except av.FFmpegError as error:
            raise HarvestError(f"the video is damaged or cut short ({error.strerror})") from error


def picture_stream(container: InputContainer) -> av.VideoStream:
    for stream in container.streams.video:
        # FFmpeg offers cover art, and plain text, as video.
        if not stream.disposition & Disposition.attached_pic and container.format.name != "tty":
            return stream
    raise HarvestError("not a video (the file has no moving picture)")


def probe(path: Path) -> Video:
    with open_media(path) as container:
        stream = picture_stream(container)
        packets = [
            (None if p.pts is None else float(p.pts * p.time_base), p.is_keyframe)
            for p in container.demux(stream)
            if p.size and not p.is_discard
        ]
        fps, promised = float(stream.guessed_rate or 25), stream.frames
        indexed = "mp4" in container.format.name
        listed = len(stream.index_entries) if indexed else 0
    with open_media(path) as container:
        first = next(_decode(container, picture_stream(container), None, fps), None)
        if first is None:
            raise HarvestError("the video has no frames that can be decoded")
        height, width = first.image.shape[:2]

    stamps = np.unique([time for time, _ in packets if time is not None])
    if len(stamps) < len(packets) / 2:
        return Video(path, width, height, fps, len(packets) / fps, None, (Span(0.0, len(packets) / fps),))
    if min(promised, listed) - len(packets) > MISSING_END * fps:
        raise HarvestError(f"the video is cut short ({len(packets)} of its {promised} frames are there)")
    origin = float(stamps[0])
    if len(stamps) > 1:
        steps = np.diff(stamps)
        fps = float(1 / steps[steps < 1.5 * np.median(steps)].mean())
    duration = float(stamps[-1]) - origin + 1 / fps
    keyframes = sorted(time - origin for time, key in packets if key and time is not None)
    return Video(path, width, height, fps, duration, origin, _chunks(keyframes, duration))


def _chunks(keyframes: list[float], duration: float) -> tuple[Span, ...]:
    cuts = [0.0]
    for time in [*keyframes, duration]:
        while time - cuts[-1] > LONGEST_CHUNK:
            cuts.append(cuts[-1] + LONGEST_CHUNK / 2)
        if time - cuts[-1] >= CHUNK and duration - time >= CHUNK / 2:
            cuts.append(time)
    return tuple(Span(start, end) for start, end in pairwise([*cuts, duration]))


def frames(video: Video, span: Span | None = None) -> Iterator[Frame]:
    """The frames that start within `span`, with times that rise strictly."""
    start, end = (span.start - ON_THE_FRAME, span.end - ON_THE_FRAME) if span else (-ON_THE_FRAME, inf)
    # In a file without an index a seek may land late; then go back further.
    for lead in (0.0, 2.0, 20.0, inf):
        with open_media(video.path) as container:
            stream = picture_stream(container)
            seek = video.origin is not None and start - lead > 0
            if seek and video.origin is not None and stream.time_base:
                container.seek(
                    int((video.origin + start - lead + 1.5 * ON_THE_FRAME) / stream.time_base), stream=stream
                )
            decoded = _decode(container, stream, video.origin, video.fps)
            first = next(decoded, None)
            if seek and (first is None or first.time > start + 2 * ON_THE_FRAME):
                continue
            for frame in rising(chain([first] if first else [], decoded)):
                if frame.time >= end:
                    break
                if frame.time >= start:
                    yield frame
            return


def rising(decoded: Iterator[Frame]) -> Iterator[Frame]:
    """Drop the frames whose timestamps repeat or run backwards."""
    latest = -inf
    for frame in decoded:
        if frame.time > latest:
            latest = frame.time
            yield frame


def _decode(container: InputContainer, stream: av.VideoStream, origin: float | None, fps: float) -> Iterator[Frame]:
    stream.codec_context.thread_count = 1  # the cores are shared out by chunk
    aspect, converter = float(stream.sample_aspect_ratio or 1), VideoReformatter()
    time = -1 / fps
    for decoded in container.decode(stream):
        time = time + 1 / fps if origin is None or decoded.pts is None else decoded.time - origin
        yield Frame(time, decoded, aspect, converter)
