"""The bearer keys that may use the service. Only their digests are kept, and none is ever shown."""

from __future__ import annotations

import hashlib
import hmac
import logging
import re
from pathlib import Path

from ringmill_service.settings import SettingError

_KEY = re.compile(r"[!-~]{1,1024}")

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
        scheme, _, key = authorization.partition(b" ")
        # Digests have one length, and all are compared, so the time tells nothing about any key.
        offered = hashlib.sha256(key.strip()).digest()
        matches = sum(hmac.compare_digest(offered, digest) for digest in self._digests)
        return matches > 0 and scheme.lower() == b"bearer"


def _read(path: Path) -> set[bytes]:
    try:
        lines = path.read_text("utf-8-sig").splitlines()
    except OSError as error:
        raise SettingError(f"cannot read the keys in {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise SettingError(f"{path} is not UTF-8 text") from None
    digests = set()
    for number, line in enumerate(map(str.strip, lines), 1):
        if not line or line.startswith("#"):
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
