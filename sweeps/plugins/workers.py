"""Starting, calling, reusing and ending worker processes."""

import atexit
import os
import signal
import tempfile
import threading
import time
import uuid
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from subprocess import TimeoutExpired
from typing import Any

from ..errors import SweepError
from ..processes import Helper
from .freezing.program import Program
from .in_worker.ledger import FILES, Ledger
from .in_worker.worker import DISK_FULL, FOLDER, HERE, Host, Raised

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
    """The supervisor's end of a worker process, which serves one set of programs: a solver's, a problem's, or both."""

    def __init__(self, programs: Sequence[Program], give_up: GiveUp) -> None:
        self.programs, self.keys = programs, _keys(programs)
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
            self._helper = Helper(
                str(__package__), prefix, environment=environment, guarded=True, folder=prefix + FOLDER
            )
            self._greeting = self._exchange(None, give_up)
        finally:
            for name in FILES:  # once both processes have the files open they need no names
                with suppress(OSError):
                    os.unlink(prefix + name)

    @property
    def alive(self) -> bool:
        return self._helper.alive

    def load(self, give_up: GiveUp) -> Raised | None:
        """Have the worker import the user's code, unless it has."""
        raised = None if self.loaded else self._greeting or self.call(Host.load, self.programs, give_up=give_up)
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
        error = f"The worker process {how}"
        self.ledger.crash_report.seek(0)
        lines = self.ledger.crash_report.readall().decode(errors="replace").splitlines(keepends=True)
        report = "".join(line for line in lines if HERE not in line and "<frozen " not in line)
        return Raised(error, f"{report}{error}\n", exhausted=True)

    def close(self) -> None:
        self._helper.end()
        self.ledger.close()


def _keys(programs: Sequence[Program]) -> tuple[str, ...]:
    return tuple(program.key for program in programs)


_idle: list[Worker] = []
_lock = threading.Lock()


@contextmanager
def borrow(programs: Sequence[Program], give_up: GiveUp = never, fresh: bool = False) -> Iterator[Worker]:
    """An idle worker that has these programs, or a new one if there is none or it must be `fresh`."""
    keys = _keys(programs)
    # A Ray process outlives the sweep, and nobody there calls `close`.
    _close_idle(lambda worker: not worker.alive or time.monotonic() - worker.idle_since > IDLE_SECONDS)
    with _lock:
        worker = None if fresh else next((worker for worker in reversed(_idle) if worker.keys == keys), None)
        if worker:
            _idle.remove(worker)
    try:
        worker = worker or Worker(programs, give_up)
    except OSError as error:
        if error.errno in DISK_FULL:
            raise no_room() from None
        raise SweepError(f"cannot start a worker process: {error}") from None
    try:
        yield worker
    finally:
        if worker.loaded and worker.alive:
            worker.idle_since = time.monotonic()
            with _lock:
                _idle.append(worker)
        else:
            worker.close()


def ask(programs: Sequence[Program], function: Callable[..., Any], *arguments: object, give_up: GiveUp = never) -> Any:
    """`Worker.call`, in any worker that has these programs."""
    with borrow(programs) as worker:
        return worker.load(give_up) or worker.call(function, *arguments, give_up=give_up)


def _close_idle(chosen: Callable[[Worker], bool]) -> None:
    with _lock:
        ending = list(filter(chosen, _idle))
        for worker in ending:
            _idle.remove(worker)
    for worker in ending:
        worker.close()


@atexit.register
def close() -> None:
    """End this process's idle workers."""
    _close_idle(lambda worker: True)
