"""SWIFFT and SWIFFTX hashing, and exact polynomial arithmetic in rings."""

import typing

from ringmill._forking import import_late as _import_late
from ringmill.hashes import digest, hash_many, new, swifftx224, swifftx256, swifftx384, swifftx512

__version__ = "0.2.0"

__all__ = [
    "Prepared",
    "Ring",
    "compress",
    "convolve",
    "digest",
    "find_primes",
    "hash_many",
    "new",
    "pack",
    "set_cache_limit",
    "swifft",
    "swifftx224",
    "swifftx256",
    "swifftx384",
    "swifftx512",
]

if typing.TYPE_CHECKING:
    from ringmill import engine as engine
    from ringmill.hashes import compress, pack, swifft
    from ringmill.rings import Prepared, Ring, convolve, find_primes, set_cache_limit
else:
    # These need numpy, which takes far longer to load than a short message takes to hash.
    _LAZY_PACKAGES = ("engine", "rings")
    _LAZY_NAMES = {
        **dict.fromkeys(("compress", "pack", "swifft"), "ringmill.hashes"),
        **dict.fromkeys(
            ("Prepared", "Ring", "convolve", "find_primes", "set_cache_limit"), "ringmill.rings"
        ),
    }

    def __getattr__(name: str) -> object:
        if name in _LAZY_PACKAGES:
            return _import_late(f"ringmill.{name}")
        if name in _LAZY_NAMES:
            value = getattr(_import_late(_LAZY_NAMES[name]), name)
            return globals().setdefault(name, value)
        raise AttributeError(f"module 'ringmill' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
