"""The loop over a batch's seeds, inside compiled code: it starts, times and stores every run of every solver."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..contract import BEST_COST, SEED, SOLVED, STARTED, STOP, STUCK, Batch
from ..native import Cells, kernel
from ..native.primitives import address_of, blank, clock, rarely
from .run import (
    MOST_TRACE_ROWS,
    NEXT_ROW,
    NO_LIMIT,
    NO_TARGET,
    NOT_COSTED,
    RUN_FIELDS,
    STOPPED,
    TRACE_COLUMNS,
    WORK_PER_POLL,
    Run,
    begin_trace,
    end_trace,
    keeps_candidate,
    publish,
    reported_cost,
)
from .stream import seed_stream
from .timing import CLOCKS, LONG_RUN, READING, Clocks, processor_time, read_clocks

RUN = np.dtype(RUN_FIELDS, align=True)
FOREVER = 2**62
"""Nanoseconds that never pass, yet can be added to the time."""
SOLUTION_CELLS = 2**22
"""One call of the kernel takes no more seeds than have room for their solutions in this many cells."""
SPARE_TRACE_ROWS = 2**11
"""A call ends once its traces have more rows than this, so that there is always room for one more whole trace."""
COUNT_COLUMNS = 6
RUNS, SOLUTIONS, TRACE_ROWS = range(3)


class KernelBatch(NamedTuple):
    """As many of a batch's seeds as one call has room for."""

    n: int
    seeds: Cells
    runs: int
    traced: int
    target: float
    max_iterations: int
    max_evaluations: int
    max_nanoseconds: int
    closing_time: int
    """No run but the first begins after it."""
    metrics: int
    clocks: Clocks
    live: Cells
    live_cost: Cells
    """The cell BEST_COST of `live`, as a float."""
    trace_cursor: Cells
    touched: Cells


class KernelOutput(NamedTuple):
    filled: Cells
    """How many RUNS, SOLUTIONS and TRACE_ROWS the arrays hold."""
    counts: Cells
    """A row for each run: status, iterations, evaluations, restarts, and wall and processor nanoseconds."""
    best_costs: Cells
    metrics: Cells
    solutions: Cells
    traces: Cells
    trace_costs: Cells


def nanoseconds(seconds: float | None) -> int:
    return FOREVER if seconds is None else int(min(seconds * 1e9, FOREVER))


def limit(value: int | None) -> int:
    return NO_LIMIT if value is None else min(value, NO_LIMIT)


def new_kernel_batch(
    batch: Batch, done: int, closing_time: int, metrics: int, live: Cells
) -> tuple[KernelBatch, KernelOutput]:
    """The arguments for the next call of `run_seeds`, when the first `done` seeds of the batch have been run."""
    n, budget = batch.n, batch.budget
    seeds = np.ascontiguousarray(batch.seeds[done : done + max(1, SOLUTION_CELLS // n)], np.int64)
    traced = max(0, batch.traced - done)
    limits = limit(budget.max_iterations), limit(budget.max_evaluations), nanoseconds(budget.max_seconds)
    target = batch.instance.target if batch.instance else 0
    target = NO_TARGET if target is None else float(target)
    cells = live, live.view(np.float64)[BEST_COST:], np.zeros(3, np.int64), np.empty(n, np.int32)
    part = KernelBatch(n, seeds, len(seeds), traced, target, *limits, closing_time, metrics, CLOCKS, *cells)
    trace_rows = MOST_TRACE_ROWS + SPARE_TRACE_ROWS if traced else 0
    return part, KernelOutput(
        filled=np.zeros(3, np.int64),
        counts=np.empty((len(seeds), COUNT_COLUMNS), np.int64),
        best_costs=np.empty(len(seeds)),
        metrics=np.full((len(seeds), metrics), np.nan),
        solutions=np.empty((len(seeds), n), np.int32),
        traces=np.empty((trace_rows, TRACE_COLUMNS), np.int64),
        trace_costs=np.empty(trace_rows),
    )


@kernel
def run_seeds(
    search: Callable[[Run, Any, Any], None], params: Any, buffers: Any, part: KernelBatch, output: KernelOutput
) -> int:
    """Run seeds until they, the time or the room for traces give out. Returns 1 if a run was abandoned."""
    run = blank(RUN)
    run.n, run.target, run.max_evaluations = part.n, part.target, part.max_evaluations
    run.clock, run.live, run.live_cost = part.clocks.wall, address_of(part.live), address_of(part.live_cost)
    run.trace, run.trace_costs = address_of(output.traces), address_of(output.trace_costs)
    run.trace_cursor, run.touched = address_of(part.trace_cursor), address_of(part.touched)
    reading = blank(READING)
    read_clocks(part.clocks, reading)
    started = reading.wall
    for index in range(part.runs):
        if part.live[STOP] or (index < part.traced and output.filled[TRACE_ROWS] > SPARE_TRACE_ROWS):
            break
        _begin(run, part, output, index, started)
        search(run, params, buffers)
        if run.status == STOPPED:
            return 1
        ended = clock(part.clocks.wall)
        elapsed = worked = ended - started
        if rarely(ended - reading.wall >= LONG_RUN):
            worked = processor_time(part.clocks, reading, started, ended)
            ended = reading.wall
        _store(run, part, output, index, elapsed, worked)
        if ended >= part.closing_time:
            break
        started = ended
    return 0


@kernel
def _begin(run: Run, part: KernelBatch, output: KernelOutput, index: int, started: int) -> None:
    run.seed = part.seeds[index]
    seed_stream(run)
    run.iterations = run.evaluations = run.restarts = 0
    run.best_cost, run.status, run.unsaved = NOT_COSTED, STUCK, run.n
    run.max_iterations = part.max_iterations
    run.deadline = started + part.max_nanoseconds
    run.work_left = WORK_PER_POLL if part.max_nanoseconds == FOREVER else 0
    begin_trace(run, index < part.traced)
    run.solution = address_of(output.solutions[output.filled[SOLUTIONS] * part.n :])
    run.metrics = address_of(output.metrics[index * part.metrics :])
    publish(run)
    part.live[SEED], part.live[STARTED] = run.seed, started


@kernel
def _store(run: Run, part: KernelBatch, output: KernelOutput, index: int, elapsed: int, worked: int) -> None:
    end_trace(run)
    row = output.counts[COUNT_COLUMNS * index :]
    row[0], row[1], row[2] = SOLVED if run.best_cost <= run.target else run.status, run.iterations, run.evaluations
    row[3], row[4], row[5] = run.restarts, elapsed, worked
    output.best_costs[index] = reported_cost(run)
    output.filled[RUNS], output.filled[TRACE_ROWS] = index + 1, part.trace_cursor[NEXT_ROW]
    output.filled[SOLUTIONS] += keeps_candidate(run)
