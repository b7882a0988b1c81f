"""`ringmill overlay export`."""

from __future__ import annotations

import shlex
from contextlib import closing
from pathlib import Path
from typing import Annotated, Literal

import typer

from ringmill_service.cli.errors import CommandError


def export(
    design: Annotated[
        Path, typer.Argument(metavar="DESIGN", help="A folder that `overlay build` wrote.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write.")
    ],
    engine: Annotated[
        Literal["swifftx", "ntt"] | None,
        typer.Option(help="The engine to export. Give it if the design has both."),
    ] = None,
    prefix: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="The prefix for the name of every module and package.",
            show_default="ringmill_ENGINE",
        ),
    ] = None,
) -> None:
    """Write one engine as an AXI4-Stream core for your own design, with a test bench.

    The design is simulated first, to make the bench's vectors.

    Examples:
      ringmill overlay build --ring ml-kem --no-swifftx -o design
      ringmill overlay export design -o core && make -C core
    """
    from ringmill.engine import EngineError
    from ringmill_overlay.build import Manifest
    from ringmill_overlay.build import export as cores
    from ringmill_overlay.driver import compare_with_cpu, record_self_test
    from ringmill_overlay.loading import open_engine

    sources = Manifest.read(design).read_sources(design)
    name = _chosen(engine, list(cores.engines_in(sources)), design)
    core = cores.extract_core(sources, name, f"ringmill_{name}" if prefix is None else prefix)
    cores.check_core_folder(output)
    try:
        with closing(open_engine("sim", design)) as overlay:
            exchanges = record_self_test(overlay, name)
            samples = list(compare_with_cpu(overlay, name))
    except EngineError as error:
        raise CommandError(str(error)) from error
    if wrong := [sample.work.label for sample in samples if not sample.agrees]:
        raise CommandError(f"the {name} engine and the CPU disagree on {wrong[0]}")
    codec = overlay.codecs[name]
    abilities = {"operations": list(codec.operations), **codec.describe()}
    cores.write_core(core, output, exchanges, abilities, samples)
    print(f"Wrote {core.prefix}_core to {output}. Test it with: make -C {shlex.quote(str(output))}")


def _chosen(wanted: str | None, present: list[str], design: Path) -> str:
    if wanted is None and len(present) > 1:
        raise CommandError(f"{design} has two engines; add --engine swifftx or --engine ntt", 2)
    if not present or wanted not in (None, *present):
        raise CommandError(f"{design} has no {wanted or 'SWIFFTX or NTT'} engine", 2)
    return wanted or present[0]
