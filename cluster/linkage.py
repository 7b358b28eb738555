"""Average linkage of unit vectors along the edges of a sparse graph.

The mean similarity of two clusters is the dot product of their mean vectors, so it is exact without all pairs.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from cluster.vectors import as_single, pair_similarities
from segment.blocks import in_blocks
from segment.track import Array

NO_PAIRS = np.empty((0, 2), dtype=int)


def merges(
    vectors: Array, pairs: Array, widest: float, apart: Array = NO_PAIRS, *, copy: bool = True
) -> tuple[Array, Array]:
    """Every merge up to the distance `widest`: an item of each side, and the distance.

    Only clusters that one of `pairs` joins are merged, and none that one of `apart` joins. In each round all
    clusters that are each other's nearest merge at once, which gives the same result as one at a time.
    Without `copy`, the vectors are overwritten.

    Parameters
    ----------
    vectors : (items, dimensions)
        Of length 1.
    pairs, apart : (pairs, 2)
        Item numbers.

    Returns
    -------
    merged : (merges, 2)
    distances : (merges,)

    Examples
    --------
    >>> merged, distances = merges(np.array([[1, 0], [0.8, 0.6], [0, 1]]), np.array([[0, 1], [1, 2]]), 0.3)
    >>> components(3, merged).tolist()
    [0, 0, 1]
    """
    size = len(vectors)
    means, counts = vectors.copy() if copy else vectors, np.ones(size, dtype=np.float32)
    found, heights = list[Array]([NO_PAIRS]), list[Array]([np.empty(0, dtype=np.float32)])
    keys = np.unique(_keys(pairs))
    lengths: Array = np.full(len(keys), np.nan, dtype=np.float32)
    while True:
        barred = _keys(apart)
        places = keys.searchsorted(barred)
        lengths[places[keys.searchsorted(barred, "right") > places]] = np.inf
        edges, stale = _pairs(keys), np.isnan(lengths)
        lengths[stale] = 1 - pair_similarities(means, edges[stale], means)
        mutual = _mutually_nearest(edges, lengths, widest, size)
        if not len(mutual):
            return np.concatenate(found), np.concatenate(heights)
        found.append(edges[mutual])
        heights.append(lengths[mutual])

        kept, gone = edges[mutual].T
        share = (counts[gone] / (counts[kept] + counts[gone]))[:, None]
        for block in in_blocks(len(kept)):
            own = as_single(means[kept[block]])
            means[kept[block]] = own + share[block] * (as_single(means[gone[block]]) - own)
        counts[kept] += counts[gone]
        renamed, changed = np.arange(size, dtype=np.int32), np.zeros(size, dtype=bool)
        renamed[gone], changed[edges[mutual]] = kept, True
        moved = changed[edges[:, 0]] | changed[edges[:, 1]]
        edges, apart, keys, lengths = renamed[edges[moved]], renamed[apart], keys[~moved], lengths[~moved]
        fresh = np.unique(_keys(edges[edges[:, 0] != edges[:, 1]]))
        places = keys.searchsorted(fresh)
        keys, lengths = np.insert(keys, places, fresh), np.insert(lengths, places, np.nan)


def _mutually_nearest(edges: Array, lengths: Array, widest: float, size: int) -> Array:
    """Those that are the shortest at both their ends, shortest first. Of equals, the first counts."""
    least, shortest = np.full(size, np.inf, np.float32), np.full(size, len(edges))
    for ends in edges.T:
        np.minimum.at(least, ends, lengths)
    for ends in edges.T:
        own = np.flatnonzero((lengths == least[ends]) & (lengths <= widest))
        np.minimum.at(shortest, ends[own], own)
    chosen, votes = np.unique(shortest[shortest < len(edges)], return_counts=True)
    mutual = chosen[votes == 2]
    return np.asarray(mutual[np.argsort(lengths[mutual], kind="stable")])


def components(size: int, pairs: Array) -> Array:
    """A number for each of `size` items, the same for those that a chain of `pairs` (pairs, 2) joins."""
    links = csr_array((np.ones(len(pairs), dtype=bool), tuple(pairs.T.astype(np.int32))), shape=(size, size))
    return np.asarray(connected_components(links, directed=False)[1])


def _keys(pairs: Array) -> Array:
    """One number for each pair, whichever item comes first."""
    keys = np.empty(len(pairs), "<i8")
    _pairs(keys)[:, 0], _pairs(keys)[:, 1] = np.minimum(*pairs.T), np.maximum(*pairs.T)
    return keys


def _pairs(keys: Array) -> Array:
    """The same memory, as pairs."""
    return keys.view("<i4").reshape(-1, 2)[:, ::-1]
