"""The command line as typer sees it: help, completion, and the errors of usage."""

from __future__ import annotations

import signal
from collections.abc import Sequence
from typing import Annotated

import typer

from ringmill_service.cli.commands import CommandGroup, tidy_help
from ringmill_service.cli.errors import print_error

app = typer.Typer(
    name="ringmill",
    cls=CommandGroup,
    context_settings={"help_option_names": ["-h", "--help"]},
    pretty_exceptions_enable=False,
)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"ringmill {version('ringmill')}")
        raise typer.Exit


@app.callback(invoke_without_command=True)
def _ringmill(
    context: typer.Context,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """SWIFFTX hashing and exact polynomial arithmetic, on a processor or an FPGA.

    Examples:
      ringmill serve
      ringmill sum FILE
      ringmill multiply --ring ml-dsa a.csv b.csv
    """
    if context.invoked_subcommand is None:
        print(context.get_help())
        raise typer.Exit(2)


def run(arguments: Sequence[str]) -> int:
    try:
        command = tidy_help(typer.main.get_command(app))
        status = command.main(arguments, "ringmill", standalone_mode=False)
    except SystemExit as stop:
        # typer and rich both answer a closed pipe by exiting with 1, which means a failure.
        if isinstance(stop.__context__, BrokenPipeError):
            raise stop.__context__ from None
        raise
    except typer.Abort:
        return 128 + signal.SIGINT
    except typer.TyperException as error:
        if message := error.format_message():  # empty when the help was shown instead
            print_error(" ".join(message.split()))
        return error.exit_code
    return status if isinstance(status, int) else 0
