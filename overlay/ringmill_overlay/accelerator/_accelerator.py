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

    `folder` is one that `ringmill overlay build` wrote. The backend "fpga" programs this board with
    it. The backend "sim" simulates its RTL, or the default design if there is no folder. The
    overlay is tested as it opens, and one that does not load raises `ringmill.engine.EngineError`.

    Work that the design cannot do raises ValueError, and never goes to the CPU. A fault in the
    fabric raises `EngineError`, and the next call resets the fabric first.

    >>> from ringmill_overlay import Accelerator
    >>> with Accelerator(backend="sim") as mill:
    ...     _ = mill.hash(b"abc")
    ...     mill.cycles > 0
    True
    """

    def __init__(
        self,
        folder: str | os.PathLike[str] | None = None,
        backend: Literal["fpga", "sim"] = "fpga",
    ) -> None:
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
        """Return the digest of any buffer.

        The arguments, and the errors for bad ones, are those of :func:`ringmill.digest`.

        >>> from ringmill_overlay import Accelerator
        >>> with Accelerator(backend="sim") as mill:
        ...     mill.hash(b"abc").hex()[:16]
        'b76bf4fdfcf51bcb'
        """
        return hash_message(self._engine, PieceJob.of(data, algorithm, salt, message_bits))

    def hash_file(
        self,
        file: str | os.PathLike[str] | Readable,
        algorithm: str = "swifftx-256",
        salt: Buffer | None = None,
        *,
        progress: Progress | None = None,
    ) -> bytes:
        """Return the digest of a path, or of a binary file from its position on.

        The file is read a chunk at a time, and `progress(sent, total)` is called after each. The
        total is None where it is not known. A file that cannot be read raises OSError.

        >>> import io
        >>> from ringmill_overlay import Accelerator
        >>> with Accelerator(backend="sim") as mill:
        ...     mill.hash_file(io.BytesIO(b"abc")).hex()[:16]
        'b76bf4fdfcf51bcb'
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
        """Return the digest of each message, in order.

        The arguments and errors are those of :func:`ringmill.hash_many`, but `workers` has no
        effect.

        >>> from ringmill_overlay import Accelerator
        >>> with Accelerator(backend="sim") as mill:
        ...     [digest.hex()[:16] for digest in mill.hash_many([b"abc", b""])]
        ['b76bf4fdfcf51bcb', '9d34bbe9aa8fe736']
        """
        require_collection(messages, for_one="hash")
        thread_count(workers)
        return hash_messages(self._engine, messages, algorithm, salt)

    def swifft(self, blocks: Buffer, m: int = 32, key: int = 0) -> NDArray[np.int64]:
        """Return SWIFFT of each block of 8m bytes, as a (count, 64) array of residues.

        Raises ValueError unless `blocks` is whole blocks, `m` is from 1 to 32 and `key` is 0, 1 or
        2.

        >>> from ringmill_overlay import Accelerator
        >>> with Accelerator(backend="sim") as mill:
        ...     mill.swifft(b"ringmill", m=1)[0, :4]
        array([122, 205,  67, 251])
        """
        job = BlocksJob.of(SwifftKind(m, key), blocks)
        return run_blocks(self._engine, job, np.empty((job.items, DEGREE), np.int64))

    def compress(self, blocks: Buffer) -> NDArray[np.uint8]:
        """Return SWIFFTX's compression of each block of 256 bytes, as a (count, 65) uint8 array.

        Raises ValueError unless `blocks` is whole blocks.

        >>> from ringmill_overlay import Accelerator
        >>> with Accelerator(backend="sim") as mill:
        ...     mill.compress(bytes(512)).shape
        (2, 65)
        """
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
        """Return a ring by its name, or by `n` and `q`.

        The fields are those of :class:`ringmill.Ring`. Giving both a name and `n`, or neither,
        raises TypeError. The ring has the operations of `Ring` that the fabric has, and the others
        raise ValueError.

        >>> from ringmill_overlay import Accelerator
        >>> with Accelerator(backend="sim") as mill:
        ...     mill.ring("ml-kem").multiply([1] * 256, [0, 1] + [0] * 254)[:3]
        array([3328,    1,    1])
        """
        if name is not None and n is None and q is None:
            ring = Ring.named(name, wrap=wrap, root=root, order=order)
        elif name is None and n is not None and q is not None:
            ring = Ring(n, q, wrap, root, order)
        else:
            raise TypeError("A ring takes either a name, or both n= and q=.")
        return AcceleratorRing(self._engine, ring)

    def keep(self, operand: ArrayLike) -> Kept:
        """Return a copy of an operand that is packed only once, and goes wherever an array does.

        Anything but integers raises TypeError.

        >>> from ringmill_overlay import Accelerator
        >>> with Accelerator(backend="sim") as mill:
        ...     x = mill.keep([0, 1] + [0] * 254)
        ...     mill.ring("ml-kem").multiply([1] * 256, x)[:3]
        array([3328,    1,    1])
        """
        array = frozen_integers(operand, "operand")
        self._engine.keep(array)
        return Kept(array)

    def run(self, function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
        """Return what the function would, keeping the values between its steps in DMA memory.

        The function is called once, with stand-ins for the integer arrays and kept operands among
        its arguments. It returns an array or a tuple of arrays. A stand-in has a shape, and
        supports indexing, `reshape` and `numpy.stack`. Anything that needs its values raises
        TypeError. A step that the fabric lacks raises ValueError before any has run.

        >>> import numpy as np
        >>> def square_plus(ring, a, b):
        ...     return ring.add(ring.multiply(a, a), b)
        >>> from ringmill_overlay import Accelerator
        >>> with Accelerator(backend="sim") as mill:
        ...     mill.run(square_plus, mill.ring("ml-kem"), np.ones(256, int), [5] * 256)[-2:]
        array([259, 261])
        """
        return _recording.run(self._engine, function, arguments, options)

    def close(self) -> None:
        """Free the fabric and its buffers. Any later call raises RuntimeError.

        >>> from ringmill_overlay import Accelerator
        >>> mill = Accelerator(backend="sim")
        >>> mill.close()
        """
        self._engine.close()

    def __enter__(self) -> Accelerator:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Accelerator {self._engine}>"
