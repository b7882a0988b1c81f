"""`ringmill sum` for typer, which gives its help, its completion and its errors of usage."""

from __future__ import annotations

from typing import Annotated, Any

import typer

from ringmill_service.cli.checksums import run_sum
from ringmill_service.cli.remote import Pin, Url
from ringmill_service.cli.sum_options import SumOptions


def _flag(*names: str, text: str, panel: str | None = None) -> Any:
    return typer.Option(*names, help=text, rich_help_panel=panel)


def sum_files(
    context: typer.Context,
    files: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="FILE", help="The files to read. With none, or with -, it reads standard input."
        ),
    ] = None,
    algorithm: Annotated[
        str,
        typer.Option(
            "--algorithm",
            "-a",
            metavar="BITS",
            help="The digest's size in bits: 224, 256, 384 or 512.",
        ),
    ] = "256",
    salt: Annotated[
        str | None,
        typer.Option(
            metavar="HEX", help="Use this salt, of 16 hex digits, in place of the standard one."
        ),
    ] = None,
    jobs: Annotated[
        str,
        typer.Option(
            "--jobs", "-j", metavar="N", help="Hash N files at once. The output is the same."
        ),
    ] = "1",
    tag: Annotated[
        bool, _flag("--tag", text="Write lines of the form SWIFFTX-256 (FILE) = HEX.")
    ] = False,
    binary: Annotated[
        bool, _flag("--binary", "-b", text="Mark names with *. The digest is the same.")
    ] = False,
    text: Annotated[
        bool, _flag("--text", "-t", text="Do not mark names with *. This is the default.")
    ] = False,
    zero: Annotated[
        bool, _flag("--zero", "-z", text="End lines with NUL, and do not escape names.")
    ] = False,
    check: Annotated[
        bool, _flag("--check", "-c", text="Verify the sums listed in each FILE.", panel="Checking")
    ] = False,
    ignore_missing: Annotated[
        bool, _flag("--ignore-missing", text="Skip the files that do not exist.", panel="Checking")
    ] = False,
    quiet: Annotated[bool, _flag("--quiet", text="Do not print OK.", panel="Checking")] = False,
    status: Annotated[
        bool,
        _flag(
            "--status", text="Print nothing. The exit status gives the result.", panel="Checking"
        ),
    ] = False,
    strict: Annotated[
        bool, _flag("--strict", text="Fail on a malformed line.", panel="Checking")
    ] = False,
    warn: Annotated[
        bool, _flag("--warn", "-w", text="Warn about each malformed line.", panel="Checking")
    ] = False,
    url: Url = None,
    backend: Pin = None,
) -> None:
    """Print or check SWIFFTX checksums, as sha256sum does.

    Examples:
      ringmill sum *.bit > SUMS
      ringmill sum -j 4 -c SUMS
      tar c src | ringmill sum -a 512 --url http://board:8000
    """
    raise typer.Exit(run_sum(SumOptions(**context.params)._replace(files=files or ())))
