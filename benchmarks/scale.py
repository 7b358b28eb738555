"""Time and memory on large corpora: from tracks to out/, and for each small change after that.

python benchmarks/scale.py build FOLDER CORPUS... --hours 20     see large_corpus.py; its words come from the CORPUSes
python benchmarks/scale.py updates FOLDER CORPUS...              changes FOLDER, differently each time
python benchmarks/scale.py kills FOLDER CORPUS...                works on copies of FOLDER

Each time is that of a whole process. A pull is timed without Label Studio: its answers come from a file.
"""

import argparse
import gc
import json
import random
import shutil
import subprocess
import sys
import time
from collections import Counter, defaultdict
from contextlib import suppress
from datetime import UTC, datetime
from hashlib import sha256
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from unittest.mock import patch

import psutil

from harvest import Corpus, Reporter
from harvest.corpus import batches, guesses, segments, statuses, tasks, videos

HARVEST = [sys.executable, "-m", "harvest"]
LABELS, ANSWERS, CLIPS, CLIP_SIGNS = 5, 20, 12, 6
KILLS = 20


def measured(*command):
    """Wall seconds, CPU seconds, and the highest sum of memory in GiB over the process and its workers."""
    start, cpu, peak, family = time.perf_counter(), {}, 0, []
    process = psutil.Popen([*map(str, command)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    for turn in count():
        if process.poll() is not None:
            break
        with suppress(psutil.Error):
            family = family if turn % 10 else [process, *process.children()]  # finding them takes a while
            cpu |= {one.pid: sum(one.cpu_times()[:2]) for one in family}
            peak = max(peak, sum(one.memory_info().rss for one in family))
        time.sleep(0.05)
    if process.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed")
    return time.perf_counter() - start, sum(cpu.values()), peak / 2**30


def row(what, folder, *command):
    before = {path: path.stat().st_mtime_ns for path in folder.glob("out/*.eaf")}
    seconds, cpu, memory = measured(*command)
    now = [before.get(path) != path.stat().st_mtime_ns for path in folder.glob("out/*.eaf")]
    print(f"{what}: {seconds:.1f} s, {cpu:.1f} s of CPU, {memory:.2f} GiB; {sum(now)} of {len(now)} ELAN files written")
    return seconds


def build(folder, language, hours, minutes, faces):
    from large_corpus import add_tracks, make_dictionary

    labels = add_tracks(language, folder, hours, minutes, faces)
    make_dictionary(language, folder)
    row(f"{hours:g} hours from tracks to out/", folder, *HARVEST, "import", labels, "--corpus", folder)
    print(Corpus(folder).summary())


def changes(folder, language):
    """For each kind of change, the arguments of the Python process that makes it."""
    from large_corpus import gloss, write_labels

    store = Corpus(folder)._store
    held, turn = [video for video in videos.every(store) if video.duration > 60], len(batches.every(store))
    video, number = held[turn % len(held)], turn % len(held)
    _, signs = language.sign(language.text(number, round(video.duration / 60)), number, video.duration)
    labels = [(video.id, span.start, span.end, gloss(word)) for word, span in signs[len(signs) // 2 + turn :][:LABELS]]
    yield f"an import of {LABELS} labels", [*HARVEST, "import", write_labels(folder / f"{turn}.csv", labels)]

    status, answers = statuses.consensus(store).status, []
    for members in segments.clusters(store, "sign", 50 * turn * ANSWERS):
        if len(keys := [one.key for one in members if one.key not in status][:CLIPS]) > 1 and len(answers) < ANSWERS:
            suggested = Counter(one.suggestion for one in guesses.at(store, keys).values() if one.suggestion)
            tasks.save(store, task := f"{turn} {members[0].cluster}", keys)
            answers.append([task, max(suggested, key=suggested.get, default=f"NEW{members[0].cluster}")])
    (folder / "answers.json").write_text(json.dumps(answers))
    yield f"a pull of {len(answers)} answers", [sys.executable, __file__, "pull"]

    words = language.text(len(held) + turn, 1)[:CLIP_SIGNS]
    yield "one more clip", [*HARVEST, "run", language.write_clip(folder / f"clip{turn}.pose", words, turn)]


def pull(folder):
    """Each answer accepts all clips of its task, and types a gloss."""
    from annotate.labelstudio.client import RemoteAnswer, RemoteTask
    from harvest.review import pull
    from harvest.review.project import Project

    def answered(task, gloss):
        values = {"verdict": {"choices": ["accept"]}, "gloss": {"text": [gloss]}}
        answer = RemoteAnswer(1, 1, datetime.now(UTC), [{"from_name": k, "value": v} for k, v in values.items()])
        return RemoteTask(int(task.replace(" ", "0")), {"key": task}, [answer], True, 1, False)

    gc.set_threshold(50_000)  # as the command does
    remote = [answered(*answer) for answer in json.loads((folder / "answers.json").read_text())]
    studio = SimpleNamespace(tasks=lambda _: remote, users=lambda: {1: "reviewer"}, task_url=lambda *_: "")
    with Corpus(folder) as corpus:
        assert pull.pull(Project(corpus._store, studio, "file", 1), Reporter()).answers == len(remote)
        corpus.refresh()


def kills(folder, language, scratch):
    """An import, a pull and a clip are stored. The update that follows is killed, each time in a fresh copy."""
    waiting, folder = shutil.copytree(folder, scratch / "waiting"), scratch / "corpus"
    *labelling, (_, [*_, clip]) = changes(waiting, language)
    with Corpus(waiting) as corpus:
        with corpus._store.lock():  # so they leave the update to others
            for _, command in labelling:
                measured(*command, "--corpus", waiting)
        with patch.object(Corpus, "_update"):
            corpus.run(clip)
    update = [*HARVEST, "run", "--retry", "--corpus", folder]

    def result():
        seconds, *_ = measured(*update)
        found = {path: sha256(path.read_bytes()).digest() for path in folder.glob("out/**/*") if path.is_file()}
        shutil.rmtree(folder)
        return seconds, found

    shutil.copytree(waiting, folder)
    (seconds, unbroken), moments, killed, same = result(), random.Random(0), 0, 0
    while killed < KILLS:
        shutil.copytree(waiting, folder)
        with subprocess.Popen(update, stderr=subprocess.DEVNULL) as process:
            time.sleep(moments.uniform(0, seconds))
            process.kill()
        _, found = result()
        killed, same = killed + bool(process.returncode), same + bool(process.returncode and found == unbroken)
    print(f"{same} of {killed} killed updates, of {seconds:.1f} s each, ended with the same {len(unbroken)} files")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["build", "updates", "kills", "pull"])
    parser.add_argument("folders", type=Path, nargs="*")
    parser.add_argument("--corpus", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--hours", type=float, default=2)
    parser.add_argument("--minutes", type=int, default=10, help="of each video")
    parser.add_argument("--faces", action="store_true", help="they double the size of the tracks")
    parser.add_argument("--times", type=int, default=5, help="how often each change is made")
    options = parser.parse_args()
    if options.what == "pull":
        return pull(options.corpus)
    from large_corpus import Language

    folder, language = options.folders[0], Language(options.folders[1:])
    if options.what == "build":
        return build(folder, language, options.hours, options.minutes, options.faces)
    if options.what == "kills":
        with TemporaryDirectory() as scratch:
            return kills(folder, language, Path(scratch))
    times = defaultdict(list)
    for _ in range(options.times):
        for what, command in changes(folder, language):
            times[what].append(row(what, folder, *command, "--corpus", folder))
    for what, seconds in times.items():
        print(f"{what}: median {median(seconds):.1f} s, from {min(seconds):.1f} to {max(seconds):.1f}")


if __name__ == "__main__":
    main()
