"""`ringmill serve`."""

from __future__ import annotations

import gc
import os
from enum import Enum
from pathlib import Path
from typing import Annotated, Any

import typer

from ringmill_service.cli.unused_options import warn_if_given, warn_unused
from ringmill_service.settings import MIB, Limits, Settings, Tls

_OTHER_VARIABLES = {"RINGMILL_API_KEY", "RINGMILL_SIMD", "RINGMILL_TRACEBACK", "RINGMILL_URL"}


class Backend(str, Enum):
    AUTO = "auto"
    CPU = "cpu"
    FPGA = "fpga"
    SIM = "sim"


def _option(name: str, panel: str, text: str, **details: Any) -> Any:
    variable = "RINGMILL_" + name.upper().replace("-", "_")
    return typer.Option(f"--{name}", envvar=variable, help=text, rich_help_panel=panel, **details)


def _parse_size(text: str | int) -> int:
    from pydantic import ByteSize, TypeAdapter

    try:
        size = int(TypeAdapter(ByteSize).validate_python(text))
    except ValueError:
        size = 0
    if not 0 < size < 1 << 63 or "," in str(text):
        raise typer.BadParameter(f"{text!r} is not a size such as 65536, 500kB or 64MiB")
    return size


def _size(name: str, text: str) -> Any:
    default = getattr(Limits, name.replace("-", "_"))
    shown = "none" if default is None else f"{default // MIB}MiB"
    return _option(name, "Limits", text, parser=_parse_size, metavar="SIZE", show_default=shown)


def _file(name: str, text: str) -> Any:
    return _option(name, "Access", text, metavar="FILE", exists=True, dir_okay=False)


def _warn_of_unused_settings(context: typer.Context, settings: Settings) -> None:
    if settings.overlay_name is None:
        warn_if_given(context, "--audit", reason="there is no overlay to check")
    for flag, name in (
        ("--max-json-bytes", "max_json_bytes"),
        ("--max-body-bytes", "max_body_bytes"),
    ):
        if (lowered := getattr(settings.limits.effective(), name)) < getattr(settings.limits, name):
            warn_if_given(context, flag, reason=f"--max-queue-bytes lowers it to {lowered} bytes")
    if os.environ.get("RINGMILL_API_KEY") and settings.api_keys_file is None:
        warn_unused("RINGMILL_API_KEY", "it is for clients; a service needs --api-keys-file")
    known = _OTHER_VARIABLES | {str(option.envvar) for option in context.command.params}
    for name in sorted(os.environ.keys() - known):
        if name.startswith("RINGMILL_"):
            warn_unused(name, "no option has that name")


def serve(
    context: typer.Context,
    host: Annotated[str, _option("host", "Serving", "The address to listen on.")] = Settings.host,
    port: Annotated[
        int,
        _option(
            "port",
            "Serving",
            "The port to listen on, or 0 for any free one.",
            min=0,
            max=65535,
            metavar="PORT",
        ),
    ] = Settings.port,
    workers: Annotated[
        int,
        _option(
            "workers",
            "Serving",
            "The number of processes. With an overlay there can be only one.",
            min=1,
            max=256,
            metavar="N",
        ),
    ] = Settings.workers,
    threads: Annotated[
        int | None,
        _option(
            "threads",
            "Serving",
            "The number of threads that compute in each process.",
            min=1,
            max=1024,
            metavar="N",
            show_default="the cores",
        ),
    ] = None,
    drain_seconds: Annotated[
        float,
        _option(
            "drain-seconds",
            "Serving",
            "How long to keep serving after SIGTERM, while /readyz reports 503.",
        ),
    ] = Settings.drain_seconds,
    access_log: Annotated[bool, _option("access-log", "Serving", "Log each request.")] = False,
    backend: Annotated[
        Backend,
        _option(
            "backend",
            "Engines",
            "With auto, work goes to the CPU or the --overlay, whichever is quicker. "
            "With fpga or sim, that engine takes all the work that it supports.",
            case_sensitive=False,
        ),
    ] = Backend.AUTO,
    overlay: Annotated[
        Path | None,
        _option("overlay", "Engines", "A folder that `overlay build` wrote.", metavar="DIR"),
    ] = None,
    audit: Annotated[
        float, _option("audit", "Engines", "The share of overlay batches that the CPU checks.")
    ] = Settings.audit,
    sim_fault: Annotated[
        str | None,
        _option(
            "sim-fault",
            "Engines",
            "Make every Nth batch fail in the simulator. The kinds are hang, dma-error, "
            "bus-error, stall, stale-descriptor, bad-reply and corrupt.",
            metavar="KIND:N",
        ),
    ] = None,
    api_keys_file: Annotated[
        Path | None,
        _file("api-keys-file", "A file with one API key on each line. It is read again on SIGHUP."),
    ] = None,
    allow_anonymous: Annotated[
        bool, _option("allow-anonymous", "Access", "Listen beyond loopback without keys.")
    ] = False,
    ssl_certfile: Annotated[
        Path | None, _file("ssl-certfile", "Serve HTTPS with this PEM certificate.")
    ] = None,
    ssl_keyfile: Annotated[Path | None, _file("ssl-keyfile", "The certificate's key.")] = None,
    ssl_keyfile_password: Annotated[
        str | None,
        _option(
            "ssl-keyfile-password",
            "Access",
            "That key's password. It is safer to set it in the environment.",
        ),
    ] = None,
    ssl_ca_certs: Annotated[
        Path | None, _file("ssl-ca-certs", "Require client certificates from these authorities.")
    ] = None,
    max_message_bytes: Annotated[
        int | None, _size("max-message-bytes", "The longest message to hash.")
    ] = Limits.max_message_bytes,
    max_json_bytes: Annotated[
        int, _size("max-json-bytes", "The largest JSON body.")
    ] = Limits.max_json_bytes,
    max_body_bytes: Annotated[
        int, _size("max-body-bytes", "The largest binary body, and the largest reply.")
    ] = Limits.max_body_bytes,
    max_batch_items: Annotated[
        int,
        _option(
            "max-batch-items",
            "Limits",
            "The most messages, blocks or polynomials in one request.",
            min=1,
            metavar="N",
        ),
    ] = Limits.max_batch_items,
    max_queue_bytes: Annotated[
        int, _size("max-queue-bytes", "The memory for all requests in progress, in each worker.")
    ] = Limits.max_queue_bytes,
    max_table_bytes: Annotated[
        int, _size("max-table-bytes", "The memory for cached ring tables, in each worker.")
    ] = Limits.max_table_bytes,
    max_program_steps: Annotated[
        int,
        _option(
            "max-program-steps", "Limits", "The most steps in one program.", min=1, metavar="N"
        ),
    ] = Limits.max_program_steps,
    max_program_seconds: Annotated[
        float,
        _option(
            "max-program-seconds",
            "Limits",
            "The most work in one program, as estimated for one x86 core.",
        ),
    ] = Limits.max_program_seconds,
    max_operand_bytes: Annotated[
        int, _size("max-operand-bytes", "The memory for kept operands, in each worker.")
    ] = Limits.max_operand_bytes,
    operand_seconds: Annotated[
        float, _option("operand-seconds", "Limits", "How long an unused operand is kept.")
    ] = Limits.operand_seconds,
    idle_seconds: Annotated[
        float,
        _option(
            "idle-seconds", "Limits", "How long a connection may be silent, or wait for memory."
        ),
    ] = Limits.idle_seconds,
) -> None:
    """Run the HTTP service.

    Examples:
      ringmill serve
      ringmill serve --backend sim --audit 1
      ringmill serve --host 0.0.0.0 --api-keys-file keys.txt --overlay build/z2
    """
    settings = Settings(
        host=host,
        port=port,
        workers=workers,
        threads=threads,
        backend=backend.value,
        overlay=overlay,
        api_keys_file=api_keys_file,
        allow_anonymous=allow_anonymous,
        audit=audit,
        sim_fault=sim_fault,
        drain_seconds=drain_seconds,
        access_log=access_log,
        limits=Limits(
            max_message_bytes=max_message_bytes,
            max_json_bytes=max_json_bytes,
            max_body_bytes=max_body_bytes,
            max_batch_items=max_batch_items,
            max_queue_bytes=max_queue_bytes,
            max_table_bytes=max_table_bytes,
            idle_seconds=idle_seconds,
            max_program_steps=max_program_steps,
            max_program_seconds=max_program_seconds,
            max_operand_bytes=max_operand_bytes,
            operand_seconds=operand_seconds,
        ),
        tls=Tls(ssl_certfile, ssl_keyfile, ssl_keyfile_password, ssl_ca_certs),
    )
    _warn_of_unused_settings(context, settings)
    # Collecting while the libraries load takes a quarter of the start, and frees almost nothing.
    gc.disable()
    try:
        from ringmill_service.serving import run_service
    finally:
        gc.freeze()
        gc.enable()

    run_service(settings)
