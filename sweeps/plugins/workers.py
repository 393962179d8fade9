"""Starting, calling, reusing and ending worker processes."""

import atexit
import os
import signal
import tempfile
import threading
import time
import uuid
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from subprocess import TimeoutExpired
from typing import Any

from ..errors import SweepError
from ..processes import Helper
from .ledger import FILES, Ledger
from .program import Program
from .worker import DISK_FULL, HERE, Host, Raised

POLL_SECONDS = 0.02
EXIT_SECONDS = 0.3
"""How long a worker that has closed its pipe has to exit by itself, so that its own status can be reported."""
IDLE_SECONDS = 60

GiveUp = Callable[[], bool]
"""Asked again and again while a worker is busy; True has it killed."""


def never() -> bool:
    return False


def no_room() -> SweepError:
    return SweepError(f"the temporary folder {tempfile.gettempdir()} is full; make room or set TMPDIR, and run again")


class Worker:
    """The supervisor's end of a worker process."""

    def __init__(self, give_up: GiveUp) -> None:
        self.loaded = False
        self.idle_since = 0.0
        self.warmed: set[Hashable] = set()
        """The configurations whose first calls it has behind it."""
        # Workers are the parallelism, so libraries get a thread each; a fixed hash seed fixes the order of sets.
        threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
        environment = {**threads, **os.environ, "PYTHONHASHSEED": "0"}
        prefix = os.path.join(tempfile.gettempdir(), f"queensweep-{uuid.uuid4().hex}-")
        try:
            self.ledger = Ledger(prefix)
            self._helper = Helper(str(__package__), prefix, environment=environment, guarded=True)
            self._greeting = self._exchange(None, give_up)
        finally:
            for name in FILES:  # once both processes have the files open they need no names
                with suppress(OSError):
                    os.unlink(prefix + name)

    @property
    def alive(self) -> bool:
        return self._helper.alive

    def load(self, program: Program, give_up: GiveUp) -> Raised | None:
        """Have the worker import the user's code, unless it has."""
        raised = None if self.loaded else self._greeting or self.call(Host.load, program, give_up=give_up)
        self.loaded = raised is None
        return raised

    def retire(self) -> None:
        """Have it ended, and not kept, when it is given back."""
        self.loaded = False

    def call(self, function: Callable[..., Any], *arguments: object, give_up: GiveUp) -> Any:
        """`function(host, *arguments)` as the worker computes it, or `Raised` if that raised or the worker died."""
        return self._exchange((function, arguments), give_up)

    def _exchange(self, message: object, give_up: GiveUp) -> Any:
        replies = []

        def talk() -> None:
            if message:
                self._helper.send(message)
            with suppress(Exception):  # the worker has gone, or is of no further use
                replies.append(self._helper.receive())

        talker = threading.Thread(target=talk, daemon=True)
        try:
            talker.start()
            talker.join(POLL_SECONDS)
            while talker.is_alive() and self.alive and not give_up():
                talker.join(POLL_SECONDS)
            if not (replies or talker.is_alive()):
                with suppress(TimeoutExpired):
                    self._helper.process.wait(EXIT_SECONDS)
        except BaseException:
            self.close()
            raise
        if replies:
            return replies[0]
        self._helper.end()
        return self._last_words()

    def _last_words(self) -> Raised:
        code = self._helper.process.returncode
        how = f"died of signal {-code} ({signal.strsignal(-code)})" if code < 0 else f"exited with status {code}"
        error = f"The solver's process {how}"
        self.ledger.crash_report.seek(0)
        lines = self.ledger.crash_report.readall().decode(errors="replace").splitlines(keepends=True)
        report = "".join(line for line in lines if HERE not in line and "<frozen " not in line)
        return Raised(error, f"{report}{error}\n", exhausted=True)

    def close(self) -> None:
        self._helper.end()
        self.ledger.close()


_idle: dict[Worker, str] = {}
_lock = threading.Lock()


@contextmanager
def borrow(key: str, give_up: GiveUp, fresh: bool = False) -> Iterator[Worker]:
    """An idle worker that was kept under this key, or a new one if there is none or it must be `fresh`."""
    # A Ray process outlives the sweep, and nobody there calls `close`.
    _close_idle(lambda worker: not worker.alive or time.monotonic() - worker.idle_since > IDLE_SECONDS)
    with _lock:
        worker = None if fresh else next((worker for worker in reversed(_idle) if _idle[worker] == key), None)
        if worker:
            del _idle[worker]
    try:
        worker = worker or Worker(give_up)
    except OSError as error:
        if error.errno in DISK_FULL:
            raise no_room() from None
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
