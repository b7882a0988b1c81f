"""The route that hashes one message, of any length, as it arrives."""

from __future__ import annotations

import asyncio

from ringmill._constants import BLOCK_SIZE, DEFAULT_SALT
from ringmill._jobs import Bytes, HashKind
from ringmill_service.api.exchange import Exchange
from ringmill_service.api.replies import BINARY, JSON, Reply, json_reply
from ringmill_service.api.route import Route
from ringmill_service.api.schemas import BatchQuery, Digest, HashQuery
from ringmill_service.api.validation import read_query
from ringmill_service.problems import ProblemError, miscomputed, quoted
from ringmill_service.scheduling.chaining import Chain

ALGORITHMS = {f"swifftx-{bits}": HashKind(bits) for bits in (224, 256, 384, 512)}

_NO_QUERY = HashQuery.model_validate({})
_SHORT_BYTES = 64 << 10
_CHUNK_BYTES = 320 << 10  # the most that uvicorn hands over at once


def algorithm_of(exchange: Exchange) -> tuple[str, HashKind]:
    given = exchange.scope["path_params"]["algorithm"]
    name = given.lower()
    if name not in ALGORITHMS:
        raise ProblemError(
            "unknown_algorithm", f"{quoted(given)} is not one of {', '.join(ALGORITHMS)}."
        )
    return name, ALGORITHMS[name]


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
        exchange.claim(length)
        tail = b""
        while exchange.more_body:
            tail += await exchange.chunk()
    else:
        tail, length = await _stream(exchange, chain, query.message_bits)

    bits = 8 * length if query.message_bits is None else query.message_bits
    digest = await chain.finish(tail, spare_bits=8 * length - bits)
    if scheduler.doubts(caller):
        raise miscomputed()  # the bytes that the overlay took are gone
    return json_reply(
        {"algorithm": algorithm, "digest": digest.hex(), "salt": salt.hex(), "message_bits": bits}
    )


async def _stream(exchange: Exchange, chain: Chain, bits: int | None) -> tuple[bytearray, int]:
    """Hash one stretch while reading the next. Returns the bytes left over, and the length."""
    budget = exchange.node.budget
    # Long stretches keep a thread busy; when memory is short, more uploads matter more.
    stretch = 1 << 20 if budget.used + (4 << 20) < budget.limit // 2 else 64 << 10
    needed = 2 * (stretch + _CHUNK_BYTES)
    if exchange.length is not None:
        needed = min(needed, exchange.length)
    # A body of unknown length may well be short.
    claimed = _SHORT_BYTES if exchange.length is None else needed
    exchange.claim(claimed)

    gathered, length = bytearray(), 0
    absorbing: asyncio.Task[None] | None = None
    try:
        while exchange.more_body:
            chunk = await exchange.chunk()
            length += len(chunk)
            _check_length(exchange, length, bits, whole=not exchange.more_body)
            if claimed < min(length, needed):
                exchange.claim(needed - claimed)
                claimed = needed
            gathered += chunk
            if len(gathered) >= stretch:
                # The last byte stays behind: it may turn out to be a part of a byte.
                cut = (len(gathered) - 1) // BLOCK_SIZE * BLOCK_SIZE
                blocks, gathered = memoryview(gathered)[:cut], gathered[cut:]
                if absorbing is not None:
                    await absorbing
                absorbing = asyncio.create_task(chain.absorb(blocks))
        exchange.watch_for_disconnect()
        if absorbing is not None:
            await absorbing
    finally:
        if absorbing is not None and not absorbing.cancel() and not absorbing.cancelled():
            absorbing.exception()  # the request has already failed for a reason of its own
    return gathered, length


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
    "The body is the message, under any content type, and streams in flat memory: "
    "`curl -T FILE http://127.0.0.1:8000/v1/hash/swifftx-256`.",
    methods=("POST", "PUT"),
    query=HashQuery,
    takes={"text/plain": None, BINARY: None},
    gives={JSON: Digest},
    examples={"text/plain": "abc"},
)
