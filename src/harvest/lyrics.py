"""The lyrics of a corpus's videos."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from glob import escape
from pathlib import Path

from annotate.lyrics import covers, hints, repeats
from annotate.lyrics.subtitles import SUFFIXES, Line, read_lyrics
from annotate.segments import Segment
from annotate.text import plain
from cluster.alignment import align
from cluster.repeats import COVERS
from harvest import files
from harvest.corpus import segments, windows
from harvest.corpus.store import Store
from harvest.corpus.videos import HeldVideo
from harvest.progress import Reporter
from segment.track import Span
from segment.windows import window_rows

SLACK = 0.5  # seconds around a line in which its signing may lie


def beside(path: Path, language: str) -> Path | None:
    """NAME.vtt or NAME.en.srt for NAME.mp4; in `language` if there is a choice."""
    named = re.compile(re.escape(path.stem) + r"(\.[A-Za-z]{2,3}(-\w+)*)?")
    found = [p for p in sorted(path.parent.glob(f"{escape(path.stem)}.*")) if p.suffix.lower() in SUFFIXES]
    found = [candidate for candidate in found if named.fullmatch(candidate.stem)]
    return min(found, key=lambda p: not (language and f".{language.lower()}" in p.name.lower()), default=None)


def adopt(store: Store, video: HeldVideo, path: Path, reporter: Reporter) -> HeldVideo:
    """Keep a copy of these subtitles as the video's lyrics, and say what in them cannot be read."""
    try:
        content = path.read_bytes()
    except OSError as error:
        reporter.say(f"{path}: the lyrics cannot be read ({error.strerror})")
        return video
    copy = path if path.parent == store.videos else store.videos / f"{video.id}.lyrics{path.suffix.lower()}"
    if copy != path and not (copy.exists() and copy.read_bytes() == content):
        files.write(copy, content)
        store.set("clustered", None)
    for warning in read_lyrics(path).warnings[:5]:
        reporter.say(warning)
    return replace(video, lyrics=copy.name)


def lines_of(store: Store, video: HeldVideo) -> list[Line]:
    path = store.videos / video.lyrics
    return _read(path, path.stat().st_mtime_ns) if path.is_file() else []


@lru_cache(maxsize=1024)
def _read(path: Path, _changed: int) -> list[Line]:
    return read_lyrics(path).lines


def songs(store: Store, videos: Iterable[HeldVideo]) -> dict[str, list[HeldVideo]]:
    """The songs that have several versions: by a list's word, or else by their lyrics."""
    held = {video.id: video for video in videos if video.signers}
    first = covers.same_song({name: lines for name, video in held.items() if (lines := lines_of(store, video))})
    titles = {first[name]: video.song for name, video in held.items() if video.song and name in first}
    found: dict[str, list[HeldVideo]] = {}
    for name, video in held.items():
        if title := video.song or (name in first and (titles.get(first[name]) or held[first[name]].stem)):
            found.setdefault(plain(title), []).append(video)
    return {next((v.song for v in group if v.song), group[0].name): group for group in found.values() if len(group) > 1}


@dataclass(frozen=True, eq=False)
class Sung:
    """What the lyrics say about the corpus as it is now clustered."""

    store: Store
    videos: list[HeldVideo]

    @cached_property
    def lines(self) -> dict[str, list[Line]]:
        return {video.id: lines for video in self.videos if (lines := lines_of(self.store, video))}

    @cached_property
    def agreements(self) -> dict[str, repeats.Agreement]:
        return {
            video: repeats.agreement(lines, [s.place.span for s in segments.of_video(self.store, video, "phrase")])
            for video, lines in self.lines.items()
        }

    @cached_property
    def words(self) -> dict[int, list[str]]:
        """For each sign cluster."""
        near, clusters = [], []
        for video, lines in self.lines.items():
            sung = hints.Sung(lines, self.agreements[video].lag)
            for sign in segments.of_video(self.store, video, "sign"):
                near.append(sung.around((sign.place.start + sign.place.end) / 2))
                clusters.append(sign.cluster)
        return hints.word_hints(near, clusters)

    def hint(self, segment: Segment) -> str:
        place = segment.place
        if place.level == "phrase" and place.video in self.lines:
            return repeats.sung_during(self.lines[place.video], place.span, self.agreements[place.video].lag)
        return ", ".join(self.words.get(segment.cluster or 0, [])) if place.level == "sign" else ""

    def shared_lines(self) -> Iterator[tuple[str, HeldVideo, HeldVideo, covers.SharedLine]]:
        """Each line that two versions of a song share, and whether they sign it alike."""
        tracks = {video: (video, signer) for video, signer in reversed(windows.tracks(self.store))}
        for song, versions in songs(self.store, self.videos).items():
            sung = [video for video in versions if video.id in self.lines and video.id in tracks]
            for at, one in enumerate(sung):
                for other in sung[at + 1 : at + 1 + COVERS]:
                    for line in self._line_up(tracks[one.id], tracks[other.id]):
                        yield song, one, other, line

    def _line_up(self, *tracks: windows.TrackName) -> Iterator[covers.SharedLine]:
        loaded = [(windows.load(self.store, track), self.agreements[track[0]].lag) for track in tracks]

        def score(*spans: Span) -> float:
            one, other = (
                signing[window_rows(Span(span.start + lag - SLACK, span.end + lag + SLACK))]
                for (signing, lag), span in zip(loaded, spans, strict=True)
            )
            return max((found.score for found in align(one, other, 1.0)), default=0.0)

        return covers.line_up(self.lines[tracks[0][0]], self.lines[tracks[1][0]], score)
