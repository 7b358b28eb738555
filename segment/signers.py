"""From the people seen in stretches of a video to its signers."""

from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import TypeVar

import numpy as np

from segment.track import PALM, SHOULDERS, Array, Span, Track

T = TypeVar("T")

# Distances are in shoulder widths.
SAME_PLACE = 0.8
CUT = 0.4  # a neck that moves this far in a few frames is in another shot
CHEST, BELLY, WAIST = 0.5, 1.1, 1.4  # below the shoulders
MOVING = 0.4  # a second
BRIEFEST = 0.15  # seconds of movement; less is the tracker's jitter
HELD = 0.6  # seconds
SIGNING_SHARE = 0.2  # of their time in view: a bystander's hands move less than this
RIVAL_SHARE = 0.25  # of the main signer's signing: a gesture or two does not make a second signer
TOGETHER = 0.25  # of their time in view: two who share the picture this long are two people
HANDOVER = 0.3  # seconds: a person who is lost and found again at once is seen twice for this long


@dataclass(frozen=True, eq=False)
class _Sighting:
    track: Track

    @cached_property
    def span(self) -> Span:
        return Span(float(self.track.times[0]), float(self.track.times[-1]) + 1e-3)

    @cached_property
    def necks(self) -> Array:
        return self.track.body[:, SHOULDERS, :2].mean(axis=1)

    @cached_property
    def scale(self) -> float:
        left, right = self.track.body[:, SHOULDERS, :2].swapaxes(0, 1)
        return max(float(np.median(np.linalg.norm(left - right, axis=1))), 1e-6)

    def above(self, level: float) -> int:
        """In how many frames a hand is above this level."""
        heights = self.track.hands[:, :, PALM, 1].mean(axis=2)
        return int((heights < self.necks[:, 1:] + level * self.scale).any(axis=1).sum())

    @cached_property
    def signing(self) -> float:
        """Seconds in which a raised hand moves."""
        palms = (self.track.hands[:, :, PALM, :2].mean(axis=2) - self.necks[:, None]) / self.scale
        lag = min(3, len(palms) - 1)  # over several frames, so that jitter is not movement
        if not lag:
            return 0.0
        seconds = self.track.times[lag:] - self.track.times[:-lag]
        speed = np.linalg.norm(palms[lag:] - palms[:-lag], axis=-1) / seconds[:, None]
        one_shot = np.linalg.norm(self.necks[lag:] - self.necks[:-lag], axis=-1) < CUT * self.scale
        moving = ((speed > MOVING) & (palms[lag:, :, 1] < WAIST)).any(axis=1) & one_shot
        return float(moving.mean()) * self.span.duration


@dataclass
class _Person:
    sightings: list[_Sighting] = field(default_factory=list)

    @property
    def seen(self) -> float:
        return sum(sighting.span.duration for sighting in self.sightings)

    @property
    def signing(self) -> float:
        return sum(sighting.signing for sighting in self.sightings)

    def distance(self, sighting: _Sighting) -> float:
        last = self.sightings[-1]
        if last.span.end > sighting.span.start + HANDOVER or not 0.7 < last.scale / sighting.scale < 1.4:
            return np.inf
        return float(np.linalg.norm(last.necks[-1] - sighting.necks[0])) / last.scale

    def beside(self, other: "_Person") -> bool:
        together = sum(a.span.overlap(b.span) for a in self.sightings for b in other.sightings)
        return together > TOGETHER * min(self.seen, other.seen)


def find_signers(sightings: list[Track]) -> list[Track]:
    """Join tracks of stretches into one for each signer, the one who signs most first.

    People are told apart by place. Those who never share the picture count as one signer, filmed in
    several shots. If nobody signs, the likeliest person is returned. Every frame must have shoulders.
    """
    people: list[_Person] = []
    for sighting in sorted((_Sighting(t) for t in sightings if len(t.times)), key=lambda s: s.span):
        nearest = min(people, key=lambda person: person.distance(sighting), default=None)
        if nearest is None or nearest.distance(sighting) > SAME_PLACE:
            people.append(nearest := _Person())
        nearest.sightings.append(sighting)

    people.sort(key=lambda person: (-person.signing, -sum(one.above(CHEST) for one in person.sightings), -person.seen))
    signers = people[:1]
    for person in people[1:]:
        if person.signing >= SIGNING_SHARE * person.seen:
            same = next((signer for signer in signers if not signer.beside(person)), None)
            if same:
                same.sightings += person.sightings
            else:
                signers.append(person)
    signers.sort(key=lambda signer: -signer.signing)
    return [_joined(signer) for signer in signers if signer.signing >= RIVAL_SHARE * signers[0].signing]


def _joined(person: _Person) -> Track:
    tracks = [sighting.track for sighting in person.sightings]
    _, frames = np.unique(np.concatenate([track.times for track in tracks]), return_index=True)
    _, looks = np.unique(np.concatenate([track.face_times for track in tracks]), return_index=True)
    parts = {}
    for name in (part.name for part in fields(Track)):
        whole = np.concatenate([getattr(track, name) for track in tracks])
        parts[name] = whole[looks if name.startswith("face") else frames]
    return Track(**parts)


def left_to_right(signers: list[Track]) -> list[Track]:
    """As seen in the picture: an order that tracking the video again does not change."""
    return sorted(signers, key=lambda track: float(np.median(track.body[:, SHOULDERS, 0])))


def chosen_signers(signers: list[T], choice: str) -> dict[int, T]:
    """Of signers listed left to right: "all", the "left" or the "right" one, by their numbers from 1."""
    numbered = list(enumerate(signers, 1))
    return dict({"all": numbered, "left": numbered[:1], "right": numbered[-1:]}[choice])


def shows_signing(track: Track) -> bool:
    """A hand moves, is raised above the chest, or is held before the body: some signs move only the fingers."""
    sighting = _Sighting(track)
    held = sighting.above(BELLY) / len(track.times) * sighting.span.duration
    return sighting.signing >= BRIEFEST or sighting.above(CHEST) > 2 or held >= HELD
