"""What an overlay holds: the choices that decide its RTL."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import NamedTuple

from ringmill._ring import Ring
from ringmill_overlay._ntt import Parameters

NTT_ARCHITECTURES = ("iterative",)
SWIFFT_TRANSFORMS = ("tables", "diminished-one")


class Instance(NamedTuple):
    """The module that fills one of the shell's slots."""

    module: str
    parameters: Mapping[str, int]


@dataclass(frozen=True)
class Design:
    swifftx: bool = True
    ntt: str | None = "iterative"
    butterflies: int = 8
    ring: Ring | None = None  # without one, the ring is chosen at run time
    swifft_transform: str = "tables"

    def __post_init__(self) -> None:
        if self.ntt is not None:
            _require_one_of(NTT_ARCHITECTURES, self.ntt, "the NTT architecture")
        _require_one_of(SWIFFT_TRANSFORMS, self.swifft_transform, "the SWIFFT transform")

    def instances(self) -> dict[str, Instance]:
        """Return each engine by the name of its slot, which is also its folder under rtl/.

        Raises ValueError, with the reason, if an engine cannot be built as asked.
        """
        instances = {}
        if self.swifftx:
            diminished = self.swifft_transform == "diminished-one"
            instances["swifftx"] = Instance("swifftx_engine", {"DiminishedOne": diminished})
        if self.ntt is not None:
            parameters = Parameters.for_design(self.ring, self.butterflies)
            instances["ntt"] = Instance("ntt_engine", parameters.verilog())
        return instances

    def describe(self) -> dict[str, object]:
        """Return the choices, ready for JSON."""
        choices = {field.name: getattr(self, field.name) for field in fields(self)}
        if self.ring is not None:
            choices["ring"] = {key: getattr(self.ring, key) for key in ("n", "q", "wrap")}
        return choices


def _require_one_of(known: tuple[str, ...], given: str, what: str) -> None:
    if given not in known:
        raise ValueError(f"{what} must be {' or '.join(known)}, not {given!r}")
