"""Units of work that any engine can run.

A job is validated once, where it is made, and never changes. Jobs of one kind can share a batch.
Bulk data stays in buffers, which an engine only reads.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ringmill import hashes
from ringmill._arguments import integer
from ringmill._buffer import Buffer
from ringmill.programs import Program, ProgramJob
from ringmill.rings import OPERATIONS, Kept, Ring, RingKind, layout_of

Bytes = bytes | bytearray | memoryview


@dataclass(frozen=True, slots=True)
class HashKind:
    """SWIFFTX with a digest of 224, 256, 384 or 512 bits. Another size raises ValueError.

    >>> from ringmill.engine import HashKind
    >>> HashKind(256).operation
    'hash'
    """

    digest_bits: int
    operation: ClassVar[str] = "hash"

    def __post_init__(self) -> None:
        if self.digest_bits not in hashes.DIGEST_BITS:
            raise ValueError(
                f"digest_bits is {self.digest_bits!r:.40}, but must be one of {hashes.DIGEST_BITS}."
            )


@dataclass(frozen=True, slots=True)
class SwifftKind:
    """SWIFFT of blocks of 8m bytes, under the standard key A0, A1 or A2.

    Raises ValueError unless `m` is from 1 to 32 and `key` is from 0 to 2.

    >>> from ringmill.engine import SwifftKind
    >>> SwifftKind(m=16)
    SwifftKind(m=16, key=0)
    """

    m: int = hashes.KEY_ROWS
    key: int = 0
    operation: ClassVar[str] = "swifft"

    def __post_init__(self) -> None:
        for name, least, most in (("m", 1, hashes.KEY_ROWS), ("key", 0, hashes.KEY_COUNT - 1)):
            given = getattr(self, name)
            if isinstance(given, bool) or not isinstance(given, int | np.integer):
                raise TypeError(f"{name} must be an integer, not {type(given).__name__}.")
            if not least <= given <= most:
                raise ValueError(f"{name} is {given}, but must be from {least} to {most}.")
            object.__setattr__(self, name, int(given))


@dataclass(frozen=True, slots=True)
class CompressKind:
    """SWIFFTX's compression function, which takes blocks of 256 bytes.

    >>> from ringmill.engine import CompressKind
    >>> CompressKind().operation
    'compress'
    """

    operation: ClassVar[str] = "compress"


Kind = HashKind | SwifftKind | CompressKind | RingKind | Program
OPERATION_NAMES = (
    *(kind.operation for kind in (HashKind, SwifftKind, CompressKind)),
    *OPERATIONS,
    Program.operation,
)


@dataclass(frozen=True, slots=True, eq=False)
class PieceJob:
    """A piece of one message, with the state that the pieces before it left.

    If `closing_bits` is None, `data` is one or more whole 175-byte blocks, and the result is the
    next 65-byte chaining value. Otherwise the message ends after that many bits of `data`, whose
    length is that count rounded up to bytes, and the result is the digest. Both are `bytes`.

    >>> from ringmill.engine import PieceJob
    >>> job = PieceJob.of(b"abc")
    >>> job.counter, job.closing_bits
    (0, 24)
    """

    kind: HashKind
    data: Bytes
    salt: bytes
    chaining: bytes
    counter: int  # the bits before this run: a multiple of 1400
    closing_bits: int | None

    @classmethod
    def of(
        cls,
        data: Buffer,
        algorithm: str = "swifftx-256",
        salt: Buffer | None = None,
        message_bits: int | None = None,
    ) -> PieceJob:
        """Return the job of a whole message. The arguments and errors are `ringmill.digest`'s.

        >>> from ringmill.engine import PieceJob
        >>> PieceJob.of(b"abc", "swifftx-512").kind
        HashKind(digest_bits=512)
        """
        kind, message = HashKind(hashes.digest_bits_of(algorithm)), hashes.bytes_of(data, "data")
        bits = 8 * len(message) if message_bits is None else integer(message_bits, "message_bits")
        if bits < 0 or (bits + 7) // 8 != len(message):
            raise ValueError(
                f"message_bits is {bits}, but {len(message)} bytes of data hold from "
                f"{max(0, 8 * len(message) - 7)} to {8 * len(message)} bits."
            )
        return cls(kind, message, _salt_of(salt), hashes.initial_value(kind.digest_bits), 0, bits)

    @property
    def items(self) -> int:
        """1 if this piece ends its message, and otherwise 0."""
        return int(self.closing_bits is not None)


@dataclass(frozen=True, slots=True, eq=False)
class RecordsJob:
    """Whole messages within one buffer. The result is a uint8 array with a digest in each row.

    Message i is the `lengths[i]` bytes of `data` from `starts[i]`.

    >>> from ringmill.engine import RecordsJob
    >>> job = RecordsJob.of([b"abc", b"de"])
    >>> job.starts.tolist(), job.lengths.tolist()
    ([0, 3], [3, 2])
    """

    kind: HashKind
    data: Bytes
    starts: NDArray[np.int64]
    lengths: NDArray[np.int64]  # in bytes
    salt: bytes

    @classmethod
    def of(
        cls, messages: Iterable[Buffer], algorithm: str = "swifftx-256", salt: Buffer | None = None
    ) -> RecordsJob:
        """Return the job of a copy of the messages.

        The arguments and errors are those of `ringmill.hash_many`.

        >>> from ringmill.engine import RecordsJob
        >>> RecordsJob.of([b"abc", b"de"]).items
        2
        """
        hashes.require_collection(messages)
        kind, checked_salt = HashKind(hashes.digest_bits_of(algorithm)), _salt_of(salt)
        data, ends = bytearray(), [0]
        for place, message in enumerate(messages):
            data += hashes.bytes_of(message, f"messages[{place}]")
            ends.append(len(data))
        bounds = np.array(ends, np.int64)
        return cls(kind, data, bounds[:-1], bounds[1:] - bounds[:-1], checked_salt)

    @property
    def items(self) -> int:
        """The number of messages."""
        return len(self.starts)


@dataclass(frozen=True, slots=True, eq=False)
class BlocksJob:
    """Blocks for SWIFFT or the compression function, one in each row.

    The result is a (count, 64) uint16 array for SWIFFT, and a (count, 65) uint8 array for
    compression.

    >>> from ringmill.engine import BlocksJob, CompressKind
    >>> BlocksJob.of(CompressKind(), bytes(512)).blocks.shape
    (2, 256)
    """

    kind: SwifftKind | CompressKind
    blocks: NDArray[np.uint8]

    @classmethod
    def of(cls, kind: SwifftKind | CompressKind, blocks: Buffer) -> BlocksJob:
        """Return the job of whole blocks.

        The blocks and errors are those of `ringmill.swifft` or `ringmill.compress`.

        >>> from ringmill.engine import BlocksJob, SwifftKind
        >>> BlocksJob.of(SwifftKind(m=16), bytes(512)).items
        4
        """
        if not isinstance(kind, SwifftKind | CompressKind):
            raise TypeError(f"kind must be SwifftKind(m, key) or CompressKind(), not {kind!r:.60}.")
        size = 8 * kind.m if isinstance(kind, SwifftKind) else hashes.COMPRESS_SIZE
        return cls(kind, hashes.block_rows(blocks, size))

    @property
    def items(self) -> int:
        """The number of blocks."""
        return len(self.blocks)


@dataclass(frozen=True, slots=True, eq=False)
class RingJob:
    """A call of one `Ring` method. The result is that call's, with this shape and dtype.

    The operands are integer arrays as the caller gave them, neither reduced nor broadcast. The
    fields after `dtype` are for ringmill's own scheduler.

    >>> from ringmill import Ring
    >>> from ringmill.engine import RingJob
    >>> RingJob.of("negate", Ring(2, 5), [7, -1]).operands
    (array([ 7, -1]),)
    """

    kind: RingKind
    operands: tuple[NDArray[np.integer[Any]], ...]
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    kept: Kept | None = None  # transforms that outlive the job or its slices, on the CPU
    shares: bool = False  # whether its slices may keep those of any other operand that repeats
    verified: bool = True  # if not, `inverse` gives zero where it would raise

    @classmethod
    def of(
        cls,
        operation: str,
        ring: Ring,
        *operands: ArrayLike,
        dtype: DTypeLike | None = None,
        **options: Any,
    ) -> RingJob:
        """Return the job of `ring.operation(*operands, ...)`, or raise as that call would.

        >>> from ringmill import Ring
        >>> from ringmill.engine import RingJob
        >>> RingJob.of("add", Ring(2, 5), [[1, 2]] * 3, [3, 4]).shape
        (3, 2)
        """
        kind = RingKind(operation, ring, **options)
        row = OPERATIONS[operation]
        if dtype is not None and not row.values.takes_dtype:
            raise TypeError(f"{operation} always gives int64, and takes no dtype.")
        arrays, shape, result_dtype = row.check(layout_of(ring), operands, dtype, kind.options)
        return cls(kind, tuple(arrays), shape, result_dtype)

    @property
    def items(self) -> int:
        """The number of polynomials that the call computes."""
        kind = self.kind
        axes = OPERATIONS[kind.operation].shape.item_axes(layout_of(kind.ring), kind.options)
        return prod(self.shape[:-axes])


Job = PieceJob | RecordsJob | BlocksJob | RingJob | ProgramJob
Result = bytes | NDArray[Any] | tuple[NDArray[Any], ...]


def _salt_of(salt: Buffer | None) -> bytes:
    if salt is None:
        return hashes.DEFAULT_SALT
    given = hashes.bytes_of(salt, "salt")
    if len(given) != len(hashes.DEFAULT_SALT):
        raise ValueError(f"salt has {len(given)} bytes, but must have {len(hashes.DEFAULT_SALT)}.")
    return bytes(given)


def same_results(ours: Sequence[Result], theirs: Sequence[Result]) -> bool:
    """Return whether two engines' results agree in type, shape and every bit.

    >>> from ringmill.engine import same_results
    >>> same_results([b"a", b"b"], [b"a", b"c"])
    False
    """
    return len(ours) == len(theirs) and all(map(_same_result, ours, theirs))


def _same_result(a: Result, b: Result) -> bool:
    if isinstance(a, tuple) or isinstance(b, tuple):
        return isinstance(a, tuple) and isinstance(b, tuple) and same_results(a, b)
    if isinstance(a, bytes) or isinstance(b, bytes):
        return isinstance(a, bytes) and isinstance(b, bytes) and a == b
    return a.dtype == b.dtype and np.array_equal(a, b)
