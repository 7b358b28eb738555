"""Commands that build a corpus."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from harvest.cli import review
from harvest.cli.common import (
    DEFAULT_CORPUS,
    CorpusFolder,
    LevelName,
    Paper,
    WorkerCount,
    command,
    exit_with,
    open_corpus,
)
from harvest.cli.console import console
from harvest.options import Options, SignerChoice

if TYPE_CHECKING:
    from harvest.api import Corpus, Summary
    from harvest.progress import Outcome

app = typer.Typer()

Signer = Annotated[
    SignerChoice | None, typer.Option(help="Of several signers, whom to follow, as seen in the picture.")
]
Fps = Annotated[
    float | None,
    typer.Option(min=1, max=1000, help="The frame rate of OpenPose folders and old .pose files."),
]


@app.command()
def demo(corpus: CorpusFolder = DEFAULT_CORPUS, workers: WorkerCount = None) -> None:
    """Do the whole job offline, on a signer that it draws."""
    opened = open_corpus(corpus, create=True)
    outcomes = opened.run_demo(Options(workers=workers))
    _conclude(opened, corpus, outcomes)
    exit_with(outcomes)


@app.command()
def run(
    sources: Annotated[list[str], typer.Argument(help="Links, videos, folders, .pose files or OpenPose folders.")],
    corpus: CorpusFolder = DEFAULT_CORPUS,
    push: Annotated[bool, typer.Option("--push", help="Send the best clusters to Label Studio.")] = False,
    paper: Paper = False,
    signer: Signer = None,
    fps: Fps = None,
    retrack: Annotated[bool, typer.Option("--retrack", help="Track these videos again.")] = False,
    workers: WorkerCount = None,
) -> None:
    """Fetch, track, cut and cluster, and write tables and ELAN files."""
    opened = open_corpus(corpus, create=True)
    outcomes = opened.run(sources, Options(workers=workers, paper=paper, retrack=retrack, signer=signer, fps=fps))
    if _conclude(opened, corpus, outcomes, advise=not push) and push:
        review.push(corpus, workers=workers)
    exit_with(outcomes)


@app.command()
def track(
    videos: Annotated[list[Path], typer.Argument(help="Videos, or folders of them.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where NAME.pose goes.")],
    signer: Signer = None,
    workers: WorkerCount = None,
) -> None:
    """Write keypoints only, as .pose files with Holistic's names."""
    from harvest.track_files import track

    exit_with(track(videos, out, Options(workers=workers, signer=signer), console))


@app.command()
def cluster(
    corpus: CorpusFolder = DEFAULT_CORPUS,
    level: LevelName = "phoneme",
    method: Annotated[Literal["grouping", "dbscan"] | None, typer.Option(help="By default grouping.")] = None,
    radius: Annotated[float | None, typer.Option(min=0, max=1, help="How far apart members may be.")] = None,
    min_samples: Annotated[int, typer.Option(min=1, help="For dbscan.")] = 2,
    paper: Paper = False,
) -> None:
    """Cluster again. Later runs keep to the settings given here; with none, they are chosen for you."""
    from cluster.sweep import Setting

    if method and radius is None:
        raise typer.BadParameter("--method needs --radius")
    if paper and radius is not None:
        raise typer.BadParameter("--paper fixes the radius")
    opened = open_corpus(corpus)
    least = min_samples if method == "dbscan" else None
    opened.cluster(level, None if radius is None else Setting(method or "grouping", radius, least), paper=paper)
    print(opened.sweep(level).to_string(index=False, float_format="{:.3g}".format, na_rep="-"))
    _conclude(opened, corpus, [])


@app.command()
def status(corpus: CorpusFolder = DEFAULT_CORPUS) -> None:
    """Show what the corpus holds, and how each input ended."""
    summary = open_corpus(corpus).summary()
    for outcome in summary.outcomes:
        print(outcome)
    print(_holdings(summary))


def _holdings(summary: "Summary") -> str:
    from annotate.segments import clock, counted

    levels = [f"{counted(n, level)} in {counted(groups, 'cluster')}" for level, (n, groups) in summary.levels.items()]
    videos = f"{counted(summary.videos, 'video')} ({clock(summary.seconds)})"
    return f"The corpus holds {'; '.join([videos, *levels])}."


def _conclude(opened: "Corpus", folder: Path, outcomes: "list[Outcome]", *, advise: bool = True) -> bool:
    """Say what there is now and what to do next. Returns whether there is anything to review."""
    summary = opened.summary()
    if len(outcomes) > 1:
        tally = Counter(outcome.status for outcome in outcomes)
        console.say(f"Inputs: {', '.join(f'{count} {status}' for status, count in tally.items())}.")
    if not summary.videos:
        return False
    console.say(_holdings(summary))
    console.say(f"In {folder / 'out'}: segments.csv for a spreadsheet, and an .eaf for each video to open in ELAN.")
    if advise:
        console.say(f"Next, review the best clusters: {command('review push', folder)}")
    return True
