"""Watching one run of any kernel, iteration by iteration, without changing it.

A run calls its clock whenever its `work_left` has run out. Here that is always, and the clock is a Python function
that reads the solver's buffers.
"""

import ctypes
import math
import sys
import time
from collections.abc import Callable
from types import FunctionType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import native
from ..contract import BEST_COST, EVALUATIONS, ITERATIONS, STARTED, STOP, Batch, BatchResult, Instance
from . import launch
from .run import RUN_FIELDS, next_traced
from .seed_loop import FOREVER, RUNS, new_kernel_batch, run_seeds

# A deadline of NaN is neither past nor to come. So the run does not time out, and its `work_left` is never renewed.
WATCHED_RUN = np.dtype([(name, "float64" if name == "deadline" else kind) for name, kind in RUN_FIELDS], align=True)
run_watched_seeds = native.kernel(FunctionType(run_seeds.__code__, run_seeds.__globals__ | {"RUN": WATCHED_RUN}))
CELLS_AT_ONCE = 2**18
"""Few enough to fit the processor's cache."""


class History:
    """A row of numbers for each of a run's first 1,000 iterations, and then for one in each 2% more."""

    def __init__(self) -> None:
        self.rows: list[dict[str, float]] = []
        self.due = 0
        """The iteration from which the next row is wanted."""

    def add(self, iteration: int, row: dict[str, float]) -> None:
        self.rows.append(row)
        self.due = max(iteration + 1, next_traced(len(self.rows), iteration))

    def end(self, row: dict[str, float]) -> None:
        """Add the final state, in the place of any row with the same counts."""
        if self.rows and all(self.rows[-1][count] == row[count] for count in ("iteration", "evaluations")):
            self.rows.pop()
        self.rows.append(row)


def diversity(members: NDArray[np.integer]) -> float:
    """The share of positions at which two members differ, averaged over all pairs of members."""
    size, n = members.shape
    blocks = np.array_split(members, min(n, members.size // CELLS_AT_ONCE + 1), axis=1)
    alike = sum(int(counts @ (counts - 1)) for counts in map(_value_counts, blocks))
    return 1 - alike / (n * size * (size - 1))


def _value_counts(members: NDArray[np.integer]) -> NDArray[np.int64]:
    """How many members have each value at each position, in any order."""
    size, n = members.shape
    if members.min() >= 0 and members.max() <= 1:  # bits need no sorting, which is most of the work
        ones = members.sum(axis=0, dtype=np.int32)
        return np.concatenate([ones, size - ones], dtype=np.int64)
    return np.unique(members.astype(np.int64) * n + np.arange(n), return_counts=True)[1]


def watch(bound: launch.BoundSearch, batch: Batch, instance: Instance, live: NDArray[np.int64]) -> BatchResult:
    """Run the batch's one seed, with its history. `max_seconds` does not apply, since watching takes time."""
    part, output = new_kernel_batch(batch, 0, FOREVER, len(bound.metrics), live)
    history, errors, best_costs = History(), [], live.view(np.float64)
    live[STARTED] = 0

    def row(iteration: int, evaluations: int, best_cost: float) -> dict[str, float]:
        counts = {"iteration": iteration, "evaluations": evaluations, "best_cost": best_cost}
        metrics = dict(zip(bound.metrics, output.metrics[0].tolist(), strict=True))
        return counts | _state(bound.boards(bound.buffers), instance) | metrics

    def look() -> None:
        """The first look after an iteration comes before the next begins, so the buffers hold a whole state."""
        if live[ITERATIONS] < history.due or not live[STARTED] or math.isnan(best_costs[BEST_COST]):
            return
        if not (output.filled[RUNS] or errors):
            try:
                iteration = int(live[ITERATIONS])
                history.add(iteration, row(iteration, int(live[EVALUATIONS]), float(best_costs[BEST_COST])))
            except BaseException as error:  # nothing can be raised through the kernel
                errors.append(error)
                live[STOP] = 1

    clock = _as_clock(look)
    clocks = part.clocks._replace(wall=ctypes.cast(clock, ctypes.c_void_p).value or 0)
    part = part._replace(clocks=clocks, max_nanoseconds=math.nan)
    abandoned, failure = launch.call(run_watched_seeds, bound, part, output)
    if errors:
        raise errors[0]
    result = launch.gather(batch, [output], bound.metrics, failure)
    if not (abandoned or failure):
        history.end(row(int(result.iterations[0]), int(result.evaluations[0]), float(result.best_cost[0])))
        result.history = history.rows
    return result


def _state(candidates: NDArray[np.integer] | None, instance: Instance) -> dict[str, float]:
    if candidates is None:
        return {}
    costs = instance.costs(candidates)
    if len(costs) == 1:
        return {"cost": float(costs[0])}
    return {"cost": float(costs.min()), "mean_cost": float(costs.mean()), "diversity": diversity(candidates)}


def _as_clock(look: Callable[[], None]) -> Any:
    """A C function that looks, and then gives the time in the way of the interpreter's own clock."""

    def returning() -> int:
        look()
        return time.perf_counter_ns()

    def storing(now: Any) -> int:
        now[0] = returning()
        return 0

    if sys.version_info < (3, 13):
        return ctypes.CFUNCTYPE(ctypes.c_int64)(returning)
    return ctypes.CFUNCTYPE(ctypes.c_int, ctypes.POINTER(ctypes.c_int64))(storing)
