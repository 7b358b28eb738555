"""The public API. The command line is a thin caller of it.

Heavy libraries are imported by the methods that need them, so that `harvest status` answers at once.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self, get_args

from harvest.base.errors import Busy, HarvestError, check_choice
from harvest.base.files import relative, remove_drafts
from harvest.base.options import Options
from harvest.base.progress import Outcome, Reporter
from harvest.corpus import learning, settings, videos
from harvest.corpus.store import Store
from harvest.corpus.summary import Summary, summarise

if TYPE_CHECKING:
    import pandas as pd

    from cluster.sweep import Setting
    from harvest.api.dictionary import Dictionary
    from harvest.api.query import Query
    from harvest.api.review import Review
    from harvest.base.workers import Workers
    from harvest.corpus.batches import Batch
    from harvest.corpus.videos import VideoRecord
    from harvest.labels.importing import Imported
    from segment.track import Level

Paths = Iterable[str | Path] | str | Path
Format = Literal["eaf", "csv", "pose", "sigml", "dataset"]
CLUSTERED_LEVELS = ("sign", "phoneme")
Table = Literal[
    "signs", "segments", "utterances", "suggestions", "phrases", "repeats", "lyrics", "covers", "decisions",
    "lookalikes", "doubts",
]  # fmt: skip


def _each(given: Paths) -> list[str]:
    return [str(one) for one in ([given] if isinstance(given, str | Path) else given)]


class Corpus:
    """A folder of videos, tracks, segments and people's edits.

    Parameters
    ----------
    folder
        It is made if it is not there, unless `create` is false.
    reporter
        Is told of progress and failures. By default nothing is printed.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from harvest import Options, example_signs
    >>> with TemporaryDirectory() as folder, Corpus(f"{folder}/corpus") as corpus:
    ...     table = example_signs(Path(folder, "signs"))
    ...     [outcome] = corpus.run(table.with_name("HEART.pose"), Options(isolated=True))
    ...     outcome.status, len(corpus.table("signs"))
    ('done', 1)
    """

    def __init__(self, folder: str | Path = "corpus", *, create: bool = True, reporter: Reporter | None = None):
        self._store = Store(Path(folder), create=create)
        self._reporter = reporter or Reporter()
        self.folder = self._store.folder

    def close(self) -> None:
        """Let go of its files, so that Windows allows the folder to be moved. A `with` block does this at its end."""
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def run(
        self,
        sources: Paths = (),
        options: Options | None = None,
        *,
        listing: str | Path | None = None,
        retry: bool = False,
    ) -> list[Outcome]:
        """Fetch and track the sources, bring the analysis up to date, and write out/. One bad source stops no other.

        Parameters
        ----------
        sources
            Links, videos, `.pose` files, folders of those, or folders of OpenPose frames.
        options
            The flags of `harvest run`.
        listing
            A text file or a table that lists more sources.
        retry
            Add those that failed or were stopped before.

        Returns
        -------
        list of Outcome
            How each input ended, with the cause if it failed or was skipped.
        """
        if settings.DEMO.get(self._store):
            raise HarvestError(f"{self.folder} holds the demo's made-up signs; use another corpus for real signing")
        return self._run(sources, options or Options(), listing, retry)

    def _run(self, sources: Paths, options: Options, listing: str | Path | None, retry: bool) -> list[Outcome]:
        from harvest.base.workers import Workers
        from harvest.ingest.intake import Intake
        from harvest.ingest.source_list import Source, read_list, unfinished

        given = [*map(Source, _each(sources)), *(read_list(Path(listing)) if listing else [])]
        with self._store.lock(), Workers(options.workers) as workers:
            given += unfinished(self._store) if retry else []
            if options.precision is not None:
                learning.set_precision(self._store, options.precision)
            if options.learn_from is not None:
                from harvest.analysis.teachers import learn_from

                learn_from(self._store, map(Path, _each(options.learn_from)), self._reporter)
            remove_drafts(self._store.tracks, self._store.out, self._store.videos)
            settings.PAPER.set(self._store, options.paper)
            intake = Intake(self._store, options, self._reporter)
            with Workers(scheduler=options.scheduler) as remote:
                if options.scheduler:
                    outcomes = intake.run(given, remote, self._load_analysis)
                else:
                    outcomes = intake.run(given, workers, self._load_analysis, self._cut_early)
                self._update(workers, remote if options.scheduler else None)
        return outcomes

    def run_demo(self, options: Options | None = None) -> list[Outcome]:
        """Draw a made-up song with its lyrics and a dictionary of its signs, and run it. The corpus must be empty."""
        from harvest.demo import example_signs, write_song

        if not settings.DEMO.get(self._store) and (videos.every(self._store) or self.dictionary().folder.exists()):
            raise HarvestError(f"{self.folder} is in use, and the demo's signs are made up; give it an empty corpus")
        settings.DEMO.set(self._store, True)
        self._reporter.say("Drawing a signer who performs a made-up song")
        song = write_song(self.folder / "demo")
        self.dictionary().add(example_signs(self.folder / "demo" / "signs"), workers=0)
        return self._run(song, options or Options(), None, retry=False)

    def cluster(self, level: Level = "sign", setting: Setting | None = None, *, paper: bool = False) -> None:
        """Make all clusters anew, with new numbers. Later runs keep to the `level`'s `setting`; None is the sweep's."""
        from harvest.corpus import sweeps

        check_choice("the level", level, CLUSTERED_LEVELS)
        if setting and setting.method == "linkage" and level != "sign":
            raise HarvestError("linkage is for signs only")
        with self._store.lock():
            sweeps.choose(self._store, level, setting)
            settings.PAPER.set(self._store, paper)
            self._update()

    def refresh(self) -> None:
        """Bring clusters and out/ up to date with the decisions and the dictionary, unless a run is doing that."""
        try:
            with self._store.lock():
                self._update()
        except Busy:
            self._reporter.say("A run is at work on this corpus; it will bring the clusters and out/ up to date.")

    def _upgrade(self) -> None:
        """An older version's vectors cannot be compared with those of a clip or a dictionary."""
        from harvest.analysis.version import is_outdated

        if is_outdated(self._store):
            self._reporter.say("An older version analysed this corpus. Analysing it again; people's work stays.")
            self.refresh()

    def _load_analysis(self) -> None:
        from harvest.pipeline import warm_up

        warm_up(self._store)

    def _cut_early(self, video: VideoRecord) -> None:
        from harvest.analysis.update import cut_early

        cut_early(self._store, video)

    def _update(self, workers: Workers | None = None, remote: Workers | None = None) -> None:
        from harvest.base.workers import Workers
        from harvest.pipeline import update

        with Workers() as own:
            update(self._store, workers or own, self._reporter, remote)

    def summary(self) -> Summary:
        """What it holds, how far review has come, and how each input ended."""
        return summarise(self._store)

    def table(self, name: Table) -> pd.DataFrame:
        """One of the tables of out/, as it stands now, with the columns of its CSV file. Times are seconds."""
        from annotate.tables import to_frame
        from harvest.exports.tables import TABLES, table
        from harvest.query.view import View

        check_choice("the table", name, TABLES)
        return to_frame(*table(View(self._store), name))

    def segments(self) -> pd.DataFrame:
        """The rows of out/segments.csv, with each one's HamNoSys."""
        from harvest.corpus import segments

        spelled = [s.hamnosys for video in videos.every(self._store) for s in segments.of_video(self._store, video.id)]
        return self.table("segments").assign(hamnosys=spelled)

    def videos(self) -> pd.DataFrame:
        """A row for each video, with its title, uploader and licence."""
        import pandas as pd

        return pd.DataFrame(map(asdict, videos.every(self._store)))

    def sweep(self, level: Level = "sign") -> pd.DataFrame:
        """Every setting that was tried, with its clusters and silhouette, and which was chosen."""
        import pandas as pd

        from harvest.corpus import sweeps

        check_choice("the level", level, CLUSTERED_LEVELS)
        used, trials = sweeps.load(self._store, level)
        rows = [(row := asdict(trial)).pop("setting") | row | {"chosen": trial.setting == used} for trial in trials]
        return pd.DataFrame(rows)

    def search(self, clip: str | Path, span: tuple[float, float] | None = None, *, top: int = 20) -> pd.DataFrame:
        """Where the sign in a clip, or in a `span` of seconds of a video, occurs.

        Returns a row for each of the `top` places, the most alike first, as `Query.like` does.
        """
        return self.query.like(clip, span, top=top)

    @property
    def query(self) -> Query:
        """Questions about its signs: `search`, `like`, `frequencies`, `collocations`, `durations` and `signers`."""
        from harvest.api.query import Query

        self._upgrade()
        return Query(self._store, self._reporter)

    def evaluate(
        self,
        what: Literal["signs", "clusters", "phrases", "glosses"],
        labels: Paths,
        *,
        video: str = "",
        tiers: Sequence[str] = (),
        mapping: Path | None = None,
    ) -> pd.DataFrame:
        """Score the predictions against people's labels. Nothing is imported.

        Parameters
        ----------
        what
            The boundaries of "signs", their "clusters", the repeated "phrases", or the suggested "glosses".
        labels
            ELAN files or tables, or folders of them. Only the stretches that they cover are scored.
        video, tiers, mapping
            As for `import_labels`.

        Returns
        -------
        pandas.DataFrame
            A row for each `measure`, with its `value`, and for some a 95% interval from `low` to `high`.
        """
        import pandas as pd

        from harvest.labels.evaluation import evaluate
        from harvest.labels.placing import ImportHints

        check_choice("what is scored", what, ("signs", "clusters", "phrases", "glosses"))
        self._upgrade()
        return pd.DataFrame(
            map(asdict, evaluate(self._store, what, map(Path, _each(labels)), ImportHints(video, tiers, mapping)))
        )

    def import_labels(
        self,
        paths: Paths,
        *,
        video: str = "",
        tiers: Sequence[str] = (),
        mapping: Path | None = None,
        reviewer: str = "",
        level: Level = "sign",
        confirm: Callable[[str], bool] = lambda _: False,
    ) -> Imported:
        """Take in people's work from ELAN files and tables, or from folders of them.

        Parameters
        ----------
        video, tiers, mapping
            For files that do not make it plain: the video, the tiers that hold glosses, or a table of both.
        reviewer
            Whose work it is. By default the tier's annotator, or else the user of this computer.
        level
            Whether the labels in people's own files are "sign"s or "phrase"s.
        confirm
            Is given a list of the earlier work that a file would take back, and says whether it may.

        Returns
        -------
        Imported
            The number of signs with `new` edits and with `retracted` ones, a line for each of the `changes` and
            `failures`, and the `batch` to give to `undo`.
        """
        from harvest.labels.importing import Importer
        from harvest.labels.placing import ImportHints

        check_choice("the level", level, ("sign", "phrase"))
        importer = Importer(self._store, ImportHints(video, tiers, mapping), reviewer, level, confirm, self._reporter)
        imported = importer.run(map(Path, _each(paths)))
        self.refresh()
        return imported

    def history(self, what: str = "", *, at: float | None = None, batch: int | None = None) -> pd.DataFrame:
        """Who changed what, and when, oldest first.

        `what` is a sign's id or a video, `at` a time in that video in seconds, and `batch` the number of an import or
        a pull. With none of them, there is a row for each import and pull.
        """
        import pandas as pd

        from harvest.corpus import batches
        from harvest.labels.history import COLUMNS, history_of

        if not what and batch is None:
            listed = pd.DataFrame(
                map(asdict, batches.every(self._store)), columns=[f.name for f in fields(batches.Batch)]
            )
            return listed.astype({"undoes": "Int64"})
        return pd.DataFrame(history_of(self._store, what, at, batch), columns=COLUMNS)

    def undo(self, batch: int | None = None) -> Batch:
        """Take back an import or a pull, by default the last, and return it. Undoing an undo restores it."""
        from harvest.labels.history import undo

        undone = undo(self._store, batch)
        self.refresh()
        return undone

    def use_template(
        self, template: str | Path | None, *, tiers: Sequence[str] = (), mapping: Path | None = None
    ) -> None:
        """From now on, write every ELAN file in the form of a project's .etf or .eaf. None returns to our own.

        `tiers` or `mapping` say which of its tiers hold glosses, unless their names make that plain.
        """
        from harvest.corpus import templates
        from harvest.exports.elan_template import use_template
        from harvest.labels.placing import ImportHints

        if template is None:
            templates.save(self._store, None)
        else:
            use_template(self._store, Path(template), ImportHints("", tiers, mapping), self._reporter)

    def export(
        self,
        kind: Format,
        *,
        into: Sequence[str | Path] = (),
        video: str = "",
        tiers: Sequence[str] = (),
        mapping: Path | None = None,
        tier_names: str | None = None,
        descriptions: bool | None = None,
        drawn: bool = False,
    ) -> list[Path]:
        """Write files in out/, and return their paths.

        Parameters
        ----------
        kind
            "eaf", "csv", "pose", "sigml" or "dataset".
        into, video, tiers, mapping
            For "eaf": people's own files, of which copies get our segments; their video, where they do not link it;
            and the gloss tiers to put the segments on, which by default get tiers of their own.
        tier_names, descriptions
            For "eaf", and kept for later runs: a pattern for our tiers' names, and whether to write descriptions and
            phonemes too.
        drawn
            For "dataset": show the drawn signer in the place of the person.
        """
        from annotate.elan.tier_names import check_names
        from harvest.labels.placing import ImportHints
        from harvest.pipeline import export

        check_choice("the format", kind, get_args(Format))
        if tier_names is not None:
            check_names(tier_names)
            settings.TIER_NAMES.set(self._store, tier_names)
        if descriptions is not None:
            settings.DESCRIPTIONS.set(self._store, descriptions)
        self.refresh()
        hints = ImportHints(video, tiers, mapping)
        return export(self._store, kind, self._reporter, [*map(Path, into)], hints, drawn=drawn)

    def remove(self, video: str, confirm: Callable[[str], bool] = lambda _: False) -> list[str]:
        """Delete all that came from a video, which is given by its link, path, name or id.

        `confirm` is given a warning if people's work would go, and says whether it may. Returns a line for each thing
        that still holds the person. If it is stopped, calling it again finishes it.
        """
        from harvest.removal import remove

        with self._store.lock(), self._store.lock("push"):
            return remove(self._store, video, confirm, self._update, self._reporter)

    def use_dictionary(self, folder: str | Path) -> None:
        """From now on, take suggestions from a dictionary that several corpora share."""
        from harvest.dictionary.store import DictionaryStore

        path = DictionaryStore(Path(folder), create=False).folder
        settings.DICTIONARY.set(self._store, [relative(path, self.folder).as_posix(), path.as_posix()])

    def dictionary(self) -> Dictionary:
        """Its dictionary, with the signs that people have glossed here as further examples."""
        from harvest.api.dictionary import Dictionary
        from harvest.query.view import dictionary_folder

        self._upgrade()
        return Dictionary(dictionary_folder(self._store), reporter=self._reporter, _corpus=self._store)

    @property
    def review(self) -> Review:
        """Label Studio: `start`, `stop`, `add_user`, `push`, `pull` and `retract`."""
        from harvest.api.review import Review

        return Review(self._store, self._reporter, self.refresh)

    def serve(self, port: int = 8000, dictionary: Dictionary | None = None) -> None:
        """Serve the corpus browser and look-up on loopback, until interrupted. Port 0 takes any free one.

        Signs are looked up in `dictionary`, by default the corpus's own.
        """
        from harvest.web.server import serve

        self._upgrade()
        serve(self.folder, dictionary.folder if dictionary else None, port, self._reporter)
