"""Parses a long JSON text piece by piece, so that no one call holds the GIL for long.

The text is cut at commas. Each piece is made a document of its own: a prefix opens the containers
that it starts inside, and a suffix closes those that it ends inside. So orjson still judges every
byte, in the state that it would have been in, and gives the same values and the same errors.
"""

from __future__ import annotations

import marshal
import secrets
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, pairwise
from math import prod
from typing import Any, TypeAlias

import numpy as np
import orjson
from numpy.typing import NDArray

from ringmill.rings import MAX_AXES, read_lists
from ringmill_service.api.json_strings import loads_with_long_strings, unescaped_blocks

WHOLE_BYTES = 256 << 10  # up to here, a text is parsed in one call
_PIECE_BYTES = 32 << 10

# Strings that no caller can know, which mark where containers were cut.
_RESUMED, _UNFINISHED = secrets.token_hex(16), secrets.token_hex(16)
_OPEN_OBJECT = b'{"%s":' % _RESUMED.encode()
_CLOSE_OBJECT = b',"%s":0}' % _UNFINISHED.encode()
_CLOSE_LIST = b',"%s"]' % _UNFINISHED.encode()
_BRACE_BIT = 0x20  # setting it turns a square bracket into a brace
_MAX_RUN_VALUES = 1 << 18  # more than the text of any one run can hold

Run: TypeAlias = "list[Any] | NDArray[np.int64]"  # some of an array's elements


class LongList:
    """A JSON array that spans pieces.

    Its elements are kept packed. As millions of objects, they would stall the process whenever the
    garbage collector visited them, and again when they were freed.
    """

    def __init__(self) -> None:
        self._runs: list[bytes | Run] = []
        self._length = 0

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Any]:
        lists = (run if isinstance(run, list) else run.tolist() for run in self.runs())
        return chain.from_iterable(lists)

    def runs(self) -> Iterator[Run]:
        """The elements, some at a time. One that spans pieces itself is alone in its run."""
        for run in self._runs:
            yield marshal.loads(run) if isinstance(run, bytes) else run

    def extend(self, elements: list[Any]) -> None:
        if elements:
            array = as_int64(elements)
            # Later versions of the format take time to look for repeats.
            self._runs.append(marshal.dumps(elements, 2) if array is None else array)
            self._length += len(elements)

    def append_unfinished(self, container: _Container) -> None:
        self._runs.append([container])
        self._length += 1


_Container = LongList | dict[str, Any]


def leading_shape(run: list[Any]) -> list[int] | None:
    """Its shape if all its lists are like their first, unless no run could have that shape."""
    shape = []
    first: object = run
    while isinstance(first, list):
        shape.append(len(first))
        first = first[0] if first else None
    possible = len(shape) <= MAX_AXES and prod(filter(None, shape)) <= _MAX_RUN_VALUES
    return shape if possible else None


def as_int64(run: list[Any]) -> NDArray[np.int64] | None:
    """The run as an array, if it has a shape and holds only numbers that fit."""
    shape = leading_shape(run)
    return words if shape and read_lists(run, words := np.empty(shape, np.int64)) else None


def count_containers(text: memoryview) -> int:
    """An upper bound, since brackets within strings count too."""
    if len(text) <= _PIECE_BYTES:  # too short to repay numpy's calls
        short = bytes(text)
        return short.count(b"[") + short.count(b"{")
    codes = np.frombuffer(text, np.uint8)
    blocks = (codes[at : at + WHOLE_BYTES] for at in range(0, len(codes), WHOLE_BYTES))
    return sum(int(np.count_nonzero(block | _BRACE_BIT == ord("{"))) for block in blocks)


def loads(text: memoryview) -> Any:
    """As `orjson.loads`, except that any list of a long text may be a LongList."""
    if len(text) <= WHOLE_BYTES:
        return orjson.loads(text)
    document: Any = None
    containers: list[_Container] = []
    start, prefix = 0, b""
    for comma, brackets in _cuts(text):
        suffix = brackets[::-1].replace(b"{", _CLOSE_OBJECT).replace(b"[", _CLOSE_LIST)
        # Both pieces have the comma, so that an element missing on either side is an error.
        piece = _parse(text, start, comma + 1, prefix, suffix[1:])
        containers = _merge(containers, piece)
        document = containers[0]
        start, prefix = comma, brackets.replace(b"{", _OPEN_OBJECT) + b"0"
    piece = _parse(text, start, len(text), prefix, b"")
    if not containers:
        return piece
    _merge(containers, piece)
    return document


def _cuts(text: memoryview) -> Iterator[tuple[int, bytes]]:
    """Yield the places of some commas outside strings, each with the brackets open there."""
    in_string, brackets = False, b""
    for start, block in unescaped_blocks(text, _PIECE_BYTES):
        if in_string and b'"' not in block:
            continue
        structure = block
        if b'"' in block:
            structure, in_string = _without_strings(block, in_string)
        before, comma, after = structure.rpartition(b",")
        if comma:
            brackets = _still_open(brackets, before)
            yield start + len(before), brackets
        brackets = _still_open(brackets, after)


def _without_strings(block: bytes, in_string: bool) -> tuple[bytes, bool]:
    """The block with zeros for what is within strings, and whether it ends within one."""
    codes = np.frombuffer(block, np.uint8)
    bounds = np.concatenate(([0], np.flatnonzero(codes == ord('"')), [len(codes)]))
    outside = np.zeros(len(bounds) - 1, np.uint8)
    outside[int(in_string) :: 2] = 1
    return (codes * outside.repeat(np.diff(bounds))).tobytes(), not outside[-1]


def _still_open(opened: bytes, text: bytes) -> bytes:
    """The brackets that are open after some more text, which has no strings."""
    if not any(bracket in text for bracket in b"[]{}"):
        return opened
    codes = np.frombuffer(text, np.uint8)
    braces = codes | _BRACE_BIT
    codes = codes[(braces == ord("{")) | (braces == ord("}"))]
    opens = codes | _BRACE_BIT == ord("{")
    depths = np.cumsum(np.where(opens, 1, -1))
    lowest_to_come = np.minimum.accumulate(depths[::-1])[::-1]
    kept = max(0, len(opened) + min(0, int(lowest_to_come[0])))
    return opened[:kept] + bytes(codes[opens & (depths == lowest_to_come)])


def _parse(text: memoryview, start: int, stop: int, prefix: bytes, suffix: bytes) -> Any:
    if stop - start > WHOLE_BYTES:
        with suppress(orjson.JSONDecodeError, RecursionError):  # then orjson is given it whole
            return loads_with_long_strings(prefix, text[start:stop], suffix, _PIECE_BYTES)
    try:
        return orjson.loads(b"".join((prefix, text[start:stop], suffix)))
    except orjson.JSONDecodeError as error:
        message, place = error.msg, error.pos - len(prefix)
    try:
        whole = str(text, "utf-8")
    except UnicodeDecodeError:
        return orjson.loads(text)  # which refuses that before it parses anything
    raise orjson.JSONDecodeError(message, whole, len(str(text[:start], "utf-8")) + place)


def _merge(containers: list[_Container], piece: Any) -> list[_Container]:
    """Add a piece to the containers that were open, outermost first. Return those open now."""
    resumed = [piece][: len(containers)]
    while len(resumed) < len(containers):
        resumed.append(resumed[-1][_resumed_key(resumed[-1])])
    unfinished, keys = _unfinished_path(piece)
    common = sum(a is b for a, b in zip(resumed, unfinished, strict=False))
    now_open = containers[:common]
    now_open += [LongList() if isinstance(node, list) else {} for node in unfinished[common:]]

    begun = range(max(common, 1), len(unfinished))
    for level in begun:
        parent = unfinished[level - 1]
        if isinstance(parent, list):
            parent.pop()
        else:
            parent[keys[level]] = now_open[level]
    for node in resumed:
        del node[_resumed_key(node)]
    for container, node in zip(
        containers + now_open[common:], resumed + unfinished[common:], strict=True
    ):
        (container.extend if isinstance(container, LongList) else container.update)(node)
    for outer, inner in pairwise(now_open[begun.start - 1 :]):
        if isinstance(outer, LongList):
            outer.append_unfinished(inner)
    return now_open


def _resumed_key(node: object) -> int | str:
    return 0 if isinstance(node, list) else _RESUMED


def _unfinished_path(piece: Any) -> tuple[list[Any], list[Any]]:
    """The containers that the suffix closed, now without its marks, and their keys in objects."""
    nodes, keys = [], []
    children: Any = [(None, piece)]
    while found := next((child for child in children if _is_unfinished(child[1])), None):
        key, node = found
        keys.append(key)
        nodes.append(node)
        if isinstance(node, list):
            node.pop()
            children = enumerate(node[-1:])
        else:
            del node[_UNFINISHED]
            children = reversed(node.items())  # a key that repeats is not the last
    return nodes, keys


def _is_unfinished(value: object) -> bool:
    if isinstance(value, list):
        return value[-1:] == [_UNFINISHED]
    return isinstance(value, dict) and _UNFINISHED in value
