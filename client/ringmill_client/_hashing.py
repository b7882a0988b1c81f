"""The hash routes."""

from __future__ import annotations

import os
import struct
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from mmap import mmap
from pathlib import Path
from typing import Any

import httpx2
import numpy as np
from numpy.typing import NDArray

from ringmill_client import _status
from ringmill_client._bodies import CHUNK_BYTES, Body, FileBody, MemoryBody, Progress, Readable
from ringmill_client._errors import TooLargeError
from ringmill_client._fields import check_choice, check_workers, integer
from ringmill_client._session import Computation, Request, Session, Steps
from ringmill_client._splitting import Capacity, runs_of_records, within_limits

Bytes = bytes | bytearray | memoryview | NDArray[Any]

_BINARY = "application/octet-stream"
_ALGORITHMS = ("swifftx-224", "swifftx-256", "swifftx-384", "swifftx-512")
_LENGTH = struct.Struct("<I")
_PACKED_BYTES = 65


def _octets(name: str, data: Any) -> memoryview:
    if isinstance(data, str):
        raise TypeError(f"{name} is a str; encode it to bytes first.")
    try:
        view = memoryview(data)
    except TypeError:
        raise TypeError(f"{name} must be bytes or a buffer, not {type(data).__name__}.") from None
    if "O" in "".join(view.format.split(":")[::2]):  # the names of fields stand between colons
        raise TypeError(f"{name} holds Python objects, not bytes.")
    try:
        return view.cast("B")
    except (TypeError, ValueError):  # strided, empty or not of a native type
        return memoryview(view.tobytes())


class _Hash:
    def __init__(self, algorithm: str, salt: Bytes | None) -> None:
        if not isinstance(algorithm, str):
            raise TypeError(f"algorithm is a name, not {type(algorithm).__name__}.")
        check_choice("algorithm", algorithm.lower(), _ALGORITHMS)
        self._path = f"/v1/hash/{algorithm.lower()}"
        self.digest_size = int(algorithm[-3:]) // 8
        self._query: dict[str, str | int] = {}
        if salt is not None:
            octets = _octets("salt", salt)
            if len(octets) != 8:
                raise ValueError(f"salt has {len(octets)} bytes, but needs 8.")
            self._query["salt"] = octets.hex()

    def one(self, call: Computation, body: Body, message_bits: int | None = None) -> Steps[bytes]:
        def read(reply: httpx2.Response) -> bytes:
            fields = reply.json()
            digest = bytes.fromhex(fields["digest"])
            if len(digest) != self.digest_size:
                raise ValueError(f"its digest has {len(digest)} bytes")
            if (hashed := (int(fields["message_bits"]) + 7) // 8) != body.sent:
                raise ValueError(f"it hashed {hashed} bytes of the {body.sent} that were sent")
            return digest

        query = dict(self._query)
        if message_bits is not None:
            query["message_bits"] = integer("message_bits", message_bits)
        return call.fetch(Request(self._path, query, body), read)

    def several(self, call: Computation, messages: list[Any]) -> Steps[list[bytes]]:
        def read(reply: httpx2.Response) -> list[bytes]:
            rows = np.frombuffer(reply.content, f"V{self.digest_size}").reshape(len(messages))
            return list(rows.tolist())

        records = messages * 2
        records[0::2] = map(_LENGTH.pack, map(len, messages))
        records[1::2] = messages
        body = MemoryBody(b"".join(records))
        return call.fetch(Request(f"{self._path}/batch", self._query, body, accept=_BINARY), read)


def hash_message(
    session: Session,
    /,
    data: Bytes,
    algorithm: str = "swifftx-256",
    salt: Bytes | None = None,
    message_bits: int | None = None,
) -> Steps[bytes]:
    """Return the digest of any buffer.

    The arguments, and the errors for bad ones, are those of :func:`ringmill.digest`.

    >>> from ringmill_client import Client
    >>> with Client() as mill:
    ...     mill.hash(b"abc").hex()[:16]
    'b76bf4fdfcf51bcb'
    """
    with Computation(session) as call:
        body = MemoryBody(_octets("data", data))
        return (yield from _Hash(algorithm, salt).one(call, body, message_bits))


def hash_file(
    session: Session,
    /,
    file: str | os.PathLike[str] | Readable,
    algorithm: str = "swifftx-256",
    salt: Bytes | None = None,
    *,
    progress: Progress | None = None,
) -> Steps[bytes]:
    """Return the digest of a path, or of a binary file from its position on.

    The file is read a chunk at a time, and `progress(sent, total)` is called after each. The total
    is None where it is not known. A file that cannot be read raises OSError. If an upload has to
    start again, so does `sent`. A file that cannot seek is never sent a second time.

    >>> import io
    >>> from ringmill_client import Client
    >>> with Client() as mill:
    ...     mill.hash_file(io.BytesIO(b"abc")).hex()[:16]
    'b76bf4fdfcf51bcb'
    """
    with Computation(session) as call, ExitStack() as stack:
        function = _Hash(algorithm, salt)
        if isinstance(file, str | os.PathLike):
            file = stack.enter_context(Path(file).open("rb", buffering=0))
        body = FileBody(file, progress)
        if body.size is None or body.size > CHUNK_BYTES:
            # A refusal is read only after the whole upload, so meet a wrong key or a limit first.
            most = (yield from _status.limits(session)).max_message_bytes
            if most is not None and (body.size or 0) > most:
                detail = f"The file has {body.size} bytes, but {session.url} takes {most} at most."
                raise TooLargeError(detail, "too_large")
        return (yield from function.one(call, body))


def hash_many(
    session: Session,
    /,
    messages: Iterable[Bytes],
    algorithm: str = "swifftx-256",
    salt: Bytes | None = None,
    workers: int | None = 1,
) -> Steps[list[bytes]]:
    """Return the digest of each message, in order.

    The arguments and errors are those of :func:`ringmill.hash_many`, but `workers` has no effect.

    >>> from ringmill_client import Client
    >>> with Client() as mill:
    ...     [digest.hex()[:16] for digest in mill.hash_many([b"abc", b""])]
    ['b76bf4fdfcf51bcb', '9d34bbe9aa8fe736']
    """

    def hash_all(capacity: Capacity) -> Steps[list[bytes]]:
        digests: list[bytes] = []
        for run in runs_of_records(sizes, capacity.size, capacity.count(function.digest_size)):
            if sizes[run.start] > capacity.size:
                digests.append((yield from function.one(call, MemoryBody(buffers[run.start]))))
            else:
                digests += yield from function.several(call, buffers[run])
        return digests

    with Computation(session) as call:
        function = _Hash(algorithm, salt)
        if isinstance(messages, bytes | bytearray | memoryview | mmap | str):
            raise TypeError("messages must be a collection of messages; use hash() for one.")
        check_workers(workers)
        if isinstance(messages, Iterator):  # which may fill one buffer again and again
            messages = [
                message if type(message) is bytes else bytes(_octets(f"messages[{i}]", message))
                for i, message in enumerate(messages)
            ]
        buffers: list[Any] = list(messages)
        if set(map(type, buffers)) != {bytes}:
            buffers = [_octets(f"messages[{i}]", message) for i, message in enumerate(buffers)]
        sizes = [_LENGTH.size + size for size in map(len, buffers)]
        return (yield from within_limits(session, hash_all))


def _packed(
    session: Session, path: str, query: dict[str, int], blocks: Bytes, block_size: int
) -> Steps[NDArray[np.uint8]]:
    def store(place: NDArray[np.uint8], reply: httpx2.Response) -> None:
        place[...] = np.frombuffer(reply.content, np.uint8).reshape(place.shape)

    def fill(capacity: Capacity) -> Steps[None]:
        step = capacity.count(max(block_size, _PACKED_BYTES))
        for start in range(0, len(result), step):
            body = MemoryBody(octets[start * block_size : (start + step) * block_size])
            request = Request(path, query, body, accept=_BINARY)
            yield from call.fetch(request, partial(store, result[start : start + step]))

    with Computation(session) as call:
        if isinstance(blocks, np.ndarray):
            if blocks.dtype != np.uint8:
                raise TypeError(f"blocks has dtype {blocks.dtype}, but needs uint8.")
            if blocks.ndim > 1 and blocks.shape[-1] != block_size:
                raise ValueError(f"blocks has shape {blocks.shape}, not (count, {block_size}).")
        octets = _octets("blocks", blocks)
        if len(octets) % block_size:
            raise ValueError(f"blocks has {len(octets)} bytes, not a multiple of {block_size}.")
        result = np.empty((len(octets) // block_size, _PACKED_BYTES), np.uint8)
        yield from within_limits(session, fill)
    return result


def _unpack(packed: NDArray[np.uint8]) -> NDArray[np.int64]:
    """Each 8 residues are the base-257 digits of a 65-bit number, whose top bit is in byte 64."""
    low = np.ascontiguousarray(packed[:, :64]).view("<u8")
    top = np.unpackbits(packed[:, 64:], axis=1, bitorder="little").astype(np.uint64)
    base = np.uint64(257)
    residues = np.empty((len(packed), 8, 8), np.int64)
    # 2^64 = 257 k + 1, so the top bit adds 1 to the first digit and k to the rest.
    rest, digit = np.divmod(low, base)
    carry, residues[..., 0] = np.divmod(digit + top, base)
    rest += carry + top * np.uint64(2**64 // 257)
    for place in range(1, 8):
        rest, residues[..., place] = np.divmod(rest, base)
    return residues.reshape(-1, 64)


def swifft(
    session: Session, /, blocks: Bytes, m: int = 32, key: int = 0
) -> Steps[NDArray[np.int64]]:
    """Return SWIFFT of each block of 8m bytes, as a (count, 64) array of residues.

    Raises ValueError unless `blocks` is whole blocks, `m` is from 1 to 32 and `key` is 0, 1 or 2.

    >>> from ringmill_client import Client
    >>> with Client() as mill:
    ...     mill.swifft(b"ringmill", m=1)[0, :4]
    array([122, 205,  67, 251])
    """
    if isinstance(key, list | tuple) or np.ndim(key):
        raise TypeError("key must be 0, 1 or 2. Only ringmill.swifft takes a key of your own.")
    query = {"m": integer("m", m), "key": integer("key", key)}
    if not (1 <= m <= 32 and 0 <= key <= 2):
        raise ValueError(f"m is {m} and key is {key}, but they run from 1 to 32 and from 0 to 2.")
    return _unpack((yield from _packed(session, "/v1/swifft", query, blocks, 8 * query["m"])))


def compress(session: Session, /, blocks: Bytes) -> Steps[NDArray[np.uint8]]:
    """Return SWIFFTX's compression of each block of 256 bytes, as a (count, 65) uint8 array.

    Raises ValueError unless `blocks` is whole blocks.

    >>> from ringmill_client import Client
    >>> with Client() as mill:
    ...     mill.compress(bytes(512)).shape
    (2, 65)
    """
    return _packed(session, "/v1/compress", {}, blocks, 256)
