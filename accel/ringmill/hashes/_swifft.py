"""The parts of SWIFFTX on their own: SWIFFT, its packing, and the compression function."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ringmill import _swifftx_native, simd
from ringmill._arguments import integer
from ringmill._buffer import Buffer
from ringmill._copying import ELEMENTS_PER_PIECE, contiguous
from ringmill.hashes._buffers import checked_blocks, flat_bytes
from ringmill.hashes._constants import COMPRESS_SIZE, DEGREE, KEY_COUNT, KEY_ROWS, MODULUS

_STANDARD_KEYS = _swifftx_native.standard_keys()
_ROWS_PER_PIECE = ELEMENTS_PER_PIECE // DEGREE


def _integers(values: ArrayLike, name: str) -> NDArray[np.integer[Any]]:
    array = np.asarray(values)
    if array.dtype.kind not in "iu":
        raise TypeError(f"{name} must hold integers of up to 64 bits, not {array.dtype}.")
    return array


def _key_rows(key: ArrayLike, m: int) -> NDArray[np.uint16]:
    if not 1 <= integer(m, "m") <= KEY_ROWS:
        raise ValueError(f"m is {m}, but must be from 1 to {KEY_ROWS}.")
    array = _integers(key, "key")
    if array.ndim == 0:
        if not 0 <= int(array) < KEY_COUNT:
            raise ValueError(f"key is {array}, but must be 0, 1, 2 or an array of shape (m, 64).")
        return _STANDARD_KEYS[int(array), :m]
    if array.shape != (m, DEGREE):
        raise ValueError(f"key has shape {array.shape}, but m = {m} needs ({m}, {DEGREE}).")
    wide = array if array.itemsize > 1 else array.astype(np.int16)
    return (wide % wide.dtype.type(MODULUS)).astype(np.uint16, order="C")


def swifft_uint16(blocks: Buffer, m: int, key: ArrayLike) -> NDArray[np.uint16]:
    """Return what `swifft` does, as uint16."""
    rows = _key_rows(key, m)
    return _swifftx_native.swifft(simd.active(), rows, checked_blocks(blocks, 8 * len(rows)))


def swifft(
    blocks: Buffer, m: int = 32, key: ArrayLike = 0, signs: Buffer | None = None
) -> NDArray[np.int64]:
    """Return SWIFFT of each block of 8m bytes, as a (count, 64) array of residues modulo 257.

    `key` is 0, 1 or 2, for the first m rows of the randomizers A0, A1 or A2. It may also be an (m,
    64) array of evaluations, which are taken modulo 257. Where `signs` has a bit set, the input's
    bit counts as -1. It is as long as `blocks`, or is one block for them all. Raises ValueError
    unless `blocks` is whole blocks and `m` is from 1 to 32.

    >>> import ringmill
    >>> ringmill.swifft(b"ringmill", m=1)[0, :4]
    array([122, 205,  67, 251])
    """
    if signs is None:
        narrow = swifft_uint16(blocks, m, key)
        is_short = len(narrow) <= _ROWS_PER_PIECE
        return narrow.astype(np.int64) if is_short else contiguous(narrow, np.int64)
    rows = _key_rows(key, m)
    m = len(rows)  # 8 * m could overflow one of numpy's integers
    bits = flat_bytes(blocks, 8 * m, "blocks")
    mask = flat_bytes(signs, 8 * m, "signs")
    if len(mask) not in (len(bits), 8 * m):
        raise ValueError(
            f"signs has {len(mask)} bytes, but must have one block's {8 * m}, "
            f"or the {len(bits)} of blocks."
        )
    unsigned = swifft_uint16(bits, m, rows)
    bits = bits.reshape(-1, 8 * m)
    mask = mask.reshape(-1, 8 * m)
    residues = np.empty(unsigned.shape, np.int64)
    for start in range(0, len(bits), _ROWS_PER_PIECE):
        piece = slice(start, start + _ROWS_PER_PIECE)
        negated = swifft_uint16(bits[piece] & (mask if len(mask) == 1 else mask[piece]), m, rows)
        # SWIFFT is linear, and the first sum took the negated bits as +1.
        residues[piece] = (unsigned[piece] + 2 * (MODULUS - negated)) % MODULUS
    return residues


def pack(residues: ArrayLike) -> NDArray[np.uint8]:
    """Pack (count, 64) residues into a (count, 65) array of bytes.

    One row of 64 counts as (1, 64). A residue outside 0 to 256 raises ValueError.

    >>> import ringmill
    >>> ringmill.pack([0, 1] + [0] * 62)[0, :3].tolist()
    [1, 1, 0]
    """
    array = _integers(residues, "residues")
    if array.ndim not in (1, 2) or array.shape[-1] != DEGREE:
        raise ValueError(f"residues has shape {array.shape}, but must have (count, 64) or (64,).")
    if array.size <= ELEMENTS_PER_PIECE:
        return _pack_piece(array, 0)
    packed = np.empty((len(array), DEGREE + 1), np.uint8)
    for start in range(0, len(array), _ROWS_PER_PIECE):
        piece = slice(start, start + _ROWS_PER_PIECE)
        packed[piece] = _pack_piece(array[piece], start)
    return packed


def _pack_piece(array: NDArray[np.integer[Any]], first_row: int) -> NDArray[np.uint8]:
    if array.size and not 0 <= int(array.min()) <= int(array.max()) < MODULUS:
        place = np.argwhere((array < 0) | (array.astype(np.uint64) >= MODULUS))[0].tolist()
        value = array[tuple(place)]
        place[0] += first_row
        raise ValueError(f"residues{place} is {value}, but must be from 0 to 256.")
    return _swifftx_native.pack(np.ascontiguousarray(array, np.uint16).reshape(-1, DEGREE))


def compress(blocks: Buffer) -> NDArray[np.uint8]:
    """Return SWIFFTX's compression of each block of 256 bytes, as a (count, 65) uint8 array.

    Raises ValueError unless `blocks` is whole blocks.

    >>> import ringmill
    >>> ringmill.compress(bytes(512)).shape
    (2, 65)
    """
    return _swifftx_native.compress(simd.active(), checked_blocks(blocks, COMPRESS_SIZE))
