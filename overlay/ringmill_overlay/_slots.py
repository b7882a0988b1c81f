"""The shell's slots, and the Python that goes with the engine in each."""

from __future__ import annotations

from importlib import import_module

from ringmill_overlay._link import Codec

SLOTS = {"loopback": 0, "swifftx": 1, "ntt": 2}


def make_codec(name: str, abilities: int) -> Codec:
    codec: Codec = import_module(f"ringmill_overlay._{name}").Codec(abilities)
    return codec


def generated_sources(name: str) -> dict[str, str]:
    return dict(import_module(f"ringmill_overlay._{name}").generated_sources())
