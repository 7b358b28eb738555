"""Which clips go before a reviewer next."""

from collections.abc import Collection, Iterator
from itertools import combinations

from annotate.decisions import Standing
from annotate.labelstudio.tasks import TASK_SIZE
from annotate.segments import Place, Segment
from harvest.corpus import segments
from harvest.corpus.store import Store
from segment.track import Level

PHRASES_AT_ONCE = 6  # they are long


def next_tasks(store: Store, level: Level, standing: Standing, out: Collection[Place]) -> Iterator[list[Segment]]:
    """Best cluster first. `out` are the places in tasks that have no decision yet.

    A large cluster comes as several tasks. Each opens with the same clip, a confirmed one if there is any, so
    that accepting them all says that they are all one.
    """
    size, apart = PHRASES_AT_ONCE if level == "phrase" else TASK_SIZE, standing.apart()
    for members in segments.clusters(store, level):
        confirmed = [s for s in members if s.place in standing.status and standing.status[s.place].confirmed]
        waiting = [s for s in members if s.place in out]
        fresh = [s for s in members if s.place not in out and _is_open(s.place, standing)]
        anchor = next(iter([*confirmed, *waiting, *fresh]), None)
        rest = [segment for segment in fresh if segment != anchor]
        # The long tail of a huge phoneme cluster must not keep all other clusters waiting.
        for first in range(0, min(len(rest), size - 1) if level == "phoneme" else len(rest), size - 1):
            task = [*filter(None, [anchor]), *rest[first : first + size - 1]]
            if level == "phoneme" and (confirmed or waiting):
                break
            if not any(pair in apart or pair[::-1] in apart for pair in combinations((s.place for s in task), 2)):
                yield task


def next_singles(store: Store, standing: Standing, out: Collection[Place]) -> Iterator[list[Segment]]:
    """Signs in no cluster, the longest first, since short ones are more often badly cut."""
    alone = [s for s in segments.unclustered(store, "sign") if s.place not in out and s.place not in standing.status]
    return ([segment] for segment in sorted(alone, key=lambda segment: -segment.place.span.duration))


def _is_open(place: Place, standing: Standing) -> bool:
    """A rejected clip may still be the same as others. One that a reviewer was unsure of is not asked again."""
    return place not in standing.status or standing.status[place].verdict in ("reject", "struck out")
