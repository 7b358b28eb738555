"""Tracks on disk: one NumPy archive for each video."""

import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, fields
from pathlib import Path
from typing import cast

import numpy as np

from harvest.base.errors import HarvestError
from harvest.base.files import replacing
from segment.normalise import Signing, normalise
from segment.track import FACE_POINTS, Array, Track

PARTS = [part.name for part in fields(Track)]
NAN = np.float32(np.nan)
NO_FACE: dict[str, Array] = {"face_times": np.empty(0), "face": np.empty((0, FACE_POINTS, 3), np.float32)}


def save(path: Path, signers: list[Track], tracker: str) -> None:
    arrays = {f"{number}/{part}": getattr(track, part) for number, track in enumerate(signers, 1) for part in PARTS}
    # Measured points hardly compress, but imported keypoints leave most of the arrays empty.
    write = np.savez_compressed if all(np.isnan(track.world).all() for track in signers) else np.savez
    with replacing(path) as draft:
        write(draft, allow_pickle=False, tracker=np.array(tracker), **arrays)


def load(path: Path) -> list[Track]:
    """Its signers, left to right."""
    with _signers(path) as signers:
        return [Track(*(getattr(signer, part) for part in PARTS)) for signer in signers]


def load_skeletons(path: Path) -> list[Track]:
    """Only what is drawn. The face and the hands in metres are most of the file."""
    with _signers(path) as signers:
        return [
            Track(one.times, one.body, one.visibility, hands := one.hands, np.broadcast_to(NAN, hands.shape), **NO_FACE)
            for one in signers
        ]


def load_signings(path: Path) -> list[Signing]:
    """Its signers, normalised. No track is ever in memory whole."""
    with _signers(path) as signers:
        return [normalise(signer) for signer in signers]


@dataclass(frozen=True)
class _OnDisk:
    """Stands in for a track, and reads a part each time that it is asked for."""

    archive: Mapping[str, Array]
    number: int

    def __getattr__(self, part: str) -> Array:
        return self.archive[f"{self.number}/{part}"]


@contextmanager
def _signers(path: Path) -> Iterator[list[Track]]:
    if not path.exists():
        raise HarvestError(f"the track {path} is missing; run or add its video again")
    try:
        with path.open("rb") as file, np.load(file) as archive:
            yield [cast(Track, _OnDisk(archive, number + 1)) for number in range(len(archive.files) // len(PARTS))]
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, KeyError) as error:
        raise HarvestError(f"the track {path} is damaged; delete it, and run or add its video again") from error


def is_whole(path: Path) -> bool:
    """Whether it is there, and not cut short. It reads only the end of the file."""
    return zipfile.is_zipfile(path)
