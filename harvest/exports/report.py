"""out/report.html, the summary that opens from disk. Its clips and each video's data are in out/report/."""

import base64
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from urllib.parse import unquote

from annotate.report.pages import environment
from annotate.report.parts import Table
from annotate.report.timeline import Film
from annotate.segments import SegmentKey
from harvest.base import files
from harvest.base.errors import HarvestError
from harvest.base.progress import Reporter
from harvest.base.workers import Workers
from harvest.corpus import clips, outputs, videos
from harvest.corpus.store import Store
from harvest.corpus.videos import VideoRecord
from harvest.exports.pages import figures, player
from harvest.exports.pages.addresses import Addresses
from harvest.exports.pages.player import FOLDER, SKELETON
from harvest.exports.pages.progress import Overview, without_lyrics
from harvest.exports.pages.signs import Presenter
from harvest.query import indexing
from harvest.query.view import View

__all__ = ["export_report", "without_lyrics"]

LISTED, COVER_LINES = 300, 60  # rows of a table, so that the page's size does not depend on the corpus's


class _WithinOut(Addresses):
    """All stay within out/, so that it can be sent alone. It notes which clips the page shows."""

    def __init__(self) -> None:
        self.clips: set[SegmentKey] = set()

    def clip(self, key: SegmentKey) -> str:
        self.clips.add(key)
        return f"{FOLDER}/{key.id}.mp4"

    def moment(self, video: str, time: float) -> str:
        return f"#{video}@{time}"


def export_report(view: View, workers: Workers, reporter: Reporter) -> Path:
    store, addresses = view.store, _WithinOut()
    shown = Presenter(store, addresses, view)
    figures.keep(store, papers := figures.papers_figures(store))
    page = _page(shown, [figures.learning_curve(store), *papers])
    needed = _timelines(shown)
    for video in shown.videos.values():
        try:
            needed.append(player.track_script(store, video))
        except HarvestError as error:
            reporter.failure(f"The report lacks the skeleton of {video.name}: {error}")
    needed += _copy_clips(store, addresses.clips, workers, reporter)
    # Only names that are ours: someone may have put a file of their own there.
    made = (path for ending in ("-????????????.mp4", ".t*.js") for path in _of_any_video(store, ending))
    for path in set(made) - set(needed):
        path.unlink()
    return outputs.write(store, "report.html", page, reporter)


def _timelines(shown: Presenter) -> list[Path]:
    store, view = shown.store, shown.view
    films = {f"{FOLDER}/{v.id}.timeline.js": (v, _film(store, v)) for v in view.with_signers if v.id in shown.videos}
    made_from = {name: [view.stamp(video.id, *indexing.SHOWN), film] for name, (video, film) in films.items()}

    def write(names: list[str]) -> Iterator[str]:
        for name in names:
            _write(store, Path(name).name, player.timeline_script(shown, *films[name]))
            yield name

    outputs.write_changed(store, "timelines", made_from, write)
    return [store.out / name for name in films]


def _of_any_video(store: Store, ending: str) -> list[Path]:
    return list((store.out / FOLDER).glob("[0-9a-f]" * 16 + ending))


def _page(shown: Presenter, groups: list[figures.Group]) -> bytes:
    overview = Overview(shown, clips=False)
    glosses, clusters = shown.questions.glosses(limit=LISTED), shown.questions.clusters(limit=LISTED)
    covers = [
        [song, line.text, line.signed, f"{one.name}, {other.name}"]
        for song, one, other, line in islice(shown.view.lyrics.shared_lines(), COVER_LINES)
    ]
    checks = [
        (
            replace(table, rows=table.rows[:LISTED]),
            about + f" These are the first {LISTED}." * (len(table.rows) > LISTED),
        )
        for table, about in overview.checks
        if table.rows
    ]
    page = environment().get_template("report.html")
    return page.render(
        corpus=shown.store.folder.name,
        home="#",
        overview=overview,
        signs=shown.best_clusters,
        phrases=shown.best_phrases,
        covers=Table("Versions of a song", ["Song", "Line", "Signed", "In"], covers),
        glosses=shown.gloss_table(glosses.items),
        clusters=shown.cluster_table(clusters.items),
        shortened=LISTED if max(glosses.total, clusters.total) > LISTED else None,
        videos=[(video.id, video.name) for video in shown.videos.values()],
        checks=checks,
        figures=groups,
        file_of=lambda table: f"data:text/csv;base64,{base64.b64encode(table.csv()).decode()}",
    ).encode()


def _film(store: Store, video: VideoRecord) -> Film:
    film = Film(video.width, video.height, video.duration, f"{FOLDER}/{video.id}.track.js")
    if not (media := videos.media_of(store, video)):
        return replace(film, note=player.why_no_picture(store, video))
    address = outputs.relative_url(store, clips.playable_now(store, video) or media)
    unplayable = (
        f"The video is not at {unquote(address)}, or it is of a kind that only “harvest serve” can play. {SKELETON}"
    )
    return replace(film, address=address, unplayable=unplayable)


def _copy_clips(store: Store, keys: set[SegmentKey], workers: Workers, reporter: Reporter) -> list[Path]:
    """The drawn signer stands in for a film that is missing, until it is back."""
    made = {key: clips.clip_file(store, key) for key in keys}
    for key in clips.make_clips(store, made, workers, reporter):
        with suppress(HarvestError):  # its track is damaged too, which is reported with the skeleton
            made[key] = clips.clip(store, key, drawn=True)
    return [_write(store, f"{key.id}.mp4", path.read_bytes()) for key, path in made.items() if path.exists()]


def _write(store: Store, name: str, content: bytes) -> Path:
    path = store.out / FOLDER / name
    if not path.exists() or path.read_bytes() != content:
        files.write(path, content)
    return path
