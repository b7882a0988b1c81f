"""Request bodies, sent a chunk at a time and again from the start when that is possible."""

from __future__ import annotations

import asyncio
import errno
import io
import os
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import suppress
from typing import BinaryIO, Protocol, cast

Progress = Callable[[int, int | None], object]

# Small enough to stay in cache, and for a slow link to take one within the time-out.
CHUNK_BYTES = 256 * 1024


class Readable(Protocol):
    def read(self, size: int, /) -> bytes | None: ...


class MemoryBody:
    """Buffers of bytes, sent one after the other with no copy of the whole."""

    def __init__(self, *parts: bytes | memoryview) -> None:
        self.sent = sum(map(len, parts))
        self._parts = (b"".join(parts),) if self.sent <= CHUNK_BYTES else parts
        self.headers = {"Content-Length": str(self.sent)}

    def rewind(self) -> bool:
        return True

    def chunks(self) -> Iterator[bytes]:
        for part in self._parts:
            for start in range(0, len(part), CHUNK_BYTES):
                yield bytes(part[start : start + CHUNK_BYTES])

    async def chunks_async(self) -> AsyncIterator[bytes]:
        for chunk in self.chunks():
            yield chunk


class FileBody:
    """A binary file, from its position to its end.

    No length is declared: the size that /proc, or a file still being written, reports is not what
    reading it gives.
    """

    def __init__(self, file: Readable, progress: Progress | None) -> None:
        if isinstance(file, io.TextIOBase):
            raise TypeError("file is open in text mode; open it with 'rb'.")
        if not hasattr(file, "read"):
            raise TypeError(f"file must be a path or a binary file, not {type(file).__name__}.")
        self.headers: dict[str, str] = {}
        self.sent = 0
        self.size: int | None = None
        self._file = file
        self._progress = progress
        self._start: int | None = None
        self._touched = False
        # read1 hands over what a pipe has now, so a slow writer does not look like a dead caller.
        self._read: Callable[[int], bytes | None] = getattr(file, "read1", file.read)
        with suppress(OSError, AttributeError):
            self._measure()

    def _measure(self) -> None:
        file = cast(BinaryIO, self._file)
        if not file.seekable():
            return
        self._start = file.tell()
        # To find the end of any other kind, such as a GzipFile, may be to read it all.
        if type(file) in (io.FileIO, io.BufferedReader, io.BufferedRandom, io.BytesIO):
            self.size = max(0, file.seek(0, io.SEEK_END) - self._start)
            file.seek(self._start)

    def rewind(self) -> bool:
        """Go back to the start; False if some of the file is gone for good."""
        if not self._touched:
            return True
        if self._start is None:
            return False
        try:
            cast(BinaryIO, self._file).seek(self._start)
        except OSError:
            return False
        self.sent = 0
        return True

    def _blocks(self) -> bool:
        """Whether an empty read is the end: without blocking it may mean "nothing yet"."""
        with suppress(OSError, AttributeError):
            return self._start is not None or os.get_blocking(cast(BinaryIO, self._file).fileno())
        return True

    def _next_chunk(self) -> bytes:
        self._touched = True
        chunk = self._read(CHUNK_BYTES)
        if chunk is None or not (chunk or self._blocks()):
            raise BlockingIOError(errno.EAGAIN, "a non-blocking file cannot be hashed")
        return chunk

    def _count(self, chunk: bytes) -> None:
        self.sent += len(chunk)
        if self.size is not None and self.sent > self.size:
            self.size = None
        if self._progress is not None:
            self._progress(self.sent, self.size)

    def chunks(self) -> Iterator[bytes]:
        while chunk := self._next_chunk():
            yield chunk
            self._count(chunk)

    async def chunks_async(self) -> AsyncIterator[bytes]:
        while chunk := await asyncio.to_thread(self._next_chunk):
            yield chunk
            self._count(chunk)


Body = MemoryBody | FileBody
