"""Starting, calling, reusing and ending worker processes."""

import atexit
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from subprocess import PIPE, Popen, TimeoutExpired
from tempfile import TemporaryDirectory
from typing import Any

from ..errors import SweepError
from .ledger import Ledger
from .worker import HERE, Raised

POLL_SECONDS = 0.02
EXIT_SECONDS = 0.3
IDLE_SECONDS = 60

# A worker deep in C code cannot notice that its parent has died, so a second, tiny process waits for that, or for a
# byte, and then kills the worker with all that it started.
GUARD = """
import os, sys
os.read(0, 1)
try:
    getattr(os, "killpg", os.kill)(int(sys.argv[1]), 9)
except OSError:
    pass
"""


class Worker:
    def __init__(self, give_up: Callable[[], bool]) -> None:
        self.loaded = False
        self.idle_since = 0.0
        # Workers are the parallelism, so libraries get a thread each; a fixed hash seed fixes the order of sets.
        threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
        environment = {**threads, **os.environ, "PYTHONHASHSEED": "0"}
        # Once both processes have the ledger open it needs no name, and so cannot be left behind.
        with TemporaryDirectory(prefix="queensweep-", ignore_cleanup_errors=True) as folder:
            self.ledger = Ledger(Path(folder))
            # -P keeps the working folder, where the user may have a random.py, off the path.
            command = [sys.executable, "-P", "-m", str(__package__), folder]
            self._process = Popen(command, stdin=PIPE, stdout=PIPE, env=environment, start_new_session=True)
            command = [sys.executable, "-I", "-S", "-c", GUARD, str(self._process.pid)]
            self._guard = Popen(command, stdin=PIPE, start_new_session=True)
            self.greeting = self._exchange(b"", give_up)

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def call(self, method: str, *arguments: object, give_up: Callable[[], bool]) -> Any:
        """The reply, or `Raised` if the call raised, the worker died, or `give_up` had it killed."""
        return self._exchange(pickle.dumps((method, arguments)), give_up)

    def _exchange(self, message: bytes, give_up: Callable[[], bool]) -> Any:
        replies = []

        def talk() -> None:
            assert self._process.stdin and self._process.stdout
            with suppress(Exception):  # the worker has gone, or is of no further use
                self._process.stdin.write(message)
                self._process.stdin.flush()
                replies.append(pickle.load(self._process.stdout))

        talker = threading.Thread(target=talk, daemon=True)
        try:
            talker.start()
            talker.join(POLL_SECONDS)
            while talker.is_alive() and self.alive and not give_up():
                talker.join(POLL_SECONDS)
            if not (replies or talker.is_alive()):
                with suppress(TimeoutExpired):
                    self._process.wait(EXIT_SECONDS)
        except BaseException:
            self.close()
            raise
        if replies:
            return replies[0]
        self._kill()
        return self._last_words()

    def _last_words(self) -> Raised:
        code = self._process.returncode
        how = f"died of signal {-code} ({signal.strsignal(-code)})" if code < 0 else f"exited with status {code}"
        error = f"The solver's process {how}"
        self.ledger.crash_report.seek(0)
        lines = self.ledger.crash_report.readall().decode(errors="replace").splitlines(keepends=True)
        report = "".join(line for line in lines if HERE not in line and "<frozen " not in line)
        return Raised(error, f"{report}{error}\n")

    def _kill(self) -> None:
        if self._guard.returncode is None:
            self._guard.communicate(b"!")
        self._process.kill()
        self._process.wait()

    def close(self) -> None:
        self._kill()
        for pipe in filter(None, (self._process.stdin, self._process.stdout)):
            with suppress(OSError):  # a call that was never read
                pipe.close()
        self.ledger.close()


_idle: dict[Worker, str] = {}
_lock = threading.Lock()


@contextmanager
def borrow(key: str, give_up: Callable[[], bool]) -> Iterator[Worker]:
    """An idle worker that was kept under this key, or else a new one."""
    # A Ray process outlives the sweep, and nobody there calls `close`.
    _close_idle(lambda worker: not worker.alive or time.monotonic() - worker.idle_since > IDLE_SECONDS)
    with _lock:
        worker = next((worker for worker in reversed(_idle) if _idle[worker] == key), None)
        if worker:
            del _idle[worker]
    try:
        worker = worker or Worker(give_up)
    except OSError as error:
        raise SweepError(f"cannot start a process for the solver: {error}") from None
    try:
        yield worker
    finally:
        if worker.loaded and worker.alive:
            worker.idle_since = time.monotonic()
            with _lock:
                _idle[worker] = key
        else:
            worker.close()


def _close_idle(chosen: Callable[[Worker], bool]) -> None:
    with _lock:
        ending = list(filter(chosen, _idle))
        for worker in ending:
            del _idle[worker]
    for worker in ending:
        worker.close()


@atexit.register
def close() -> None:
    """End this process's idle workers."""
    _close_idle(lambda worker: True)
