"""A segment as people are shown it."""

import hashlib
from dataclasses import dataclass

from segment.track import Hand, Level, Span


@dataclass(frozen=True, order=True)
class Place:
    """What a segment is known by. It outlives any clustering, so tasks and decisions refer to it."""

    video: str
    signer: int  # from 1, left to right in the picture
    level: Level
    hand: Hand
    start: float  # seconds, to the millisecond
    end: float

    @property
    def values(self) -> tuple[str, int, Level, Hand, float, float]:
        return self.video, self.signer, self.level, self.hand, self.start, self.end

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    @property
    def key(self) -> str:
        """Opaque, and safe in a file name or a Label Studio choice."""
        text = f"{self.signer} {self.level} {self.hand} {self.start:.3f} {self.end:.3f}"
        return f"{self.video}-{hashlib.sha256(text.encode()).hexdigest()[:12]}"


@dataclass(frozen=True)
class Segment:
    place: Place
    code: str = ""
    hamnosys: str = ""
    cluster: int | None = None
    rank: int | None = None  # of its cluster, in its level's review queue
    gloss: str = ""  # from a person, never predicted
    verdict: str = ""
    suggestions: tuple[str, ...] = ()  # from the dictionary, for its cluster
    lyrics: str = ""  # what is sung during a phrase, or often with a sign's cluster
