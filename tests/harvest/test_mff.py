"""Needs the mff extra: `uv run --extra mff pytest tests/harvest/test_mff.py`."""

import json
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from harvest import Dictionary
from harvest.demo import CANVAS, perform
from harvest.drawing import draw
from harvest.encode import write_video
from harvest.mff.frames import FLOWS, SEGMENTS, SIZE, fused, read_clip

GLOSSES = ["RAIN", "HEART", "SKY"]
if not find_spec("timm"):
    pytest.skip("the mff extra is not installed", allow_module_level=True)


@pytest.fixture(autouse=True)
def tiny_backbone(monkeypatch):
    monkeypatch.setattr("harvest.mff.network.BACKBONE", "test_efficientnet")
    monkeypatch.setattr("harvest.mff.network.PRETRAINED", False)


def test_flow_tells_apart_clips_that_differ_only_in_direction(tmp_path):
    from harvest.mff.network import Backbone

    performance = perform(["RAIN"])
    pictures = [draw(CANVAS, *frame) for frame in zip(performance.body[20:36], performance.hands[20:36], strict=True)]
    write_video(tmp_path / "down.mp4", pictures, 25)
    clip = read_clip(tmp_path / "down.mp4")
    # The same middle frame, reached from above and from below.
    down, up = (np.tile(clip[order], (SEGMENTS, 1, 1, 1)) for order in (np.arange(4, 11), np.arange(10, 3, -1)))
    assert fused(down, FLOWS).shape == (SEGMENTS, 9, SIZE, SIZE)
    assert fused(down, FLOWS)[:, 4].mean() > 0 > fused(up, FLOWS)[:, 4].mean()
    for flows, differ in ((0, False), (FLOWS, True)):
        one, other = Backbone(flows)(np.stack([fused(down, flows), fused(up, flows)]))
        assert (np.abs(one - other).max() > 1e-3 * np.abs(one).max()) == differ


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mff")
    for gloss in GLOSSES:
        perform([gloss]).film(folder / "clips" / f"{gloss}.mp4")
    Dictionary(folder / "d").add(folder / "clips", workers=0)
    return folder


@pytest.mark.parametrize("ranker", ["mff", "mff-colour", "mff-pointwise"])
def test_each_variant_trains_resumes_and_ranks(harvest, clips, ranker):
    options = ["--dictionary", clips / "d", "--ranker", ranker]
    assert "has not been trained" in harvest("lookup", clips / "clips/SKY.mp4", *options)[2]
    assert harvest("dictionary", "train", *options, "--epochs", 10)[0] == 0
    assert "10 of 200 epochs were done" in harvest("dictionary", "train", *options, "--epochs", 200)[2]
    Path("q.csv").write_text("file,gloss\n" + "".join(f"{clips}/clips/{gloss}.mp4,{gloss}\n" for gloss in GLOSSES))
    assert json.loads(harvest("evaluate", "lookup", "q.csv", *options, "--json")[1])[0] == pytest.approx(
        {"measure": "top-1", "value": 1, "low": 1, "high": 1, "random": 1 / 3}
    )
