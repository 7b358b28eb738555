"""Every command and the Python API, on small and large inputs. For the pages, see browser.py.

uv run benchmarks/interfaces.py DATA LARGE     LARGE is a corpus from scale.py; it is copied

Each time is that of a whole process, unless it says "warm". A run stands beside the time to track the same input.
"""

import argparse
import csv
import shutil
import sys
import tempfile
from pathlib import Path

import httpx
import numpy as np
from common import HARVEST, least, looped, timed, warm_lookup
from playwright.sync_api import sync_playwright

from annotate.labelstudio.client import Studio
from annotate.tables import write_csv
from harvest import Corpus, Dictionary
from harvest.corpus.settings import PROJECTS

CLIPS = 50


class Table:
    """Seconds by what was done, and then by its input."""

    def __init__(self):
        self.rows = {}

    def row(self, what, name, seconds):
        self.rows.setdefault(what, {})[name] = seconds
        print(f"{what}, {name}: {seconds:.2f} s", file=sys.stderr, flush=True)

    def command(self, words, name, *arguments):
        self.row(f"`{words}`", name, timed(*HARVEST, *words.split(), *arguments))

    def show(self):
        """A table for each set of inputs."""
        for names in dict.fromkeys(tuple(row) for row in self.rows.values()):
            print(f"\n| seconds | {' | '.join(names)} |\n|{'---|' * (len(names) + 1)}")
            for what, row in self.rows.items():
                if tuple(row) == names:
                    print(f"| {what} | {' | '.join(f'{row[name]:.{1 + (row[name] < 1)}f}' for name in names)} |")


def inputs(data, work):
    (work / "clips").mkdir(parents=True, exist_ok=True)
    for clip in sorted(data.glob("isolated/queries/*"))[:CLIPS]:
        shutil.copy(clip, work / "clips")
    return {
        "3 seconds": looped(sorted(data.glob("speed/*")), work / "clip.mp4", 3, (640, 360)),
        f"{CLIPS} short clips": work / "clips",
        "30 seconds at 1080p60": looped(data.glob("songs/*a.mp4"), work / "song-1080.mp4", 30, (1920, 1080), 60),
        "the lesson, 7 minutes": data / "continuous/lesson.mp4",
    }


def building(table, sources, scratch):
    timed(*HARVEST, "demo", "--corpus", scratch / "warm")  # compiles the kernels and networks
    table.command("demo", "once", "--corpus", scratch / "demo")
    for name, source in sources.items():
        table.command("track", name, source, "--out", scratch / "poses")
        table.command("run", name, source, "--corpus", scratch / name)
        table.row("`run` again", name, timed(*HARVEST, "run", source, "--corpus", scratch / name))


def first_rows(path, count):
    with path.open(encoding="utf-8") as file:
        return [row | {"file": (path.parent / row["file"]).absolute()} for row in csv.DictReader(file)][:count]


def as_table(path, rows):
    path.write_bytes(write_csv(list(rows[0]), [row.values() for row in rows]))
    return path


def dictionaries(table, data, clip, scratch):
    """The large one has each of 50 clips under sixty glosses."""
    rows = first_rows(data / "isolated/dictionary.csv", CLIPS)
    many = [row | {"gloss": f"{row['gloss']}{copy or ''}"} for copy in range(60) for row in rows]
    for name, listed in {"10 entries": rows[:10], "3,000 entries": many}.items():
        where = "--dictionary", scratch / name
        table.command("dictionary add", name, as_table(scratch / "signs.csv", listed), *where)
        table.command("dictionary list", name, *where)
        table.command("lookup", name, clip, *where)
        table.row("`Dictionary.lookup`, warm", name, least(lambda where=where: Dictionary(where[1]).lookup([clip])))
        table.row("the look-up page, warm", name, warm_lookup(clip, *where))
        table.command("evaluate lookup", name, as_table(scratch / "queries.csv", rows[:10]), *where)
        table.command("dictionary rename", name, rows[0]["gloss"], "RENAMED", *where)
        table.command("dictionary remove", name, "RENAMED", *where)


def using(table, name, folder, clip, scratch):
    """The labels are 30 signs in a row, moved a little, with their clusters for glosses."""
    where, labels, corpus = ("--corpus", folder), scratch / "labels.csv", Corpus(folder)
    table.row("`run` of one more clip", name, timed(*HARVEST, "run", clip, *where))
    table.row("`search` by example", name, timed(*HARVEST, "search", clip, *where))
    signs = corpus.table("signs")
    signs = signs[len(signs) // 2 :][:30].eval("start = start + 0.01")
    labels.write_bytes(signs[["video", "start", "end"]].assign(gloss=signs.cluster.fillna(0)).to_csv().encode())
    for what in ("signs", "clusters", "phrases"):
        table.command(f"evaluate {what}", name, labels, *where)
    table.command("import", name, labels, *where)
    table.command("evaluate glosses", name, labels, *where)
    for words in ("search --gloss *1*", "frequencies", "collocations", "durations", "signers", "history"):
        table.command(words, name, *where)
    for kind in ("eaf", "csv", "sigml"):
        table.command(f"export {kind}", name, *where)
    calls = {'table("signs")': lambda: corpus.table("signs"), "segments": corpus.segments, "summary": corpus.summary}
    for what, call in (calls | {"refresh": corpus.refresh}).items():
        table.row(f"`Corpus.{what}`, warm", name, least(call, 2))
    table.command("undo", name, *where)


def starting_over(table, name, folder, clip):
    """These take as long as the corpus or its data set is large."""
    for words in ("export pose", "export dataset", "cluster"):
        table.command(words, name, "--corpus", folder)
    table.command("remove", name, clip, "--yes", "--corpus", folder)


def reviewing(table, name, folder):
    """Each pull takes in 20 answers."""
    where, corpus = ("--corpus", folder), Corpus(folder)
    try:
        table.command("review start", name, *where)
        table.command("review add-user", name, "second@sign-harvest.invalid", *where)
        _, login = corpus.review.start()
        api = httpx.Client(base_url=login.url, headers={"Authorization": f"Token {login.token}"}, trust_env=False)
        accept = {"from_name": "verdict", "to_name": "cluster", "type": "choices", "value": {"choices": ["accept"]}}
        table.command("review push --count 20", name, *where)
        for task in Studio(login.url, login.token).tasks(PROJECTS.get(corpus._store)["managed"]):
            api.post(f"/api/tasks/{task.id}/annotations/", json={"result": [accept]}).raise_for_status()
        table.command("review pull", name, *where)
    finally:
        table.command("review stop", name, *where)


def opening(table, name, folder):
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet).new_page()
        table.row("the report opens", name, least(lambda: page.goto((folder / "out/report.html").as_uri())))
    for what, words in {"`--help`": ["--help"], "`status`": ["status", "--corpus", folder]}.items():
        table.row(what, name, np.median([timed(*HARVEST, *words) for _ in range(5)]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("large", type=Path)
    parser.add_argument("--work", type=Path, help="a folder in which to keep the inputs for another run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch, data = Path(folder), options.data
        sources, table = inputs(data, options.work or scratch), Table()
        building(table, sources, scratch)
        dictionaries(table, data, sources["3 seconds"], scratch)
        large = shutil.copytree(options.large, scratch / "large")
        lesson = scratch / "the lesson, 7 minutes"
        for name, corpus in {"the lesson": lesson, options.large.name: large}.items():
            opening(table, name, corpus)
            reviewing(table, name, corpus)
            using(table, name, corpus, sources["3 seconds"], scratch)
        starting_over(table, "the lesson", lesson, sources["3 seconds"])
        table.show()


if __name__ == "__main__":
    main()
