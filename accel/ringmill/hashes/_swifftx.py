"""SWIFFTX for callers: hashlib's protocol, one message at a call, and batches."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator
from functools import partial
from mmap import mmap
from typing import ClassVar, TypeVar

from ringmill import _swifftx_native, simd
from ringmill._arguments import integer
from ringmill._buffer import Buffer
from ringmill._workers import fan_out, thread_count
from ringmill.hashes import _chain
from ringmill.hashes._chain import ALGORITHMS
from ringmill.hashes._constants import BLOCK_SIZE, DEFAULT_SALT

_Self = TypeVar("_Self", bound="Swifftx")

# About the work that pays for starting a thread.
_BLOCKS_PER_SLICE = 1024
# Of an iterator's messages, what is held for each thread.
_BYTES_PER_RUN = 4 << 20


class Swifftx(_swifftx_native.Hasher):
    """A message being hashed, with the methods and attributes of hashlib's objects.

    `salt` is 8 bytes; None means the submission's default, which is not zero. `usedforsecurity`
    is ignored. Threads may share an object: each call happens wholly before or after any other.
    """

    __slots__ = ()

    name: ClassVar[str]
    digest_size: ClassVar[int]
    block_size: ClassVar[int] = BLOCK_SIZE

    def __init__(
        self, data: Buffer = b"", salt: Buffer | None = None, *, usedforsecurity: bool = True
    ) -> None:
        # Most calls go past this, to its twin in bindings/hash_constructor.hpp.
        _swifftx_native.start(
            self, simd.active(), 8 * self.digest_size, DEFAULT_SALT if salt is None else salt, data
        )

    def __getstate__(self) -> object:
        # Otherwise pickle's oldest protocols would save the object without its message.
        raise TypeError(f"cannot pickle {type(self).__name__!r} object")

    def __copy__(self: _Self) -> _Self:
        return _swifftx_native.Hasher.copy(self)

    def __deepcopy__(self: _Self, memo: object) -> _Self:
        return self.copy()

    def __repr__(self) -> str:
        return f"<{self.name} hash object at {id(self):#x}>"


class swifftx224(Swifftx):  # noqa: N801
    """SWIFFTX with a digest of 28 bytes, used as `hashlib.sha3_224` is.

    `data` is any buffer, and text raises TypeError. `salt` has 8 bytes, and another length raises
    ValueError. None means the standard salt, which is not zero.

    >>> import ringmill
    >>> ringmill.swifftx224(b"abc").hexdigest()[:16]
    'fa1e50e194aceedd'
    """

    __slots__ = ()
    name = "swifftx-224"
    digest_size = 28


class swifftx256(Swifftx):  # noqa: N801
    """SWIFFTX with a digest of 32 bytes, used as `hashlib.sha3_256` is.

    `data` is any buffer, and text raises TypeError. `salt` has 8 bytes, and another length raises
    ValueError. None means the standard salt, which is not zero.

    >>> import ringmill
    >>> ringmill.swifftx256(b"abc").hexdigest()[:16]
    'b76bf4fdfcf51bcb'
    """

    __slots__ = ()
    name = "swifftx-256"
    digest_size = 32


class swifftx384(Swifftx):  # noqa: N801
    """SWIFFTX with a digest of 48 bytes, used as `hashlib.sha3_384` is.

    `data` is any buffer, and text raises TypeError. `salt` has 8 bytes, and another length raises
    ValueError. None means the standard salt, which is not zero.

    >>> import ringmill
    >>> ringmill.swifftx384(b"abc").hexdigest()[:16]
    '667b45d3173875af'
    """

    __slots__ = ()
    name = "swifftx-384"
    digest_size = 48


class swifftx512(Swifftx):  # noqa: N801
    """SWIFFTX with a digest of 64 bytes, used as `hashlib.sha3_512` is.

    `data` is any buffer, and text raises TypeError. `salt` has 8 bytes, and another length raises
    ValueError. None means the standard salt, which is not zero.

    >>> import ringmill
    >>> ringmill.swifftx512(b"abc").hexdigest()[:16]
    '31f6588c57f52e1d'
    """

    __slots__ = ()
    name = "swifftx-512"
    digest_size = 64


_CLASSES = {224: swifftx224, 256: swifftx256, 384: swifftx384, 512: swifftx512}
_swifftx_native.shorten_construction(list(_CLASSES.values()), simd.active, DEFAULT_SALT)


def new(
    name: str, data: Buffer = b"", salt: Buffer | None = None, *, usedforsecurity: bool = True
) -> Swifftx:
    """Return a hash object for an algorithm such as "swifftx-256", in any letter case.

    An unknown name raises ValueError. The other arguments are those of `swifftx256`.

    >>> import ringmill
    >>> ringmill.new("SWIFFTX-512", b"abc").digest_size
    64
    """
    return _CLASSES[_chain.digest_bits_of(name)](data, salt)


def digest(
    data: Buffer,
    algorithm: str = "swifftx-256",
    salt: Buffer | None = None,
    message_bits: int | None = None,
) -> bytes:
    """Return the digest of one message.

    `data` is any buffer, and text raises TypeError. `message_bits` gives a length that is not whole
    bytes. The message then ends in the highest bits of the last byte of `data`, whose other bits
    are ignored. Raises ValueError for an unknown algorithm, a salt that is not 8 bytes, or a
    `message_bits` that does not end in the last byte.

    >>> import ringmill
    >>> ringmill.digest(b"abc").hex()[:16]
    'b76bf4fdfcf51bcb'
    """
    is_listed = type(algorithm) is str and algorithm in ALGORITHMS
    digest_bits = ALGORITHMS[algorithm] if is_listed else _chain.digest_bits_of(algorithm)
    if message_bits is None:
        return _CLASSES[digest_bits](data, salt).digest()
    return _chain.finish(
        _chain.initial_value(digest_bits),
        0,
        DEFAULT_SALT if salt is None else salt,
        data,
        integer(message_bits, "message_bits"),
        digest_bits,
    )


def require_collection(messages: object, for_one: str = "digest") -> None:
    """Refuse one message where several are expected: it would be read a byte at a time."""
    if isinstance(messages, bytes | bytearray | memoryview | mmap | str):
        raise TypeError(
            f"messages must be a collection of messages, not {type(messages).__name__}; "
            f"use {for_one}() for one."
        )


def _messages_per_slice(messages: list[Buffer]) -> int:
    """Judge by the first messages how many are worth a thread."""
    blocks = 0
    for count, message in enumerate(messages[:_BLOCKS_PER_SLICE], 1):
        blocks += 1 + getattr(message, "nbytes", operator.length_hint(message)) // BLOCK_SIZE
        if blocks >= _BLOCKS_PER_SLICE:
            return count
    return _BLOCKS_PER_SLICE


def _runs(messages: Iterator[Buffer], threads: int) -> Iterator[list[Buffer]]:
    """Cut an iterator into runs, each to be hashed before any more is asked for."""
    run: list[Buffer] = []
    held, most = 0, threads * _BYTES_PER_RUN
    for message in messages:
        run.append(message)
        if isinstance(message, bytes):  # any other buffer may be filled again for the next message
            held += len(message) + BLOCK_SIZE
            if held < most or len(run) < threads:
                continue
        yield run
        run, held = [], 0
    yield run


def hash_many(
    messages: Iterable[Buffer],
    algorithm: str = "swifftx-256",
    salt: Buffer | None = None,
    workers: int | None = 1,
) -> list[bytes]:
    """Return the digest of each message, in order.

    Up to `workers` threads share a large batch, where -1 means one for each core. The errors are
    those of `digest`, and one message in place of a collection raises TypeError.

    >>> import ringmill
    >>> [digest.hex()[:16] for digest in ringmill.hash_many([b"abc", b""])]
    ['b76bf4fdfcf51bcb', '9d34bbe9aa8fe736']
    """
    require_collection(messages)
    digest_bits = _chain.digest_bits_of(algorithm)
    threads = thread_count(workers)
    kernels = simd.active()
    batch: list[Buffer] = []
    digests: list[bytes] = []

    def hash_slice(first: int, start: int, stop: int) -> None:
        _swifftx_native.hash_objects(
            kernels,
            batch,
            first + start,
            first + stop,
            DEFAULT_SALT if salt is None else salt,
            digest_bits,
            digests,
        )

    def hash_last(run: list[Buffer]) -> None:
        work = partial(hash_slice, len(digests))
        digests.extend([b""] * len(run))
        fan_out(work, len(run), threads, _messages_per_slice(run) if threads > 1 else 1)

    if isinstance(messages, Iterator):
        for run in _runs(messages, threads):
            batch += run
            hash_last(run)
            # Let the messages go, but keep their places, by which an error names one.
            batch[len(batch) - len(run) :] = [b""] * len(run)
    else:
        if type(messages) is list:
            batch = messages
        elif type(messages) is tuple:
            batch = list(messages)
        else:  # list() would not stop for Ctrl-C while an array makes millions of rows
            batch = [message for message in messages]  # noqa: C416
        hash_last(batch)
    return digests
