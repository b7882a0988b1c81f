"""`ringmill overlay sweep`: measure a range of designs, and chart them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ringmill_service.cli.errors import CommandError, print_error
from ringmill_service.cli.ring_options import Degree, Modulus, RingName, Wrap, ring_from_options
from ringmill_service.cli.tables import print_table
from ringmill_service.cli.unused_options import warn_unused

if TYPE_CHECKING:
    from ringmill_overlay.analysis.sweep import Point, Step
    from ringmill_overlay.build import Design

_RING, _BUTTERFLIES = "she-1024", "1,2,4,8,16"


def _range_option(flag: str, metavar: str, text: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=text, rich_help_panel="Designs")


def sweep(
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            metavar="DIR",
            help="The folder to write sweep.csv and sweep.svg into.",
        ),
    ] = Path("sweep"),
    synth: Annotated[
        bool, typer.Option(help="Run Yosys for the area, without which there is no chart.")
    ] = True,
    jobs: Annotated[
        int,
        typer.Option(
            "--jobs", "-j", min=1, metavar="COUNT", help="How many designs to measure at once."
        ),
    ] = 1,
    ntt: Annotated[
        str | None,
        _range_option(
            "--ntt",
            "NAMES",
            "The architectures to try, separated by commas. The default is all of them.",
        ),
    ] = None,
    pes: Annotated[
        str | None,
        _range_option(
            "--pes", "COUNTS", f"The iterative engine's butterflies. The default is {_BUTTERFLIES}."
        ),
    ] = None,
    serial: Annotated[
        bool | None,
        _range_option(
            "--serial/--parallel", "", "Try only this form of each pipeline, in place of both."
        ),
    ] = None,
    swifftx: Annotated[
        bool, _range_option("--swifftx", "", "Put the SWIFFTX engine in each design too.")
    ] = False,
    published: Annotated[
        bool,
        _range_option(
            "--published",
            "",
            "Measure the designs of the papers, each in its own ring, and draw no chart.",
        ),
    ] = False,
    ring: RingName = None,
    n: Degree = None,
    q: Modulus = None,
    wrap: Wrap = None,
) -> None:
    """Simulate and synthesise a range of NTT engines, and chart their area against latency.

    The default ring is she-1024. A design takes about a minute at first. After that its
    simulator and its synthesis come from the cache.

    Examples:
      ringmill overlay sweep -j 4
      ringmill overlay sweep --ring ml-dsa --ntt iterative,modr2 --pes 2,8,32 -o ml-dsa
      ringmill overlay sweep --published --no-synth
    """
    from ringmill_overlay.analysis.sweep import (
        as_rows,
        as_svg,
        caveats,
        published_designs,
        steps_for,
    )
    from ringmill_overlay.build import ToolError

    if not published:
        named = _RING if ring is None and n is None and q is None else ring
        designs = _chosen_designs((named, n, q, wrap, None, None), ntt, pes, serial, swifftx)
    elif swifftx or any(choice is not None for choice in (ntt, pes, serial, ring, n, q, wrap)):
        raise CommandError("--published has its own designs and rings; choose no others", 2)
    else:
        designs = published_designs()
    try:
        steps = steps_for(synth)
    except ToolError as error:
        raise CommandError(str(error)) from error

    output.mkdir(parents=True, exist_ok=True)
    written = [output / "sweep.csv"]
    points = _measure(designs, steps, jobs, written[0])
    if not published and any(point.synthesis for point in points):
        written.append(output / "sweep.svg")
        written[1].write_text(as_svg(points), encoding="utf-8")
    if any(point.cycles for point in points):
        print_table(as_rows(points))
        print("Cycles are simulated, or in brackets published. Any area is synthesised by Yosys.")
        for caveat in caveats(points):
            print(caveat)
    print(f"Wrote {' and '.join(map(str, written))}.")
    if failed := sum(point.failed for point in points):
        raise CommandError(f"{failed} of {len(points)} designs failed")
    if not any(point.build_id for point in points):
        raise CommandError("none of these designs can be built", 2)


def _items(flag: str, text: str) -> list[str]:
    if items := text.lower().replace(",", " ").split():
        return items
    raise CommandError(f"{flag} is empty", 2)


def _chosen_designs(
    ring_options: tuple[Any, ...],
    ntt: str | None,
    pes: str | None,
    serial: bool | None,
    swifftx: bool,
) -> list[Design]:
    from ringmill_overlay.analysis.sweep import designs_for
    from ringmill_overlay.build import NTT_ARCHITECTURES, PIPELINES

    ring = ring_from_options(*ring_options)
    architectures = NTT_ARCHITECTURES if ntt is None else _items("--ntt", ntt)
    if pes is not None and "iterative" not in architectures:
        raise CommandError("--pes is for the iterative engine, which --ntt leaves out", 2)
    try:
        counts = sorted(map(int, _items("--pes", _BUTTERFLIES if pes is None else pes)))
    except ValueError as error:
        raise CommandError(f"--pes takes counts such as 1,8,64, not {pes!r}", 2) from error
    forms = [False, True] if serial is None else [serial]
    try:
        designs = designs_for(ring, architectures, counts, forms, swifftx)
    except ValueError as error:
        raise CommandError(str(error), 2) from error
    if serial is not None and not set(architectures) & set(PIPELINES):
        warn_unused("--serial" if serial else "--parallel", "--ntt leaves out every pipeline")
    return designs


def _measure(
    designs: Sequence[Design], steps: Mapping[str, Step], jobs: int, csv: Path
) -> list[Point]:
    """Return the points in the designs' order. The CSV is kept up to date, in case of Ctrl-C."""
    from rich import progress
    from rich.console import Console

    from ringmill_overlay.analysis.sweep import as_csv, design_name, measure

    console = Console(stderr=True)
    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeElapsedColumn())
    shown = progress.Progress(
        *columns,
        "{task.description}",
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    points: list[Point] = []
    with shown as bar:
        task = bar.add_task("", total=len(designs))

        def announce(design: Design, step: str) -> None:
            bar.update(task, description=f"{design_name(design)}: {step}")

        for point in measure(designs, steps, jobs, announce):
            points = sorted([*points, point], key=lambda each: designs.index(each.design))
            csv.write_text(as_csv(points), encoding="utf-8")
            bar.advance(task)
            if point.problem:
                verdict = "failed in" if point.failed else "is left out:"
                print_error(f"{design_name(point.design)} {verdict} {point.problem}")
    return points
