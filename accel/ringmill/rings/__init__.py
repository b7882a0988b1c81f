"""Polynomial rings. Users import from `ringmill`; this interface is for ringmill's own parts."""

import numpy as np  # noqa: F401 - within the native module, Ctrl-C would become an ImportError

from ringmill._ntt_native import read_lists
from ringmill._workers import thread_count
from ringmill.rings._convolve import convolve
from ringmill.rings._fields import MAX_LIMBS, MAX_N, why_no_transform
from ringmill.rings._integers import MAX_AXES, frozen_integers
from ringmill.rings._kept import Kept, KeptOperand, nanoseconds_with_kept, run_with_kept
from ringmill.rings._kind import RingKind
from ringmill.rings._methods import NO_OPTIONS, RingMethods
from ringmill.rings._named import NAMED_RINGS
from ringmill.rings._operation import Operation, Option
from ringmill.rings._outputs import check_shape, delivered, dtype_wanted
from ringmill.rings._plans import (
    TableBuild,
    holding_tables,
    lending_cache_room,
    set_cache_limit,
    tables_are_built,
    watch_table_builds,
)
from ringmill.rings._prepared import Prepared
from ringmill.rings._primes import find_primes
from ringmill.rings._requirements import NoInverseError
from ringmill.rings._ring import Ring, layout_of, limb_ring, residues, sum_of_parts, unchecked_ring
from ringmill.rings._shapes import Options, operand_rows
from ringmill.rings.operations import OPERATIONS

__all__ = [
    "MAX_AXES",
    "MAX_LIMBS",
    "MAX_N",
    "NAMED_RINGS",
    "NO_OPTIONS",
    "OPERATIONS",
    "Kept",
    "KeptOperand",
    "NoInverseError",
    "Operation",
    "Option",
    "Options",
    "Prepared",
    "Ring",
    "RingKind",
    "RingMethods",
    "TableBuild",
    "check_shape",
    "convolve",
    "delivered",
    "dtype_wanted",
    "find_primes",
    "frozen_integers",
    "holding_tables",
    "layout_of",
    "lending_cache_room",
    "limb_ring",
    "nanoseconds_with_kept",
    "operand_rows",
    "read_lists",
    "residues",
    "run_with_kept",
    "set_cache_limit",
    "sum_of_parts",
    "tables_are_built",
    "thread_count",
    "unchecked_ring",
    "watch_table_builds",
    "why_no_transform",
]
