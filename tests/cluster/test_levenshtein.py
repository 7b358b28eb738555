import Levenshtein
import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cluster.levenshtein import CodeSpace
from segment.phonemes import substitution_costs

strings = st.lists(st.lists(st.integers(0, 23), max_size=30).map(bytes), min_size=1, max_size=8)


def all_pairs(codes, costs):
    return CodeSpace(codes, costs).distances(np.arange(len(codes)))


@given(strings)
def test_the_kernel_agrees_with_its_twin(codes):
    costs = substitution_costs()
    found = all_pairs(codes, costs)
    np.testing.assert_allclose(found, [[naive.levenshtein(a, b, costs) for b in codes] for a in codes], atol=1e-6)
    assert found.min() >= 0
    assert found.max() <= 1


def test_at_unit_costs_it_is_levenshtein_also_across_blocks():
    random = np.random.default_rng(0)
    codes = [random.integers(5, size=random.choice([1, 4, 4, 4, 9]), dtype=np.uint8).tobytes() for _ in range(600)]
    expected = [[Levenshtein.distance(a, b) / max(len(a), len(b)) for b in codes] for a in codes]
    np.testing.assert_allclose(all_pairs(codes, 1 - np.eye(24, dtype=int)), expected, atol=1e-6)


def test_a_string_that_would_overflow_is_refused():
    with pytest.raises(ValueError, match="too long"):
        CodeSpace([bytes(6000)], substitution_costs())


def test_many_strings_fill_several_blocks_of_lanes():
    random, costs = np.random.default_rng(0), substitution_costs()
    codes = [random.integers(24, size=length, dtype=np.uint8).tobytes() for length in random.geometric(0.2, 200) - 1]
    rows, columns = np.arange(0, 200, 25), random.permutation(200)[:150]
    wanted = [[naive.levenshtein(codes[row], codes[column], costs) for column in columns] for row in rows]
    np.testing.assert_allclose(CodeSpace(codes, costs).distances(rows, columns), wanted, atol=1e-6)
