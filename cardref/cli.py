"""The `cardref` command."""

import logging
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Annotated

import typer

from cardref import __version__
from cardref.commands import (
    camera_list,
    dataset,
    deck,
    detect,
    doctor,
    judge,
    review,
    saved_games,
    serve,
    slap,
    track,
    watch,
)
from cardref.console import command_line, missing_library, write_utf8
from cardref.logfile import keeping_log
from referee.errors import BadInput

BAD_INPUT = 2
INTERRUPTED = 130
# The others leave the data folder alone.
LOGGED = ("demo", "watch", "review", "doctor", "serve")

log = logging.getLogger(__name__)

app = typer.Typer(
    help="A camera referee for Spit, Speed, Spite and Malice, Egyptian Ratscrew, Slapjack and Snap.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

# In the order that --help lists them.
app.command()(watch.demo)
app.command()(watch.watch)
app.command()(review.review)
app.command()(slap.slap)
app.command()(judge.judge)
app.command()(detect.detect)
app.command()(track.track)
app.command()(doctor.doctor)
app.command()(doctor.replay)
app.command()(serve.serve)
app.add_typer(saved_games.app, name="games")
app.command()(camera_list.cameras)
app.add_typer(deck.app, name="deck")
app.command()(dataset.dataset)


@app.callback(invoke_without_command=True)
def start(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version and exit.")] = False,
) -> None:
    if version:
        print(f"cardref {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())
    elif context.invoked_subcommand in LOGGED:
        context.obj.enter_context(keeping_log())
        # Not its arguments, which may hold a camera's password.
        log.info(f"cardref {__version__} {context.invoked_subcommand}")


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs a command and returns its exit status."""
    write_utf8()
    with ExitStack() as until_exit:
        return _run(command_line() if arguments is None else arguments, until_exit)


def _run(arguments: Sequence[str], until_exit: ExitStack) -> int:
    command = typer.main.get_command(app)
    try:
        status = command.main(arguments, prog_name="cardref", standalone_mode=False, obj=until_exit)
    except typer.TyperException as error:
        return _refuse(error.format_message())
    except BadInput as error:
        return _refuse(str(error))
    except (ImportError, OSError) as error:
        advice = missing_library(error)
        if advice is None:
            raise
        return _refuse(advice)
    except (typer.Abort, KeyboardInterrupt):
        status = INTERRUPTED
    if status == INTERRUPTED:
        print("cardref: cancelled", file=sys.stderr)
    return status if isinstance(status, int) else 0


def _refuse(cause: str) -> int:
    log.info("Refused", exc_info=True)
    print("cardref:", *cause.split(), file=sys.stderr)
    return BAD_INPUT
