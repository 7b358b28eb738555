"""All pairs of real phonemes: our weighted kernel against rapidfuzz's unit-cost cdist, each on one thread.

uv run benchmarks/levenshtein.py CORPUS
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
from common import least
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from cluster.levenshtein import CodeSpace
from harvest.corpus import segments
from harvest.corpus.store import Store
from segment.phonemes import substitution_costs


def ours(codes):
    return CodeSpace(codes, substitution_costs()).distances(np.arange(len(codes)))


_, _, every = segments.features(Store(Path(sys.argv[1]), create=False), "phoneme", list)
for codes in (every[:1500], every[:8000]):
    calls = partial(ours, codes), partial(cdist, codes, codes, scorer=Levenshtein.distance)
    weighted, unit = (least(call) for call in calls)
    print(f"{len(codes)} phonemes: {weighted * 1000:.0f} ms, {weighted / unit:.1f}x the time of rapidfuzz")
