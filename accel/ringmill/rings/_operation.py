"""What one row of the table of operations says, and the checks that follow from it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, get_args

import numpy as np

from ringmill.rings._costs import Cost
from ringmill.rings._descriptions import PlanKey
from ringmill.rings._fields import choice, shown, whole_number
from ringmill.rings._integers import Integers
from ringmill.rings._kernels import Step
from ringmill.rings._layout import HasLayout, Layout, Shape, is_ring
from ringmill.rings._plans import tables_are_built
from ringmill.rings._shapes import Options, ShapeRule
from ringmill.rings._values import Residues

# Python works out a change of modulus, which takes about this long for each term of a coefficient.
_NANOSECONDS_PER_WEIGHT = 1000


class Option(NamedTuple):
    """An argument that is not an array."""

    name: str
    type: Any  # bool, int, a Literal of strings, or HasLayout for another ring
    description: str
    default: object = None  # None if it must be given

    @property
    def is_ring(self) -> bool:
        return self.type is HasLayout

    def checked(self, value: object) -> object:
        if self.type is int:
            return whole_number(value, self.name)
        if self.type is bool:
            if not isinstance(value, bool | np.bool_):
                raise TypeError(f"{self.name} must be true or false, not {shown(value)}.")
            return bool(value)
        if not self.is_ring:
            return choice(value, self.name, get_args(self.type))
        if not is_ring(value):
            raise TypeError(f"{self.name} must be a ringmill.Ring, not {shown(value)}.")
        return value


@dataclass(frozen=True, slots=True)
class Operation:
    name: str
    summary: str
    operands: tuple[str, ...]
    shape: ShapeRule
    cost: Cost
    kernel: Callable[..., Step]  # takes the layout, the operands, then the options
    options: tuple[Option, ...] = ()
    values: Residues = Residues()  # noqa: RUF009 - it has no state
    needs_transform: bool = False  # so does any call whose option `domain` is "ntt"
    takes_prepared: bool = False
    # These raise ValueError: the first for the ring and options, the second for a whole result.
    requires: Callable[[Layout, Options], None] | None = None
    verify: Callable[[Layout, Shape, Sequence[Integers]], None] | None = None

    def checked_options(self, given: Options) -> dict[str, Any]:
        """Return every option's value, with defaults for those not given."""
        options: dict[str, Any] = {option.name: option.default for option in self.options}
        for name in given:
            if name not in options:
                known = " and ".join(options) or "none"
                raise TypeError(f"{self.name} has no option {shown(name)}; it has {known}.")
        for option in self.options:
            if option.name in given:
                options[option.name] = option.checked(given[option.name])
            elif option.default is None:
                raise TypeError(f"{self.name} needs {option.name}.")
        return options

    def check(
        self, layout: Layout, operands: Sequence[Any], dtype: Any, options: Options
    ) -> tuple[list[Integers], Shape, np.dtype[Any]]:
        """Validate a call whose options have been checked.

        Return its operands as arrays, and its result's shape and dtype.
        """
        if self.requires is not None:
            self.requires(layout, options)
        result_dtype = self.values.dtype(layout, options, dtype)
        if self.needs_transform:
            layout.require_transform(self.name)
        elif options and options.get("domain") == "ntt":
            layout.require_transform(f"{self.name} in the ntt domain")
        names, rule = self.operands, self.shape
        if len(operands) != len(names):
            raise TypeError(
                f"{self.name} takes {' and '.join(names)}, but got {len(operands)} operands."
            )
        arrays = [rule.operand(layout, i, operands[i], name) for i, name in enumerate(names)]
        return arrays, rule.result(layout, names, arrays, options), result_dtype

    def nanoseconds(self, layout: Layout, arrays: Sequence[Integers], options: Options) -> int:
        """Return roughly the time that one item of a checked call takes."""
        each = self.cost.nanoseconds(layout, self.shape.terms(layout, arrays, options))
        return each * self.shape.repeats(layout, options)

    def table_keys(
        self, layout: Layout, arrays: Sequence[Integers], options: Options
    ) -> tuple[PlanKey, ...]:
        if self.cost.has_own_tables:
            return self.kernel(layout, *arrays, *options.values()).plan_keys
        return layout.plan_keys if self.cost.uses_tables else ()

    def table_nanoseconds(
        self, layout: Layout, arrays: Sequence[Integers], options: Options
    ) -> int:
        """Return roughly the time to build its tables first, or 0 if that is not needed."""
        if not self.cost.has_own_tables:
            return self.cost.table_nanoseconds(layout)
        if tables_are_built(self.table_keys(layout, arrays, options)):
            return 0
        weights = 3 * len(layout.moduli) * self.shape.repeats(layout, options)
        return weights * _NANOSECONDS_PER_WEIGHT + 4 * layout.n
