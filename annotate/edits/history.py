"""The edits that are on record, and finding in them the sign that a file speaks of."""

import hashlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import cast

from annotate.edits.model import END, EXISTS, HAND, NO, START, Edit, Version
from annotate.edits.pairing import Lanes, could_be_one, pair_up, same_gloss, share_a_hand
from annotate.edits.state import by_sign, past, sign_state
from segment.track import Hand


def short_id(*parts: object) -> str:
    """Twelve hexadecimal digits that depend on `parts` alone."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


class History:
    """The stored edits of some videos, in the order in which they were stored.

    `predicted` are the machine's segments of today, with their ids. A label that falls on one takes over its id.
    `unrelated` are threads that are known to be no earlier version of the file at hand, and so may be given in part.
    """

    def __init__(self, edits: Iterable[Edit], predicted: Iterable[Version] = (), unrelated: Collection[str] = ()):
        self.edits, self._unrelated = list(edits), unrelated
        self.signs = by_sign(self.edits)
        states = {sign: state for sign, own in self.signs.items() if (state := sign_state(own))}
        self._counting = states.keys()
        self._decided = Lanes(
            {sign: Version(s.key, {HAND: s.values.get(HAND, "")}, tier=s.tier) for sign, s in states.items()}
        )
        self._predicted = Lanes({version.sign: version for version in predicted if version.sign not in states})
        self._shown_at: dict[object, list[str]] = {}
        for edit in sorted(self.edits, key=lambda edit: edit.withdrawn):
            self._shown_at.setdefault((edit.tier, edit.key), []).append(edit.sign)

    def identify(self, versions: Sequence[Version], taken: Collection[str] = ()) -> list[str]:
        """The id of each version's sign, which is none of `taken`, and differs for each.

        That is its own if that is on record; else that of a sign that was once at its very place, or that overlaps
        it well enough; else a new one.
        """
        used = set(taken)
        found: dict[int, str] = {}

        def take(pairs: Iterable[tuple[int, str]]) -> dict[int, Version]:
            for at, sign in pairs:
                if at not in found and sign not in used:
                    found[at] = sign
                    used.add(sign)
            return {at: version for at, version in enumerate(versions) if at not in found}

        def overlapping(left: dict[int, Version], lanes: Lanes[str]) -> dict[int, str]:
            free = {sign: version for sign, version in lanes.near(left.values()).items() if sign not in used}
            return pair_up(left, free, could_be_one)

        left = take((at, version.sign) for at, version in enumerate(versions) if version.sign in self._counting)
        left = take((at, sign) for at, one in left.items() for sign in self._shown_at.get((one.tier, one.key), []))
        left = take(overlapping(left, self._decided).items())
        left = take((at, version.sign) for at, version in left.items() if version.sign)
        for at, version in take(overlapping(left, self._predicted).items()).items():
            sign = f"{version.key.video}-{short_id(version.key.id, version.tier)}" if version.tier else version.key.id
            while sign in used or sign in self.signs:
                sign = f"{version.key.video}-{short_id(sign)}"
            found[at] = sign
            used.add(sign)
        return [found[at] for at in range(len(versions))]

    def repeated(self, sign: str, field: str, value: str, saw: Collection[str]) -> Edit | None:
        """The edit on record that makes the same change, if a copy of the file has brought it already."""
        own = self.signs.get(sign, [])
        if not (same := [edit for edit in own if (edit.field, edit.value) == (field, value)]):
            return None
        by_id = {edit.id: edit for edit in own}
        counting, known = past((edit.id for edit in own if not edit.withdrawn), by_id), past(saw, by_id)
        replaced = {one for one in saw if one in by_id and (by_id[one].field == field or value == NO)}
        found = (edit for edit in same if edit.id in counting - known and replaced <= past(edit.saw, by_id))
        return next(found, None)

    def seen_by_value(self, sign: str, values: Mapping[str, str]) -> tuple[str, ...]:
        """The edits that someone has seen who was shown these values, where nothing else tells."""
        own = self.signs.get(sign, [])
        return tuple(dict.fromkeys(edit.id for edit in own if edit.value and values.get(edit.field) == edit.value))

    def earlier_versions(self, versions: Sequence[Version], origin: str, author: str) -> list[Edit]:
        """The edits that the authors of a file of labels made in earlier versions of it.

        An earlier version was at the same `origin`, or more than half of its labels are still in `versions`. Of
        videos that the file no longer names, they are given only if it has kept some label, or is empty.
        """
        authors, threads = {author, *(version.author for version in versions)}, dict[str, list[Edit]]()
        for edit in self.edits:
            if edit.via == "labels" and not edit.withdrawn and edit.author in authors:
                threads.setdefault(edit.thread, []).append(edit)
        found, lanes = [], {version.lane for version in versions}
        for edits in (own for thread, own in threads.items() if thread not in self._unrelated):
            here = any(edit.origin == origin for edit in edits)
            stated = as_left({}, edits)
            if not here and lanes.isdisjoint(version.lane for version in stated.values()):
                continue
            kept = pair_up(stated, dict(enumerate(versions)), lambda a, b: share_a_hand(a, b) and same_gloss(a, b))
            if len(kept) > len(stated) / 2 or (here and (kept or not versions)):
                found += edits
            elif here:
                found += [edit for edit in edits if stated[edit.sign].lane in lanes]
        return found


def as_left(shown: Mapping[str, Version], edits: Iterable[Edit]) -> dict[str, Version]:
    """Signs by id, as someone left them who was `shown` them and then made `edits`."""
    result = dict(shown)
    for edit in edits:
        old = result.get(edit.sign) or Version(edit.key, sign=edit.sign, tier=edit.tier, author=edit.author)
        values = {**old.values, edit.field: edit.value}
        start, end = float(values.get(START, old.key.start)), float(values.get(END, old.key.end))
        key = replace(old.key, hand=cast(Hand, values.get(HAND) or old.key.hand), start=start, end=end)
        result[edit.sign] = replace(old, key=key, values=values, saw=(*old.saw, edit.id))
    return result


def is_hidden(version: Version) -> bool:
    """A deleted sign is not in a file, but whoever has the file has seen that it is not."""
    return version.values.get(EXISTS) == NO
