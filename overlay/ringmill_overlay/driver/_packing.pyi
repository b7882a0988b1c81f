"""The driver's inner loops, from overlay/cpp. Long ones release the GIL."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ringmill.hashes import Buffer

class Checksum:
    """The sums of a run of words."""

    def sealed(self) -> bytes:
        """Return the four words that stand for them in a packet."""

def copy_words(to: NDArray[Any], source: NDArray[Any], /) -> Checksum:
    """Copy between arrays in C order, touching each word once."""

def open_reply(reply: NDArray[np.uint64], of_payload: Checksum, /) -> bytes | None:
    """Return the three words around a reply's payload, or None if it fails its checksum."""

class Request:
    """Writes requests into one buffer, which the mover sees at `address`."""

    def __init__(self, buffer: NDArray[np.uint64], address: int, max_pieces: int, /) -> None: ...
    def clear(self) -> None: ...
    def start(self, header: bytes, /) -> None:
        """Clear, and write the header and its checksum."""

    def copy(self, words: NDArray[Any], /) -> None: ...
    def finish(self) -> NDArray[np.uint32]:
        """Write the payload's checksum. Return a row for each piece: its address and its words."""

class DescriptorRing:
    """Writes the mover's descriptors, of two words each. Their number is a power of two."""

    def __init__(self, memory: NDArray[np.uint64], /) -> None: ...
    def clear(self) -> None: ...
    def append_packet(
        self, reply_address: int, reply_words: int, pieces: NDArray[np.uint32], /
    ) -> tuple[int, int]:
        """Return the descriptors written so far modulo 2^16, and the words in this request."""

class Store:
    """DMA memory in which the polynomials of kept arrays stay packed."""

    def __init__(self, memory: NDArray[np.uint64], address: int, /) -> None: ...
    def keep(self, array: NDArray[Any], /) -> None:
        """Note an array that owns its data, is read-only and will never change."""

    @property
    def words(self) -> int: ...
    def take_changed(self) -> bool: ...
    def make_room(self) -> None:
        """Clear, if something has not fitted. No packet may be in flight."""

    def clear(self) -> None: ...

class Rows:
    """The polynomials of integer arrays, numbered in C order through one array after another.

    In a payload each is reduced modulo q (0 stands for 2^64) and has fields of 16, 32 or 64 bits.
    Field i holds coefficient `order[i]`, if there is an order.
    """

    def __init__(
        self,
        arrays: list[NDArray[Any]],
        n: int,
        q: int,
        field_bits: int,
        order: ArrayLike | None,
        store: Store | None,
        /,
    ) -> None: ...
    def at(self, numbers: ArrayLike, ways: int, /) -> Selection:
        """Select by number, in C order. Each `ways` of them, up to 4, alternate field by field.

        The number -1 stands for zeros in a request, and drops a polynomial of a reply.
        """

class Selection:
    """Both a `Source` and a `Sink`."""

    @property
    def words(self) -> int: ...
    def append_to(self, request: Request, /) -> None: ...
    def append_among(self, request: Request, residents: Residents, numbers: ArrayLike, /) -> None:
        """Append, but gather that resident for each unit whose number is not negative."""

    def take(self, payload: NDArray[np.uint64], /) -> Checksum: ...

class Residents:
    """Units of replies that stay in DMA memory, numbered in the order of their arrival."""

    def __init__(self, unit_words: int, /) -> None: ...
    def __len__(self) -> int: ...
    def add(self, payload: NDArray[np.uint64], address: int, /) -> Checksum: ...

class BorrowedMessages:
    """The next messages of an iterator, left where they lie. `first` numbers them in errors.

    It stops once it has `max_bytes`, counting a block more for each message. If the iterator
    `may_refill` its buffers, each message that can change is copied, but for the last.
    """

    def __init__(
        self, messages: Iterator[Buffer], first: int, max_bytes: int, may_refill: bool, /
    ) -> None: ...
    def __len__(self) -> int: ...

class HashBatch:
    """Cuts messages into the SWIFFTX engine's packets. All must be added before the first.

    Each `add_` method returns rows that the replies will fill, one for each message.
    """

    def __init__(self, digest_bits: int, payload_version: int, lanes: int, /) -> None: ...
    def add_piece(
        self,
        data: Buffer,
        salt: bytes,
        chaining: bytes | None,
        counter: int,
        closing_bits: int | None,
        /,
    ) -> NDArray[np.uint8]:
        """Add the fields of a `PieceJob`. With no chaining value, the message starts here."""

    def add_records(
        self, data: Buffer, starts: ArrayLike, lengths: ArrayLike, salt: bytes, /
    ) -> NDArray[np.uint8]: ...
    def add_borrowed(self, messages: BorrowedMessages, salt: bytes, /) -> NDArray[np.uint8]: ...
    def next_packet(self, max_words: int, /) -> tuple[int, HashRequest, HashReply] | None:
        """Return the number of its blocks, its source and its sink, or None after the last."""

class HashRequest:
    @property
    def words(self) -> int: ...
    def append_to(self, request: Request, /) -> None: ...

class HashReply:
    @property
    def words(self) -> int: ...
    def take(self, payload: NDArray[np.uint64], /) -> Checksum: ...

def take_blocks(rows: NDArray[Any], payload: NDArray[np.uint64], /) -> Checksum:
    """Fill rows of 64 residues (uint16) or of 65 bytes (uint8), each from nine words."""
