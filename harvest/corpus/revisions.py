"""How often each video has changed. Triggers do the counting: see schema/2/what_changed.sql."""

from typing import Literal

from harvest.corpus.store import Store

# "clusters" are those of its signs; "suggestions" are the guesses that are sure enough; "form" is its own tiers.
Subject = Literal["signs", "clusters", "phonemes", "phrases", "guesses", "suggestions", "edits", "form"]


def every(store: Store) -> dict[str, dict[Subject, int]]:
    """By video. Read these before what is made from them, so that a change in between is seen the next time."""
    return {row["video"]: dict(row) for row in store.db.execute("SELECT * FROM revisions")}


def of_edits(store: Store, video: str) -> int:
    return int(store.db.execute("SELECT total(edits) FROM revisions WHERE video = ?", [video]).fetchone()[0])
