"""Commands for review in Label Studio."""

from typing import Annotated

import typer

from harvest.cli.common import DEFAULT_CORPUS, CorpusFolder, LevelName, WorkerCount, command, open_corpus
from harvest.cli.console import console

app = typer.Typer(help="Put clusters before reviewers in Label Studio.", no_args_is_help=True)


@app.command()
def start(
    corpus: CorpusFolder = DEFAULT_CORPUS,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="By default 8080, or any free one.")] = None,
) -> None:
    """Start this corpus's own Label Studio, and say how to log in."""
    opened = open_corpus(corpus, create=True)
    url, login = opened.start_review(port)
    console.say(f"Label Studio is running. Review at {url}")
    # Only for a person to read: a log must not hold it.
    password = login.password if console.on_terminal else f"see {opened.folder / 'labelstudio' / 'login.json'}"
    console.say(f"Email: {login.email}  Password: {password}")
    console.say(f"It keeps running until: {command('review stop', corpus)}")


@app.command()
def stop(corpus: CorpusFolder = DEFAULT_CORPUS) -> None:
    """Stop it. Tasks and answers are kept."""
    console.say("Label Studio is stopped." if open_corpus(corpus).stop_review() else "Label Studio was not running.")


@app.command()
def push(
    corpus: CorpusFolder = DEFAULT_CORPUS,
    level: LevelName = "phoneme",
    count: Annotated[int, typer.Option(min=1, help="Add tasks until this many wait for an answer.")] = 50,
    workers: WorkerCount = None,
) -> None:
    """Send the best clusters that have not been sent."""
    pushed = open_corpus(corpus).push(level, count, workers)
    console.say(f"Tasks: {pushed.added} new, {pushed.waiting} waiting.")
    start(corpus)
