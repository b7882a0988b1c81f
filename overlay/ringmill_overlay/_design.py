"""What an overlay holds: the choices that decide its RTL."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

NTT_ARCHITECTURES = ("iterative",)
BUTTERFLY_COUNTS = (1, 2, 4, 8, 16, 32)


class Instance(NamedTuple):
    """The module that fills one of the shell's slots."""

    module: str
    parameters: Mapping[str, int]


@dataclass(frozen=True)
class Design:
    swifftx: bool = True
    ntt: str | None = "iterative"
    butterflies: int = 8

    def __post_init__(self) -> None:
        if self.ntt is not None and self.ntt not in NTT_ARCHITECTURES:
            known = ", ".join(NTT_ARCHITECTURES)
            raise ValueError(f"there is no NTT architecture {self.ntt!r}; there is {known}")
        if self.butterflies not in BUTTERFLY_COUNTS:
            known = ", ".join(map(str, BUTTERFLY_COUNTS))
            raise ValueError(f"the butterflies must number one of {known}, not {self.butterflies}")

    def instances(self) -> dict[str, Instance]:
        """Return each engine by the name of its slot, which is also its folder under rtl/."""
        instances = {}
        if self.swifftx:
            instances["swifftx"] = Instance("swifftx_engine", {})
        if self.ntt is not None:
            instances["ntt"] = Instance("ntt_engine", {"Butterflies": self.butterflies})
        return instances
