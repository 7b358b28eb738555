"""A segment as people are shown it."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from segment.track import Hand, Kind, Level, Span

NEXT_TO = 0.2  # seconds


@dataclass(frozen=True, order=True, slots=True)
class SegmentKey:
    """What a segment is known by. It outlives any clustering, so tasks and decisions refer to it."""

    video: str
    signer: int  # from 1, left to right in the picture
    level: Level
    hand: Hand
    start: float  # seconds, to the millisecond
    end: float

    @property
    def values(self) -> tuple[str, int, Level, Hand, float, float]:
        """Its fields, in their order."""
        return self.video, self.signer, self.level, self.hand, self.start, self.end

    def __reduce__(self) -> tuple[object, ...]:
        """Workers are sent many, and a dataclass's own way takes five times as long."""
        return SegmentKey, self.values

    @property
    def span(self) -> Span:
        """Its start and end, in seconds."""
        return Span(self.start, self.end)

    def is_next_to(self, other: "SegmentKey") -> bool:
        """Whether the two are next to each other in one signer's signing, in either order."""
        gap = max(self.start, other.start) - min(self.end, other.end)
        return gap < NEXT_TO and (self.video, self.signer) == (other.video, other.signer)

    @property
    def id(self) -> str:
        """Opaque, and safe in a file name or a Label Studio choice."""
        text = f"{self.signer} {self.level} {self.hand} {self.start:.3f} {self.end:.3f}"
        return f"{self.video}-{hashlib.sha256(text.encode()).hexdigest()[:12]}"


@dataclass(frozen=True, slots=True)
class Segment:
    """A phoneme, sign or phrase, with what the machine and people say of it."""

    key: SegmentKey
    code: str = ""
    hamnosys: str = ""
    cluster: int | None = None
    rank: int | None = None  # of its cluster, in its level's review queue
    id: str = ""  # stays the same when its boundaries move
    kind: Kind | Literal[""] = ""  # of a sign
    parts: Mapping[str, str] = field(default_factory=dict, hash=False)  # of a sign's description, in words
    gloss: str = ""  # from a person, never predicted
    verdict: str = ""
    suggestions: tuple[str, ...] = ()  # the machine's five best guesses, best first
    suggestion: str = ""  # the first of them, where the machine is sure enough
    confidence: float | None = None  # the measured probability that the first is right
    lyrics: str = ""  # what is sung during a phrase, or often with a sign's cluster
