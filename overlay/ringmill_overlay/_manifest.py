"""The file that says what a built overlay's folder holds."""

from __future__ import annotations

import hashlib
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ringmill_overlay._design import Design
from ringmill_overlay._sources import Sources

MANIFEST = "manifest.json"
RTL_FOLDER = "rtl"

# No path, and nothing that a tool could take for an option.
_FileName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_][A-Za-z0-9_.-]*$")]


class Bitstream(BaseModel):
    """What Vivado made. The .hwh has the .bit's name."""

    model_config = ConfigDict(frozen=True)

    file: _FileName
    bit_sha256: str
    hwh_sha256: str
    slack_ns: float

    def verified(self, folder: Path) -> Path:
        """Return the .bit's path, once both files have proved to be the ones that were built."""
        bit = folder / self.file
        for path, digest in ((bit, self.bit_sha256), (bit.with_suffix(".hwh"), self.hwh_sha256)):
            if sha256_of(path) != digest:
                raise ValueError(f"{path} is not the file that was built; copy it again")
        return bit


class Manifest(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: Literal[1]
    build_id: Annotated[str, Field(pattern=r"^[0-9a-f]{16}$")]
    design: Design
    sources: tuple[_FileName, ...]
    clock_mhz: Annotated[float, Field(gt=0, allow_inf_nan=False)]
    board: str | None = None
    bitstream: Bitstream | None = None

    @classmethod
    def read(cls, folder: Path) -> Manifest:
        path = folder / MANIFEST
        if not path.is_file():
            raise ValueError(
                f"{folder} holds no {MANIFEST}: give a folder that `ringmill overlay build` wrote"
            )
        try:
            return cls.model_validate_json(path.read_text(encoding="utf-8-sig"))
        except ValidationError as error:
            first = error.errors()[0]
            cause = ": ".join([*map(str, first["loc"]), first["msg"]])
            raise ValueError(f"{path} is not a manifest of format 1: {cause}") from None

    def write(self, folder: Path) -> None:
        (folder / MANIFEST).write_text(self.model_dump_json(indent=2) + "\n", encoding="utf-8")

    def read_sources(self, folder: Path) -> Sources:
        """Return the RTL as it now stands in the folder, with any edits."""
        paths = (folder / RTL_FOLDER / name for name in self.sources)
        return Sources({p.name: p.read_text(encoding="utf-8-sig") for p in paths}, self.build_id)


def sha256_of(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
