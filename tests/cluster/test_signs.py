import naive
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from cluster import linkage, neighbours
from cluster.constraints import Constraints
from cluster.signs import cluster_signs
from cluster.sweep import Setting
from segment.layers import unit


def productions(sizes, noise=0.5, seed=0, dimensions=64):
    random = np.random.default_rng(seed)
    signs = np.repeat(np.arange(len(sizes)), sizes)
    spread = np.broadcast_to(noise, len(sizes))[signs, None]
    vectors = random.normal(size=(len(sizes), dimensions))[signs] + spread * random.normal(
        size=(len(signs), dimensions)
    )
    return unit(vectors).astype(np.float32), signs


@given(st.integers(0, 999), st.sampled_from([0.3, 0.7]), st.sampled_from([[], [(0, 1), (5, 4), (2, 9)]]))
def test_linkage_agrees_with_its_twin(seed, radius, apart):
    vectors, _ = productions([4, 3, 3, 1, 1], 0.8, seed, dimensions=5)
    pairs = np.column_stack(np.triu_indices(12, 1))
    merged, _ = linkage.merges(vectors, pairs, radius, np.array(apart, int).reshape(-1, 2))
    assert naive.partition(linkage.components(12, merged)) == naive.average_linkage(vectors, radius, apart)


def test_very_many_signs_are_clustered_alike_in_half_precision_and_in_blocks(monkeypatch):
    vectors, signs = productions([6] * 20 + [1] * 80)
    known = Constraints([np.array([0, 1, 7])])
    whole = cluster_signs(vectors, np.zeros(len(signs), int), known=known)
    monkeypatch.setattr("cluster.signs.VERY_MANY", 100)
    monkeypatch.setattr("segment.blocks.BLOCK", 7)
    lean = cluster_signs(vectors.astype(np.float16), np.zeros(len(signs), int), known=known)
    assert naive.partition(lean.labels) == naive.partition(whole.labels)
    assert {trial.setting.method for trial in lean.trials} == {"linkage"}


def test_signs_that_occur_once_stay_alone():
    vectors, signs = productions([5, 4, 3] + [1] * 60)
    labels = cluster_signs(vectors, np.zeros(len(signs), int)).labels
    assert naive.partition(labels) == naive.partition(np.where(signs < 3, signs, -1))


def test_the_purest_come_first_and_then_those_of_most_signers():
    vectors, signs = productions([4, 4, 4] + [1] * 80, [0.6, 0.02, 0.02] + [0] * 80, dimensions=4096)
    labels = cluster_signs(vectors, np.where(signs == 2, np.arange(len(signs)), 0)).labels
    assert labels[[0, 4, 8]].tolist() == [2, 1, 0]


@given(st.integers(0, 999))
def test_decisions_are_obeyed(seed):
    vectors, _ = productions([6, 6, 6, 1, 1], seed=seed)
    order = np.random.default_rng(seed).permutation(20)
    known = Constraints([order[:3], order[3:5]], order[[[0, 5], [6, 7], [7, 8], [3, 9]]], order[10:11])
    labels = cluster_signs(vectors, np.zeros(20, int), known=known).labels
    assert [len(set(labels[group])) for group in known.together] == [1, 1]
    assert -1 != labels[order[0]] != labels[order[3]] != -1
    assert all(labels[one] == -1 or labels[one] != labels[other] for one, other in known.apart)
    assert labels[order[10]] == -1


def test_the_search_of_a_large_space_finds_nearly_all_near_neighbours():
    space = neighbours.VectorSpace(productions([6] * 500)[0])
    (exact, _), (quick, _) = (neighbours.nearest(space, 5, exact_up_to=limit) for limit in (10**6, 0))
    assert np.mean([len(set(a) & set(b)) for a, b in zip(exact.tolist(), quick.tolist(), strict=True)]) > 0.9 * 5


def test_too_few_signs():
    for count in (0, 1, 2):
        assert cluster_signs(productions([1] * 2)[0][:count], np.zeros(count, int)).labels.tolist() == [-1] * count


def test_a_cluster_whose_members_last_equally_long_comes_first():
    vectors, signs = productions([4, 4] + [1] * 80, [0.02, 0.02] + [0] * 80, dimensions=4096)
    for even in (0, 1):
        durations = np.where(signs == even, 0.4, np.resize([0.2, 0.8], len(signs)))
        assert cluster_signs(vectors, np.zeros(len(signs), int), durations=durations).labels[4 * even] == 0


def test_a_glossed_member_keeps_its_cluster_together_and_draws_in_no_other_sign():
    vectors, signs = productions([5, 4, 3] + [1] * 60, dimensions=24)
    before = cluster_signs(vectors, np.zeros(len(signs), int))
    known = Constraints([np.array([at]) for at in (0, 5, *np.flatnonzero(before.labels < 0)[:20])])
    after = cluster_signs(vectors, np.zeros(len(signs), int), known=known)
    assert naive.partition(after.labels) == naive.partition(before.labels)


def test_the_chosen_trial_counts_the_clusters_that_obey_the_decisions():
    vectors, _ = productions([1] * 30)
    found = cluster_signs(
        vectors, np.zeros(30, int), Setting("linkage", 0.02), Constraints([np.arange(3), np.arange(3, 5)])
    )
    assert [trial.clusters for trial in found.trials if trial.setting == found.chosen] == [2]


def test_pointing_and_fingerspelling_come_last():
    vectors, signs = productions([6, 3] + [1] * 60, [0.02, 0.3] + [0] * 60, dimensions=512)
    assert cluster_signs(vectors, np.zeros(len(signs), int)).labels[0] == 0
    for marked, place in ((6, 1), (2, 1), (1, 0)):
        minor = np.arange(len(signs)) < marked
        assert cluster_signs(vectors, np.zeros(len(signs), int), minor=minor).labels[0] == place
