"""`ringmill bench`."""

from __future__ import annotations

import json
from enum import Enum
from pathlib import Path
from typing import Annotated, Any

import typer

from ringmill_service.cli.errors import CommandError, printable
from ringmill_service.cli.remote import Url
from ringmill_service.cli.unused_options import warn_unused


class EngineName(str, Enum):
    cpu = "cpu"
    fpga = "fpga"
    sim = "sim"


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _print_table(report: dict[str, Any]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table("engine", "work", box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for heading in ("throughput", "calls", "p50 µs", "p90 µs", "p99 µs"):
        table.add_column(heading, justify="right", overflow="fold")
    for row in report["results"]:
        table.add_row(
            printable(row["backend"]),
            row["work"],
            f"{_figure(row['throughput'])} {row['unit']}",
            str(row["calls"]),
            *(_figure(row["latency_us"][share]) for share in ("p50", "p90", "p99")),
        )
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 120
    if report["url"] is None:
        console.print(f"In process on {report['processor']}, {report['simd']} kernels")
    else:
        console.print(f"{report['url']}, {report['concurrency']} at a time")
    console.print(table)
    for note in report["notes"]:
        console.print(printable(note))


def bench(
    backend: Annotated[
        list[EngineName] | None,
        typer.Option(
            help="Measure only this engine. Repeat it for more. Without --url, sim must be named."
        ),
    ] = None,
    seconds: Annotated[
        float,
        typer.Option(
            metavar="S", min=0, max=3600, help="How many seconds to spend on each kind of work."
        ),
    ] = 0.5,
    concurrency: Annotated[
        int,
        typer.Option(
            metavar="K", min=1, max=64, help="With --url, the number of requests in flight at once."
        ),
    ] = 1,
    overlay: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Without --url, measure the overlay that `overlay build` wrote into this folder.",
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")] = False,
    url: Url = None,
) -> None:
    """Measure the throughput and latency of each engine, checking its answers.

    Examples:
      ringmill bench
      ringmill bench --url http://board:8000 --concurrency 8 --json
    """
    from ringmill_service.cli import measuring

    names = list(dict.fromkeys(name.value for name in backend or ()))
    if url is not None and overlay is not None:
        raise CommandError("a service has its own overlay, so --overlay cannot go with --url", 2)
    if url is not None:
        report = measuring.measure_service(url, names, seconds, concurrency)
    elif concurrency == 1:
        if overlay is not None and names == ["cpu"]:
            warn_unused("--overlay", "--backend names the CPU alone")
        report = measuring.measure_engines(names, seconds, overlay)
    else:
        raise CommandError("an engine runs one batch at a time, so --concurrency needs --url", 2)
    if as_json:
        print(json.dumps(report, indent=2))
    else:
        _print_table(report)
