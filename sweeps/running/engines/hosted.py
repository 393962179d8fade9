"""A `Pool` that lives in another process, the one of `host.py`, which is started again if it dies."""

import itertools
import os
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from pathlib import Path

from ...errors import SweepError
from ...processes import Helper
from .pool import WorkerLost

CONNECT_SECONDS = 22
START_SECONDS = 120
EXIT_SECONDS = 1
RESTARTS = 3
LOG_BYTES_SHOWN = 600
LONGEST_TEMPORARY_PATH = 26
"""A socket's path may have 103 bytes on macOS and 107 on Linux. Our folder and Ray's own names add up to 77."""


class HostedPool:
    def __init__(self, note: Callable[[str], None], *, address: str | None = None, workers: int = 0) -> None:
        """Use the cluster at `address`, or else a local Ray of so many workers. Any failure shows in `cpus`."""
        self.note, self.address, self.workers = note, address, workers
        self.keys, self.restarts = itertools.count(), 0
        self.waiting: dict[int, Future[bytes]] = {}
        self.cleanup = ExitStack()
        self._launch()

    def cpus(self) -> int | None:
        """None until Ray is up. Raises `SweepError` if it does not come up, or has died too often."""
        was_up = self.cpu_count is not None
        if not self.failure and not was_up and time.monotonic() > self.deadline:
            self.failure = "it does not answer"
        if not self.failure:
            return self.cpu_count
        why = self.failure
        self.close()
        if was_up and self.restarts < RESTARTS:
            self.restarts += 1
            self._launch()
            return None
        if not self.address:
            raise SweepError(f"a local Ray could not be {'kept running' if was_up else 'started'}: {why}")
        raise SweepError(
            f"cannot use the Ray cluster at {self.address}: {why}\n"
            "Check the address, that this machine is one of its nodes, and the token (RAY_AUTH_TOKEN)."
        )

    def submit(self, batches: bytes) -> Future[bytes]:
        key = next(self.keys)
        future = self.waiting[key] = Future[bytes]()
        self.host.send(("run", key, batches))
        return future

    def close(self) -> None:
        self.cleanup.close()
        while self.waiting:
            self.waiting.popitem()[1].set_exception(WorkerLost("the connection to Ray was lost"))

    def _launch(self) -> None:
        self.cpu_count: int | None = None
        self.failure = ""
        self.deadline = time.monotonic() + (CONNECT_SECONDS if self.address else START_SECONDS)
        try:
            scratch = None if self.address else _make_scratch()
            if scratch:
                self.cleanup.callback(shutil.rmtree, scratch, ignore_errors=True)
            self.log = self.cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115 (`cleanup` closes it)
            self.host = Helper(f"{__package__}.host", stderr=self.log)
        except OSError as error:
            self.failure = str(error)
            return
        listener = threading.Thread(target=self._listen, daemon=True)
        listener.start()
        self.cleanup.callback(listener.join)
        self.cleanup.callback(self.host.end, EXIT_SECONDS)
        self.host.send((self.address, self.workers, scratch))

    def _listen(self) -> None:
        with suppress(EOFError):
            while True:
                match self.host.receive():
                    case "cpus", count:
                        self.cpu_count = count
                    case "note", text:
                        self.note(text)
                    case "failed", why:
                        self.failure = why
                    case "done", key, BaseException() as error:
                        self.waiting.pop(key).set_exception(error)
                    case "done", key, outcome:
                        self.waiting.pop(key).set_result(outcome)
        if not self.failure:
            self.log.seek(0)
            self.failure = self.log.read()[-LOG_BYTES_SHOWN:].decode(errors="replace").strip() or "its process ended"


def _make_scratch() -> Path:
    """A folder for a local Ray's files. It is under TMPDIR, unless that makes the paths of its sockets too long."""
    parent = tempfile.gettempdir()
    if sys.platform != "win32" and len(os.fsencode(parent)) > LONGEST_TEMPORARY_PATH:
        parent = "/tmp"
    return Path(tempfile.mkdtemp(prefix="qs-", dir=parent))
