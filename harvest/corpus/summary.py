"""What a corpus holds, in brief. Nothing here may load a heavy library."""

from collections import Counter
from dataclasses import dataclass

from annotate.text import clock, counted
from harvest.base.progress import Outcome
from harvest.corpus import disputes, learning, segments, settings, statuses, videos
from harvest.corpus.store import Store


@dataclass(frozen=True)
class Summary:
    videos: int
    seconds: float
    segments: dict[str, int]  # by level
    clusters: dict[str, int]
    reviewed: int  # segments
    accepted: int
    disputed: int
    waiting: int  # tasks, at the last push or pull
    inputs: list[Outcome]
    disputes: list[str]  # each with who said what, and where to settle it
    glossing: str  # how much is glossed and suggested, and at what measured precision, once that is known

    def __str__(self) -> str:
        levels = [
            f"{counted(n, level)} in {counted(self.clusters[level], 'cluster')}" for level, n in self.segments.items()
        ]
        held = f"{counted(self.videos, 'video')} ({clock(self.seconds)[:-2]})"
        return f"The corpus holds {held}{': ' if levels else ''}{', '.join(levels)}."

    @property
    def review(self) -> str:
        done = f"{counted(self.reviewed, 'segment')} reviewed, {self.accepted:,} accepted, {self.disputed:,} disputed"
        return f"Review: {done}; {counted(self.waiting, 'task')} waiting."


def summarise(store: Store) -> Summary:
    held, levels = [video for video in videos.every(store) if video.signers], segments.counts(store)
    status = statuses.consensus(store).status.values()
    verdicts = Counter(one.verdict for one in status)
    order = [level for level in ("sign", "phrase", "phoneme") if level in levels]
    return Summary(
        videos=len(held),
        seconds=sum(video.duration for video in held),
        segments={level: levels[level][0] for level in order},
        clusters={level: levels[level][1] for level in order},
        reviewed=verdicts.total() - verdicts["moved"],
        accepted=sum(one.confirmed for one in status),
        disputed=verdicts["disputed"],
        waiting=settings.WAITING.get(store),
        inputs=videos.outcomes(store),
        disputes=[*map(str, disputes.listed(store))],
        glossing=str(glossing) if (glossing := learning.progress(store)).signs else "",
    )
