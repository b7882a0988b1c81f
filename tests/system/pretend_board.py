"""A node whose `fpga` is the CPU under that name, for testing what stands around a board."""

import sys

from service.harness import serving

CLOCK_MHZ = 100
CYCLES_PER_BATCH = 10_000_000

_PROGRAM = f"""
import sys
from ringmill.engine import CpuEngine, EngineError
from ringmill_overlay import loading
from ringmill_service.cli import main

class Board(CpuEngine):
    name = "fpga"
    def __init__(self, name, overlay, fault):
        self.broken = overlay.exists
    def describe(self):
        return dict(build_id="0" * 16, clock_mhz={CLOCK_MHZ})
    def recover(self):
        if self.broken():
            raise EngineError("timeout", "broken")
    def run(self, kind, jobs):
        self.recover()
        self.cycles += {CYCLES_PER_BATCH}
        return super().run(kind, jobs)

loading.open_engine = Board
sys.exit(main())
"""


def pretend_board(fault_file, *options):
    """Its engine fails while the file exists."""
    command = (sys.executable, "-c", _PROGRAM, "serve")
    return serving("--overlay", fault_file, *options, command=command)
