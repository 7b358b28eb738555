"""From pixels to the signer's own space, on one fixed frame rate (section 4.1 of Mocialov et al. 2022)."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import scipy  # its parts load on first use

from segment.blocks import in_blocks
from segment.series import resample
from segment.track import BODY_POINTS, FACE_BRIDGE, SHOULDERS, Array, Span, Track

RATE = 25  # frames a second
BRIDGE = 0.25  # seconds: a hand that is lost for longer is missing
STEADY = 15  # frames over which the shoulders are steadied; a shot of half as many is still followed

# The points of the face mesh that analysis reads. Pairs are (left, right).
MESH = [334, 105, 263, 33, 291, 61, 13, 14, 1, 152]
BROWS, EYE_CORNERS, MOUTH_CORNERS, LIPS, NOSE_TIP, CHIN = [0, 1], [2, 3], [4, 5], [6, 7], 8, 9

_OTHER_SIDE = [0, 4, 5, 6, 1, 2, 3, *(point + (1 if point % 2 else -1) for point in range(7, BODY_POINTS))]
_OTHER_SIDE_OF_FACE = [1, 0, 3, 2, 5, 4, 6, 7, 8, 9]
_MIRROR = np.array([-1, 1, 1], dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Signing:
    """A track in shoulder widths from the point between the shoulders. Frame i is at i / RATE seconds.

    x runs to the signer's right, y upwards and z out from the body. A hand's z is relative to its wrist.
    """

    body: Array  # (frames, 33, 3)
    hands: Array  # (frames, 2, 21, 3)
    world: Array  # (frames, 2, 21, 3), metres
    face: Array  # (frames, 10, 3), see MESH
    camera: Array  # (frames, 3): where the origin is in the picture, and a shoulder width, in pixels

    def __len__(self) -> int:
        return len(self.body)

    def mirrored(self) -> "Signing":
        """The same signing by someone of the other handedness."""
        return replace(
            self,
            body=self.body[:, _OTHER_SIDE] * _MIRROR,
            hands=self.hands[:, ::-1] * _MIRROR,
            world=self.world[:, ::-1] * _MIRROR,
            face=self.face[:, _OTHER_SIDE_OF_FACE] * _MIRROR,
        )

    def __getitem__(self, frames: slice | Array) -> "Signing":
        return Signing(*(part[frames] for part in (self.body, self.hands, self.world, self.face, self.camera)))


def to_span(first: float, stop: float) -> Span:
    """In seconds, from a first frame and the frame after the last. They need not be whole."""
    return Span(round(first / RATE, 3), round(stop / RATE, 3))


def to_frames(span: Span) -> slice:
    """The frames of a span: at least one."""
    first = max(0, round(span.start * RATE))
    return slice(first, max(first + 1, round(span.end * RATE)))


def normalise(track: Track) -> Signing:
    """A track in the signer's own space, at 25 frames a second from the video's start.

    Gaps of up to 0.25 s are bridged. A hand that is lost for longer is NaN. The track is read a block of frames at a
    time, so it need not be in memory.

    Examples
    --------
    >>> from harvest.demo import perform
    >>> normalise(perform(["RAIN"]).track()).hands.shape[1:]
    (2, 21, 3)
    """
    times, face_times = track.times, track.face_times
    at = np.arange(int(times[-1] * RATE + 1e-3) + 1 if len(times) else 0) / RATE
    # A slow video's own frames must not count as gaps.
    bridge = max(BRIDGE, 1.5 * float(np.median(np.diff(times)))) if len(times) > 1 else BRIDGE
    face, shoulders = _points(track.face, MESH), _points(track.body, SHOULDERS)
    camera = _camera(times, shoulders, at)

    def in_signers_space(times: Array, points: Array) -> Array:
        nearest = camera[np.minimum(np.rint(times * RATE).astype(int), len(at) - 1), None]
        return (nearest * np.array([1, 1, 0], np.float32) - points) / nearest[..., 2:]

    def on_frames(points: Array, convert: Callable[[Array, Array], Array]) -> Array:
        """Points are converted before they are interpolated, so that none is drawn through a cut."""
        found = np.empty((len(at), *points.shape[1:]), np.float32)
        for block, part in product(in_blocks(len(at)), np.ndindex(points.shape[1:-2])):  # each hand by itself
            near = slice(*times.searchsorted([block.start / RATE - 2 * bridge, block.stop / RATE + 2 * bridge]))
            own = convert(times[near], points[near][:, *part])
            found[block, *part] = resample(times[near], own, at[block], bridge=bridge)
        return found

    return Signing(
        body=on_frames(track.body, in_signers_space),
        hands=on_frames(track.hands, in_signers_space),
        world=on_frames(track.world, lambda _, points: -points),
        face=resample(face_times, in_signers_space(face_times, face), at, bridge=FACE_BRIDGE, hold=FACE_BRIDGE / 2),
        camera=camera,
    )


def _points(frames: Array, points: list[int]) -> Array:
    return np.concatenate([frames[block][:, points] for block in in_blocks(len(frames))])


def _camera(times: Array, shoulders: Array, at: Array) -> Array:
    left, right = shoulders[..., :2].swapaxes(0, 1)
    seen = np.column_stack([(left + right) / 2, np.linalg.norm(left - right, axis=1)])
    seen[~(seen[:, 2] > 0)] = np.nan
    # A running median removes jitter, yet keeps both the step of a cut and the ramp of a zoom.
    return scipy.ndimage.median_filter(resample(times, seen, at, bridge=0, hold=np.inf), (STEADY, 1), mode="nearest")
