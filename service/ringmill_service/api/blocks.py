"""The routes that take whole blocks: SWIFFT, and the compression function of SWIFFTX."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from ringmill.engine import BlocksJob, CompressKind, SwifftKind
from ringmill.hashes import pack
from ringmill_service.api.exchange import Exchange
from ringmill_service.api.replies import BINARY, JSON, Reply, hex_rows, json_list_reply, raw_bytes
from ringmill_service.api.route import Route
from ringmill_service.api.schemas import Compressions, PinQuery, Residues, SwifftQuery
from ringmill_service.api.validation import read_query
from ringmill_service.problems import ProblemError
from ringmill_service.scheduling import compute

_PACKED_BYTES = 65
_RESIDUE_BYTES = 128
_PACKED_JSON = 2 * _PACKED_BYTES + 3  # the bytes of one result as text
_RESIDUES_JSON = 4 * 64 + 2
_RUN_ROWS = 256  # rendered in one call, which holds the GIL
_EXAMPLE = {"text/plain": "0123456789abcdef" * 16}

Render = Callable[[NDArray[Any]], Any]


async def swifft(exchange: Exchange) -> Reply:
    query = read_query(exchange, SwifftQuery)
    job = await _read_blocks(exchange, SwifftKind(query.m, query.key), 8 * query.m, _RESIDUES_JSON)
    return await _answer(exchange, job, pack, lambda residues: residues, _RESIDUES_JSON)


async def compress(exchange: Exchange) -> Reply:
    read_query(exchange, PinQuery)
    job = await _read_blocks(exchange, CompressKind(), 256, _PACKED_JSON)
    return await _answer(exchange, job, lambda packed: packed, hex_rows, _PACKED_JSON)


async def _read_blocks(
    exchange: Exchange, kind: SwifftKind | CompressKind, size: int, json_bytes: int
) -> BlocksJob:
    result_bytes = _RESIDUE_BYTES if _prefers_binary(exchange) else json_bytes
    body = await exchange.binary_body(lambda length: length // size * result_bytes)
    if len(body) % size:
        raise ProblemError(
            "invalid_length",
            f"The body has {len(body)} bytes, which is not whole blocks of {size}. "
            "With curl use --data-binary, since -d drops line ends.",
        )
    exchange.check_items(len(body) // size, "blocks")
    return BlocksJob(kind, np.frombuffer(body, np.uint8).reshape(-1, size))


async def _answer(
    exchange: Exchange, job: BlocksJob, to_packed: Render, to_json: Render, json_bytes: int
) -> Reply:
    binary = _prefers_binary(exchange)
    size = job.items * (_PACKED_BYTES if binary else json_bytes)
    await exchange.claim_reply(size)
    # Each part of the result is dropped as soon as it is rendered, so only the larger form counts.
    await exchange.claim(max(0, job.items * _RESIDUE_BYTES - size))
    results = deque(await compute(exchange.node.scheduler, job, exchange.caller))
    parts = (results.popleft() for _ in range(len(results)))
    if binary:
        return await exchange.run_off_loop(
            size, lambda: Reply(BINARY, raw_bytes(map(to_packed, parts)))
        )
    rows = (part[at : at + _RUN_ROWS] for part in parts for at in range(0, len(part), _RUN_ROWS))
    runs = (orjson.dumps(to_json(some), option=orjson.OPT_SERIALIZE_NUMPY) for some in rows)
    return await exchange.run_off_loop(size, lambda: json_list_reply(b'{"results":', runs))


def _prefers_binary(exchange: Exchange) -> bool:
    accept = exchange.headers.get(b"accept", b"")
    weights = {}
    for entry in accept.decode("latin-1").lower().replace(" ", "").split(","):
        media_type, _, weight = entry.partition(";q=")
        weights[media_type] = weight.rstrip("0.") if weight else "1"  # these order as text
    return weights.get(BINARY, "") > weights.get(JSON, "")


BLOCK_ROUTES = [
    Route(
        "/v1/swifft",
        swifft,
        "Hashes",
        "Compute SWIFFT of whole blocks",
        "Each block of 8m bytes gives 64 residues modulo 257, or 65 packed bytes if you send "
        "`Accept: application/octet-stream`. SWIFFT is linear, so it is no general-purpose hash.",
        query=SwifftQuery,
        takes={"text/plain": None, BINARY: None},
        gives={JSON: Residues, BINARY: None},
        examples=_EXAMPLE,
    ),
    Route(
        "/v1/compress",
        compress,
        "Hashes",
        "Apply the SWIFFTX compression function",
        "Each block of 256 bytes gives 65 bytes. They are in hex, or raw if you send "
        "`Accept: application/octet-stream`.",
        query=PinQuery,
        takes={"text/plain": None, BINARY: None},
        gives={JSON: Compressions, BINARY: None},
        examples=_EXAMPLE,
    ),
]
