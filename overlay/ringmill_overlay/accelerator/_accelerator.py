"""The class that users open."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ringmill.engine import BlocksJob, CompressKind, PieceJob, SwifftKind
from ringmill.hashes import CHAINING_SIZE, DEGREE, Buffer, require_collection
from ringmill.rings import Ring, frozen_integers, thread_count
from ringmill_overlay.accelerator import _recording
from ringmill_overlay.accelerator._files import Progress, Readable, read_chunks
from ringmill_overlay.accelerator._hashes import (
    hash_chunks,
    hash_message,
    hash_messages,
    run_blocks,
)
from ringmill_overlay.accelerator._kept import Kept
from ringmill_overlay.accelerator._ring import AcceleratorRing
from ringmill_overlay.accelerator._shared_engine import SharedEngine
from ringmill_overlay.loading import open_engine


class Accelerator:
    """An overlay that computes in this process. Threads may share one.

    Work that the design cannot do raises ValueError, and never goes to the CPU. A fault in the
    fabric raises `ringmill.engine.EngineError`, and the next call resets the fabric first.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str] | None = None,
        backend: Literal["fpga", "sim"] = "fpga",
    ) -> None:
        """Load an overlay and test it, or raise EngineError with the cause.

        folder: what `ringmill overlay build` wrote. Without one, `sim` runs the default design.
        backend: `fpga` programs this board; `sim` simulates the RTL.
        """
        if backend not in ("fpga", "sim"):
            raise ValueError(f"backend is {backend!r}, but must be 'fpga' or 'sim'.")
        if folder is None and backend == "fpga":
            raise ValueError(
                "Give the folder that `ringmill overlay build --board` wrote, or backend='sim'."
            )
        path = None if folder is None else Path(folder).expanduser()
        self._engine = SharedEngine(open_engine(backend, path))

    @property
    def cycles(self) -> int:
        """The clock cycles that the fabric has counted for this object's calls."""
        return self._engine.cycles

    def hash(
        self,
        data: Buffer,
        algorithm: str = "swifftx-256",
        salt: Buffer | None = None,
        message_bits: int | None = None,
    ) -> bytes:
        """Return the digest of any buffer. With `message_bits`, its last byte counts in part."""
        return hash_message(self._engine, PieceJob.of(data, algorithm, salt, message_bits))

    def hash_file(
        self,
        file: str | os.PathLike[str] | Readable,
        algorithm: str = "swifftx-256",
        salt: Buffer | None = None,
        *,
        progress: Progress | None = None,
    ) -> bytes:
        """Stream a path, or a binary file from its position on, and return the digest.

        `progress(sent, total)` follows each chunk. The total is None where it is not known.
        """
        start = PieceJob.of(b"", algorithm, salt)
        with ExitStack() as stack:
            if isinstance(file, str | os.PathLike):
                file = stack.enter_context(Path(file).open("rb", buffering=0))
            return hash_chunks(self._engine, start, read_chunks(file, progress))

    def hash_many(
        self,
        messages: Iterable[Buffer],
        algorithm: str = "swifftx-256",
        salt: Buffer | None = None,
        workers: int | None = 1,
    ) -> list[bytes]:
        """Return a digest for each message, in order. There is one fabric, whatever `workers`."""
        require_collection(messages, for_one="hash")
        thread_count(workers)
        return hash_messages(self._engine, messages, algorithm, salt)

    def swifft(self, blocks: Buffer, m: int = 32, key: int = 0) -> NDArray[np.int64]:
        """Return 64 residues for each block of 8m bytes, under standard key 0, 1 or 2."""
        job = BlocksJob.of(SwifftKind(m, key), blocks)
        return run_blocks(self._engine, job, np.empty((job.items, DEGREE), np.int64))

    def compress(self, blocks: Buffer) -> NDArray[np.uint8]:
        """Return SWIFFTX's compression of each block of 256 bytes, as a row of 65."""
        job = BlocksJob.of(CompressKind(), blocks)
        return run_blocks(self._engine, job, np.empty((job.items, CHAINING_SIZE), np.uint8))

    def ring(
        self,
        name: str | None = None,
        *,
        n: int | None = None,
        q: int | Sequence[int] | None = None,
        wrap: str = "negacyclic",
        root: Any = None,
        order: str = "bit-reversed",
    ) -> AcceleratorRing:
        """Return a ring by its name, or by n and q. Its calls are checked against the design."""
        if name is not None and n is None and q is None:
            ring = Ring.named(name, wrap=wrap, root=root, order=order)
        elif name is None and n is not None and q is not None:
            ring = Ring(n, q, wrap, root, order)
        else:
            raise TypeError("A ring takes either a name, or both n= and q=.")
        return AcceleratorRing(self._engine, ring)

    def keep(self, operand: ArrayLike) -> Kept:
        """Return a copy of an operand that is packed only once, and goes wherever an array does."""
        array = frozen_integers(operand, "operand")
        self._engine.keep(array)
        return Kept(array)

    def run(self, function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
        """Return what the function would, with its calls on this object's rings as one program.

        The function is called once, with stand-ins for the arrays and kept operands among its
        arguments. The values between its steps stay in DMA memory.
        """
        return _recording.run(self._engine, function, arguments, options)

    def close(self) -> None:
        """Free the fabric and its buffers. Any later call raises RuntimeError."""
        self._engine.close()

    def __enter__(self) -> Accelerator:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Accelerator {self._engine}>"
