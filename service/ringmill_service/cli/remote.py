"""The options that send a command's work to a service."""

from __future__ import annotations

from typing import Annotated

import typer

Url = Annotated[
    str | None,
    typer.Option(
        "--url",
        metavar="URL",
        help="Compute on this service, not in process. RINGMILL_API_KEY holds its key.",
        rich_help_panel="Service",
    ),
]
Pin = Annotated[
    str | None,
    typer.Option(
        "--backend",
        metavar="cpu|fpga|sim",
        help="With --url, use only this engine, and fail if it cannot do the work.",
        rich_help_panel="Service",
    ),
]
