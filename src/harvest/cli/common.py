"""What several commands share."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from harvest.cli.console import console

if TYPE_CHECKING:
    from harvest.api import Corpus
    from harvest.progress import Outcome

DEFAULT_CORPUS = Path("corpus")

CorpusFolder = Annotated[Path, typer.Option("--corpus", metavar="DIR", help="The corpus folder.")]
WorkerCount = Annotated[int | None, typer.Option(min=1, help="Processes to use. By default one for each core.")]
Paper = Annotated[bool, typer.Option("--paper", help="Use the paper's fixed settings.")]
LevelName = Annotated[Literal["phoneme"], typer.Option(help="The kind of segment.")]


def open_corpus(folder: Path, *, create: bool = False) -> Corpus:
    from harvest.api import Corpus

    return Corpus(folder, create=create, reporter=console)


def command(words: str, folder: Path) -> str:
    """A command for the user to copy."""
    return f"harvest {words}" + ("" if folder == DEFAULT_CORPUS else f" --corpus {shlex.quote(str(folder))}")


def exit_with(outcomes: list[Outcome]) -> None:
    raise typer.Exit(int(any(outcome.status == "failed" for outcome in outcomes)))
