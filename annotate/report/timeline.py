"""What a video's player needs to know of its picture and its track. static/stage.js reads it."""

import base64
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from annotate.text import clock
from segment.blocks import in_blocks
from segment.series import resample, runs
from segment.track import ELBOWS, NOSE, SHOULDERS, WRISTS, Array, Span, Track

SKELETON_RATE = 12.5  # frames a second
NOT_SEEN = -32768
POOR = 2.0  # seconds without the signer, or without either hand, that are worth a note


@dataclass(frozen=True)
class Film:
    """Where a video's picture and skeleton are."""

    width: int  # pixels
    height: int
    duration: float  # seconds
    track: str  # the address of the script that holds its skeleton
    address: str = ""  # of its picture; empty where there is none
    note: str = ""  # why there is no picture, or none yet
    unplayable: str = ""  # what to say if the picture does not play after all


def skeleton(track: Track, duration: float) -> str:
    """A signer's skeleton, packed for a page.

    Parameters
    ----------
    track
        The signer's keypoints.
    duration
        Of the video, in seconds.

    Returns
    -------
    str
        Base64 of int16, shape (frames, 49, 2), at `SKELETON_RATE`, in halves of a pixel: shoulders, elbows, wrists,
        both hands and the nose. A missing point is `NOT_SEEN`.
    """
    at = np.arange(int(duration * SKELETON_RATE) + 1) / SKELETON_RATE
    return base64.b64encode(b"".join(_packed(*block) for block in _around(track, at))).decode()


def _around(track: Track, at: Array) -> Iterator[tuple[Track, Array]]:
    """Some of the times `at`, with the track around them. A long one need not be in memory."""
    for some in (at[block] for block in in_blocks(len(at))):
        yield track.during(Span(some.min(initial=np.inf), some.max(initial=0)), margin=1), some


def _packed(track: Track, at: Array) -> bytes:
    parts = track.body[:, SHOULDERS + ELBOWS + WRISTS], track.hands[:, 0], track.hands[:, 1], track.body[:, [NOSE]]
    points = np.hstack([resample(track.times, part[..., :2], at, bridge=0.15, hold=0.04) for part in parts])
    return np.nan_to_num((2 * points).clip(-32000, 32000), nan=NOT_SEEN).astype("<i2").tobytes()


def _seen(track: Track, at: Array) -> Array:
    """(2, times): whether the signer is, and whether a hand is."""
    signer = resample(track.times, track.body[:, SHOULDERS[0]], at, bridge=0.5, hold=0.2)[:, :1]
    hands = resample(track.times, track.hands[:, :, 0, 0], at, bridge=0, hold=0.2)
    return np.array([~np.isnan(points).all(axis=1) for points in (signer, hands)])


def poor_tracking(track: Track, duration: float) -> list[tuple[Span, str]]:
    """The stretches of two seconds or more in which the signer, or both hands, were lost.

    Parameters
    ----------
    track
        The signer's keypoints.
    duration
        Of the video, in seconds.

    Returns
    -------
    list of (Span, str)
        In order of time, each with a note such as "0:04.0 to 0:07.2: no hand was seen".
    """
    signer, hands = np.hstack([_seen(*block) for block in _around(track, np.arange(0, duration, 0.2))])
    stretches = [(run, "the signer was not found") for run in runs(~signer)]
    stretches += [(run, "no hand was seen") for run in runs(signer & ~hands)]
    spans = [(Span(round(first * 0.2, 1), round(stop * 0.2, 1)), why) for (first, stop), why in sorted(stretches)]
    return [(span, f"{clock(span.start)} to {clock(span.end)}: {why}") for span, why in spans if span.duration >= POOR]


def shared_clock(times: Sequence[tuple[float, float]]) -> Array:
    """A clock for two performances that are to play in step. The quicker one slows down, and none speeds up.

    Parameters
    ----------
    times
        n moments that correspond, as seconds in each of the two videos. Both rise strictly.

    Returns
    -------
    ndarray, shape (n, 3)
        For each moment: seconds on the clock, from 0, and then in the two videos.

    Examples
    --------
    >>> shared_clock([(10, 50), (11, 52), (14, 53)])[:, 0].tolist()
    [0.0, 2.0, 5.0]
    """
    both = np.array(times, dtype=float)
    return np.column_stack([np.append(0, np.diff(both, axis=0).max(axis=1).cumsum()), both])
