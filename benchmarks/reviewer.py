"""How many signs a reviewer confirms in 50 tasks, over five rounds of ten.

python benchmarks/reviewer.py CORPUS LABELS.csv     works on a copy of the corpus, which holds one video

The reviewer is simulated from people's labels. It accepts the gloss that most clips show, strikes out the
others, and rejects a task in which no two agree and none has the gloss that is asked about. A sign that we cut in
two counts once. The tasks come from the queue and the answers go to the merge, without Label Studio in between.
"""

import shutil
import sys
import tempfile
from collections import Counter
from itertools import islice
from pathlib import Path
from unittest.mock import patch

from annotate.labels import table_labels
from harvest import Corpus
from harvest.analysis.update import analyse
from harvest.corpus import statuses
from harvest.review.queue import ranked_tasks

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from reviewing import answer


def without_out():
    """While this holds, a corpus is analysed, but its files and clips are not written."""
    return patch("harvest.pipeline.update", lambda store, workers, reporter, *_: analyse(store, workers, reporter))


def review(corpus, labels):
    def label_of(key):
        best = max(labels, key=lambda label: label.span.overlap(key.span))
        return best if best.span.overlap(key.span) > key.span.duration / 2 and best.gloss != "nnn" else None

    store, asked = corpus._store, 0
    for done in range(10, 60, 10):
        for task in list(islice(ranked_tasks(store, "sign", statuses.consensus(store), ()), 10)):
            true = {member.key: getattr(label_of(member.key), "gloss", None) for member in task.members}
            counts = Counter(filter(None, true.values()))
            gloss = max(counts, key=lambda gloss: (counts[gloss], gloss == task.gloss), default="")
            gloss = gloss if counts[gloss] > 1 else task.gloss
            answer(store, task, [key for key in true if true[key] == gloss], gloss)
            asked += bool(task.gloss)
        corpus.refresh()
        accepted = [key for key, status in statuses.consensus(store).status.items() if status.confirmed]
        signs = len(set(map(label_of, accepted)))
        print(f"{done} tasks, {asked} about a gloss: {len(accepted)} segments accepted, {signs} true signs")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, without_out():
        copy = shutil.copytree(sys.argv[1], Path(scratch, "corpus"), ignore=shutil.ignore_patterns("labelstudio"))
        with Corpus(copy) as opened:
            opened.refresh()
            review(opened, table_labels(Path(sys.argv[2])))
