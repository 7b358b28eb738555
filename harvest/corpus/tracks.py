"""Tracks on disk: one NumPy archive for each video."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import fields
from math import prod
from pathlib import Path
from typing import IO, Any

import numpy as np

from harvest.base.errors import HarvestError
from harvest.base.files import replacing
from segment.blocks import in_blocks
from segment.normalise import Signing, normalise
from segment.track import FACE_POINTS, Array, Track

PARTS = [part.name for part in fields(Track)]
NO_FACE: dict[str, Array] = {"face_times": np.empty(0), "face": np.empty((0, FACE_POINTS, 3), np.float32)}


def save(path: Path, signers: list[Track], tracker: str) -> None:
    arrays = {f"{number}/{part}": getattr(track, part) for number, track in enumerate(signers, 1) for part in PARTS}
    # Measured points hardly compress, but imported keypoints leave most of the arrays empty.
    write = np.savez_compressed if all(np.isnan(track.world).all() for track in signers) else np.savez
    with replacing(path) as draft:
        write(draft, allow_pickle=False, tracker=np.array(tracker), **arrays)


def load(path: Path) -> list[Track]:
    """Its signers, left to right."""
    with opened(path) as signers:
        return [Track(**{name: part[:] for name, part in vars(signer).items()}) for signer in signers]


def load_signings(path: Path) -> list[Signing]:
    """Its signers, normalised."""
    with opened(path) as signers:
        return [normalise(signer) for signer in signers]


@contextmanager
def opened(path: Path, *, skeletons: bool = False) -> Iterator[list[Track]]:
    """Its signers, whose points stay on disk until some are taken with `Track.during`. Take them in order of time.

    `skeletons` lack the face and the hands in metres, which are most of the file.
    """
    if not path.exists():
        raise HarvestError(f"the track {path} is missing; run or add its video again")
    try:
        with zipfile.ZipFile(path) as archive, ExitStack() as members:

            def stored(name: str) -> _StoredArray:
                # Members of one open archive mix up their positions in early Python 3.12 and 3.13 (CPython gh-127847).
                return _StoredArray(members.enter_context(members.enter_context(zipfile.ZipFile(path)).open(name)))

            def signer(number: int) -> Track:
                parts: dict[str, Any] = {part: stored(f"{number}/{part}.npy") for part in PARTS}
                parts |= {part: parts[part][:] for part in ("times", "face_times")}
                unknown = np.broadcast_to(np.float32(np.nan), parts["world"].shape)
                return Track(**parts | ({"world": unknown, **NO_FACE} if skeletons else {}))

            yield [signer(number + 1) for number in range(len(archive.namelist()) // len(PARTS))]
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, KeyError) as error:
        raise HarvestError(f"the track {path} is damaged; delete it, and run or add its video again") from error


class _StoredArray:
    """An array in an archive, to take slices of. A slice that starts before the last one reads the file anew."""

    def __init__(self, file: IO[bytes]):
        np.lib.format.read_magic(file)
        self.shape, by_columns, kind = np.lib.format.read_array_header_1_0(file)
        self._file, self._start, self._row = file, file.tell(), kind.itemsize * prod(self.shape[1:])
        self._first, self._held = 0, np.empty((0, *self.shape[1:]), kind)
        if by_columns:
            self._held = np.frombuffer(file.read(), kind).reshape(self.shape, order="F")

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: slice) -> Array:
        wanted = range(len(self))[rows]
        first, stop = wanted.start, wanted.start + len(wanted)
        if not self._first <= first <= stop <= self._first + len(self._held):
            kept = self._held[first - self._first :] if first >= self._first else self._held[:0]
            self._first, self._held = first, np.empty((stop - first, *self.shape[1:]), kept.dtype)
            self._held[: len(kept)] = kept
            self._file.seek(self._start + (first + len(kept)) * self._row)
            for block in (self._held[len(kept) :][some] for some in in_blocks(stop - first - len(kept))):
                block[:] = np.frombuffer(self._file.read(block.nbytes), block.dtype).reshape(block.shape)
        return self._held[first - self._first : stop - self._first]


def is_whole(path: Path) -> bool:
    """Whether it is there, and not cut short. It reads only the end of the file."""
    return zipfile.is_zipfile(path)
