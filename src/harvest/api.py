"""The public API. The command line is a thin caller of it.

Heavy libraries are imported by the methods that need them, so that `harvest status` answers at once.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from harvest.corpus import videos
from harvest.corpus.store import Store
from harvest.options import Options
from harvest.progress import Outcome, Reporter

if TYPE_CHECKING:
    import pandas as pd

    from cluster.sweep import Setting
    from harvest.review.push import Pushed
    from harvest.review.server import Login
    from segment.track import Level

WAITING_TASKS = 50


@dataclass(frozen=True)
class Summary:
    videos: int
    seconds: float
    levels: dict[str, tuple[int, int]]  # segments and clusters
    outcomes: list[Outcome]


class Corpus:
    """A folder of videos, tracks, segments and decisions. It is made if `create` is true and it is not there."""

    def __init__(self, folder: str | Path = "corpus", *, create: bool = True, reporter: Reporter | None = None):
        self._store = Store(Path(folder), create=create)
        self._reporter = reporter or Reporter()
        self.folder = self._store.folder

    def run(self, sources: Iterable[str | Path] | str | Path, options: Options | None = None) -> list[Outcome]:
        """Fetch and track the sources, analyse the whole corpus, and write out/. One bad source stops no other."""
        from harvest.intake import Intake
        from harvest.workers import Workers

        options = options or Options()
        given = [sources] if isinstance(sources, str | Path) else sources
        with self._store.lock(), Workers(options.workers) as workers:
            outcomes = Intake(self._store, options, self._reporter).run(map(str, given), workers)
            self._store.set("paper", options.paper)
            self._analyse()
        return outcomes

    def run_demo(self, options: Options | None = None) -> list[Outcome]:
        """Draw a made-up song, and run it."""
        from harvest.demo import write_song

        self._reporter.say("Drawing a signer who performs a made-up song")
        return self.run(write_song(self._store.videos), options)

    def cluster(self, level: Level = "phoneme", setting: Setting | None = None, *, paper: bool = False) -> None:
        """Cluster again. Later runs keep to `setting`; None leaves the choice to the sweep."""
        with self._store.lock():
            self._store.set("chosen", self._store.setting("chosen", {}) | {level: setting and asdict(setting)})
            self._store.set("paper", paper)
            self._analyse()

    def _analyse(self) -> None:
        from harvest import analysis, exports

        analysis.analyse(self._store, self._reporter)
        exports.export_csv(self._store, self._reporter)
        exports.export_eaf(self._store, self._reporter)

    def summary(self) -> Summary:
        from harvest.corpus import segments

        held = [video for video in videos.every(self._store) if video.signers]
        seconds = sum(video.duration for video in held)
        return Summary(len(held), seconds, segments.counts(self._store), videos.outcomes(self._store))

    def segments(self) -> pd.DataFrame:
        """The rows of out/segments.csv, with each one's HamNoSys."""
        import pandas as pd

        from annotate.tables import SEGMENT_COLUMNS, segment_row
        from harvest.corpus import segments

        sources = {video.id: video.source for video in videos.every(self._store)}
        rows = [[*segment_row(s, sources), s.hamnosys] for v in sources for s in segments.of_video(self._store, v)]
        return pd.DataFrame(rows, columns=[*SEGMENT_COLUMNS, "hamnosys"]).astype({"cluster": "Int64", "rank": "Int64"})

    def sweep(self, level: Level = "phoneme") -> pd.DataFrame:
        """Every setting that was tried, with its clusters and silhouette, and which was chosen."""
        import pandas as pd

        stored = self._store.setting(f"{level} sweep", {"trials": []})
        rows = [{**(setting := t.pop("setting")), **t, "chosen": setting == stored["chosen"]} for t in stored["trials"]]
        return pd.DataFrame(rows)

    def start_review(self, port: int | None = None) -> tuple[str, Login]:
        """Start the corpus's own Label Studio. Returns the reviewers' link, and the login."""
        from harvest.review.server import Server
        from harvest.review.session import open_project

        with open_project(self._store, self._reporter, port) as project:
            return project.url, Server(self._store).start(self._reporter)

    def stop_review(self) -> bool:
        from harvest.review.server import Server

        return Server(self._store).stop()

    def push(self, level: Level = "phoneme", count: int = WAITING_TASKS, workers: int | None = None) -> Pushed:
        """Send the best clusters to Label Studio, until `count` tasks wait there."""
        from harvest.review.push import push
        from harvest.review.session import open_project
        from harvest.workers import Workers

        with (
            self._store.lock("push"),
            open_project(self._store, self._reporter) as project,
            Workers(workers) as pool,
        ):
            return push(project, level, count, pool, self._reporter)
