"""`ringmill ntt` and `ringmill intt`."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

import typer

from ringmill_service.cli import file_options, ring_options
from ringmill_service.cli.connection import connect
from ringmill_service.cli.remote import Pin, Url


def _command(operation: Literal["ntt", "intt"], help_text: str) -> Callable[..., None]:
    def transform(
        file: Annotated[
            Path,
            typer.Argument(
                metavar="FILE", help="A table, list, memory file or .npy. Use - for standard input."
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
        from ringmill_service.cli import coefficients

        ring = ring_options.ring_from_options(name, n, q, wrap, root, order)
        with connect(url, backend) as client:
            (values,) = coefficients.read_operands(
                (file,),
                ring,
                [given.value for given in formats or ()],
                [int(given.value) for given in radixes or ()],
                signed_width,
                header,
                transformed=operation == "intt",
            )
            if client is None:
                result = getattr(ring, operation)(values, workers=-1)
            else:
                remote = client.ring(
                    n=ring.n, q=ring.q, wrap=ring.wrap, root=ring.root, order=ring.order
                )
                result = getattr(remote, operation)(values)
        coefficients.write_polynomials(output, result, ring)

    transform.__doc__ = help_text
    return transform


ntt = _command(
    "ntt",
    """Transform the polynomials of a file, whose coefficients run from x^0 up.

    Examples:
      ringmill ntt --ring ml-kem a.csv
      ringmill ntt --n 1024 --q 12289 --root 7 --order natural a.mem -o transformed.mem
    """,
)
intt = _command(
    "intt",
    """Turn a file of transformed values back into coefficients.

    Examples:
      ringmill intt --ring ml-kem transformed.csv
      ringmill intt --n 1024 --q 12289 --root 7 --order natural transformed.mem -o a.mem
    """,
)
