"""Writes a core's folder: its RTL, test bench, file lists and page."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from string import Template

from ringmill import __version__
from ringmill_overlay._source_files import bundled, write_files
from ringmill_overlay.build.export._rtl import Core
from ringmill_overlay.build.export._vectors import vectors_of
from ringmill_overlay.driver import Comparison, Exchange

_TITLES = {"swifftx": "SWIFFTX", "ntt": "NTT"}


class _Template(Template):
    delimiter = "@"  # make has its own use for $


def check_core_folder(folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise ValueError(f"{folder} is not empty; name a new folder")


def write_core(
    core: Core,
    folder: Path,
    exchanges: Sequence[Exchange],
    abilities: Mapping[str, object],
    samples: Sequence[Comparison],
) -> None:
    check_core_folder(folder)
    requests, replies = vectors_of(exchanges)
    bench = core.bench.replace("`RINGMILL_REQUEST_WORDS", str(requests.words))
    bench = bench.replace("`RINGMILL_REPLY_WORDS", str(replies.words))
    paths = [f"rtl/{name}" for name in core.files]
    is_for_one_ring = any(name.endswith("_frontend.sv") for name in core.files)
    fields = {
        "prefix": core.prefix,
        "title": _TITLES[core.engine],
        "version": __version__,
        "build_id": core.build_id,
        "manual": "fixed-ring-engines.md" if is_for_one_ring else f"{core.engine}-engine.md",
        "files": "\n".join(f"      - {path}" for path in paths),
        "abilities": "\n".join(f"- `{key}`: {_listed(value)}" for key, value in abilities.items()),
        "cycles": "\n".join(
            f"| {work.label} | {work.unit} | {cycles / work.units:,.1f} |"
            for work, _, cycles, *_ in samples
        ),
    }
    templates = bundled("flows/export", "", ".md", ".core")
    pages = {name: _Template(text).substitute(fields) for name, text in templates.items()}
    pages[f"{core.prefix}.core"] = pages.pop("fusesoc.core")
    write_files({**pages, "files.f": "".join(f"{path}\n" for path in paths)}, folder)
    write_files(core.files, folder / "rtl")
    vectors = {"requests.mem": requests.text, "replies.mem": replies.text}
    write_files({f"{core.prefix}_bench.sv": bench, **vectors}, folder / "bench")


def _listed(value: object) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
