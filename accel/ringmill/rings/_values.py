"""What the integers of a result are, and so which dtypes can hold them."""

from __future__ import annotations

from typing import Any

import numpy as np

from ringmill.rings._layout import Layout, integer_type
from ringmill.rings._shapes import Options

_INT64 = np.dtype(np.int64)


class Residues:
    """They lie in [0, q), for the ring's own q or for that of the option `to`."""

    description = "Results are fully reduced, so none is negative."
    signed = False
    takes_dtype = True

    def bound(self, layout: Layout, options: Options) -> int:
        """Return a number that exceeds the size of every value."""
        return max(self._ring(layout, options).moduli)

    def dtype(self, layout: Layout, options: Options, wanted: Any) -> np.dtype[Any]:
        return self._ring(layout, options).result_dtype(wanted)

    def _ring(self, layout: Layout, options: Options) -> Layout:
        of_result: Layout = options["to"]._layout if "to" in options else layout
        return of_result


class CenteredResidues(Residues):
    description = "Results lie in (-q/2, q/2]."
    signed = True
    takes_dtype = False

    def dtype(self, layout: Layout, options: Options, wanted: Any) -> np.dtype[Any]:
        if wanted is not None and wanted != _INT64:
            raise TypeError(f"Centered residues are always int64, but out holds {wanted}.")
        return _INT64


class SignedDigits(Residues):
    description = "Digits are at most 2^(bits - 1) in size."
    signed = True

    def bound(self, layout: Layout, options: Options) -> int:
        return min(1 << int(options["bits"]), layout.moduli[0])

    def dtype(self, layout: Layout, options: Options, wanted: Any) -> np.dtype[Any]:
        found = _INT64 if wanted is None else integer_type(wanted)
        largest = self.bound(layout, options) // 2
        # Only a residue of 2^63 could pass int64, and it is taken as -2^63.
        if found != _INT64 and (found.kind != "i" or largest > np.iinfo(found).max):
            raise ValueError(f"dtype {found} cannot hold digits from -{largest} to {largest}.")
        return found
