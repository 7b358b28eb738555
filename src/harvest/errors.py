"""The failures that users are told about."""


class HarvestError(Exception):
    """Something that the user can act on. The message is one line, and names the cause."""


class Skipped(HarvestError):
    """An input that is sound, but holds nothing to work on."""


class Busy(HarvestError):
    """Another process holds the lock."""


def cause(error: BaseException) -> str:
    """One line for any failure."""
    if isinstance(error, HarvestError):
        text = str(error)
    elif isinstance(error, OSError) and error.strerror:
        text = f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    else:
        text = f"unexpected {type(error).__name__}: {error}"
    return " ".join(text.split())
