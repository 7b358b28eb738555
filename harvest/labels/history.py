"""Who changed what, and when; and taking a whole import, pull or reviewer back."""

import getpass

from annotate.edits.merge import Change
from annotate.edits.model import Edit
from annotate.edits.state import by_sign, sign_state
from annotate.edits.wording import edit_in_words
from annotate.text import fold_name
from harvest.base.errors import HarvestError
from harvest.corpus import batches, decisions, segments, videos
from harvest.corpus.batches import Batch
from harvest.corpus.catalogue import Catalogue
from harvest.corpus.store import Store

COLUMNS = ["batch", "made", "author", "video", "start", "sign", "tier", "change", "counts", "origin"]


def history_of(store: Store, what: str, at: float | None, batch: int | None) -> list[list[object]]:
    """Rows of COLUMNS, oldest first: for a batch, a sign's id, a video, or the signs at one time of a video."""
    held, known = {video.id: video for video in videos.every(store)}, {one.number: one for one in batches.every(store)}
    if batch is not None and batch not in known:
        raise HarvestError(f"there is no import or pull number {batch}; see `harvest history`")
    sign = what if what.rpartition("-")[0] in held else ""
    if what:
        wanted = {what.rpartition("-")[0] if sign else Catalogue(store).require(what).id}
    else:
        wanted = decisions.videos_of_batch(store, known[batch or 0].number)
    edits = {edit.row: edit for edit in decisions.of_videos(store, wanted)}
    signs = by_sign(edits.values())
    if sign and sign not in signs and sign not in [one.sign for one in segments.as_versions(store, wanted, "sign")]:
        raise HarvestError(f"there is no sign {sign}; the ids are in out/signs.csv")
    states = {name: sign_state(own) for name, own in signs.items()}
    current = {edit.row for state in states.values() if state for edit in state.current}

    rows: list[list[object]] = []
    for row, number, withdrawer in (one for video in sorted(wanted) for one in decisions.batches_of(store, video)):
        edit = edits[row]
        key = state.key if (state := states[edit.sign]) else edit.key
        here = at is None or any(one.start <= at < one.end for one in (key, edit.key))
        if here and sign in ("", edit.sign) and batch in (None, number):
            where = [held[key.video].name, key.start, edit.sign, edit.tier]
            if withdrawer is None:
                counts = "yes" if row in current else _why_not(edit, known[number], signs[edit.sign])
                rows.append([number, edit.made, edit.author, *where, edit_in_words(edit), counts, edit.origin])
            else:
                counts = "undone" if known[number].undone else "yes"
                rows.append(
                    [number, known[number].made, withdrawer, *where, f"taken back: {edit_in_words(edit)}", counts, ""]
                )
    return rows


def _why_not(edit: Edit, batch: Batch, others: list[Edit]) -> str:
    repeat = any(other.id == edit.id and other.row < edit.row and not other.withdrawn for other in others)
    return "undone" if batch.undone else "taken back" if edit.withdrawn else "a copy" if repeat else "replaced"


def undo(store: Store, number: int | None) -> Batch:
    """Make a batch count no longer, and return it. By default it is the last that counts and is itself no undo."""
    with store.transaction():
        known = {batch.number: batch for batch in batches.every(store)}
        if number is None:
            open_ones = [
                n for n, batch in known.items() if not batch.undone and batch.kind not in ("undo", "migration")
            ]
            if not open_ones:
                raise HarvestError("there is no import or pull to undo")
            number = open_ones[-1]
        if number not in known:
            raise HarvestError(f"there is no import or pull number {number}; see `harvest history`")
        if known[number].undone:
            raise HarvestError(f"{known[number].kind} {number} is undone already")
        batches.begin(store, "undo", undoes=known[number].number)
    return known[number]


def retract(store: Store, reviewer: str) -> int:
    """Make one person's edits count no longer. Returns how many signs they were on."""
    with store.transaction():
        counting = [edit for edit in decisions.every(store) if not edit.withdrawn]
        theirs = [edit for edit in counting if fold_name(edit.author) == fold_name(reviewer)]
        if not theirs:
            names = ", ".join(sorted({edit.author for edit in counting})) or "nobody"
            raise HarvestError(f"there are no decisions by {reviewer}; there are by {names}")
        decisions.append(store, batches.begin(store, "retraction"), [Change(withdrawn=theirs)], getpass.getuser())
    return len({edit.sign for edit in theirs})
