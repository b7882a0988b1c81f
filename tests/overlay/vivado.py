"""Runs the build's Tcl under tclsh, with stand-ins for Vivado's commands."""

import os
import shlex
from pathlib import Path

STAND_INS = Path(__file__).with_name("vivado_stand_ins.tcl")


def put_on_path(monkeypatch, folder, answers=""):
    """Make `vivado` run the stand-ins. `answers` is a Tcl dict of properties to report."""
    program = folder / "stand-in" / "vivado"
    program.parent.mkdir(exist_ok=True)
    program.write_text(f'#!/bin/sh\nexec tclsh {shlex.quote(str(STAND_INS))} "$@"\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)
    monkeypatch.setenv("STAND_IN_ANSWERS", answers)
    return str(program)


def recorded_calls(folder):
    return [line.split("\t") for line in (folder / "calls.tsv").read_text().splitlines()]
