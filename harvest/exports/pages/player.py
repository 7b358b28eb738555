"""The two scripts that a video's player loads: its timeline, and its skeleton."""

import base64
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import Any

import cv2

from annotate.report import figures, timeline
from annotate.report.pages import percent, script
from annotate.report.timeline import Film
from annotate.segments import Segment
from harvest.base import files
from harvest.corpus import segments, tracks, videos, windows
from harvest.corpus.store import Store
from harvest.corpus.videos import VideoRecord
from harvest.exports.pages.signs import Presenter, brief_form
from harvest.query.results import CorpusSign
from segment.signers import chosen_signers
from segment.windows import STEP

FOLDER = "report"  # in out/
FORMAT = 2  # of the skeleton's script
SIMILARITY_WINDOWS = 2500  # five minutes
LONGEST_ROW = 16  # signs of the transcript
SKELETON = "The skeleton is shown in its place."

# An item of a lane, for player.js: start, end, whose label, its text, its confidence, more about it, its address.
Item = list[Any]


def why_no_picture(store: Store, video: VideoRecord) -> str:
    """Empty if it has one."""
    if video.kind != "video":
        return "This input was keypoints, without a picture, so its skeleton is shown."
    reason = videos.absence(store, video)
    return f"{reason} {SKELETON}" if reason else ""


def timeline_script(shown: Presenter, video: VideoRecord, film: Film) -> bytes:
    lanes, transcript = list[dict[str, Any]](), list[dict[str, Any]]()
    signs, phrases = shown.questions.transcript(video.id), segments.of_video(shown.store, video.id, "phrase")
    signers = sorted({sign.key.signer for sign in signs} | {phrase.key.signer for phrase in phrases})
    for signer in signers:
        own, suffix = [sign for sign in signs if sign.key.signer == signer], f" {signer}" * (len(signers) > 1)
        named = f"Signer {video.signer(signer)}" if suffix else ""
        transcript += [row | {"lane": len(lanes), "signer": named} for row in _rows(own)]
        lanes.append({"name": f"Signs{suffix}", "signs": True, "items": [_item(shown, sign) for sign in own]})
        items = [_phrase_item(shown, one) for one in phrases if one.key.signer == signer]
        lanes += [{"name": f"Phrases{suffix}", "phrases": True, "items": items}] if items else []
    if lines := shown.view.lyrics.of_video(video.id):
        lanes.append({"name": "Lyrics", "items": [[one.span.start, one.span.end, "lyric", one.text] for one in lines]})
    transcript.sort(key=lambda row: row["start"])
    notes = _agreement(shown, video) if lines else []
    return script({"film": asdict(film), "lanes": lanes, "transcript": transcript, "notes": notes})


def _item(shown: Presenter, sign: CorpusSign) -> Item:
    label = shown.label(sign)
    confidence = "" if label.confidence is None else percent(label.confidence)
    return [
        *(sign.key.start, sign.key.end, label.by, label.text, confidence),
        *(brief_form(sign), shown.addresses.sign(sign.id)),
    ]


def _phrase_item(shown: Presenter, phrase: Segment) -> Item:
    label, number = shown.phrase_label(phrase.key), phrase.cluster or ""
    return [phrase.key.start, phrase.key.end, *((label.by, label.text) if label else ("phrase", f"phrase {number}"))]


def _rows(signs: Sequence[CorpusSign]) -> Iterator[dict[str, Any]]:
    """One signer's transcript: a row for each utterance and sung line, as a range of `signs`."""
    for _, group in groupby(range(len(signs)), key=lambda at: (signs[at].utterance, signs[at].lyrics)):
        numbers = list(group)
        for first in numbers[::LONGEST_ROW]:
            stop = min(first + LONGEST_ROW, numbers[-1] + 1)
            yield {"start": signs[first].key.start, "first": first, "stop": stop, "lyrics": signs[first].lyrics}


def _agreement(shown: Presenter, video: VideoRecord) -> list[str]:
    found = shown.view.lyrics.agreement(video.id)
    if found.signed is None or found.sung is None:
        return []
    return [
        f"{found.signed:.0%} of the repeated signing falls on repeated lines, and {found.sung:.0%} of the repeated "
        f"lines on repeated signing, with the signer {found.lag:g} s behind."
    ]


def track_script(store: Store, video: VideoRecord) -> Path:
    """Its file in out/, which is written only when the track has changed. The first line says which it is of."""
    path, source = store.out / FOLDER / f"{video.id}.track.js", store.track_file(video.id)
    changed = source.exists() and source.stat().st_mtime_ns
    mark = f"// {files.digest((FORMAT, changed, video.follow, bool(video.isolated)))}\n".encode()
    if path.exists():
        with path.open("rb") as file:
            if file.readline() == mark:
                return path
    with tracks.opened(source, skeletons=True) as everyone:
        signers = chosen_signers(everyone, video.follow)
        poor = sorted(found for track in signers.values() for found in timeline.poor_tracking(track, video.duration))
        data: dict[str, Any] = {
            "rate": timeline.SKELETON_RATE,
            "numbers": list(signers),
            "signers": [timeline.skeleton(track, video.duration) for track in signers.values()],
            "poor": [[span.start, span.end, note] for span, note in poor],
        }
    if windows.exist(store, name := (video.id, min(signers))):
        picture = figures.self_similarity(windows.load(store, name, slice(SIMILARITY_WINDOWS)))
        data["shown"], side = len(picture) * STEP, min(len(picture), 720)
        encoded = cv2.imencode(".jpg", cv2.resize(picture, (side, side), interpolation=cv2.INTER_AREA))[1]
        data["similarity"] = f"data:image/jpeg;base64,{base64.b64encode(encoded.tobytes()).decode()}"
    files.write(path, mark + script(data))
    return path
