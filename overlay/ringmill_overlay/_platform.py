"""What surrounds the RTL on a chip. Vivado's settings and the simulator's .hwh come from it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

DEFAULT_CLOCK_MHZ = 100.0


class Peripheral(NamedTuple):
    instance: str
    offset: int  # from the board's register_base
    size: int


DMA = Peripheral("dma", 0x00000, 0x10000)
SHELL = Peripheral("shell", 0x10000, 0x1000)

DMA_SETTINGS = {
    "c_include_sg": 0,
    "c_sg_include_stscntrl_strm": 0,
    "c_sg_length_width": 26,  # Vivado's default of 14 would stop a transfer at 16 KiB
    "c_include_mm2s": 1,
    "c_include_s2mm": 1,
    "c_m_axi_mm2s_data_width": 64,
    "c_m_axis_mm2s_tdata_width": 64,
    "c_m_axi_s2mm_data_width": 64,
    "c_s_axis_s2mm_tdata_width": 64,
    "c_mm2s_burst_size": 16,  # the longest burst of AXI3, which a Zynq-7000 speaks
    "c_s2mm_burst_size": 16,
}


@dataclass(frozen=True)
class Board:
    name: str
    part: str
    family: str  # as Yosys names it
    machine: str  # as its Linux names it
    register_base: int
    capacity: Mapping[str, int]

    def address_of(self, peripheral: Peripheral) -> int:
        return self.register_base + peripheral.offset


def _capacity(lut: int, dsp: int, bram36: int) -> dict[str, int]:
    return {"lut": lut, "ff": 2 * lut, "dsp": dsp, "bram36": bram36}


_ZYNQ_7020 = ("xc7z020clg400-1", "xc7", "armv7l", 0x4040_0000, _capacity(53_200, 220, 140))
_ULTRASCALE = ("xcup", "aarch64", 0xA000_0000)

BOARDS = {
    board.name: board
    for board in (
        Board("pynq-z1", *_ZYNQ_7020),
        Board("pynq-z2", *_ZYNQ_7020),
        Board("kv260", "xck26-sfvc784-2LV-c", *_ULTRASCALE, _capacity(117_120, 1248, 144)),
        Board("zcu104", "xczu7ev-ffvc1156-2-e", *_ULTRASCALE, _capacity(230_400, 1728, 312)),
    )
}
SIMULATED_BOARD = BOARDS["pynq-z2"]
