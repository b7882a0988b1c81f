"""Packets, and the engine that sends them over any transport. It imports no pynq."""

from ringmill_overlay.driver._engine import OverlayEngine
from ringmill_overlay.driver._formats import REPLY_OVERHEAD, REQUEST_OVERHEAD
from ringmill_overlay.driver._link import Codec, CodecFactory, Link, Workload
from ringmill_overlay.driver._packets import Cycles
from ringmill_overlay.driver._packing import (
    BorrowedMessages,
    Checksum,
    DescriptorRing,
    HashBatch,
    Request,
    Residents,
    Rows,
    Selection,
    take_blocks,
)
from ringmill_overlay.driver._parts import Part, PlainWords, Sink, Source, Words
from ringmill_overlay.driver._recording import Exchange, record_self_test
from ringmill_overlay.driver._selftest import Comparison, compare_with_cpu
from ringmill_overlay.driver._shell import SLOTS, Mmio, Register, Shell
from ringmill_overlay.driver._transport import (
    BUFFERS,
    DEFAULT_MAX_WORDS,
    MAX_PIECES,
    SCRATCH_WORDS,
    STORE_WORDS,
    DmaMemory,
    Pieces,
    Timeouts,
    Transport,
)

__all__ = [
    "BUFFERS",
    "DEFAULT_MAX_WORDS",
    "MAX_PIECES",
    "REPLY_OVERHEAD",
    "REQUEST_OVERHEAD",
    "SCRATCH_WORDS",
    "SLOTS",
    "STORE_WORDS",
    "BorrowedMessages",
    "Checksum",
    "Codec",
    "CodecFactory",
    "Comparison",
    "Cycles",
    "DescriptorRing",
    "DmaMemory",
    "Exchange",
    "HashBatch",
    "Link",
    "Mmio",
    "OverlayEngine",
    "Part",
    "Pieces",
    "PlainWords",
    "Register",
    "Request",
    "Residents",
    "Rows",
    "Selection",
    "Shell",
    "Sink",
    "Source",
    "Timeouts",
    "Transport",
    "Words",
    "Workload",
    "compare_with_cpu",
    "record_self_test",
    "take_blocks",
]
