import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from cluster.vectors import as_single, group_sums, pair_similarities


def test_every_finite_half_is_widened_as_numpy_does_it():
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
    halves = halves[np.isfinite(halves)].reshape(-1, 4)
    for some in halves, halves[::3, 1:], halves[:0]:
        assert as_single(some).tobytes() == some.astype(np.float32).tobytes()


@given(st.lists(st.integers(0, 3), max_size=9), st.sampled_from([np.float16, np.float32]))
def test_sums_and_products_agree_with_plain_loops(groups, kind):
    vectors = np.random.default_rng(0).normal(size=(len(groups), 70)).astype(kind)
    sums, wanted = group_sums(vectors, np.array(groups, int), 4), np.zeros((4, 70))
    for vector, group in zip(vectors, groups, strict=True):
        wanted[group] += vector
    np.testing.assert_allclose(sums, wanted, atol=1e-5)
    pairs = np.array([*enumerate(groups)], int).reshape(-1, 2)
    products = [vectors[one] @ wanted[other] for one, other in pairs]
    np.testing.assert_allclose(pair_similarities(vectors, pairs, sums), products, atol=1e-3)
