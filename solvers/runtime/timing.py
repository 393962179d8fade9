"""Times runs from inside compiled code, by the wall clock and by the thread's processor time.

The thread's clock is a system call, which can take longer than a whole run. So it is read only once LONG_RUN has passed
since the last reading. A run that had to wait for the processor is long for that very reason, so a reading follows it.
"""

import ctypes
import sys
from typing import Any, NamedTuple

import numpy as np

from ..native import kernel
from ..native.primitives import clock, thread_clock

LONG_RUN = 100_000
"""Nanoseconds. A shorter run's wall time is taken as its processor time."""


class Clocks(NamedTuple):
    wall: int
    """The address of the C function behind `time.perf_counter_ns`, which does not need the GIL."""
    thread: int
    """The address of the system's function for a thread's processor time."""
    tick: int
    """The nanoseconds by which the thread's clock may be behind."""


def _find_clocks() -> Clocks:
    wall = getattr(
        ctypes.pythonapi, "PyTime_PerfCounterRaw" if sys.version_info >= (3, 13) else "_PyTime_GetPerfCounter"
    )
    if sys.platform == "win32":
        thread, tick = ctypes.windll.kernel32.GetThreadTimes, 10**9 // 64
    else:
        thread, tick = ctypes.CDLL(None).clock_gettime, 1000
    return Clocks(ctypes.cast(wall, ctypes.c_void_p).value or 0, ctypes.cast(thread, ctypes.c_void_p).value or 0, tick)


CLOCKS = _find_clocks()

Reading = Any
"""A record of READING: what the two clocks said when the thread's was last read."""
READING = np.dtype([("wall", "int64"), ("thread", "int64")], align=True)


@kernel
def read_clocks(clocks: Clocks, reading: Reading) -> None:
    """The wall clock is read second, so that the system call falls outside the next run's time."""
    reading.thread = thread_clock(clocks.thread)
    reading.wall = clock(clocks.wall)


@kernel
def processor_time(clocks: Clocks, reading: Reading, started: int, ended: int) -> int:
    """The processor time of the run that has just ended. It also takes a new reading.

    All the time that the thread spent waiting since the last reading is put down to this run, as the others were short.
    Where that would leave it nothing, they waited too, and it is given all the time worked since the reading.
    """
    earlier_wall, earlier_thread = reading.wall, reading.thread
    read_clocks(clocks, reading)
    worked = reading.thread - earlier_thread
    waited = (ended - earlier_wall) - worked
    elapsed = ended - started
    if elapsed < LONG_RUN or waited <= clocks.tick:
        return elapsed
    return elapsed - waited if waited < elapsed else max(1, worked)
