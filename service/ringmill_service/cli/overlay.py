"""`ringmill overlay`: build an overlay, report its figures, and test it."""

from __future__ import annotations

import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from ringmill_service.cli.errors import CommandError, print_error
from ringmill_service.cli.export import export
from ringmill_service.cli.open_flow import (
    install_tools,
    print_clock_trials,
    require_open_flow_target,
)
from ringmill_service.cli.ring_options import (
    Degree,
    Modulus,
    Order,
    RingName,
    Root,
    Wrap,
    ring_from_options,
)
from ringmill_service.cli.sweep import sweep
from ringmill_service.cli.tables import print_table
from ringmill_service.cli.unused_options import warn_if_given, was_given

if TYPE_CHECKING:
    from ringmill_overlay.analysis import Figure
    from ringmill_overlay.build import Board, Design, Sources, Timing

app = typer.Typer(help="Build, test, measure and export FPGA designs.")

_SLOWEST_MHZ, _FASTEST_MHZ = 10, 250  # what every supported chip can give its fabric


def _design_option(flag: str, metavar: str, text: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=text, rich_help_panel="Design")


Architecture = Annotated[
    str,
    _design_option(
        "--ntt",
        "NAME",
        "The NTT engine: iterative, or for one ring constant-geometry, r2sdf, r22sdf or modr2.",
    ),
]
Butterflies = Annotated[
    int | None,
    _design_option(
        "--pes", "COUNT", "The number of butterflies in the iterative engine. The default is 8."
    ),
]
Serial = Annotated[
    bool,
    _design_option("--serial", "", "Use one forward pipeline for both operands, in place of two."),
]
Hashing = Annotated[
    bool, _design_option("--swifftx/--no-swifftx", "", "Include the SWIFFTX engine.")
]
Transform = Annotated[
    str,
    _design_option(
        "--swifft-transform", "NAME", "How SWIFFT's transform is built: tables or diminished-one."
    ),
]
Dma = Annotated[
    str,
    _design_option(
        "--dma", "NAME", "What moves the data: own for ringmill's mover, or amd for AMD's AXI DMA."
    ),
]


@app.command()
def build(
    context: typer.Context,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write.")
    ],
    board: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Build for this board: pynq-z1, pynq-z2, kv260 or zcu104."
        ),
    ] = None,
    flow: Annotated[
        Literal["vivado", "open"],
        typer.Option(
            help="The tools that make the bitstream. The open ones support the PYNQ-Z1 and Z2."
        ),
    ] = "vivado",
    clock_mhz: Annotated[
        float,
        typer.Option(
            metavar="MHZ",
            help="The fabric's clock rate. If you give none, --flow open may choose a lower one.",
        ),
    ] = 100,
    seeds: Annotated[
        int,
        typer.Option(metavar="COUNT", min=1, help="How many placements --flow open may try."),
    ] = 1,
    fit_check: Annotated[
        bool, typer.Option(help="With a board, first ask Yosys whether the design fits.")
    ] = True,
    ntt: Architecture = "iterative",
    pes: Butterflies = None,
    serial: Serial = False,
    swifftx: Hashing = True,
    swifft_transform: Transform = "tables",
    dma: Dma = "own",
    ring: RingName = None,
    n: Degree = None,
    q: Modulus = None,
    wrap: Wrap = None,
    root: Root = None,
    order: Order = None,
) -> None:
    """Write an overlay's sources. With --board, also make its bitstream.

    Without a ring, the NTT engine takes its ring at run time.

    Examples:
      ringmill overlay build --board pynq-z2 -o overlay
      ringmill overlay build --board pynq-z2 --flow open -o z2
      ringmill overlay build --ring ml-dsa --pes 4 -o small
      ringmill overlay build --ntt modr2 --ring falcon-1024 -o streaming
    """
    from ringmill_overlay.build import build_with_open_tools, check_output_folder, write_overlay

    if not _SLOWEST_MHZ <= clock_mhz <= _FASTEST_MHZ:
        raise CommandError(f"--clock-mhz takes {_SLOWEST_MHZ} to {_FASTEST_MHZ}", 2)
    target = None if board is None else _board_named(board)
    ring_options = (ring, n, q, wrap, root, order)
    design, sources = _design(ntt, pes, serial, swifftx, swifft_transform, dma, ring_options)
    check_output_folder(output)
    _warn_of_unused_options(context, design)
    if flow == "open":
        target = require_open_flow_target(target, design)
        with _plain_errors():
            built = build_with_open_tools(
                design,
                sources,
                output,
                target,
                clock_mhz=clock_mhz if was_given(context, "clock_mhz") else None,
                seeds=seeds,
                check_fit=partial(_require_room, target, design.dma) if fit_check else None,
                say=partial(print, flush=True),
            )
        print(f"Wrote build {sources.build_id} to {output}.")
        _announce(*built)
        return
    warn_if_given(context, "--seeds", reason="only --flow open has seeds")
    if target is None:
        warn_if_given(context, "--fit-check", reason="without --board there is nothing to fit")
    with _plain_errors():
        if target is not None and fit_check:
            _check_fit(sources, target)
        write_overlay(design, sources, output, target, clock_mhz)
        print(f"Wrote build {sources.build_id} to {output}.", flush=True)
        if target is not None:
            _make_bitstream(output)


@app.command()
def report(
    context: typer.Context,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    synth: Annotated[
        bool, typer.Option(help="Run Yosys for the area and the deepest logic.")
    ] = True,
    ntt: Architecture = "iterative",
    pes: Butterflies = None,
    serial: Serial = False,
    swifftx: Hashing = True,
    swifft_transform: Transform = "tables",
    dma: Dma = "own",
    ring: RingName = None,
    n: Degree = None,
    q: Modulus = None,
    wrap: Wrap = None,
    root: Root = None,
    order: Order = None,
) -> None:
    """Count a design's cycles in simulation, and its area by synthesis.

    Without a ring, the NTT's cycles are counted at n = 1024, q = 536903681.

    Examples:
      ringmill overlay report
      ringmill overlay report --pes 16 --no-synth --json
    """
    from ringmill_overlay.analysis import CYCLES, LOGIC, PUBLISHED_SOURCES, RESOURCES, count_cycles
    from ringmill_overlay.build import SYNTHESISED_FAMILY, Design, synthesise

    ring_options = (ring, n, q, wrap, root, order)
    design, sources = _design(ntt, pes, serial, swifftx, swifft_transform, dma, ring_options)
    _warn_of_unused_options(context, design)
    with _plain_errors():
        synthesis = synthesise(sources) if synth else None
        cycles = count_cycles(design, sources)
    limbs = 1 if design.ring is None else len(design.ring.moduli)
    if as_json:
        area = synthesis._asdict() if synthesis else dict.fromkeys(("resources", "logic_ns"))
        origin = {"build_id": sources.build_id, "design": design.describe()}
        scope = {"limbs": limbs, "synthesised_for": SYNTHESISED_FAMILY if synthesis else None}
        print(json.dumps({"cycles": cycles, **area, **origin, **scope}, indent=2))
        return

    figures = [(CYCLES[key], value, "simulated") for key, value in cycles.items()]
    if synthesis is not None:
        method = f"Yosys {synthesis.yosys}"
        figures += [(RESOURCES[key], value, method) for key, value in synthesis.resources.items()]
        figures.append((LOGIC, round(synthesis.logic_ns, 2), method))
    rows = [("Figure", "Ours", "Method", "Target", "Published")]
    rows += [
        (f.meaning, f"{v:,.9g}", method, _target(f, v), f.published) for f, v, method in figures
    ]
    print(f"Build {sources.build_id}. None of these figures comes from a board.")
    print_table(rows if design == Design() else [row[:3] for row in rows])
    if limbs > 1:
        print(f"The NTT's cycles are for all {limbs} primes, which run one after another.")
    if synthesis is not None:
        print(f"Area and delay are for the {SYNTHESISED_FAMILY}; on UltraScale+ they will differ.")
    if design == Design():
        print(PUBLISHED_SOURCES)


app.command()(sweep)
app.command()(export)
app.command()(install_tools)


@app.command()
def selftest(
    context: typer.Context,
    overlay: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A folder that `overlay build` wrote.")
    ] = None,
    backend: Annotated[
        Literal["fpga", "sim"] | None,
        typer.Option(
            help="Where to run. The default is the FPGA if there is one, or else the simulator."
        ),
    ] = None,
    trace: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the simulator's waveform as VCD.")
    ] = None,
    trace_depth: Annotated[
        int,
        typer.Option(
            metavar="LEVELS",
            min=1,
            max=99,
            help="How many levels of each engine the waveform shows.",
        ),
    ] = 1,
) -> None:
    """Check an overlay against the CPU, and show the speed of each.

    Examples:
      ringmill overlay selftest
      sudo ringmill overlay selftest --overlay overlay
    """
    from ringmill_overlay.devices import Trace, has_fpga
    from ringmill_overlay.driver import compare_with_cpu
    from ringmill_overlay.loading import open_engine

    backend = backend or ("fpga" if has_fpga() and trace is None else "sim")
    if trace is None:
        warn_if_given(context, "--trace-depth", reason="there is no --trace")
    elif trace.suffix.lower() in (".fst", ".ghw", ".wlf", ".fsdb", ".gz"):
        raise CommandError(f"--trace writes VCD, not {trace.suffix}; name a .vcd file", 2)
    if backend == "fpga" and overlay is not None and trace is None:
        with _plain_errors():
            print_clock_trials(overlay)  # first, so that the board is left at the timed rate
    waveform = None if trace is None else Trace(trace, trace_depth)
    with _plain_errors(), closing(open_engine(backend, overlay, trace=waveform)) as engine:
        print(f"Build {engine.build_id} passed its known answers on {backend}.", flush=True)
        comparisons = list(compare_with_cpu(engine))

    rows = [("Work", "Unit", "Parity", "Cycles", "Fabric/s", f"{backend}/s", "cpu/s")]
    for work, agrees, cycles, seconds, cpu_seconds in comparisons:
        times = (cycles / engine.clock_mhz / 1e6, seconds, cpu_seconds)
        fabric, whole, cpu = (f"{work.units / time:,.0f}" for time in times)
        verdict = "ok" if agrees else "WRONG"
        each = f"{cycles / work.units:,.1f}"
        rows.append((work.label, work.unit, verdict, each, fabric, whole, cpu))
    print_table(rows)
    clock = f"{'an assumed ' if backend == 'sim' else ''}{engine.clock_mhz:g} MHz"
    print(f"Fabric/s follows from the cycles at {clock}. The other two rates were timed here.")
    if wrong := sum(not each.agrees for each in comparisons):
        raise CommandError(
            f"the overlay and the CPU disagree on {wrong} of {len(comparisons)} batches"
        )


@contextmanager
def _plain_errors() -> Iterator[None]:
    from ringmill.engine import EngineError
    from ringmill_overlay.build import ToolError

    try:
        yield
    except (EngineError, ToolError) as error:
        raise CommandError(str(error)) from error


def _design(
    ntt: str,
    pes: int | None,
    serial: bool,
    swifftx: bool,
    transform: str,
    dma: str,
    ring_options: tuple[Any, ...],
) -> tuple[Design, Sources]:
    from ringmill_overlay.build import Design, gather

    fixed = any(option is not None for option in ring_options)
    ring = ring_from_options(*ring_options) if fixed else None
    try:
        design = Design(
            ntt=ntt.lower(),
            butterflies=pes,
            serial=serial,
            ring=ring,
            swifftx=swifftx,
            swifft_transform=transform.lower(),
            dma=dma.lower(),
        )
        return design, gather(design)
    except ValueError as error:
        raise CommandError(str(error), 2) from error


def _warn_of_unused_options(context: typer.Context, design: Design) -> None:
    if design.ntt == "iterative":
        reason = "the iterative engine takes its root and order with each request"
        warn_if_given(context, "--root", "--order", reason=reason)
    else:
        reason = f"{design.ntt} has one order built in, and the driver reorders for each request"
        warn_if_given(context, "--order", reason=reason)
    if not design.swifftx:
        warn_if_given(context, "--swifft-transform", reason="--no-swifftx leaves that engine out")


def _board_named(name: str) -> Board:
    from ringmill_overlay.build import BOARDS

    if name.lower() not in BOARDS:
        raise CommandError(f"--board takes one of {', '.join(BOARDS)}, not {name!r}", 2)
    return BOARDS[name.lower()]


def _check_fit(sources: Sources, board: Board) -> None:
    from ringmill_overlay.build import SYNTHESISED_FAMILY, synthesise

    if shutil.which("yosys") is None:
        print_error("yosys is not on PATH, so only Vivado will tell whether the design fits")
        return
    if board.fit_is_forecast:
        print(
            f"The {board.name} is {board.family}, so its fit is a forecast from the area on the"
            f" {SYNTHESISED_FAMILY}.",
            flush=True,
        )
    _require_room(board, sources.dma, synthesise(sources).resources)


def _require_room(board: Board, dma: str, resources: Mapping[str, float]) -> None:
    if shortages := board.shortages(resources, dma):
        raise CommandError(
            f"the design does not fit the {board.name}: it needs {', and '.join(shortages)};"
            " shrink it with --pes, --serial or --no-swifftx, or try anyway with --no-fit-check"
        )


def _make_bitstream(folder: Path) -> None:
    from ringmill_overlay.build import VIVADO_ARGUMENTS, run_vivado

    vivado = shutil.which("vivado")
    if vivado is None:
        print("Vivado is not on PATH, so there is no bitstream yet. Run this in that folder:")
        print(" ", "vivado", *VIVADO_ARGUMENTS)
        return
    _announce(*run_vivado(vivado, folder))


def _announce(bitstream: Path, timing: Timing) -> None:
    print(f"Timing is met at {timing.clock_mhz:g} MHz, with {timing.slack_ns:g} ns to spare.")
    print(f"The bitstream is {bitstream.name}. Copy the whole folder to the board.")


def _target(figure: Figure, value: float) -> str:
    if figure.target is None:
        return ""
    return f"{figure.target:,}" + ("" if value <= figure.target else " MISSED")
