"""The parts of `ringmill overlay` that belong to the open flow."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ringmill_service.cli.errors import CommandError
from ringmill_service.cli.tables import print_table

if TYPE_CHECKING:
    from ringmill_overlay.build import Board, Design


def install_tools(
    mirror: Annotated[
        str | None,
        typer.Option(
            metavar="URL", help="The Debian mirror to use. The default is the one in apt's sources."
        ),
    ] = None,
) -> None:
    """Unpack the programs of `build --flow open` into ringmill's cache. It needs no root.

    Examples:
      ringmill overlay install-tools
    """
    from ringmill_overlay.build import ToolError, install_toolchain

    try:
        tools = install_toolchain(mirror)
    except ToolError as error:
        raise CommandError(str(error)) from error
    print_table([("Package", "Version"), *sorted(tools.versions.items())])
    print(f"They are in {tools.folder}.")


def require_open_flow_target(board: Board | None, design: Design) -> Board:
    from ringmill_overlay.build import OPEN_FLOW_BOARDS

    if board is None or board.name not in OPEN_FLOW_BOARDS:
        raise CommandError(f"--flow open needs --board {' or '.join(OPEN_FLOW_BOARDS)}", 2)
    if design.dma != "own":
        raise CommandError("AMD's DMA needs Vivado; leave out --dma amd, or --flow open", 2)
    return board


def print_clock_trials(folder: Path) -> None:
    """Say at which rates a board gives right answers, if the open flow made its bitstream."""
    from ringmill_overlay.analysis import try_clocks

    for mhz, fault in try_clocks(folder):
        print(f"At {mhz:.1f} MHz: {'ok' if fault is None else f'FAILS: {fault}'}", flush=True)
