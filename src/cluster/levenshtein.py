"""Weighted Levenshtein distance between code strings (section 4.4 of Mocialov et al. 2022)."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numba import njit

from segment.track import Array

LANES = 256  # strings that are compared with a query in one sweep, as vectors
GAIN = np.uint16


class CodeSpace:
    """Distances in [0, 1]: the cheapest edit, over the cost of inserting the longer string.

    `costs[a, b]` is the whole-number cost of replacing symbol a by b, and the highest of them is the cost of
    an insertion or a deletion. Memory is 2 bytes x the alphabet x the strings' total length.
    """

    def __init__(self, strings: Sequence[bytes], costs: Array):
        self.size = len(strings)
        self._indel = int(costs.max())
        self._lengths = np.array([len(string) for string in strings], dtype=np.int64)
        if 2 * self._indel * self._lengths.max(initial=0) > np.iinfo(GAIN).max:
            raise ValueError(f"a string of {self._lengths.max()} codes is too long to compare")
        self._starts = np.cumsum(self._lengths) - self._lengths
        self._symbols = np.frombuffer(b"".join(strings), dtype=np.uint8)
        self._savings = (2 * self._indel - costs).astype(GAIN)

    def _lay_out(self, columns: Array) -> tuple[Array, Array, Array]:
        """Strings of one length form blocks, stored position by position, so that the kernel reads vectors."""
        order = np.argsort(self._lengths[columns], kind="stable")
        blocks, symbols, done, offset = [], [np.empty(0, np.uint8)], 0, 0
        for length, count in zip(*np.unique(self._lengths[columns], return_counts=True), strict=True):
            for first in range(0, count, LANES):
                members = columns[order[done + first : done + min(first + LANES, count)]]
                lanes = np.resize(members, -(-len(members) // 32) * 32)  # whole vectors only
                symbols.append(self._symbols[self._starts[lanes] + np.arange(length)[:, None]].ravel())
                blocks.append((done + first, len(lanes), length, offset))
                offset += len(symbols[-1])
            done += count
        gains = np.ascontiguousarray(self._savings[:, np.concatenate(symbols)])
        return np.array(blocks, dtype=np.int64).reshape(-1, 4), gains, np.argsort(order)

    @cached_property
    def _whole(self) -> tuple[Array, Array, Array]:
        return self._lay_out(np.arange(self.size))

    def distances(self, rows: Array, columns: Array | None = None) -> Array:
        """From the strings numbered `rows` to those numbered `columns`, or to all."""
        blocks, gains, place = self._whole if columns is None else self._lay_out(columns)
        out = np.empty((len(rows), len(place)), dtype=np.float32)
        _compare(self._symbols, self._starts[rows], self._lengths[rows], blocks, gains, self._indel, place, out)
        return out


@njit(cache=True, nogil=True, error_model="numpy")
def _compare(
    symbols: Array,
    starts: Array,
    lengths: Array,
    blocks: Array,
    gains: Array,
    indel: int,
    place: Array,
    out: Array,
) -> None:
    # The table holds what an alignment saves over deleting one string and inserting the other, which
    # leaves one addition in each cell.
    table = np.zeros((2, (blocks[-1, 2] + 1 if len(blocks) else 1) * LANES), dtype=GAIN)
    by_length = np.empty(len(place) + 32, dtype=np.float32)
    for row in range(len(starts)):
        query = symbols[starts[row] : starts[row] + lengths[row]]
        for block in range(len(blocks)):
            first, lanes, length, offset = (
                blocks[block, 0],
                blocks[block, 1],
                blocks[block, 2],
                blocks[block, 3],
            )
            cells = lanes * length
            table[0, : cells + lanes] = 0
            table[1, :lanes] = 0
            for i in range(len(query)):
                _next_row(table[i % 2], table[1 - i % 2], gains[query[i], offset : offset + cells], lanes, length)
            saved, target = table[len(query) % 2, cells:], by_length[first:]
            most, longer = (
                np.float32(indel * (length + len(query))),
                np.float32(indel * max(length, len(query), 1)),
            )
            for lane in range(lanes):
                target[lane] = (most - np.float32(saved[lane])) / longer
        for column in range(len(place)):
            out[row, column] = by_length[np.uint64(place[column])]


@njit(inline="always")
def _next_row(above: Array, row: Array, gains: Array, lanes: int, length: int) -> None:
    width = np.uint64(lanes)  # unsigned indices need no check for wrapping round, and so vectorise
    for position in range(length):
        at = np.uint64(position * lanes)
        for lane in range(width):
            cell = at + lane
            row[cell + width] = max(GAIN(above[cell] + gains[cell]), max(above[cell + width], row[cell]))
