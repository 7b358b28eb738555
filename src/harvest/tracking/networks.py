"""MediaPipe's networks on OpenVINO: a region of a picture in, points in the picture's pixels out."""

import sys
import threading
import zlib
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files

import cv2
import numpy as np
import platformdirs

from harvest.files import write
from harvest.tracking import VERSION, regions
from harvest.tracking.regions import Region
from segment.track import BODY_POINTS, SHOULDERS, Array

# Importing OpenVINO sends a usage event, unless this module cannot be imported.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
import openvino as ov  # noqa: E402

# MediaPipe asks for 0.5. We only look where the body or the neighbouring frames put a hand, so we can ask
# for less, and keep the hands that movement blurs.
HAND_PRESENCE = 0.3
PROCESSOR = ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")

ANCHORS = np.concatenate(
    [
        np.repeat((np.mgrid[:grid, :grid][::-1].reshape(2, -1).T + 0.5) * 224 / grid, per_cell, axis=0)
        for grid, per_cell in ((28, 2), (14, 2), (7, 6))
    ]
).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Body:
    points: Array  # (33, 3)
    visibility: Array  # (33,)
    region: Region  # where to look next

    @cached_property
    def neck(self) -> Array:
        return self.points[SHOULDERS, :2].mean(axis=0)

    @cached_property
    def scale(self) -> float:
        """The shoulder width in pixels, or what it would be if a person seen from the side turned to us."""
        left, right = self.points[SHOULDERS, :2]
        return max(float(np.linalg.norm(left - right)), 0.15 * self.region.side, 1.0)


@dataclass(frozen=True, eq=False)
class SeenHand:
    points: Array  # (21, 3)
    world: Array  # (21, 3)
    region: Region


@dataclass(frozen=True, eq=False)
class Detection:
    head: Array  # (2,)
    logit: float
    region: Region


def _chance(logits: Array) -> Array:
    return (1 + np.tanh(logits / 2)) / 2


def _compiled(name: str, outputs: list[str], signed: bool) -> ov.CompiledModel:
    """Compiled once for this processor, and kept in the user's cache."""
    core, settings = ov.Core(), {"INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False}
    made_for = [VERSION, outputs, ov.get_version(), *(core.get_property("CPU", fact) for fact in PROCESSOR)]
    kept = platformdirs.user_cache_path("sign-harvest") / "networks" / f"{name}.{zlib.crc32(repr(made_for).encode()):x}"
    with suppress(OSError, RuntimeError):
        return core.import_model(kept.read_bytes(), "CPU", settings)
    whole = core.read_model(str(files("harvest.tracking") / "mediapipe" / f"{name}.tflite"))
    # Outputs that are not asked for, such as the segmentation mask, are cut from the graph.
    steps = ov.preprocess.PrePostProcessor(ov.Model([whole.output(o) for o in outputs], whole.get_parameters()))
    steps.input().tensor().set_element_type(ov.Type.u8)
    pixels = steps.input().preprocess().convert_element_type(ov.Type.f32)
    pixels.mean(127.5).scale(127.5) if signed else pixels.scale(255.0)
    compiled = core.compile_model(steps.build(), "CPU", settings)
    with suppress(OSError):  # a cluster's nodes may have no home to write to
        write(kept, compiled.export_model().getvalue())
    return compiled


class Network:
    def __init__(self, name: str, outputs: list[str], *, signed: bool = False, border: int = cv2.BORDER_REPLICATE):
        self._request = _compiled(name, outputs, signed).create_infer_request()
        self._input = self._request.get_input_tensor().data[0]
        self._border = border

    def __call__(self, image: Array, region: Region) -> list[Array]:
        region.crop(image, self._input, self._border)
        return [output.ravel() for output in self._request.infer().to_tuple()]


class Networks:
    """Holds nothing from one call to the next, so nothing leaks between videos. For one thread."""

    def __init__(self) -> None:
        self._detector = Network("pose_detection", ["Identity", "Identity_1"], signed=True, border=cv2.BORDER_CONSTANT)
        self._body = Network("pose_landmark_full", ["Identity", "Identity_1"])
        self._recrop = Network("hand_recrop", ["output_crop"], border=cv2.BORDER_CONSTANT)
        self._hand = Network("hand_landmark_full", ["Identity", "Identity_1", "Identity_3"])
        self._face = Network("face_landmark", ["conv2d_21", "conv2d_31"])

    def people(self, image: Array, region: Region) -> list[Detection]:
        offsets, logits = self._detector(image, region)
        kept = np.flatnonzero(logits >= 0)
        kept = kept[np.argsort(-logits[kept], kind="stable")]
        raw, weights = offsets.reshape(-1, 6, 2)[kept], _chance(logits[kept])
        points, sizes = raw[:, [0, 2, 3]] + ANCHORS[kept, None], raw[:, 1]
        low, high = points[:, 0] - sizes / 2, points[:, 0] + sizes / 2
        found, left = [], np.ones(len(kept), dtype=bool)
        while left.any():  # weighted non-maximum suppression
            best = int(left.argmax())
            shared = (np.minimum(high, high[best]) - np.maximum(low, low[best])).clip(0).prod(axis=1)
            same = left & (shared > 0.3 * (sizes.prod(axis=1) + sizes[best].prod() - shared))
            same[best] = True
            head, centre, top = region.to_picture(np.average(points[same], axis=0, weights=weights[same]), 224)
            found.append(Detection(head, float(logits[kept[best]]), regions.around_body(centre, top)))
            left &= ~same
        return found

    def body(self, image: Array, region: Region) -> Body | None:
        raw, presence = self._body(image, region)
        if presence[0] < 0.5:
            return None
        raw = raw.reshape(-1, 5)
        points = region.to_picture(raw[:, :3], 256)
        return Body(points[:BODY_POINTS], _chance(raw[:BODY_POINTS, 3]), regions.around_body(points[33], points[34]))

    def recrop(self, image: Array, region: Region) -> Region:
        [raw] = self._recrop(image, region)
        return regions.from_recrop(*region.to_picture(raw.reshape(2, 2), 256))

    def hand(self, image: Array, region: Region) -> SeenHand | None:
        raw, presence, world = self._hand(image, region)
        if presence[0] < HAND_PRESENCE:
            return None
        points = region.to_picture(raw.reshape(-1, 3), 224)
        points[:, 2] /= 0.4
        return SeenHand(points, region.unturn(world.reshape(-1, 3)), regions.around_hand(points))

    def face(self, image: Array, region: Region) -> Array | None:
        raw, presence = self._face(image, region)
        return region.to_picture(raw.reshape(-1, 3), 192) if presence[0] >= 0 else None


_of_thread = threading.local()


def networks() -> Networks:
    """Each thread has its own: a Dask worker may run several."""
    if not hasattr(_of_thread, "networks"):
        cv2.setNumThreads(1)
        _of_thread.networks = Networks()
    made: Networks = _of_thread.networks
    return made
