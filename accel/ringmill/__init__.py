"""SWIFFT and SWIFFTX hashing, and exact polynomial arithmetic in rings."""

from ringmill._plans import set_cache_limit
from ringmill._primes import find_primes
from ringmill._ring import Ring
from ringmill._swifft import compress, pack, swifft
from ringmill._swifftx import (
    digest,
    hash_many,
    new,
    swifftx224,
    swifftx256,
    swifftx384,
    swifftx512,
)

__all__ = [
    "Ring",
    "compress",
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
