"""The order of work: analyse what has changed, then write out/."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cluster.phonemes import PAPER, cluster_phonemes
from harvest.analysis.update import analyse, is_large
from harvest.base.files import digest
from harvest.base.progress import Reporter
from harvest.base.workers import Workers
from harvest.corpus import batches, decisions, metadata, outputs, settings, templates, tiers, videos
from harvest.corpus.store import Store
from harvest.exports import pose, sigml
from harvest.exports.elan import ElanExport
from harvest.exports.report import export_report, without_lyrics
from harvest.exports.tables import export_csv
from harvest.labels.placing import ImportHints
from harvest.query import indexing
from harvest.query.view import View, dictionary_clips, dictionary_stamp


def warm_up(store: Store) -> None:
    """Numba takes a while over the first kernel that it loads, whichever that is. Only a sweep needs scikit-learn."""
    cluster_phonemes([b"\0", b"\1"], np.zeros(2, dtype=int), PAPER, swept=not is_large(store))


def update(store: Store, workers: Workers, reporter: Reporter, remote: Workers | None = None) -> None:
    """Analyse what has changed, and write the tables, the EAF files and the report. Needs the lock.

    The analysis has the `remote` workers, if there are any.
    """
    absent = videos.check_files(store, reporter)
    while True:
        decided = decisions.version(store)
        analyse(store, remote or workers, reporter, dictionary_clips(store))
        if outputs.take_delayed(store) or settings.WRITTEN.get(store) != _state(store, absent):
            view = View(store)
            indexing.update(view)
            export_csv(view, reporter)
            ElanExport(view, reporter).changed_videos(workers)
            export_report(view, workers, reporter)
            if note := without_lyrics(view):
                reporter.say(note)
        if decisions.version(store) == decided:  # or else someone pulled in the meantime
            settings.WRITTEN.set(store, _state(store, absent))
            return


def _state(store: Store, absent: object) -> str:
    """Changes with anything that the files in out/ show, and when one of them is deleted or edited."""
    watched = sorted([*store.out.glob("*"), *store.out.glob("report/*")])
    stamps = [(path.name, path.stat().st_mtime_ns) for path in watched if path.is_file()]
    kept = (settings.CLUSTERED, settings.CLUSTERINGS, settings.TIER_NAMES, settings.DESCRIPTIONS, templates.STORED)
    people = decisions.version(store), batches.imported_files(store), tiers.forms_size(store)
    folder = str(store.folder), stamps, dictionary_stamp(store), store.clips.exists()
    return digest(
        [folder, [one.get(store) for one in kept], people, videos.every(store), absent, metadata.version(store)]
    )


def export(
    store: Store, kind: str, reporter: Reporter, into: Sequence[Path], hints: ImportHints, *, drawn: bool
) -> list[Path]:
    if kind in ("eaf", "dataset") and not drawn:
        videos.check_files(store, reporter)
    view = View(store)
    if kind == "eaf" and into:
        elan = ElanExport(view, reporter)
        return [written for path in into for written in elan.into(path, hints)]
    with Workers() as workers:
        if kind == "eaf":
            return ElanExport(view, reporter).every_video(workers)
        if kind == "dataset":
            from harvest.exports.dataset import export_dataset

            return [export_dataset(view, workers, reporter, drawn=drawn)]
    return {"csv": export_csv, "sigml": sigml.export_sigml, "pose": pose.export_pose}[kind](view, reporter)
