"""One corpus's figures, each with a sentence on how to read it. "The paper" is Mocialov, Turner and Hastie (2022)."""

from collections.abc import Mapping, Sequence

import numpy as np

from annotate.guesses import CurvePoint
from annotate.report.charts import REST, Chart, Point
from cluster.neighbours import Space
from cluster.sweep import Setting, Trial
from segment.track import Array
from segment.windows import Windows

COLOURED = 7  # clusters; the rest are grey
SMEAR = 12  # windows along the diagonal

MEASURES = {"clusters": "clusters", "mean_size": "mean cluster size", "silhouette": "silhouette"}  # fields of a `Trial`
SILHOUETTE = "The silhouette is at most 1; the higher it is, the tighter the clusters are, and the further apart."
# How to read each measure, for each of the two things that a sweep varies.
READINGS = {
    "radius": (
        "A wider radius lets {level}s that are less alike join.",
        "The number of clusters rises while they find partners, and falls once clusters run together.",
        "A steep rise means that different {level}s are being put together.",
        SILHOUETTE,
    ),
    "min_samples": (
        "DBSCAN starts a cluster where min_samples {level}s lie within the radius.",
        "The more it asks for, the fewer clusters are left.",
        "A very large mean shows that one cluster has taken in the others.",
        SILHOUETTE,
    ),
}


def learning_curve(points: Sequence[CurvePoint]) -> Chart:
    """How the machine's guesses improve with the number of signs that people have glossed.

    Examples
    --------
    >>> learning_curve([CurvePoint(100, 0.3, 0.5, 0.125)]).series["rightly suggested"]
    [(100, 12.5)]
    """
    shares = {"among five guesses": "among_five", "first guess": "first", "rightly suggested": "preglossed"}
    return Chart(
        "Learning curve",
        "Signs that people have glossed are hidden, a stretch at a time, cut by the machine, and guessed from this "
        "many of the other glosses. While the lines still rise, more glossing pays.",
        "signs glossed by people",
        "% of the hidden signs",
        {name: [(p.labels, round(100 * getattr(p, field), 1)) for p in points] for name, field in shares.items()},
    )


def lengths(counts: Mapping[str, Mapping[int, int]]) -> Chart:
    """The paper's figure 4: how long phonemes are.

    Parameters
    ----------
    counts
        For each hand, the number of phonemes of each length in frames, at 25 frames a second.

    Examples
    --------
    >>> lengths({"right": {4: 10, 3: 25}}).series
    {'right hand': [(3, 25), (4, 10)]}
    """
    return Chart(
        "Phonemes of each length",
        "A phoneme is a stretch of one hand's movement that only speeds up or only slows down. "
        "Most should last a few frames.",
        "frames, at 25 a second",
        "phonemes",
        {f"{hand} hand": sorted(found.items()) for hand, found in counts.items()},
    )


def sweeps(level: str, trials: Sequence[Trial], chosen: Setting) -> list[Chart]:
    """The paper's figures 5 and 6: what each clustering setting gives.

    Parameters
    ----------
    level
        "sign" or "phoneme".
    trials
        The settings that were tried.
    chosen
        The setting in use. Its point gets a ring.

    Returns
    -------
    list of Chart
        Number of clusters, their mean size and the silhouette by radius; then the same for DBSCAN by `min_samples`.
        The paper's similarity threshold is 1 - radius. A chart without points is left out.

    Examples
    --------
    >>> setting = Setting("grouping", 0.3)
    >>> first = sweeps("sign", [Trial(setting, 49, 2.5, 0.4, 0.1, 0.3, 0.1)], setting)[0]
    >>> first.title, first.chosen
    ('Signs: clusters, by radius', (0.3, 49))
    """
    charts = []
    for across, (method, *readings) in READINGS.items():
        dbscan = across == "min_samples"
        for (field, measure), reading in zip(MEASURES.items(), readings, strict=True):
            series: dict[str, list[Point]] = {}
            ring = None
            for trial in sorted(trials, key=lambda trial: (trial.setting.radius, trial.setting.min_samples or 0)):
                setting, value = trial.setting, getattr(trial, field)
                defined = value is not None and (trial.clusters or field == "clusters")
                if defined and (setting.method == "dbscan") == dbscan:
                    point = (setting.min_samples or 2 if dbscan else setting.radius, round(value, 3))
                    series.setdefault(f"radius {setting.radius:g}" if dbscan else setting.method, []).append(point)
                    ring = point if setting == chosen else ring
            title = f"{level.capitalize()}s: {measure}, by {across}"
            if series:
                charts.append(Chart(title, f"{method} {reading}".format(level=level), across, measure, series, ring))
    return charts


def cluster_map(level: str, space: Space, clusters: Sequence[int | None]) -> Chart:
    """The paper's figure 7: a sample on the first two principal components of its distances.

    Parameters
    ----------
    level
        "sign" or "phoneme".
    space
        A sample of n segments, at least three. It takes n² of memory.
    clusters
        The cluster of each, or None. The seven largest get a colour.
    """
    distances = space.distances(np.arange(space.size))
    centred = distances - distances.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]
    names, sizes = np.unique([cluster for cluster in clusters if cluster], return_counts=True)
    largest = names[np.argsort(-sizes, kind="stable")[:COLOURED]].tolist()
    series: dict[str, list[Point]] = {name: [] for name in [REST, *(f"cluster {number}" for number in largest)]}
    for (x, y), cluster in zip((centred @ axes).tolist(), clusters, strict=True):
        series[f"cluster {cluster}" if cluster in largest else REST].append((round(x, 3), round(y, 3)))
    return Chart(
        f"{level.capitalize()}s: map of a sample",
        f"Each dot is one of {space.size:,} {level}s, and near dots are alike. A good cluster's dots lie together, "
        "but two dimensions hide most of what tells clusters apart.",
        "first principal component",
        "second component",
        {name: points for name, points in series.items() if points},
        kind="dots",
    )


def self_similarity(track: Windows) -> Array:
    """How alike each two moments of a track are.

    Parameters
    ----------
    track
        n windows of one signer's signing.

    Returns
    -------
    ndarray of uint8, shape (n, n)
        A grey picture, dark where they are alike. It is smeared along the diagonal, so a repeat is a line beside it.
    """
    vectors = track.vectors.astype(np.float32)
    alike = np.pad((vectors @ vectors.T).clip(0, 4), SMEAR // 2)
    smeared = np.zeros((len(track), len(track)), np.float32)
    for at in range(SMEAR):
        smeared += alike[at : at + len(track), at : at + len(track)]
    white, black = 0.7 * SMEAR, 2.0 * SMEAR
    return np.asarray((black - smeared.clip(white, black)) * (255 / (black - white)), dtype=np.uint8)
