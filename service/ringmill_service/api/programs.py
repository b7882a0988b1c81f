"""The routes that run a program, and that check one without its arrays."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.format import MAGIC_PREFIX
from numpy.typing import NDArray

from ringmill.engine import Bytes
from ringmill.programs import Form
from ringmill.rings import Kept
from ringmill_service.api import npy
from ringmill_service.api.exchange import Exchange
from ringmill_service.api.integers import write_coefficients
from ringmill_service.api.kept_operands import identified, owner_of
from ringmill_service.api.program_limits import best_split, checked_plan, json_reply_bytes
from ringmill_service.api.program_schemas import (
    EXAMPLE,
    InputFields,
    ProgramBody,
    ProgramCheck,
    ProgramResults,
)
from ringmill_service.api.program_text import Built, Text, build, in_step, read_text, rings_of
from ringmill_service.api.replies import JSON, NPY, Reply, json_reply, raw_bytes
from ringmill_service.api.ring_calls import refused_as
from ringmill_service.api.route import Route
from ringmill_service.api.schemas import NoQuery, PinQuery
from ringmill_service.api.validation import parse_json, read_json, read_query
from ringmill_service.problems import ProblemError
from ringmill_service.scheduling import Entry, ProgramPlan, StepError

Array = NDArray[Any]

_BULK = ("inputs", "steps")
_FIRST_ARRAY = re.compile(re.escape(MAGIC_PREFIX))
# Checking a step takes as long as a small one runs, so the latest programs are remembered.
_REMEMBERED = 32
_LONGEST_REMEMBERED = 32 << 10
_BYTES_PER_STEP = 4 << 10  # while it is checked and planned, and a measure of that time
_INLINE_ARRAYS = 16


class _Checked(NamedTuple):
    built: Built
    plan: ProgramPlan
    peak_bytes: int


async def _run(exchange: Exchange) -> Reply:
    read_query(exchange, PinQuery)
    is_binary, key = exchange.media_type == NPY.encode(), None
    if is_binary:
        text, key, rest = await _read_binary(exchange)
    else:
        text, rest = (
            await _read_text(exchange, *await read_json(exchange, ProgramBody, NPY, _BULK)),
            b"",
        )
    with ExitStack() as in_use:
        arrays, entries = await _inputs_of(exchange, text, rest, in_use)
        forms = {name: Form(x.shape, x.dtype.newbyteorder("=")) for name, x in arrays.items()}
        built, plan, peak_bytes = await _checked(exchange, text, forms, key)
        _check_pin(exchange, plan)
        reply_size = 0 if is_binary else json_reply_bytes(built.shaped)
        await exchange.claim_reply(reply_size, copies=2)
        await exchange.claim(peak_bytes)
        names = built.names[: built.shaped.program.inputs]
        inputs = [built.literals[i] if x is None else arrays[x] for i, x in enumerate(names)]
        kept = _kept_transforms(exchange, plan, [entries.get(name) for name in names])
        try:
            outputs = await exchange.node.programs.run(plan, inputs, kept, exchange.caller)
        except StepError as error:
            with in_step(error.place, text.steps[error.place].op), refused_as("invalid_operand"):
                raise error.cause from None
    shaped = built.shaped
    results = [
        (shaped.forms[x], parts) for x, parts in zip(shaped.program.outputs, outputs, strict=True)
    ]
    if is_binary:
        to_copy = sum(x.nbytes for parts in outputs for x in parts if not x.flags.c_contiguous)
        return await exchange.run_off_loop(to_copy, lambda: Reply(NPY, [*_as_npy(results)]))
    largest = max((max(x.moduli) for call in shaped.program.calls for x in call.rings), default=0)
    return await exchange.run_off_loop(
        reply_size, lambda: Reply(JSON, [*_as_json(results, largest)])
    )


async def _check(exchange: Exchange) -> Reply:
    read_query(exchange, NoQuery)
    text = await _read_text(exchange, *await read_json(exchange, ProgramBody, NPY, _BULK))
    forms, fields = {}, dict[str | None, InputFields]()
    for name, given in text.inputs.items():
        if isinstance(given, InputFields):
            if given.shape is None:
                raise ProblemError("invalid_field", f"The input {name} needs a shape here.")
            fields[name] = given
        forms[name] = Form(tuple(given.shape or ()), np.dtype(given.dtype))
    rings, size = await rings_of(exchange, text), _BYTES_PER_STEP * len(text.steps)

    def check() -> Reply:
        shaped, names, _ = build(text, forms, rings)
        kept = {value for value, name in enumerate(names) if name in fields and fields[name].keep}
        split = None
        if found := best_split(exchange.node, shaped, kept):
            axis, most = found
            axes = {names[value]: position for value, position in axis.positions.items()}
            split = {"length": axis.length, "most": most, "axes": axes}
        outputs = (shaped.forms[value] for value in shaped.program.outputs)
        described = [{"shape": shape, "dtype": dtype.name} for shape, dtype in outputs]
        return json_reply({"outputs": described, "split": split})

    return await exchange.run_off_loop(8 * size, check)


async def _read_text(exchange: Exchange, body: ProgramBody, size: int) -> Text:
    text = await exchange.run_off_loop(
        16 * size, partial(read_text, body, exchange.node.limits.max_program_steps)
    )
    await exchange.claim(_BYTES_PER_STEP * len(text.steps))
    return text


async def _read_binary(exchange: Exchange) -> tuple[Text, Hashable, Bytes]:
    """Return the program, a key for it if it is short enough to remember, and what follows it."""
    body, limit = memoryview(await exchange.binary_body()), exchange.node.limits.max_json_bytes
    first = _FIRST_ARRAY.search(body[: limit + len(MAGIC_PREFIX)])
    size = len(body) if first is None else first.start()
    if size > limit:
        raise ProblemError(
            "too_large",
            f"The program's text is longer than {limit} bytes, which is max_json_bytes.",
        )
    if not size:
        raise ProblemError(
            "malformed_body", "The body starts with the program's JSON, before any array."
        )
    # A caller must not learn from the time that another has sent the same.
    key = (owner_of(exchange), bytes(body[:size])) if size <= _LONGEST_REMEMBERED else None
    text = exchange.node.remembered.get(key)
    if text is None:
        text = await _read_text(
            exchange, await parse_json(exchange, body[:size], ProgramBody, NPY, _BULK), size
        )
        _remember(exchange, key, text)
    return text, key, body[size:]


async def _inputs_of(
    exchange: Exchange, text: Text, rest: Bytes, in_use: ExitStack
) -> tuple[dict[str, Array], dict[str | None, Entry]]:
    """Return every input's array, and the cache's entries for those that it keeps."""
    cache, owner = exchange.node.operands, owner_of(exchange)
    fields = {name: x for name, x in text.inputs.items() if isinstance(x, InputFields)}
    arrays = {name: x for name, x in text.inputs.items() if not isinstance(x, InputFields)}
    if shaped := [name for name, x in fields.items() if x.model_fields_set & {"shape", "dtype"}]:
        detail = (
            f"The input {shaped[0]} has a shape or a dtype, which only /v1/program/check takes."
        )
        raise ProblemError("invalid_field", detail)
    sent = [name for name, given in fields.items() if given.id is None]
    size = 0 if len(sent) <= _INLINE_ARRAYS else _BYTES_PER_STEP * len(sent)
    found = await exchange.run_off_loop(size, partial(npy.read_arrays, rest, sent))
    arrays |= zip(sent, found, strict=True)

    entries: dict[str | None, Entry] = {}
    unknown = []
    for name, given in fields.items():
        entry = None
        if given.keep:
            its_id, copy = await identified(exchange, arrays[name])
            entry = cache.add((owner, its_id), copy)
        elif given.id is not None and not (entry := cache.find((owner, given.id))):
            unknown.append(given.id)
        if entry is not None:
            in_use.enter_context(cache.using(entry))
            entries[name], arrays[name] = entry, entry.array
    if unknown:
        problem = ProblemError(
            "unknown_operand",
            f"This node does not hold the operand {unknown[0]}. Send it again, with the request.",
        )
        problem.members["ids"] = unknown
        raise problem
    return arrays, entries


async def _checked(
    exchange: Exchange, text: Text, forms: Mapping[str, Form], key: Hashable
) -> _Checked:
    key = key and (key, *forms.items())
    checked: _Checked | None = exchange.node.remembered.get(key)
    if checked is None:
        rings = await rings_of(exchange, text)

        def check() -> _Checked:
            built = build(text, forms, rings)
            return _Checked(built, *checked_plan(exchange.node, built.shaped))

        checked = await exchange.run_off_loop(_BYTES_PER_STEP * len(text.steps), check)
        _remember(exchange, key, checked)
    return checked


def _remember(exchange: Exchange, key: Hashable, value: object) -> None:
    remembered = exchange.node.remembered
    if key is not None:
        remembered[key] = value
    if len(remembered) > 2 * _REMEMBERED:
        del remembered[next(iter(remembered))]


def _check_pin(exchange: Exchange, plan: ProgramPlan) -> None:
    router, pin = exchange.node.scheduler.router, exchange.caller.pin
    if refusal := router.refusal(plan.whole.shaped.program, pin):
        for place, job in plan.whole.jobs() if refusal.code == "unsupported_by_backend" else ():
            with in_step(place, job.kind.operation):
                if own := router.refusal(job.kind, pin):
                    raise own
        raise refusal


def _kept_transforms(
    exchange: Exchange, plan: ProgramPlan, entries: Sequence[Entry | None]
) -> dict[int, Kept]:
    """A product takes those of one operand only, since only one may carry the scale."""
    kept: dict[int, Kept] = {}
    for place, operand, source, ring, transformed in plan.kept_uses if any(entries) else ():
        entry = entries[source]
        if entry is None or place in kept:
            continue
        if transforms := exchange.node.operands.transforms_of(entry, ring, transformed):
            kept[place] = (None, transforms) if operand else (transforms, None)
    return kept


def _as_npy(results: Sequence[tuple[Form, list[Array]]]) -> Iterator[Bytes]:
    for (shape, _), parts in results:
        yield npy.header_for(shape, parts[0].dtype)
        yield from raw_bytes(part for part in parts if part.size)


def _as_json(results: Sequence[tuple[Form, list[Array]]], modulus: int) -> Iterator[bytes]:
    arrays = [
        np.concatenate([x.ravel() for x in parts]).reshape(form.shape) for form, parts in results
    ]
    largest = max([modulus, *(max(-int(x.min()), int(x.max())) for x in arrays if x.size)])
    for place, array in enumerate(arrays):
        yield b"," if place else b'{"results":['
        yield from write_coefficients(array, largest)
    yield b"]}"


PROGRAM_ROUTES = [
    Route(
        "/v1/program",
        _run,
        "Programs",
        "Run a list of ring operations",
        f"Intermediate values stay on the node. With `Content-Type: {NPY}`, the body is the same "
        "JSON followed by an array for each input that is null, and the reply has an array for "
        "each output.",
        query=PinQuery,
        takes={JSON: ProgramBody, NPY: None},
        gives={JSON: ProgramResults, NPY: None},
        examples={JSON: EXAMPLE},
    ),
    Route(
        "/v1/program/check",
        _check,
        "Programs",
        "Check a program, and learn how to split it",
        'Nothing is computed. An input may be described as {"shape": [...], "dtype": ...}.',
        takes={JSON: ProgramBody},
        gives={JSON: ProgramCheck},
        examples={JSON: EXAMPLE | {"inputs": EXAMPLE["inputs"] | {"s": {"shape": [100, 4]}}}},
    ),
]
