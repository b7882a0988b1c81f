"""All that a ring call is, but for its arrays."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ringmill.rings._ring import Ring
from ringmill.rings.operations import OPERATIONS


@dataclass(frozen=True, slots=True, init=False, repr=False)
class RingKind:
    """A ring operation without its arrays: a method's name, a ring, and that method's options.

    A wrong name or option raises ValueError or TypeError.

    >>> from ringmill import Ring
    >>> from ringmill.engine import RingKind
    >>> RingKind("matvec", Ring(4, 17), transpose=True).options
    {'domain': 'coefficient', 'transpose': True}
    """

    operation: str
    ring: Ring
    _options: tuple[tuple[str, Any], ...]

    def __init__(self, operation: str, ring: Ring, **options: Any) -> None:
        if operation not in OPERATIONS:
            raise ValueError(
                f"No ring operation is named {operation!r:.40}. They are {', '.join(OPERATIONS)}."
            )
        if not isinstance(ring, Ring):
            raise TypeError(f"ring must be a ringmill.Ring, not {type(ring).__name__}.")
        checked = OPERATIONS[operation].checked_options(options)
        object.__setattr__(self, "operation", operation)
        object.__setattr__(self, "ring", ring)
        object.__setattr__(self, "_options", tuple(checked.items()))

    @property
    def options(self) -> dict[str, Any]:
        """The value of each option that the operation has, given or by default."""
        return dict(self._options)

    def __repr__(self) -> str:
        options = "".join(f", {name}={value!r}" for name, value in self._options)
        return f"RingKind({self.operation!r}, {self.ring!r}{options})"
