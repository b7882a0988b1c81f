"""What an operator can choose. Only the standard library is imported, so `--help` stays quick."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

MIB = 1 << 20


class SettingError(ValueError):
    """The service cannot start as asked. The message is one line for the operator."""


@dataclass(frozen=True)
class Limits:
    max_message_bytes: int | None = None
    max_json_bytes: int = 8 * MIB
    max_body_bytes: int = 64 * MIB
    max_batch_items: int = 1 << 20
    max_queue_bytes: int = 256 * MIB
    max_table_bytes: int = 64 * MIB
    idle_seconds: float = 30.0
    max_program_steps: int = 8192
    # A node is silent while it computes. HAProxy waits for 20 s, and the client for 30 s.
    max_program_seconds: float = 10.0
    max_operand_bytes: int = 128 * MIB
    operand_seconds: float = 600.0

    def effective(self) -> Limits:
        """Lower the body limits until a full body, its parsed form and its reply fit the queue."""
        return replace(
            self,
            max_json_bytes=min(self.max_json_bytes, self.max_queue_bytes // 32),
            max_body_bytes=min(self.max_body_bytes, self.max_queue_bytes // 4),
        )


@dataclass(frozen=True)
class Tls:
    """Passed to uvicorn."""

    certfile: Path | None = None
    keyfile: Path | None = None
    keyfile_password: str | None = field(default=None, repr=False)
    ca_certs: Path | None = None


@dataclass(frozen=True)
class Settings:
    host: str = "127.0.0.1"
    port: int = 8000
    workers: int = 1
    threads: int | None = None
    backend: str = "auto"
    overlay: Path | None = None
    api_keys_file: Path | None = None
    allow_anonymous: bool = False
    audit: float = 0.01
    sim_fault: str | None = None
    drain_seconds: float = 0.0
    access_log: bool = False
    limits: Limits = Limits()
    tls: Tls = Tls()

    def __post_init__(self) -> None:
        limits, effective = self.limits, self.limits.effective()
        for mistaken, message in (
            (
                self.workers > 1 and self.overlay_name is not None,
                "--workers must be 1 with an overlay, because one process owns the device",
            ),
            (
                self.backend == "cpu" and self.overlay is not None,
                "--overlay has no use with --backend cpu",
            ),
            (
                self.sim_fault is not None and self.backend != "sim",
                "--sim-fault needs --backend sim",
            ),
            (
                self.allow_anonymous and self.api_keys_file is not None,
                "give --api-keys-file or --allow-anonymous, not both",
            ),
            (not 0 <= self.audit <= 1, "--audit must be a share from 0 to 1"),
            (not 0 <= self.drain_seconds <= 86400, "--drain-seconds must be from 0 to 86400"),
            (
                not 0 < limits.idle_seconds <= 86400,
                "--idle-seconds must be above 0 and at most 86400",
            ),
            (
                not 0 < limits.max_program_seconds <= 86400,
                "--max-program-seconds must be above 0 and at most 86400",
            ),
            (
                not 0.001 <= limits.operand_seconds <= 1e9,
                "--operand-seconds must be from 0.001 to 1e9",
            ),
            (limits.max_queue_bytes < 4 * MIB, "--max-queue-bytes must be at least 4MiB"),
            (
                limits.max_body_bytes not in (Limits.max_body_bytes, effective.max_body_bytes),
                "--max-queue-bytes must be at least 4 times --max-body-bytes",
            ),
            (
                limits.max_json_bytes not in (Limits.max_json_bytes, effective.max_json_bytes),
                "--max-queue-bytes must be at least 32 times --max-json-bytes",
            ),
            (
                self.tls.certfile is None and self.tls != Tls(),
                "the other --ssl options need --ssl-certfile",
            ),
        ):
            if mistaken:
                raise SettingError(message)

    @property
    def overlay_name(self) -> Literal["fpga", "sim"] | None:
        """The name of the overlay engine that was asked for, if any."""
        if self.backend == "sim":
            return "sim"
        return "fpga" if self.backend == "fpga" or self.overlay is not None else None
