"""Clusters of signs."""

import numpy as np

from cluster import linkage, methods, neighbours, sweep
from cluster.constraints import Constraints, enforce, follow
from cluster.methods import NOISE
from cluster.neighbours import VectorSpace
from cluster.sweep import Clustering, Setting
from cluster.vectors import as_single, group_sums, pair_similarities
from segment.blocks import in_blocks
from segment.layers import unit
from segment.track import Array

NEIGHBOURS, LINKED, SMOOTHED = 32, 12, 3  # how many each sign has, is linked to, and is drawn towards
SWEEP = [
    *(Setting("linkage", radius) for radius in (0.2, 0.25, 0.3, 0.35, 0.4)),
    *(Setting("grouping", radius) for radius in (0.2, 0.3, 0.4, 0.5)),
    *(Setting("dbscan", radius, least) for radius in (0.2, 0.3, 0.4) for least in (2, 3, 5)),
]
PAPER = Setting("grouping", 0.5)
ALONE = 0.2  # the silhouette that a sign must beat to be better off in a cluster, since most signs occur once
TOLERANCE = 0.1  # the silhouette peaks a little before the clusters are best: it likes a sign split by signer
DRAWN = 0.25  # about what smoothing takes off a distance; a member that needed more is let go again
CROWDED, MOST_CROWDED = 0.7, 0.1  # how much crowding above the usual counts; more than this is a common sign
BAND = 0.1  # estimated purities this close count as equal
VERY_MANY = 100_000  # signs: more are linked in half precision, and not compared with the paper's methods


def cluster_signs(
    vectors: Array,
    signers: Array,
    setting: Setting | None = None,
    known: Constraints | None = None,
    *,
    durations: Array | None = None,
    minor: Array | None = None,
    swept: bool = True,
) -> Clustering:
    """Cluster unit vectors by `setting`, or by the best of a sweep.

    The purest clusters come first, and among those the ones with most signers and members. Time and memory grow in
    step with the signs.

    Parameters
    ----------
    vectors : (signs, dimensions)
        From `segment.embedding`. They may be in half precision.
    signers : (signs,)
        A number for each sign's signer.
    setting
        None leaves the choice to the sweep.
    known
        What people have decided.
    durations : (signs,)
        In seconds.
    minor : (signs,), bool
        Pointing and fingerspelling. A cluster with a third or more of these comes last, since many points are missed.
    swept
        Whether other settings are tried and scored too. If not, `setting` must be given.

    Examples
    --------
    >>> cluster_signs(np.eye(8, dtype=np.float32)[[0, 1, 0, 2, 0]], np.zeros(5, int)).labels.tolist()
    [0, -1, 0, -1, 0]
    """
    space, ones, known = VectorSpace(vectors), np.ones(len(vectors), dtype=int), known or Constraints()
    others, distances = neighbours.nearest(space, NEIGHBOURS)
    swept_over = [tried for tried in SWEEP if swept and (tried.method == "linkage" or space.size <= VERY_MANY)]
    settings = sweep.to_try(swept_over, setting or (swept_over or [PAPER])[0], space.size)
    found = _by_linkage(vectors, others, distances, settings, known) | _on_graph(others, distances, settings)
    results = {tried: found[tried] for tried in settings}
    trials = sweep.assess(space, others, ones, results, ALONE) if swept else []
    # The paper's two methods are swept for comparison: at their best they fall well short of linkage.
    chosen = setting or sweep.choose([trial for trial in trials if trial.setting.method == "linkage"], TOLERANCE)
    labels = results[chosen]
    if chosen.method == "linkage":
        labels = methods.renumber(np.where(spreads(vectors, labels) > chosen.radius + DRAWN, NOISE, labels), ones)
    labels = obeying(labels, vectors, chosen, known)

    spread, crowding = spreads(vectors, labels), _crowding(distances)
    size = np.bincount(labels[labels != NOISE])
    # Tight clusters are purer, and so are those that stand apart: transitions and slack hands resemble everything.
    purity = 0.12 * np.log(size) - 0.2 * (size == 2) - sweep.cluster_means(labels, 2.5 * spread + 1.5 * crowding)
    # Chance makes few clusters of a dozen, and few whose members last equally long.
    purity += 0.15 * np.log(np.minimum(size, 12))
    if durations is not None:
        lengths = np.log(durations)
        purity -= 0.5 * np.sqrt(
            (sweep.cluster_means(labels, lengths**2) - sweep.cluster_means(labels, lengths) ** 2).clip(0)
        )
    plain = sweep.cluster_means(labels, np.zeros(len(labels)) if minor is None else minor) < 1 / 3
    order = np.lexsort((purity, size, sweep.cluster_variety(labels, signers), np.floor(purity / BAND), plain))
    trials = sweep.with_result(trials, chosen, labels)
    return Clustering(sweep.ranked(labels, np.argsort(order)), spread, chosen, trials, (others, distances))


def obeying(labels: Array, vectors: Array, setting: Setting, known: Constraints) -> Array:
    """The clusters `labels` (signs,) that `setting` made of `vectors` (signs, dimensions), as people have decided."""
    return enforce(follow(labels, vectors, known, setting.radius + DRAWN), known)


def _by_linkage(
    vectors: Array, others: Array, distances: Array, settings: list[Setting], known: Constraints
) -> dict[Setting, Array]:
    own = [tried for tried in settings if tried.method == "linkage"]
    smoothed, ones = _smoothed(vectors, others, distances), np.ones(len(vectors), dtype=int)
    signs, near = np.arange(len(vectors), dtype=np.int32)[:, None], others[:, :LINKED]
    links = np.stack(np.broadcast_arrays(signs, near), axis=-1)[near >= 0]
    merged, heights = linkage.merges(smoothed, links, max((t.radius for t in own), default=0), known.apart, copy=False)
    return {t: methods.renumber(linkage.components(len(vectors), merged[heights <= t.radius]), ones) for t in own}


def _on_graph(others: Array, distances: Array, settings: list[Setting]) -> dict[Setting, Array]:
    own = [tried for tried in settings if tried.method != "linkage"]
    graph = neighbours.graph(others, distances, max((t.radius for t in own), default=0) + methods.SLACK)
    return {tried: tried.apply(graph, np.ones(len(others), dtype=int)) for tried in own}


def _crowding(distances: Array) -> Array:
    """Each sign's mean similarity to the further half of its neighbours, which are mostly other signs."""
    further = distances[:, NEIGHBOURS // 2 :]
    return np.asarray(np.where(np.isfinite(further), 1 - further, 0).sum(axis=1) / (NEIGHBOURS // 2))


def _smoothed(vectors: Array, others: Array, distances: Array) -> Array:
    """Each sign moves towards its close neighbours, which evens out what is peculiar to one production.

    One that resembles many others gets shorter, so that it must be more alike to join; a distinctive one gets longer.
    """
    crowding = _crowding(distances)
    lengths = 1 - CROWDED * np.minimum(crowding - np.median(crowding if len(crowding) else 0), MOST_CROWDED)
    smoothed = np.empty(vectors.shape, np.float32 if len(vectors) <= VERY_MANY else np.float16)
    for block in in_blocks(len(vectors)):
        drawn = as_single(vectors[block])
        for rank in range(min(SMOOTHED, others.shape[1])):
            drawn = drawn + (1 - distances[block, rank, None]).clip(0) ** 2 * as_single(vectors[others[block, rank]])
        smoothed[block] = unit(drawn) * lengths[block, None]
    return smoothed


def spreads(vectors: Array, labels: Array) -> Array:
    """(signs,): each one's mean distance to the others in its cluster, or NaN if it is in none."""
    sums = group_sums(vectors, labels + 1, labels.max(initial=0) + 2)
    together = pair_similarities(vectors, np.column_stack([np.arange(len(labels)), labels + 1]), sums) - 1
    size = np.bincount(labels + 1)[labels + 1]
    return np.where(labels == NOISE, np.nan, 1 - together / np.maximum(size - 1, 1))
