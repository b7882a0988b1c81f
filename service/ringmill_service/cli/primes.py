"""`ringmill primes`."""

from __future__ import annotations

from typing import Annotated

import typer


def primes(
    n: Annotated[
        int,
        typer.Option(
            "--n", metavar="N", help="The number of coefficients, which must be a power of two."
        ),
    ],
    bits: Annotated[
        int, typer.Option("--bits", metavar="BITS", help="The number of bits in each prime.")
    ],
    sparse: Annotated[
        bool,
        typer.Option(
            "--sparse",
            help="Print the primes with the fewest set bits first. They are cheap to reduce by.",
        ),
    ] = False,
    count: Annotated[int, typer.Option(metavar="K", min=1, help="How many to print.")] = 1,
) -> None:
    """Print the largest primes that have a transform of length n.

    Examples:
      ringmill primes --n 4096 --bits 60 --count 3
      ringmill primes --n 1024 --bits 30 --sparse
    """
    from ringmill import find_primes

    print(*find_primes(n, bits, count=count, sparse=sparse), sep="\n")
