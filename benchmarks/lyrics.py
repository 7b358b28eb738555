"""How often a sign cluster of the chorus has its sung word among its first three hints.

uv run benchmarks/lyrics.py CORPUS     of songs that have NAME.signs.csv and NAME.repeats.csv beside them
"""

import sys
from collections import Counter, defaultdict
from pathlib import Path

from annotate.labels import table_labels
from harvest import Corpus
from segment.track import Span

corpus = Corpus(sys.argv[1], create=False)
glosses, in_chorus = defaultdict(Counter), Counter()
for source, signs in corpus.segments().query("level == 'sign'").dropna(subset="cluster").groupby("source"):
    labels, parts = (table_labels(Path(source).with_suffix(f".{kind}.csv")) for kind in ("signs", "repeats"))
    for cluster, span in zip(signs.cluster, map(Span, signs.start, signs.end), strict=True):
        glosses[cluster][max(labels, key=lambda label, span=span: label.span.overlap(span)).gloss] += 1
        in_chorus[cluster] += any(part.gloss == "chorus" and part.span.overlap(span) for part in parts)
hints = corpus.table("suggestions").query("`from` == 'lyrics' and place <= 3").groupby("cluster").suggestion.agg(set)
chorus = [cluster for cluster, found in glosses.items() if in_chorus[cluster] > found.total() / 2]
right = sum(glosses[cluster].most_common(1)[0][0] in hints.get(cluster, ()) for cluster in chorus)
print(f"{right} of {len(chorus)} clusters that lie mostly in the chorus")
