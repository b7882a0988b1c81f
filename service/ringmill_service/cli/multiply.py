"""`ringmill multiply`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from ringmill_service.cli import file_options, ring_options
from ringmill_service.cli.connection import connect
from ringmill_service.cli.errors import CommandError
from ringmill_service.cli.remote import Pin, Url
from ringmill_service.cli.unused_options import warn_unused


def multiply(
    a: Annotated[
        Path,
        typer.Argument(
            metavar="A",
            help="A table, list, polynomial, memory file or .npy, with coefficients from x^0 up.",
        ),
    ],
    b: Annotated[
        Path,
        typer.Argument(
            metavar="B", help="The other factor. Either file may be -, for standard input."
        ),
    ],
    output: file_options.Output = Path("-"),
    formats: file_options.Formats = None,
    radixes: file_options.Radixes = None,
    signed_width: file_options.SignedWidth = None,
    header: file_options.Header = None,
    name: ring_options.RingName = None,
    n: ring_options.Degree = None,
    q: ring_options.Modulus = None,
    wrap: ring_options.Wrap = None,
    root: ring_options.Root = None,
    order: ring_options.Order = None,
    url: Url = None,
    backend: Pin = None,
) -> None:
    """Multiply the polynomials of two files, in pairs or one by many.

    Examples:
      ringmill multiply --ring ml-dsa a.csv b.csv
      ringmill multiply --n 1024 --q 12289 --signed-width 16 a.mem b.mem -o product.mem
      ringmill multiply --ring cryptonets --url http://board:8000 a.npy b.npy -o product.npy
    """
    import numpy as np

    from ringmill_service.cli import coefficients

    ring = ring_options.ring_from_options(name, n, q, wrap, root, order)
    for flag, value in (("--root", root), ("--order", order)):
        if value is not None:
            warn_unused(flag, "a product does not depend on the transform")
    if str(a) == str(b) == "-":
        raise CommandError("only one of A and B can be standard input", 2)

    with connect(url, backend) as client:
        left, right = coefficients.read_operands(
            (a, b),
            ring,
            [given.value for given in formats or ()],
            [int(given.value) for given in radixes or ()],
            signed_width,
            header,
        )
        try:
            np.broadcast_shapes(left.shape, right.shape)
        except ValueError:
            axes = 2 if isinstance(ring.q, tuple) else 1
            here, there = (" by ".join(map(str, x.shape[:-axes])) for x in (left, right))
            raise CommandError(
                f"{a} has {here} polynomials and {b} has {there}; give as many in each, or one"
            ) from None
        if client is None:
            product = ring.multiply(left, right, workers=-1)
        else:
            product = client.ring(n=ring.n, q=ring.q, wrap=ring.wrap).multiply(left, right)
    coefficients.write_polynomials(output, product, ring)
