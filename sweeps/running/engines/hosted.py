"""The driver's end of `host`: a `Pool` in another process, started again if that process dies."""

import itertools
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import IO, cast

from ...errors import SweepError
from .pool import WorkerLost

CONNECT_SECONDS = 22
START_SECONDS = 120
RESTARTS = 3


class HostedPool:
    def __init__(self, address: str | None, workers: int, release: str) -> None:
        self.address, self.arguments = address, (address, workers, release)
        self.keys, self.restarts = itertools.count(), 0
        self._launch()

    def _launch(self) -> None:
        self.log = tempfile.TemporaryFile()  # noqa: SIM115 (closed with the host)
        # -P keeps the user's folder off the path; a session of its own keeps Ctrl-C for the driver to handle.
        command = [sys.executable, "-P", "-m", f"{__package__}.host"]
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=self.log, start_new_session=True)
        self.requests, self.answers = cast(IO[bytes], self.process.stdin), cast(IO[bytes], self.process.stdout)
        self.waiting: dict[int, Future[bytes]] = {}
        self.count: int | None = None
        self.error = ""
        self.deadline = time.monotonic() + (CONNECT_SECONDS if self.address else START_SECONDS)
        self.listener = threading.Thread(target=self._listen, daemon=True)
        self.listener.start()
        # Ray's sockets live here, and their paths may be only about a hundred characters long.
        self.scratch = Path(tempfile.mkdtemp(prefix="qs-", dir="/tmp" if os.name == "posix" else None))
        self._send((*self.arguments, self.scratch))

    def cpus(self) -> int | None:
        """None until Ray is up."""
        if self.listener.is_alive() and (self.count is not None or time.monotonic() < self.deadline):
            return self.count
        silent, was_up = self.listener.is_alive(), self.count is not None
        self.log.seek(0)
        why = self.error or ("it does not answer" if silent else self.log.read()[-600:].decode(errors="replace"))
        self.close()
        if was_up and self.restarts < RESTARTS:
            self.restarts += 1
            self._launch()
            return None
        if not self.address:
            raise SweepError(f"a local Ray could not be kept running: {why.strip()}\n`--engine local` needs none.")
        raise SweepError(
            f"cannot use the Ray cluster at {self.address}: {why.strip()}\n"
            "Check the address, that this machine is one of its nodes, and the token (RAY_AUTH_TOKEN)."
        )

    def submit(self, batch: bytes) -> Future[bytes]:
        key = next(self.keys)
        future = self.waiting[key] = Future[bytes]()
        self._send(("batch", key, batch))
        return future

    def close(self) -> None:
        with suppress(OSError):
            self.requests.close()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(1)
        if self.process.poll() is None:
            import psutil

            from .host import end_descendants

            end_descendants(psutil.Process(self.process.pid))
            self.process.kill()
            self.process.wait()
        self.listener.join(1)
        self.log.close()
        shutil.rmtree(self.scratch, ignore_errors=True)
        while self.waiting:
            self.waiting.popitem()[1].set_exception(WorkerLost("the connection to Ray was lost"))

    def _send(self, message: object) -> None:
        with suppress(OSError):  # a dead host is noticed by `cpus`
            pickle.dump(message, self.requests, protocol=5)
            self.requests.flush()

    def _listen(self) -> None:
        with self.answers as answers, suppress(EOFError, pickle.UnpicklingError):
            while True:
                match pickle.load(answers):
                    case "cpus", count:
                        self.count = count
                    case "error", error:
                        self.error = error
                    case "done", key, BaseException() as error:
                        self.waiting.pop(key).set_exception(error)
                    case "done", key, outcome:
                        self.waiting.pop(key).set_result(outcome)
