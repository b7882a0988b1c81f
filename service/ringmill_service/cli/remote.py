"""The options that send a command's work to a service."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from ringmill_service.cli.errors import CommandError

if TYPE_CHECKING:
    from ringmill_client import Client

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
        help="With --url: this engine answers, or the command fails.",
        rich_help_panel="Service",
    ),
]


@contextmanager
def connect(url: str | None, backend: str | None) -> Iterator[Client | None]:
    """Give a client whose failures end the command, or None for work in process."""
    if url is None:
        if backend is not None:
            raise CommandError("--backend chooses among a service's engines, so it needs --url")
        yield None
        return
    if not url:  # an unset shell variable, which must not mean the default service
        raise CommandError("--url is empty")

    from ringmill_client import AuthenticationError, Client, RingmillError

    try:
        with Client(url, backend=backend) as client:
            yield client
    except AuthenticationError as error:
        raise CommandError(f"{error}; put a valid key in RINGMILL_API_KEY") from error
    except RingmillError as error:
        raise CommandError(str(error)) from error
