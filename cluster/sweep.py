"""Trying many settings, and choosing one for the user."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from scipy.sparse import csr_array

from cluster import methods
from cluster.methods import NOISE
from cluster.neighbours import Space
from cluster.silhouette import silhouettes
from segment.errors import HarvestError, check_choice
from segment.track import Array

Method = Literal["grouping", "dbscan", "linkage"]

LARGEST_SHARE = 0.2  # of all segments: a larger cluster has swallowed others
DBSCAN_UP_TO = 12_000  # items: scikit-learn visits each one in Python, for every setting
SMALL = 24  # segments: in a small corpus, one sign may rightly be a large share


@dataclass(frozen=True)
class Setting:
    """A clustering method with its parameters.

    Examples
    --------
    >>> print(Setting("dbscan", 0.3, min_samples=2))
    dbscan at radius 0.3, min_samples 2
    """

    method: Method
    radius: float  # the paper's similarity threshold is 1 - radius
    min_samples: int | None = None  # for DBSCAN

    def __post_init__(self) -> None:
        check_choice("the method", self.method, get_args(Method))
        if not 0 <= self.radius <= 1:
            raise HarvestError(f"the radius must be between 0 and 1, not {self.radius}")
        if self.min_samples is not None and self.min_samples < 1:
            raise HarvestError(f"min_samples must be at least 1, not {self.min_samples}")

    def __str__(self) -> str:
        extra = f", min_samples {self.min_samples}" if self.min_samples else ""
        return f"{self.method} at radius {self.radius:g}{extra}"

    def apply(self, graph: csr_array, weights: Array) -> Array:
        """Each item's cluster by DBSCAN or by grouping. See `cluster.methods.grouping`."""
        if self.method == "dbscan":
            return methods.dbscan(graph, weights, self.radius, self.min_samples or 2)
        return methods.grouping(graph, weights, self.radius)


@dataclass(frozen=True)
class Trial:
    """What one setting of a sweep gave."""

    setting: Setting
    clusters: int
    mean_size: float
    clustered: float  # the share of the segments that are in a cluster
    largest: float  # and in the largest one
    silhouette: float | None
    merit: float  # the silhouette gained over all items, noise too: leaving nearly all out must not win

    @property
    def degenerate(self) -> bool:
        """Whether it has too few clusters for a silhouette, or one that has swallowed others."""
        size = self.largest * self.clusters * self.mean_size / max(self.clustered, 1e-9)
        return self.silhouette is None or (self.largest > LARGEST_SHARE and size > SMALL)


@dataclass(frozen=True, eq=False)
class Clustering:
    """The clusters of one level, and the sweep that led to them."""

    labels: Array  # for each segment: its cluster's place in the review queue, from 0, or NOISE
    spread: Array  # for each segment: its mean distance to the others in its cluster
    chosen: Setting
    trials: list[Trial]
    neighbours: tuple[Array, Array] | None = None  # of each segment, where phrase matching can use them


def to_try(sweep: list[Setting], wanted: Setting, items: int) -> list[Setting]:
    """The `sweep`, and the setting that is `wanted`. Among very many items, DBSCAN runs only if it is wanted."""
    return list(dict.fromkeys([*(one for one in sweep if one.method != "dbscan" or items <= DBSCAN_UP_TO), wanted]))


def assess(
    space: Space, others: Array, weights: Array, results: dict[Setting, Array], alone: float = 0.0
) -> list[Trial]:
    """Describe and score what each setting gave.

    Parameters
    ----------
    space, others
        The items, and each one's nearest others (items, neighbours).
    weights : (items,)
        How many segments each item stands for.
    results
        For each setting, each item's cluster (items,).
    alone
        The silhouette that an item in no cluster is credited with.
    """
    trials = []
    for (setting, labels), score in zip(results.items(), silhouettes(space, [*results.values()], others), strict=True):
        merit = 0.0 if score is None else (score - alone) * float(np.mean(labels != NOISE))
        trials.append(_trial(setting, labels, weights, score, merit))
    return trials


def with_result(trials: list[Trial], chosen: Setting, labels: Array) -> list[Trial]:
    """The trials, with the chosen one counting the final `labels` (segments,), which obey people's decisions."""
    ones = np.ones(len(labels))
    return [_trial(chosen, labels, ones, t.silhouette, t.merit) if t.setting == chosen else t for t in trials]


def _trial(setting: Setting, labels: Array, weights: Array, silhouette: float | None, merit: float) -> Trial:
    sizes, total = np.bincount(labels[labels != NOISE], weights[labels != NOISE]), max(int(weights.sum()), 1)
    return Trial(
        setting,
        clusters=len(sizes),
        mean_size=float(sizes.sum() / max(len(sizes), 1)),
        clustered=float(sizes.sum() / total),
        largest=float(sizes.max(initial=0) / total),
        silhouette=silhouette,
        merit=merit,
    )


def choose(trials: list[Trial], tolerance: float = 0.0) -> Setting:
    """The best trial that is not degenerate. If all are, as in a tiny corpus, the most cautious.

    A wider radius of the same method wins if it falls short of the best by no more than the share `tolerance`.
    """
    sound = [trial for trial in trials if not trial.degenerate]
    if not sound:
        return min(trials, key=lambda trial: trial.setting.radius).setting
    best = max(sound, key=lambda trial: trial.merit)
    near = (t for t in sound if t.setting.method == best.setting.method and t.merit > (1 - tolerance) * best.merit)
    return max([best, *near], key=lambda trial: trial.setting.radius).setting


def spreads(graph: csr_array, weights: Array, labels: Array, far: float) -> Array:
    """Each item's mean distance to the other segments of its cluster. Those it has no edge to are `far`."""
    edges = graph.tocoo()
    inner = labels[edges.row] == labels[edges.col]
    saved = np.bincount(edges.row[inner], (weights[edges.col] * (far - edges.data))[inner], len(weights))
    size = np.bincount(labels + 1, weights)[labels + 1]
    return np.where(labels == NOISE, np.nan, (far * (size - weights) - saved) / np.maximum(size - 1, 1))


def ranked(labels: Array, scores: Array) -> Array:
    """Renumber the clusters of `labels` (items,), the one with the highest of `scores` (clusters,) first."""
    return np.append(np.argsort(np.argsort(-scores, kind="stable")), NOISE)[labels]


def cluster_means(labels: Array, values: Array) -> Array:
    """The mean of `values` (items,) in each cluster: (clusters,)."""
    member = labels != NOISE
    return np.bincount(labels[member], values[member]) / np.bincount(labels[member])


def cluster_variety(labels: Array, values: Array) -> Array:
    """How many different `values` (items,), which are numbers from 0, each cluster holds: (clusters,)."""
    member = labels != NOISE
    kinds = values.max(initial=0) + 1
    return np.bincount(np.unique(labels[member] * kinds + values[member]) // kinds)
