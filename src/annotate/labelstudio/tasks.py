"""What a review task shows."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from importlib.resources import files
from typing import Any

from annotate.segments import Place

MEMBER_KEYS = "qwerasdfzxcv"  # they mirror the grid; with many more clips, some do not play
TASK_SIZE = len(MEMBER_KEYS)
QUESTIONS = {
    "phoneme": "Same finger direction and height? Strike out any clip that differs",
    "sign": "Same sign? Strike out any clip that does not belong",
    "phrase": "Same phrase? Strike out any clip that does not belong",
}


@dataclass(frozen=True)
class Tile:
    value: str  # opaque: Label Studio substitutes "$name" in it, also in the saved answer
    url: str
    caption: str


def screen() -> str:
    return (files("annotate.labelstudio") / "screen.xml").read_text(encoding="utf-8")


def task_key(members: Iterable[Place]) -> str:
    """A task is its members: the same clips are the same task, whatever their cluster is called now."""
    return hashlib.sha256(" ".join(sorted(place.key for place in members)).encode()).hexdigest()[:20]


def task_data(key: str, level: str, title: str, members: Sequence[Tile]) -> dict[str, Any]:
    return {
        "key": key,
        "title": title,
        "question": QUESTIONS[level],
        "members": _choices(members, MEMBER_KEYS),
        "suggestions": [],
    }


def _choices(tiles: Sequence[Tile], hotkeys: str) -> list[dict[str, str]]:
    choices = []
    for tile, hotkey in zip(tiles, hotkeys, strict=False):
        video = f'<video src="{escape(tile.url)}" autoplay loop muted playsinline></video>'
        caption = f'<span class="cap" title="{escape(tile.caption)}">{escape(tile.caption)}</span>'
        choices.append({"value": tile.value, "html": video + caption, "hotkey": hotkey})
    return choices
