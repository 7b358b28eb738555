"""A command loads only the large libraries that it uses, since each takes up to a second."""

import json
import subprocess
import sys

import pytest
from support import encode, pattern, pose_file

from harvest import Corpus
from harvest.demo import example_signs

MEDIA = {"av", "cv2"}
ANALYSIS = {"jinja2", "numba", "numpy", "scipy.ndimage", "scipy.special", "sklearn"} | MEDIA
LARGE = ANALYSIS | {"distributed", "httpx", "label_studio_sdk", "openpyxl", "openvino", "starlette", "torch", "yt_dlp"}
LARGE |= {"pandas"}
USED = {
    "--help": set(),
    "status": set(),
    "review stop": {"httpx", "numpy"} | MEDIA,
    "track nobody.mp4 --out poses": {"numpy"} | MEDIA,
    "search --gloss SUN": {"numpy", "pandas"},
    "frequencies": {"numpy", "pandas"},
    "dictionary list": {"numpy", "pandas"},
    "lookup talk.pose": {"numpy", "pandas", "scipy.ndimage", "scipy.special"} | MEDIA,
    "export sigml": ANALYSIS,
    "import labels.csv": ANALYSIS | {"pandas"},  # scikit-learn loads it, to cluster a small corpus anew
    "run talk.pose --corpus new": ANALYSIS | {"pandas"},
}
LOADED = """
import atexit, json, sys
atexit.register(lambda: print(json.dumps(list(sys.modules))))
from harvest.cli import main
main()
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("imports")
    pose_file(folder / "talk.pose", "SUN RISE")
    encode(folder / "nobody.mp4", pattern(2))
    (folder / "labels.csv").write_text("source,start,end,gloss\ntalk,0.8,1.4,SUN\n")
    with Corpus(folder / "corpus") as corpus:
        corpus.dictionary().add(example_signs(folder / "signs"), workers=0)
        corpus.run(folder / "talk.pose")
    return folder


@pytest.mark.parametrize("command", USED)
def test_a_command_loads_no_large_library_that_it_does_not_use(folder, command):
    done = subprocess.run(
        [sys.executable, "-c", LOADED, *command.split()], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True
    )
    assert done.returncode == 0, done.stderr
    assert LARGE.intersection(json.loads(done.stdout.splitlines()[-1])) - USED[command] == set()
