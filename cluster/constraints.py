"""What people have decided about which segments belong together."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from cluster.methods import NOISE, renumber
from cluster.vectors import as_single
from segment.track import Array


@dataclass(frozen=True, eq=False)
class Constraints:
    """Groups (members,), pairs (pairs, 2) and single segments (segments,), by the segments' numbers."""

    together: list[Array] = field(default_factory=list)  # confirmed groups; two of them never share a cluster
    apart: Array = field(default_factory=lambda: np.empty((0, 2), dtype=int))
    alone: Array = field(default_factory=lambda: np.empty(0, dtype=int))  # in no cluster at all


def follow(labels: Array, vectors: Array, known: Constraints, widest: float) -> Array:
    """Give each confirmed group a cluster of its own, with the segments that were clustered with its members.

    No segment is drawn in from elsewhere. Where the group has members outside a cluster too, a segment follows only
    if it is within `widest` of the two together on average, as the member of any cluster must be.

    Parameters
    ----------
    labels : (segments,)
        Each one's cluster, or `NOISE`.
    vectors : (segments, dimensions)
        Of length 1.

    Examples
    --------
    >>> vectors = np.array([[1, 0], [1, 0], [0, 1], [0, 1], [1, 0]])
    >>> follow(np.array([0, 0, 1, 1, NOISE]), vectors, Constraints([np.array([0, 4])]), 0.4).tolist()
    [2, 2, 1, 1, 2]
    """
    group_of, first = _groups(len(labels), known), labels.max(initial=0) + 1
    followed = np.where(group_of == NOISE, labels, first + group_of)
    both_ways = np.vstack([known.apart, known.apart[:, ::-1]])
    barred = {(one, group_of[other]) for one, other in both_ways[group_of[both_ways[:, 1]] != NOISE].tolist()}
    sums = [as_single(vectors[group]).sum(axis=0) for group in known.together]
    touched = np.flatnonzero(np.isin(labels, labels[group_of != NOISE]) & (labels != NOISE))
    touched = touched[np.argsort(labels[touched], kind="stable")]
    for members in np.split(touched, np.flatnonzero(np.diff(labels[touched])) + 1):
        loose, nearest = members[group_of[members] == NOISE], np.array(-np.inf)
        own = as_single(vectors[loose])
        to_each_other = own @ own.sum(axis=0)
        for number, inside in sorted(Counter(group_of[np.setdiff1d(members, loose)].tolist()).items()):
            size, to_group = len(known.together[number]), own @ sums[number]
            spread = 1 - (to_group + to_each_other - 1) / max(size + len(loose) - 1, 1)
            free = np.array([(segment, number) not in barred for segment in loose.tolist()], dtype=bool)
            joins = free & (to_group / size > nearest) & ((spread <= widest) | (inside == size))
            followed[loose[joins]], nearest = first + number, np.where(joins, to_group / size, nearest)
    return followed


def enforce(labels: Array, known: Constraints) -> Array:
    """Make `labels` (segments,) obey. Of two that may not share a cluster, the unconfirmed or later one leaves."""
    labels, group_of, taken = labels.copy(), _groups(len(labels), known), {NOISE}
    fresh = labels.max(initial=0) + 1
    for number, group in enumerate(known.together):
        values, counts = np.unique(labels[group], return_counts=True)
        free = [value for value in values[np.argsort(-counts, kind="stable")] if value not in taken]
        labels[group] = free[0] if free else fresh + number
        taken.add(labels[group[0]])
    labels[known.alone] = NOISE
    for pair in sorted(map(sorted, known.apart[labels[known.apart[:, 0]] == labels[known.apart[:, 1]]].tolist())):
        loose = [segment for segment in pair if group_of[segment] == NOISE]
        if loose and labels[pair[0]] == labels[pair[1]]:
            labels[loose[-1]] = NOISE
    return renumber(labels, np.ones(len(labels), dtype=int))


def _groups(size: int, known: Constraints) -> Array:
    group_of = np.full(size, NOISE)
    for number, group in enumerate(known.together):
        group_of[group] = number
    return group_of
