"""All rankers on the same queries, and whether fusing Motion Fused Frames with keypoints helps.

uv run --extra mff benchmarks/rankers.py DICTIONARY QUERIES.csv
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from annotate.labels import table_labels
from harvest import Dictionary
from harvest.dictionary.scoring import score_lookup


def main():
    dictionary, table = Dictionary(sys.argv[1]), Path(sys.argv[2])
    glosses = {table.parent / label.source: label.gloss for label in table_labels(table)}
    lexicon, rankings = dictionary.lexicon(), {}

    def report(name, found):
        figures = {f.measure: f.value for f in score_lookup(lexicon, [(g, found.get(p)) for p, g in glosses.items()])}
        print(name, *(f"{measure} {figures[measure]:.3f}" for measure in ("top-1", "top-20", "NDCG@20")), flush=True)

    for name in ("mff", "mff-colour", "mff-pointwise", "keypoints"):
        if name != "keypoints":
            dictionary.train(name)
        answers = dictionary._rank(lexicon, list(glosses), name, None)
        report(name, rankings.setdefault(name, {path: one[1] for path, one in answers if isinstance(one, tuple)}))
    for weight in (0.25, 1):
        fused = {}
        for path, ours in rankings["keypoints"].items():
            scores = np.log(ours.chances + 1e-12) + weight * np.log(rankings["mff"][path].chances + 1e-12)
            fused[path] = replace(ours, order=ours.order[np.argsort(-scores[ours.order])])
        report(f"fused at {weight}", fused)


if __name__ == "__main__":
    main()
