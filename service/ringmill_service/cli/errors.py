"""How a command fails: with one line on standard error."""

from __future__ import annotations

import sys


class CommandError(Exception):
    """Ends the command. The message is for the person who typed it."""

    def __init__(self, message: str, status: int = 1) -> None:
        super().__init__(message)
        self.status = status


def describe(error: BaseException) -> str:
    if isinstance(error, OSError) and error.strerror:
        return error.strerror if error.filename is None else f"{error.filename}: {error.strerror}"
    if isinstance(error, MemoryError):
        return "out of memory"
    if isinstance(error, CommandError | OSError | ValueError):
        return str(error)
    return f"unexpected {type(error).__name__}: {error} (RINGMILL_TRACEBACK=1 shows where)"


def complain(message: str) -> None:
    """Write one line. Control characters, as in a file's name, are shown and not obeyed."""
    shown = "".join(c if c.isprintable() else repr(c)[1:-1] for c in message)
    print(f"ringmill: {shown}", file=sys.stderr, flush=True)
