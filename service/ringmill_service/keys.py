"""The bearer keys that may use the service. Only their digests are kept, and none is ever shown."""

from __future__ import annotations

import hashlib
import hmac
import logging
import re
from pathlib import Path

import webencodings

from ringmill_service.settings import SettingError

_KEY = re.compile(r"[!-~]{1,1024}")
_CODE_FENCE = re.compile(r"```[a-z]*")  # pasted along with a key, it must not become one

log = logging.getLogger("ringmill")


class Keys:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._digests = _read(path)

    def reload(self) -> None:
        try:
            self._digests = _read(self._path)
        except SettingError as error:
            log.error("the old keys stay in force: %s", error)
        else:
            log.info("read %d keys", len(self._digests))

    def admit(self, authorization: bytes) -> bool:
        # Digests have one length, and all are compared, so the time tells nothing about any key.
        offered = digest_of(authorization)
        matches = sum(hmac.compare_digest(offered, digest) for digest in self._digests)
        return matches > 0 and authorization.partition(b" ")[0].lower() == b"bearer"


def digest_of(authorization: bytes) -> bytes:
    """Return that of the key in an Authorization header."""
    return hashlib.sha256(authorization.partition(b" ")[2].strip()).digest()


def _read(path: Path) -> set[bytes]:
    try:
        text, _ = webencodings.decode(path.read_bytes(), "utf-8")
    except OSError as error:
        raise SettingError(f"cannot read the keys in {path}: {error.strerror}") from None
    digests = set()
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if not line or line.startswith("#") or _CODE_FENCE.fullmatch(line):
            continue
        if not _KEY.fullmatch(line):
            raise SettingError(
                f"{path}, line {number}: a key is up to 1024 printable ASCII characters, "
                "with no spaces, alone on its line"
            )
        digests.add(hashlib.sha256(line.encode()).digest())
    if not digests:
        raise SettingError(f"{path} holds no keys; write one a line")
    return digests
