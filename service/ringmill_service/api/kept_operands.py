"""The routes that keep an operand on this node, and drop it."""

from __future__ import annotations

import hashlib
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ringmill_service.api import npy
from ringmill_service.api.exchange import Exchange
from ringmill_service.api.operands import read_array
from ringmill_service.api.program_schemas import KeptOperandId, OperandBody
from ringmill_service.api.replies import JSON, NPY, Reply, json_reply
from ringmill_service.api.route import Route
from ringmill_service.api.schemas import NoQuery, Status
from ringmill_service.api.validation import read_json, read_query
from ringmill_service.keys import digest_of
from ringmill_service.problems import ProblemError
from ringmill_service.scheduling import ENTRY_BYTES


def owner_of(exchange: Exchange) -> bytes:
    """Each key has operands of its own. Without keys, all callers are one."""
    return b"" if exchange.node.keys is None else digest_of(exchange.headers[b"authorization"])


async def identified(exchange: Exchange, array: NDArray[Any]) -> tuple[str, NDArray[Any]]:
    """Return an array's id, and the copy to keep."""
    await exchange.claim(array.nbytes)
    return await exchange.run_off_loop(array.nbytes, partial(identify, array))


def identify(array: NDArray[Any]) -> tuple[str, NDArray[Any]]:
    copy = np.array(array, array.dtype.newbyteorder("="), order="C")
    copy.flags.writeable = False
    content = hashlib.sha256(f"{copy.dtype.name} {copy.shape}\n".encode())
    content.update(copy.reshape(-1).data)
    return content.hexdigest(), copy


async def _keep(exchange: Exchange) -> Reply:
    read_query(exchange, NoQuery)
    if exchange.media_type == NPY.encode():
        (array,) = npy.read_arrays(await exchange.binary_body(), ["operand"])
    else:
        body, size = await read_json(exchange, OperandBody, NPY, ["operand"])
        array = await exchange.run_off_loop(size, partial(read_array, body.operand, "operand"))
    if array.nbytes + ENTRY_BYTES > (limit := exchange.node.limits.max_operand_bytes):
        detail = f"The operand has {array.nbytes} bytes, and max_operand_bytes is {limit}."
        raise ProblemError("too_large", detail)
    its_id, copy = await identified(exchange, array)
    exchange.node.operands.add((owner_of(exchange), its_id), copy)
    return json_reply({"id": its_id})


async def _drop(exchange: Exchange) -> Reply:
    read_query(exchange, NoQuery)
    exchange.node.operands.drop((owner_of(exchange), exchange.scope["path_params"]["id"]))
    return json_reply({"status": "dropped"})


OPERAND_ROUTES = [
    Route(
        "/v1/operands",
        _keep,
        "Programs",
        "Keep an operand on this node",
        "A program can then name the array by its id, which is a hash of its content. The node may "
        "forget it at any time. Each API key has operands of its own.",
        methods=("PUT",),
        takes={JSON: OperandBody, NPY: None},
        gives={JSON: KeptOperandId},
        examples={JSON: {"operand": [1, 2, 3, 4]}},
    ),
    Route(
        "/v1/operands/{id}",
        _drop,
        "Programs",
        "Drop a kept operand",
        "The reply is the same whether or not this node held it.",
        methods=("DELETE",),
        gives={JSON: Status},
    ),
]
