"""`ringmill vectors`."""

from __future__ import annotations

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from ringmill_service.cli import ring_options
from ringmill_service.cli.unused_options import warn_if_given


class Operation(str, Enum):
    ntt = "ntt"
    intt = "intt"
    pointwise = "pointwise"
    multiply = "multiply"


def vectors(
    context: typer.Context,
    operation: Annotated[
        Operation, typer.Option("--op", help="The operation that your core computes.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write.")
    ],
    count: Annotated[
        int | None,
        typer.Option(
            metavar="K",
            min=1,
            help="The number of cases. With 4 or more, the last 3 have extreme values.",
            show_default="8, then the boundary cases",
        ),
    ] = None,
    seed: Annotated[
        int, typer.Option("--seed", metavar="S", min=0, help="The seed of the random cases.")
    ] = 0,
    montgomery: Annotated[
        int | None,
        typer.Option(metavar="BITS", min=1, max=128, help="Also write the twiddles times 2^BITS."),
    ] = None,
    name: ring_options.RingName = None,
    n: ring_options.Degree = None,
    q: ring_options.Modulus = None,
    wrap: ring_options.Wrap = None,
    root: ring_options.Root = None,
    order: ring_options.Order = None,
) -> None:
    """Write golden inputs, results and twiddles for your own core, as $readmemh files and JSON.

    Examples:
      ringmill vectors --ring ml-kem --op ntt --montgomery 16 -o golden
      ringmill vectors --n 1024 --q 12289 --root 7 --order natural --op intt --count 100 -o golden
    """
    from ringmill_service.cli.golden import write_vectors

    ring = ring_options.ring_from_options(name, n, q, wrap, root, order)
    print(*write_vectors(output, ring, operation.value, count, seed, montgomery), sep="\n")
    if ring.root is None:
        warn_if_given(context, "--order", reason="this ring has no transform")
