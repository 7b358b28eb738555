"""Our landmark search against usearch and Faiss: each sign's nearest others, on one thread.

uv run --with usearch --with faiss-cpu benchmarks/neighbours.py CORPUS
"""

import sys
import time
from pathlib import Path

import faiss
import numpy as np
from threadpoolctl import threadpool_limits
from usearch.index import Index

from cluster import neighbours
from cluster.signs import NEIGHBOURS
from harvest.corpus import segments
from harvest.corpus.features import vectors_of
from harvest.corpus.store import Store

CHECKED = 500  # signs, whose true neighbours are found by comparing them with all


def landmarks(vectors):
    return neighbours.nearest(neighbours.VectorSpace(vectors), NEIGHBOURS)[0]


def usearch_graph(vectors):
    index = Index(ndim=vectors.shape[1], metric="ip", dtype="f16")
    index.add(np.arange(len(vectors)), vectors, threads=1)
    return index.search(vectors, NEIGHBOURS + 1, threads=1).keys


def faiss_lists(vectors):
    """With as many lists as we have landmarks."""
    lists = round(neighbours.LANDMARKS * len(vectors) ** 0.5)
    index = faiss.index_factory(vectors.shape[1], f"IVF{lists},Flat", faiss.METRIC_INNER_PRODUCT)
    index.train(vectors)
    index.add(vectors)
    index.nprobe = neighbours.ASKED
    return index.search(vectors, NEIGHBOURS + 1)[1]


if __name__ == "__main__":
    _, _, vectors = segments.features(Store(Path(sys.argv[1]), create=False), "sign", vectors_of)
    checked = np.random.default_rng(0).permutation(len(vectors))[:CHECKED]
    true = np.argsort(-(vectors[checked] @ vectors.T), axis=1)[:, 1 : NEIGHBOURS + 1]
    landmarks(vectors[:100])  # loads the kernels
    with threadpool_limits(1):
        for search in (landmarks, usearch_graph, faiss_lists):
            start, found, end = time.perf_counter(), search(vectors), time.perf_counter()
            recall = np.mean([np.isin(wanted, found[sign]).mean() for sign, wanted in zip(checked, true, strict=True)])
            print(f"{search.__name__}: {end - start:.1f} s for {len(vectors):,} signs, recall {recall:.3f}")
