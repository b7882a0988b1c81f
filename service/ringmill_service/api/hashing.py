"""The route that hashes one message, of any length, as it arrives."""

from __future__ import annotations

import asyncio

import numpy as np

from ringmill.engine import Bytes, HashKind
from ringmill.hashes import ALGORITHMS, BLOCK_SIZE, DEFAULT_SALT
from ringmill_service.api.exchange import CHUNK_BYTES, Exchange
from ringmill_service.api.replies import BINARY, JSON, Reply, json_reply
from ringmill_service.api.route import Route
from ringmill_service.api.schemas import BatchQuery, Digest, HashQuery
from ringmill_service.api.validation import read_query
from ringmill_service.problems import ProblemError, audit_failure, quoted
from ringmill_service.scheduling import Chain

_KINDS = {name: HashKind(bits) for name, bits in ALGORITHMS.items()}

_NO_QUERY = HashQuery.model_validate({})
_SHORT_BYTES = 64 << 10
_SHORT_BUFFER_BYTES = 400 * BLOCK_SIZE
_LONG_BUFFER_BYTES = 23_000 * BLOCK_SIZE  # under 4 MiB, from which numpy asks for huge pages
_TURNS_TO_DISPATCH = 2  # of the event loop: one to submit a job, one to start it
_MIN_STREAM_BYTES = 2 * _SHORT_BUFFER_BYTES + CHUNK_BYTES


def algorithm_of(exchange: Exchange) -> tuple[str, HashKind]:
    given = exchange.scope["path_params"]["algorithm"]
    name = given.lower()
    if name not in ALGORITHMS:
        raise ProblemError(
            "unknown_algorithm", f"{quoted(given)} is not one of {', '.join(ALGORITHMS)}."
        )
    return name, _KINDS[name]


def salt_of(query: BatchQuery) -> bytes:
    return DEFAULT_SALT if query.salt is None else bytes.fromhex(query.salt)


async def hash_message(exchange: Exchange) -> Reply:
    algorithm, kind = algorithm_of(exchange)
    query = read_query(exchange, HashQuery) if exchange.scope["query_string"] else _NO_QUERY
    scheduler, caller, salt = exchange.node.scheduler, exchange.caller, salt_of(query)
    if refusal := scheduler.router.refusal(kind, caller.pin):
        raise refusal
    chain = Chain(scheduler, caller, kind, salt)

    tail: Bytes
    length = exchange.length
    if length is not None:
        _check_length(exchange, length, query.message_bits, whole=True)
    if length is not None and length <= _SHORT_BYTES:
        tail = b""
        while exchange.more_body:
            chunk = await exchange.chunk()
            if not exchange.try_claim(len(chunk)):  # which spares the usual request a coroutine
                await exchange.claim(len(chunk))
            tail += chunk
    else:
        tail, length = await _stream(exchange, chain, query.message_bits)

    bits = 8 * length if query.message_bits is None else query.message_bits
    digest = await chain.finish(tail, spare_bits=8 * length - bits)
    if scheduler.has_suspect_results(caller):
        raise audit_failure()  # the bytes that the overlay took are gone
    return json_reply(
        {"algorithm": algorithm, "digest": digest.hex(), "salt": salt.hex(), "message_bits": bits}
    )


class _Buffer:
    """Room for whole blocks. It starts short, and grows only for bytes that have come."""

    def __init__(self) -> None:
        self.capacity = _SHORT_BUFFER_BYTES
        self.filled = 0
        self._bytes = np.empty(self.capacity, np.uint8).data

    @property
    def content(self) -> memoryview:
        return self._bytes[: self.filled]

    @property
    def room(self) -> memoryview:
        return self._bytes[self.filled : self.capacity]

    def grow_for(self, size: int) -> None:
        blocks = -(-(self.filled + size) // BLOCK_SIZE)
        self.capacity = max(self.capacity, min(blocks * BLOCK_SIZE, _LONG_BUFFER_BYTES))
        if self.capacity > len(self._bytes):
            # These pages cost nothing until they are written.
            content, self._bytes = self.content, np.empty(_LONG_BUFFER_BYTES, np.uint8).data
            self._bytes[: self.filled] = content

    def fill_from(self, chunk: memoryview) -> memoryview:
        """Returns what did not fit."""
        size = min(len(chunk), self.capacity - self.filled)
        self._bytes[self.filled : self.filled + size] = chunk[:size]
        self.filled += size
        return chunk[size:]


async def _stream(exchange: Exchange, chain: Chain, bits: int | None) -> tuple[Bytes, int]:
    """Hash one buffer while filling the other. Returns the bytes left over, and the length."""
    budget = exchange.node.budget
    filling, other = _Buffer(), _Buffer()
    length = claimed = 0
    absorbing: asyncio.Task[None] | None = None
    try:
        while exchange.more_body:
            chunk = memoryview(await exchange.chunk())
            length += len(chunk)
            _check_length(exchange, length, bits, whole=not exchange.more_body)
            if length > _SHORT_BYTES and exchange.more_body:
                exchange.expect(min(_MIN_STREAM_BYTES, exchange.length or _MIN_STREAM_BYTES))
            while chunk:
                # Long buffers keep a thread busy; when memory is short, more uploads matter more.
                if budget.used + 4 * _LONG_BUFFER_BYTES < budget.limit // 2:
                    filling.grow_for(len(chunk))
                needed = min(length, filling.capacity + other.capacity + CHUNK_BYTES)
                await exchange.claim(needed - claimed)
                claimed = needed
                chunk = filling.fill_from(chunk)
                # A full buffer waits for one more byte: the last may be only a part of a byte.
                if chunk:
                    if absorbing is not None:
                        await absorbing
                    absorbing = asyncio.create_task(chain.absorb(filling.content))
                    filling, other = other, filling
                    filling.filled = 0
                    for _ in range(_TURNS_TO_DISPATCH):
                        await asyncio.sleep(0)  # reading first would keep the engine idle
            if claimed >= filling.capacity + other.capacity:
                count = await exchange.read_ready(filling.room, claimed=True)
                filling.filled += count
                length += count
        exchange.watch_for_disconnect()
        if absorbing is not None:
            await absorbing
    finally:
        if absorbing is not None and not absorbing.cancel() and not absorbing.cancelled():
            absorbing.exception()  # the request has already failed for a reason of its own
    return filling.content, length


def _check_length(exchange: Exchange, length: int, bits: int | None, whole: bool) -> None:
    limit = exchange.node.limits.max_message_bytes
    if limit is not None and length > limit:
        raise ProblemError("too_large", f"The message is longer than max_message_bytes, {limit}.")
    if bits is not None:
        needed = (bits + 7) // 8
        if length > needed or (whole and length < needed):
            raise ProblemError(
                "invalid_length",
                f"message_bits={bits} needs a body of {needed} bytes, but it has "
                f"{length if whole else 'more'}.",
            )


HASH_ROUTE = Route(
    "/v1/hash/{algorithm}",
    hash_message,
    "Hashes",
    "Hash one message",
    "The body is the message. It is hashed as it arrives, so it may have any length: "
    "`curl -T FILE http://127.0.0.1:8000/v1/hash/swifftx-256`.",
    methods=("POST", "PUT"),
    query=HashQuery,
    takes={"text/plain": None, BINARY: None},
    gives={JSON: Digest},
    examples={"text/plain": "abc"},
)
