"""The WLASL hand keypoints, put in the signer's space. They come without a body, a frame size or sides."""

import csv
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from segment.isolated import trim_rest
from segment.series import resample

# WLASL's sources frame their signers alike. Medians of tracked dictionary clips, in heights of the picture:
NECK, SHOULDER_WIDTH, PALM = (0.52, 0.52), 0.41, 0.28
ASPECTS = (4 / 3, 1.5, 16 / 9)


class Clip(NamedTuple):
    hands: np.ndarray
    sign: slice  # its frames, without the rest around it
    gloss: str
    variation: str
    signer: str


def held_out(clips):
    """The glosses on which settings are chosen."""
    return set(sorted({clip.gloss for clip in clips})[::7])


def _palm(hands, aspect):
    """The lengths of the palm's sides."""
    points = hands * [aspect, 1, aspect]
    return np.linalg.norm(points[:, [0, 0, 0, 5]] - points[:, [9, 5, 17, 17]], axis=-1)


def _framing(clips):
    """One signer's aspect ratio, which keeps a turning palm most rigid, and shoulder width."""
    seen = [clip[~np.isnan(clip[:, :, 0, 0])] for clip in clips]
    seen = [hands for hands in seen if len(hands) > 4]
    wobble = [np.mean([np.log(_palm(hands, aspect)).std(axis=0).mean() for hands in seen]) for aspect in ASPECTS]
    aspect = ASPECTS[int(np.argmin(wobble))] if len(seen) >= 8 else 1.6
    palm = np.median(_palm(np.concatenate(seen), aspect)[:, 0])
    return aspect, np.sqrt(SHOULDER_WIDTH * palm / PALM)


def _rightness(hands):
    """Fingers curl, and the thumb lies, on the palm's side; and the right hand is mostly on the right."""
    own = hands - hands[..., :1, :]
    normal = np.cross(own[..., 5, :], own[..., 17, :])
    normal /= np.linalg.norm(normal, axis=-1, keepdims=True) + 1e-9
    curl = (own[..., [2, 3, 4, 8, 12, 16, 20], :].mean(axis=-2) * normal).sum(axis=-1)
    return np.nan_to_num(np.tanh(-curl * 25) + 1.2 * np.tanh(2 * hands[..., 0, 0]))


def _sided(hands):
    """Choose in each frame whether to swap the two slots: the likeliest sides that move least."""
    options = np.stack([hands, hands[:, ::-1]], axis=1)
    rightness, middle = _rightness(options), options[..., :2].mean(axis=-2)
    gains = rightness[..., 1] - rightness[..., 0]
    score, back = gains[0], []
    for frame in range(1, len(hands)):
        before, now = middle[frame - 1][:, None], middle[frame][None]
        appears = np.isnan(before[..., 0]) != np.isnan(now[..., 0])
        total = score[:, None] - (8 * np.nan_to_num(np.linalg.norm(before - now, axis=-1)) + 3 * appears).sum(axis=-1)
        back.append(total.argmax(axis=0))
        score = total.max(axis=0) + gains[frame]
    path = [int(score.argmax())]
    for choices in reversed(back):
        path.append(choices[path[-1]])
    return options[np.arange(len(hands)), path[::-1]]


def clips(data):
    """Each clip in which a hand is seen."""
    with Path(data, "hands", "index.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    by_signer = defaultdict(list)
    with np.load(Path(data, "hands", "hands.npz")) as archive:
        for row in rows:
            by_signer[row["signer"]].append((row, archive[row["video_id"]].astype(np.float32)))
    for own in by_signer.values():
        aspect, width = _framing([clip for _, clip in own])
        for row, clip in own:
            hands = _sided((np.float32([*NECK, 0]) - clip) * np.float32([aspect, 1, aspect]) / np.float32(width))
            times = np.arange(len(hands), dtype=float)
            hands = np.stack([resample(times, hands[:, side], times, bridge=7) for side in (0, 1)], axis=1)
            if sign := trim_rest(hands):
                yield Clip(hands, sign, row["gloss"], row["variation"], row["signer"])
