"""One run as its kernel sees it: counts, budget, best cost and trace. Every solver ends by these rules."""

import math
from typing import Any

import numpy as np

from ..contract import CAPPED, EVALUATIONS, ITERATIONS, RESTARTS, STOP, TIMEOUT
from ..native import Cells, kernel
from ..native.primitives import cells_at, clock, rarely

Run = Any
"""A record of RUN_FIELDS. A solver reads `n`, adds to `iterations` and `evaluations`, and leaves the rest alone."""

_NUMBERS = ("n", "seed", "iterations", "evaluations", "restarts", "status", "work_left", "unsaved")
_LIMITS = ("max_iterations", "max_evaluations", "deadline")
_ADDRESSES = ("clock", "live", "live_cost", "trace", "trace_costs", "trace_cursor", "solution", "touched", "metrics")
RUN_FIELDS = [("random", "uint64"), ("best_cost", "float64"), ("target", "float64")]
RUN_FIELDS += [(name, "int64") for name in _NUMBERS + _LIMITS + _ADDRESSES]

NO_LIMIT = 2**63 - 1
"""What `none` is in a kernel."""
NOT_COSTED = math.inf
"""A run's best cost before any candidate is recorded."""
NO_TARGET = -math.inf
STOPPED = TIMEOUT + 1
"""The status of a run that was abandoned because its batch was stopped. A greater status always overrules a lesser."""
WORK_PER_POLL = 2**19
"""How many cells a run may touch between two looks at the clock and at the request to stop."""
GRACE = 50_000_000
"""Nanoseconds past `max_seconds` that an iteration may take to finish, so that only a huge one is cut short."""

IMPROVEMENTS_IN_FULL = 1000
MOST_TRACE_ROWS = IMPROVEMENTS_IN_FULL + 2208
"""Room for any one trace: 2,206 steps of 2% take a count of evaluations from 1 past the greatest integer."""
TRACE_COLUMNS = 3
"""Seed, iterations and evaluations."""
FIRST_ROW, NEXT_ROW, TRACED = range(3)
"""The cells of a trace cursor: the present run's first row, the next free row, and whether the run is traced.

As fields of the run, they would take registers from the solver's loop.
"""


@kernel
def running(run: Run, work: int) -> bool:
    """Whether another iteration may begin: not once the run is solved, out of budget or stopped.

    `work` is roughly how many cells that iteration touches. It decides only how often the clock is read.
    """
    if rarely((run.iterations >= run.max_iterations) | (run.evaluations >= run.max_evaluations)):
        run.status = max(run.status, CAPPED)
        return False
    run.work_left -= work
    return not (rarely(run.work_left <= 0) and _poll(run, 0))


@kernel
def interrupted(run: Run, work: int) -> bool:
    """Whether to give up in the middle of a long iteration or start. No timeout comes before the first `record`."""
    run.work_left -= work
    return rarely(run.work_left <= 0) and _poll(run, NO_LIMIT if run.best_cost == NOT_COSTED else GRACE)


@kernel
def restart(run: Run, max_restarts: int) -> bool:
    """At a dead end: whether to start afresh, which is then counted."""
    if not running(run, run.n) or run.restarts >= max_restarts:
        return False
    run.restarts += 1
    return True


@kernel
def cap_restarts(run: Run) -> None:
    """Before `restart`: let `max_iterations` limit the restarts too."""
    if run.restarts >= run.max_iterations:
        run.max_iterations = 0


@kernel
def record(run: Run, cost: float, candidate: Cells) -> None:
    """Report a candidate and its cost. Count its evaluation first, since the trace takes the counts as they stand."""
    run.unsaved = run.n
    record_step(run, cost, candidate)


@kernel
def record_step(run: Run, cost: float, candidate: Cells) -> None:
    """As `record`, for the candidate that was last recorded, when every change to it since went through `touch`."""
    if rarely(cost < run.best_cost):
        run.best_cost = cost
        _trace_improvement(run)
        if cost <= run.target:
            run.max_iterations = 0  # this ends the run, and saves `running` a test in every iteration
        if keeps_candidate(run):
            _save(run, candidate)


@kernel
def touch(run: Run, position: int) -> None:
    """Note that a position has changed.

    With no target, the best candidate is saved at every improvement. Copying all of it each time would be too slow.
    """
    if rarely(run.unsaved < run.n):
        cells_at(run.touched, np.int32)[run.unsaved] = position
        run.unsaved += 1


@kernel
def keeps_candidate(run: Run) -> bool:
    """Whether the run's best candidate is part of its result."""
    return run.best_cost <= run.target or (run.target == NO_TARGET and run.best_cost != NOT_COSTED)


@kernel
def _save(run: Run, candidate: Cells) -> None:
    """Bring the saved candidate up to date. `unsaved` counts the touched positions, and is n if any may differ."""
    solution, touched = cells_at(run.solution, np.int32), cells_at(run.touched, np.int32)
    if run.unsaved < run.n:
        for index in range(run.unsaved):
            solution[touched[index]] = candidate[touched[index]]
    else:
        for position in range(run.n):
            solution[position] = candidate[position]
    run.unsaved = 0


@kernel
def note(run: Run, metric: int, value: float) -> None:
    """Set one of the solver's metrics, by its position among their names."""
    cells_at(run.metrics, np.float64)[metric] = value


@kernel
def next_traced(improvements: int, evaluations: int) -> int:
    """The evaluations from which a run's next improvement is traced, given how many it has traced and when it last did.

    A long run may improve millions of times, so after the first 1,000 only one is kept for each 2% more evaluations.
    """
    return 0 if improvements < IMPROVEMENTS_IN_FULL else evaluations + max(1, (evaluations + 49) // 50)


@kernel
def begin_trace(run: Run, traced: bool) -> None:
    cursor = cells_at(run.trace_cursor, np.int64)
    cursor[FIRST_ROW], cursor[TRACED] = cursor[NEXT_ROW], traced


@kernel
def _trace_improvement(run: Run) -> None:
    cursor = cells_at(run.trace_cursor, np.int64)
    if rarely(cursor[TRACED] != 0):
        kept = cursor[NEXT_ROW] - cursor[FIRST_ROW]
        due = kept == 0 or run.evaluations >= next_traced(kept, _last_trace_row(run, cursor)[2])
        # A row is left for the run's end. Only a solver whose counts are nonsense could use up all the others.
        if due and kept < MOST_TRACE_ROWS - 1:
            _add_trace_row(run, cursor)


@kernel
def end_trace(run: Run) -> None:
    """If the run has a trace, add its final state, unless the last row already says the same."""
    cursor = cells_at(run.trace_cursor, np.int64)
    if cursor[NEXT_ROW] > cursor[FIRST_ROW]:
        last = _last_trace_row(run, cursor)
        last_cost = cells_at(run.trace_costs, np.float64)[cursor[NEXT_ROW] - 1]
        if last[1] != run.iterations or last[2] != run.evaluations or last_cost != run.best_cost:
            _add_trace_row(run, cursor)


@kernel
def _last_trace_row(run: Run, cursor: Cells) -> Cells:
    return cells_at(run.trace, np.int64)[TRACE_COLUMNS * (cursor[NEXT_ROW] - 1) :]


@kernel
def _add_trace_row(run: Run, cursor: Cells) -> None:
    row = cells_at(run.trace, np.int64)[TRACE_COLUMNS * cursor[NEXT_ROW] :]
    row[0], row[1], row[2] = run.seed, run.iterations, run.evaluations
    cells_at(run.trace_costs, np.float64)[cursor[NEXT_ROW]] = run.best_cost
    cursor[NEXT_ROW] += 1


@kernel
def publish(run: Run) -> None:
    """Copy the counts to the `live` array, where another thread or process can watch them."""
    live = cells_at(run.live, np.int64)
    live[ITERATIONS], live[EVALUATIONS], live[RESTARTS] = run.iterations, run.evaluations, run.restarts
    cells_at(run.live_cost, np.float64)[0] = reported_cost(run)


@kernel
def reported_cost(run: Run) -> float:
    return math.nan if run.best_cost == NOT_COSTED else run.best_cost


@kernel
def _poll(run: Run, grace: int) -> bool:
    """Whether the run must end, because it was asked to stop or is `grace` nanoseconds past its deadline."""
    publish(run)
    # The compiler cannot see into the clock, so it must write `live` before this call and read it afresh after.
    overdue = clock(run.clock) - run.deadline
    if cells_at(run.live, np.int64)[STOP]:
        run.status = STOPPED
    elif overdue >= grace:
        run.status = max(run.status, TIMEOUT)
    elif overdue < 0:
        run.work_left = WORK_PER_POLL
    return run.status >= TIMEOUT
