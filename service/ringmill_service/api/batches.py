"""The route that hashes many messages at once."""

from __future__ import annotations

import binascii
from array import array
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from ringmill.engine import HashKind, RecordsJob
from ringmill.hashes import index_records
from ringmill_service.api.exchange import Exchange
from ringmill_service.api.hashing import algorithm_of, salt_of
from ringmill_service.api.replies import BINARY, JSON, Reply, hex_rows, json_list_reply, raw_bytes
from ringmill_service.api.route import Route
from ringmill_service.api.schemas import BatchQuery, Digests, Messages
from ringmill_service.api.validation import read_json, read_query
from ringmill_service.problems import ProblemError
from ringmill_service.scheduling import compute

_INDEX_BYTES = 16  # a record's start and length
_FAILURE_BYTES = 160
_RUN_ITEMS = 4096
_RUN_MESSAGES = 64
_RUN_CHARACTERS = 1 << 17
_NOT_A_STRING, _NOT_ENCODED = 1, 2


def _from_base64(text: str) -> bytes:
    if len(text) > _RUN_CHARACTERS:
        return _from_long_base64(text)
    data = binascii.a2b_base64(text)
    # The decoder skips what it does not know. Of that, only base64's own line breaks are harmless.
    if binascii.b2a_base64(data, newline=False).decode() != "".join(text.split()):
        raise ValueError
    return data


def _from_long_base64(text: str) -> bytes:
    """In runs, so that no call holds the GIL for long."""
    data, pending, padded = bytearray(), "", False
    for start in range(0, len(text), _RUN_CHARACTERS // 2):
        pending += "".join(text[start : start + _RUN_CHARACTERS // 2].split())
        if padded and pending:
            raise ValueError
        whole = len(pending) // 4 * 4
        run, pending = pending[:whole], pending[whole:]
        data += _from_base64(run)
        padded = padded or run.endswith("=")
    if pending or not text.isascii():
        raise ValueError
    return bytes(data)


_DECODERS: dict[str, tuple[Callable[[str], bytes], str]] = {
    "base64": (_from_base64, 'padded base64 with + and /; text needs "encoding": "utf-8"'),
    "hex": (bytes.fromhex, "pairs of hex digits"),
    "utf-8": (str.encode, "Unicode text"),
}


async def hash_batch(exchange: Exchange) -> Reply:
    algorithm, kind = algorithm_of(exchange)
    salt = salt_of(read_query(exchange, BatchQuery))
    if exchange.media_type == BINARY.encode():
        return await _hash_records(exchange, kind, salt)

    body, size = await read_json(exchange, Messages, BINARY, ["messages"])
    count = len(body.messages)
    exchange.check_items(count, "messages")
    await exchange.claim(count * (_INDEX_BYTES + kind.digest_bits // 8))
    job, faults = await exchange.run_off_loop(size, lambda: _decode(body, kind, salt))
    reply_size = job.items * (kind.digest_bits // 4 + 14) + (count - job.items) * _FAILURE_BYTES
    await exchange.claim_reply(reply_size)
    parts = await compute(exchange.node.scheduler, job, exchange.caller)
    head = b'{"algorithm":"%s","results":' % algorithm.encode()
    return await exchange.run_off_loop(
        reply_size, lambda: json_list_reply(head, _results(parts, faults, body.encoding))
    )


async def _hash_records(exchange: Exchange, kind: HashKind, salt: bytes) -> Reply:
    limits = exchange.node.limits
    limit = min(limits.max_batch_items, limits.max_body_bytes // (kind.digest_bits // 8))

    def index_bytes(length: int) -> int:
        return _INDEX_BYTES * min(limit, length // 4)

    body = await exchange.binary_body(lambda length: index_bytes(length) + length)
    await exchange.claim(index_bytes(len(body)))
    try:
        starts, lengths = await exchange.run_off_loop(len(body), lambda: index_records(body, limit))
    except OverflowError:
        raise ProblemError(
            "too_large",
            f"The batch has more than {limit} messages, which is all that max_batch_items and a "
            "reply of max_body_bytes allow. Split it.",
        ) from None
    except ValueError as error:
        raise ProblemError(
            "malformed_body",
            f"{str(error).rstrip('.')}. A record is a 32-bit little-endian length, then the bytes.",
        ) from None
    job = RecordsJob(kind, body, starts, lengths, salt)
    await exchange.claim_reply(job.items * kind.digest_bits // 8)
    return Reply(BINARY, raw_bytes(await compute(exchange.node.scheduler, job, exchange.caller)))


def _decode(body: Messages, kind: HashKind, salt: bytes) -> tuple[RecordsJob, bytearray]:
    """The good messages as one job; and for each message, what is wrong with it, or 0."""
    data, sizes, faults = bytearray(), array("q"), bytearray()
    messages = iter(body.messages)
    while run := list(islice(messages, _RUN_MESSAGES)):
        decoded = _decode_plain_run(run, body.encoding)
        if decoded is None:
            decoded = list(_decode_singly(run, body.encoding, faults))
        else:
            faults += bytes(len(run))
        data += b"".join(decoded)
        sizes.extend(map(len, decoded))
    lengths = np.frombuffer(sizes, np.int64)
    return RecordsJob(kind, data, np.cumsum(lengths) - lengths, lengths, salt), faults


def _decode_plain_run(run: list[Any], encoding: str) -> list[bytes] | None:
    """All at once, or None if any is long, faulty or broken into lines."""
    try:
        if max(map(len, run)) > _RUN_CHARACTERS // 8:
            return None
        if encoding != "base64":
            return list(map(_DECODERS[encoding][0], run))
        decoded = list(map(binascii.a2b_base64, run))
        lines = b"".join(map(binascii.b2a_base64, decoded))
        return decoded if lines[:-1].decode() == "\n".join(run) else None
    except (TypeError, ValueError):
        return None


def _decode_singly(run: list[Any], encoding: str, faults: bytearray) -> Iterator[bytes]:
    decode, _ = _DECODERS[encoding]
    for message in run:
        fault = 0 if isinstance(message, str) else _NOT_A_STRING
        try:
            if not fault:
                yield decode(message)
        except ValueError:
            fault = _NOT_ENCODED
        faults.append(fault)


def _results(parts: list[NDArray[Any]], faults: bytearray, encoding: str) -> Iterator[bytes]:
    digests = (digest for part in parts for digest in hex_rows(part))
    forms = {_NOT_A_STRING: "a string", _NOT_ENCODED: _DECODERS[encoding][1]}
    for start in range(0, len(faults), _RUN_ITEMS):
        yield orjson.dumps(
            [
                _failure(index, forms[fault]) if fault else {"digest": next(digests)}
                for index, fault in enumerate(faults[start : start + _RUN_ITEMS], start)
            ]
        )


def _failure(index: int, form: str) -> object:
    return {"error": {"code": "invalid_message", "detail": f"messages[{index}] is not {form}."}}


BATCH_ROUTE = Route(
    "/v1/hash/{algorithm}/batch",
    hash_batch,
    "Hashes",
    "Hash many messages",
    "In JSON, the reply has a digest or an error for each message, in order. In a binary body, "
    "each message follows its length as a 32-bit little-endian integer, and the reply is the "
    "digests one after another.",
    query=BatchQuery,
    takes={JSON: Messages, BINARY: None},
    gives={JSON: Digests, BINARY: None},
    examples={JSON: {"messages": ["abc", ""], "encoding": "utf-8"}},
)
