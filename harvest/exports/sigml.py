"""A SiGML file for each video and signer."""

from pathlib import Path

from annotate.segments import Segment
from annotate.sigml import can_write, write_sigml
from annotate.text import counted
from harvest.base.progress import Reporter
from harvest.corpus import outputs
from harvest.query.view import View


def export_sigml(view: View, reporter: Reporter) -> list[Path]:
    """Signs that cannot be written are left out, and counted to the user."""
    written, total, left_out = [], 0, list[Segment]()
    for video in view.with_signers:
        signs = [s for s in view.segments(video.id, "sign", hints=False) if s.verdict != "not a sign"]
        total += len(signs)
        left_out += [sign for sign in signs if not can_write(sign)]
        for signer in sorted({sign.key.signer for sign in signs}):
            name = f"{video.stem}{f'.signer{signer}' if video.signers > 1 else ''}.sigml"
            content = write_sigml(sign for sign in signs if sign.key.signer == signer)
            written.append(outputs.write(view.store, name, content, reporter))
    if left_out:
        reporter.say(f"Left out of the SiGML: {len(left_out):,} of {counted(total, 'sign')} ({_reasons(left_out)}).")
    return written


def _reasons(signs: list[Segment]) -> str:
    blank = [sign for sign in signs if not sign.hamnosys]
    spelled = sum(sign.kind == "fingerspelling" for sign in blank)
    counts = {
        "fingerspelled": spelled,
        "with no readable handshape": len(blank) - spelled,
        "whose HamNoSys an avatar cannot read": len(signs) - len(blank),
    }
    return ", ".join(f"{count:,} {reason}" for reason, count in counts.items() if count)
