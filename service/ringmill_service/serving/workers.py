"""Several serving processes on one socket, with their metrics added together."""

from __future__ import annotations

import logging
import multiprocessing
import os
import signal
import socket
import tempfile
from collections.abc import Callable
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import cast

from prometheus_client import multiprocess

from ringmill_service.metrics import SHARED_FOLDER_VARIABLE
from ringmill_service.serving.server import configure_logging, serve_on
from ringmill_service.settings import SettingError, Settings

# A terminal sends Ctrl-C to the workers too, so they ignore it and hear of it once, as SIGUSR1.
_PASSED_ON = {
    signal.SIGTERM: signal.SIGTERM,
    signal.SIGHUP: signal.SIGHUP,
    signal.SIGINT: signal.SIGUSR1,
}

log = logging.getLogger("ringmill")


class Supervisor:
    def __init__(self, listener: socket.socket, settings: Settings) -> None:
        self._listener = listener
        self._settings = settings
        self._workers: dict[int, BaseProcess] = {}
        self._stopping = False

    def run(self, on_ready: Callable[[], None]) -> None:
        with tempfile.TemporaryDirectory(prefix="ringmill-metrics-") as folder:
            os.environ[SHARED_FOLDER_VARIABLE] = folder
            for number in _PASSED_ON:
                signal.signal(number, self._pass_on)
            try:
                self._start(self._settings.workers)
                on_ready()
                while self._workers:
                    self._bury_one()
            finally:
                for worker in self._workers.values():
                    worker.kill()

    def _start(self, count: int) -> None:
        context = multiprocessing.get_context("spawn")
        pipes = []
        for _ in range(count):
            if self._stopping:
                break
            ours, theirs = context.Pipe(duplex=False)
            worker = context.Process(target=_work, args=(self._listener, self._settings, theirs))
            worker.start()
            theirs.close()
            self._workers[worker.sentinel] = worker
            pipes.append(ours)
        for pipe in pipes:
            try:
                pipe.recv()
            except EOFError:
                if not self._stopping:
                    raise SettingError("a worker failed to start") from None

    def _bury_one(self) -> None:
        ended = wait(list(self._workers), timeout=0.2)
        if self._stopping:
            self._listener.close()  # else it would queue callers that no worker will accept
        if not ended:
            return
        worker = self._workers.pop(cast("int", ended[0]))
        worker.join()
        multiprocess.mark_process_dead(worker.pid)  # type: ignore[no-untyped-call]
        if not self._stopping:
            log.error(
                "worker %d ended with status %d; starting another", worker.pid, worker.exitcode
            )
            self._start(1)

    def _pass_on(self, number: int, _frame: object) -> None:
        self._stopping |= number != signal.SIGHUP
        for worker in self._workers.values():
            if worker.pid is not None and worker.is_alive():
                os.kill(worker.pid, _PASSED_ON[signal.Signals(number)])


def _work(listener: socket.socket, settings: Settings, ready: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    configure_logging()
    serve_on(listener, settings, lambda: ready.send(None))
