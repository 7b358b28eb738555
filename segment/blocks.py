"""Working on long arrays a block at a time, where a second copy of all would not fit in memory."""

BLOCK = 20_000


def in_blocks(count: int) -> list[slice]:
    """Slices that cover `count` items, in order. There is always one.

    Examples
    --------
    >>> in_blocks(30_000)
    [slice(0, 20000, None), slice(20000, 40000, None)]
    """
    return [slice(first, first + BLOCK) for first in range(0, max(count, 1), BLOCK)]
