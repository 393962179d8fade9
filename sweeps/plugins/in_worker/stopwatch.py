"""Timing a run of a user's Python code: by the wall clock and in processor time, both without Numba's compiling."""

import math
import operator
import os
import sys
from functools import cache
from time import perf_counter_ns, process_time_ns
from typing import NamedTuple

from ....solvers.contract import STARTED
from .ledger import COMPILING, Ledger

# A run has waited if it was blocked for longer than both of these. Less may be a page fault or a write to the ledger.
WAITING_NS = 500_000
WAITING_SHARE = 0.1
QUEUE_STATISTICS = "/proc/thread-self/schedstat"


class Usage(NamedTuple):
    """What this process has used so far. Times are in nanoseconds."""

    wall: int = 0
    processor: int = 0
    queued: int = 0
    """Time spent ready to run, while other programs had the processors."""
    sleeps: int = 0
    """How often it gave up the processor of its own accord."""
    children: float = 0
    """The processor seconds of its child processes that have ended."""

    def minus(self, other: "Usage") -> "Usage":
        return Usage._make(map(operator.sub, self, other))


class Stopwatch:
    """One for each worker. It keeps the current run's start in the ledger, where the supervisor can see it."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._cells = ledger, ledger.cells
        self._start = self._paused = Usage()
        self._follows_numba = False

    def start(self) -> None:
        if "numba" in sys.modules and not self._follows_numba:
            self._follow_numba()
        self._start = _usage()
        self._ledger.start_clock()

    def read(self) -> tuple[float, float]:
        """The run's seconds, and its processor seconds: NaN if they would leave out waiting or other processes."""
        seconds = (perf_counter_ns() - self._cells[STARTED]) / 1e9
        if sys.platform == "win32":  # its processor clock ticks only 64 times a second, and cannot tell who waited
            return seconds, math.nan
        used = _usage().minus(self._start)
        blocked = used.wall - used.processor - used.queued
        waited = used.sleeps > 0 and blocked > max(WAITING_NS, WAITING_SHARE * used.processor)
        if waited or used.children or _has_children():
            return seconds, math.nan
        # Scaling by the wall clock takes out the time that reading the other clocks took.
        return seconds, seconds * used.processor / used.wall

    def _follow_numba(self) -> None:
        """Numba holds one lock, perhaps several times over, whenever it compiles or reads its cache."""
        from numba.core import event

        stopwatch = self

        class Listener(event.Listener):
            def on_start(self, event: object) -> None:
                stopwatch._pause()

            def on_end(self, event: object) -> None:
                stopwatch._resume()

        event.register("numba:compiler_lock", Listener())
        self._follows_numba = True

    def _pause(self) -> None:
        if not self._cells[COMPILING]:
            self._paused = _usage()
        self._cells[COMPILING] += 1

    def _resume(self) -> None:
        """Move the run's start forward by all that compiling used."""
        if self._cells[COMPILING] == 1 and self._cells[STARTED]:
            compiling = _usage().minus(self._paused)
            self._start = Usage._make(map(operator.add, self._start, compiling))
            self._cells[STARTED] += compiling.wall
        self._cells[COMPILING] -= 1


stopwatch_of = cache(Stopwatch)


def _usage() -> Usage:
    if sys.platform == "win32":
        return Usage(perf_counter_ns())
    import resource

    own, children = resource.getrusage(resource.RUSAGE_SELF), resource.getrusage(resource.RUSAGE_CHILDREN)
    statistics = _queue_statistics()
    queued = 0 if statistics is None else int(os.pread(statistics, 100, 0).split()[1])
    return Usage(perf_counter_ns(), process_time_ns(), queued, own.ru_nvcsw, children.ru_utime + children.ru_stime)


@cache
def _queue_statistics() -> int | None:
    """Only Linux has this file."""
    return os.open(QUEUE_STATISTICS, os.O_RDONLY) if os.path.exists(QUEUE_STATISTICS) else None


def _has_children() -> bool:
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except (ChildProcessError, AttributeError):  # macOS has `waitid` only from Python 3.13
        return False
    return True
