import numpy as np

from cluster.timeline import Timeline
from segment.track import Span


def test_it_finds_all_that_a_full_search_does_and_looks_at_little_else():
    random = np.random.default_rng(0)
    spans = [Span(start, start + length) for start, length in random.integers(1, (600, 30), (400, 2)) / 2]
    timeline = Timeline()
    for span in spans:
        timeline.add(span, span)
    for span in spans:
        assert {other for other in spans if other.overlap(span)} <= set(timeline.near(span))
        assert len(timeline.near(span)) < len(spans) / 5
