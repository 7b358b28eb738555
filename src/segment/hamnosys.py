"""HamNoSys 4 symbols by name, without the prefix "ham". They need the HamNoSysUnicode font."""

from collections.abc import Iterable

COMPASS = ["u", "ur", "r", "dr", "d", "dl", "l", "ul"]
COMPASS_WORDS = ["up", "up-right", "right", "down-right", "down", "down-left", "left", "up-left"]

CODE_POINTS = {
    **{f"extfinger{way}": 0xE020 + index for index, way in enumerate(COMPASS)},
    "eyes": 0xE044,
    "shoulders": 0xE051,
    "stomach": 0xE053,
    "replace": 0xE0AA,
}


def spell(names: Iterable[str]) -> str:
    return "".join(chr(CODE_POINTS[name]) for name in names)
