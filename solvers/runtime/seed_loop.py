"""The loop over a batch's seeds, inside compiled code: it starts, times and files every run of every solver."""

import ctypes
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..contract import SEED, SOLVED, STARTED, STOP, STUCK, Batch
from ..native import Cells, kernel
from ..native.primitives import address_of, blank, cells_at, clock
from ..operators.draws import seed_stream
from .run import NO_LIMIT, RUN_FIELDS, STOPPED, WORK_PER_POLL, Run, publish, trace

# The function behind `time.perf_counter_ns` on every platform. It does not need the GIL.
_CLOCK = "PyTime_PerfCounterRaw" if sys.version_info >= (3, 13) else "_PyTime_GetPerfCounter"
CLOCK = ctypes.cast(getattr(ctypes.pythonapi, _CLOCK), ctypes.c_void_p).value or 0

RUN = np.dtype(RUN_FIELDS, align=True)
FOREVER = 2**62
"""Nanoseconds that never pass, yet can be added to the time."""
SOLUTION_CELLS = 2**22
SPARE_TRACE_ROWS = 2**11
RUNS, SOLUTIONS, TRACE_ROWS = range(3)


class KernelBatch(NamedTuple):
    """As many of a batch's seeds as one call has room for."""

    n: int
    seeds: Cells
    runs: int
    traced: int
    max_iterations: int
    max_evaluations: int
    max_nanoseconds: int
    closing_time: int
    """No run but the first begins after it."""
    metrics: int
    rows_per_trace: int
    clock: int
    live: Cells


class KernelOutput(NamedTuple):
    filled: Cells
    """How many RUNS, SOLUTIONS and TRACE_ROWS the arrays hold."""
    counts: Cells
    """A row for each run: status, iterations, evaluations, restarts, best cost, nanoseconds."""
    metrics: Cells
    solutions: Cells
    traces: Cells


def nanoseconds(seconds: float | None) -> int:
    return FOREVER if seconds is None else int(min(seconds * 1e9, FOREVER))


def limit(value: int | None) -> int:
    return NO_LIMIT if value is None else min(value, NO_LIMIT)


def new_kernel_batch(
    batch: Batch, done: int, closing_time: int, metrics: int, live: Cells
) -> tuple[KernelBatch, KernelOutput]:
    n, budget = batch.n, batch.budget
    seeds = np.ascontiguousarray(batch.seeds[done : done + max(1, SOLUTION_CELLS // n)], np.int64)
    traced = max(0, batch.traced - done)
    # Every improvement lowers the cost, which is n(n-1)/2 at most, and about n on a random board.
    rows_per_trace = min(n * (n - 1) // 2, 4 * n + 2**16) + 2
    limits = limit(budget.max_iterations), limit(budget.max_evaluations), nanoseconds(budget.max_seconds)
    part = KernelBatch(n, seeds, len(seeds), traced, *limits, closing_time, metrics, rows_per_trace, CLOCK, live)
    return part, KernelOutput(
        filled=np.zeros(3, np.int64),
        counts=np.empty((len(seeds), 6), np.int64),
        metrics=np.full((len(seeds), metrics), np.nan),
        solutions=np.empty((len(seeds), n), np.int32),
        traces=np.empty((rows_per_trace + SPARE_TRACE_ROWS if traced else 0, 4), np.int64),
    )


@kernel
def run_seeds(
    search: Callable[[Run, Any, Any], None], params: Any, buffers: Any, part: KernelBatch, output: KernelOutput
) -> int:
    """Run seeds until they, the time or the room for traces give out. Returns 1 if a run was abandoned."""
    run = blank(RUN)
    run.n, run.max_iterations, run.max_evaluations = part.n, part.max_iterations, part.max_evaluations
    run.clock, run.live, run.trace = part.clock, address_of(part.live), address_of(output.traces)
    started = clock(part.clock)
    for index in range(part.runs):
        if part.live[STOP] or (index < part.traced and run.trace_rows > SPARE_TRACE_ROWS):
            break
        _begin(run, part, output, index, started)
        search(run, params, buffers)
        if run.status == STOPPED:
            return 1
        ended = clock(part.clock)
        _file(run, output, index, ended - started)
        if ended >= part.closing_time:
            break
        started = ended
    return 0


@kernel
def _begin(run: Run, part: KernelBatch, output: KernelOutput, index: int, started: int) -> None:
    run.seed = part.seeds[index]
    seed_stream(run)
    run.iterations = run.evaluations = run.restarts = 0
    run.best_cost, run.status = NO_LIMIT, STUCK
    run.deadline = started + part.max_nanoseconds
    run.work_left = WORK_PER_POLL if part.max_nanoseconds == FOREVER else 0
    run.trace_limit = run.trace_rows + part.rows_per_trace if index < part.traced else 0
    run.solution = address_of(output.solutions[output.filled[SOLUTIONS] * part.n :])
    run.metrics = address_of(output.metrics[index * part.metrics :])
    publish(run)
    part.live[SEED], part.live[STARTED] = run.seed, started


@kernel
def _file(run: Run, output: KernelOutput, index: int, elapsed: int) -> None:
    costed, solved = run.best_cost != NO_LIMIT, run.best_cost == 0
    if run.trace_limit and costed:
        last = cells_at(run.trace, np.int64)[4 * (run.trace_rows - 1) :]
        if last[1] != run.iterations or last[2] != run.evaluations:
            trace(run)
    row = output.counts[6 * index :]
    row[0], row[1], row[2] = SOLVED if solved else run.status, run.iterations, run.evaluations
    row[3], row[4], row[5] = run.restarts, run.best_cost if costed else -1, elapsed
    output.filled[RUNS], output.filled[TRACE_ROWS] = index + 1, run.trace_rows
    output.filled[SOLUTIONS] += solved
