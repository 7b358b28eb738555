"""The command line. Exit status: 0 done, 1 something failed (the rest is done and saved), 2 wrong usage."""

import sqlite3
import sys

import typer

from harvest.cli import corpus, review
from harvest.cli.console import console
from harvest.errors import HarvestError, cause

app = typer.Typer(
    help="Mine and annotate sign language video. To see it work: harvest demo",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.add_typer(corpus.app)
app.add_typer(review.app, name="review")


def main() -> None:
    try:
        app(prog_name="harvest")
    except (HarvestError, OSError) as error:
        console.say(f"harvest: {cause(error)}")
        sys.exit(1)
    except sqlite3.OperationalError as error:
        console.say(f"harvest: the database cannot be used ({error})")
        sys.exit(1)
    finally:
        console.close()
