from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

class Plan:
    def __init__(
        self, kernel_set: str, description: Sequence[int], has_tables: bool, /
    ) -> None: ...
    @property
    def nbytes(self) -> int: ...
    def run(
        self,
        operation: int,
        a: NDArray[Any],
        b: NDArray[Any],
        result: NDArray[Any],
        summed: bool,
        begin: int,
        end: int,
        kept_of_a: KeptSpectra | None,
        kept_of_b: KeptSpectra | None,
        /,
    ) -> int: ...

def record_call(
    operands: tuple[object, ...],
    settings: tuple[object, ...],
    out: NDArray[Any] | None,
    result: NDArray[Any],
    operation: int,
    summed: bool,
    works_in_place: bool,
    runs: list[tuple[Plan, NDArray[Any], NDArray[Any], NDArray[Any]]],
    touch: Callable[[Plan], object] | None,
    /,
) -> None: ...
def set_prepared_type(kind: type, /) -> None: ...
def repeat_or_compute(ring: Any, *arguments: Any, **never: Any) -> NDArray[Any]: ...
def forget_calls() -> None: ...
def watch_stop_flag(flag: bytearray | None, /) -> None: ...
def read_lists(value: object, target: NDArray[np.int64], /) -> bool: ...
def words_of_integers(
    value: object, shape: Sequence[int], most_words: int, /
) -> NDArray[np.int64] | None: ...
def integers_of_digits(
    digits: NDArray[np.uint64],
    radices: Sequence[int],
    offset: Sequence[int],
    result: NDArray[np.object_],
    /,
) -> None: ...
def is_prime(candidate: int, /) -> bool: ...
def smallest_primitive_root(q: int, order: int, /) -> int: ...

class KeptSpectra:
    def __init__(
        self, operand: NDArray[Any], slots: NDArray[np.uint64], scaled: bool, /
    ) -> None: ...
    @property
    def full(self) -> bool: ...
