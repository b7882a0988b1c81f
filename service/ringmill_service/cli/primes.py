"""`ringmill primes`."""

from __future__ import annotations

from typing import Annotated

import typer


def primes(
    n: Annotated[int, typer.Option("--n", metavar="N", help="The ring's length, a power of two.")],
    bits: Annotated[int, typer.Option("--bits", metavar="BITS", help="The size of each prime.")],
    sparse: Annotated[
        bool, typer.Option("--sparse", help="Fewest set bits first, for cheap reduction in logic.")
    ] = False,
    count: Annotated[int, typer.Option(metavar="K", min=1, help="How many to print.")] = 1,
) -> None:
    """Print primes q = 1 mod 2n, one a line, largest first.

    Examples:
      ringmill primes --n 4096 --bits 60 --count 3
      ringmill primes --n 1024 --bits 30 --sparse
    """
    from ringmill import find_primes

    print(*find_primes(n, bits, count=count, sparse=sparse), sep="\n")
