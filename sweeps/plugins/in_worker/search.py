"""The `search` that a user's solver is given: it counts, checks, traces and ends one run."""

import math
import os
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from numbers import Real
from operator import index
from time import perf_counter_ns
from typing import Any, NoReturn, Self, SupportsFloat, SupportsIndex

import numpy as np

from ....solvers.contract import (
    BEST_COST,
    CAPPED,
    EVALUATIONS,
    ITERATIONS,
    RESTARTS,
    SEED,
    SOLVED,
    STARTED,
    STUCK,
    TIMEOUT,
)
from ....solvers.problems.queens.scoring import Columns
from ....solvers.runtime.run import next_traced
from ..freezing.names import objection
from .batch_context import BatchContext
from .generators import seed_global_generators
from .ledger import COUNTED, FORKED, STRANDED, EndedRun
from .worker import forks_end_here

UNLIMITED = 2**63 - 1
# How long a solver may go on calling `search` after being stopped, before its process ends instead.
DEFIANCE_NS = 250_000_000
USED_IN_CHILD = (
    "the search was used in a child process, where nothing is counted. Call it only in the solver's own process: "
    "the sweep already runs many seeds at once"
)
USED_LATER = "this search belongs to an earlier run; keep nothing that refers to it, such as search.cost, between runs"

_in_child = False
"""Whether this process is a fork of the worker."""


class RunEnded(BaseException):
    """Unwinds the solver when its run is over. It is no `Exception`, so that `except Exception` lets it pass."""


class RunEndedInThread(Exception):
    """Stands for `RunEnded` in other threads: a pool hands only an `Exception` back, and would wait for ever."""


class Search:
    """One run of a solver on one instance, whose candidates are `n` integers in `space`."""

    def __init__(self, context: BatchContext, seed: int, traced: bool) -> None:
        batch, ledger = context.batch, context.ledger
        self.n, self.space, self.target = batch.n, context.space, context.target
        self._seed, self._traced, self._params = seed, traced, batch.params
        self._ledger, self._cells, self._judge = ledger, ledger.cells, context.judge
        self._max_iterations, self._max_evaluations = (UNLIMITED if cap is None else cap for cap in batch.budget[:2])
        self._iterations = self._evaluations = self._counted = 0
        self._best_cost = math.inf
        self._best: Columns | None = None
        self._metrics: dict[str, float] = {}
        self._status: int | None = None
        self._row: EndedRun | None = None
        self._stopped_at = 0
        self._improvements = self._next_traced = 0
        self._stopwatch, self._lock = context.stopwatch, threading.RLock()
        self._returned = False
        max_seconds = batch.budget.max_seconds
        self._max_ns = 0 if max_seconds is None else max_seconds * 1e9

        cells = self._cells
        cells[STARTED] = cells[STRANDED] = cells[FORKED] = 0
        cells[ITERATIONS] = cells[EVALUATIONS] = cells[RESTARTS] = 0
        ledger.real_cells[BEST_COST], cells[COUNTED] = math.nan, -1
        cells[SEED] = seed
        seed_global_generators(seed, self.n)

    @cached_property
    def rng(self) -> np.random.Generator:
        """This run's random numbers, which depend on its seed and n alone."""
        return np.random.default_rng((self._seed, self.n))

    def random(self) -> np.ndarray:
        """A candidate drawn from `rng`, each as likely as the next."""
        return self.space.random(self.rng)

    def cost(self, board: Sequence[int] | np.ndarray) -> float:
        """Count an evaluation and return the cost of a candidate. Ends the run at the target or a spent budget."""
        with self._lock:
            if self._status is not None or _in_child:
                self._stop()
            cost, values = self._judge(board)
            self._evaluations = self._cells[EVALUATIONS] = evaluations = self._evaluations + 1
            if cost < self._best_cost:
                self._improve(cost, values)
            if evaluations >= self._max_evaluations:
                self._stop(CAPPED)
            if self._max_ns and self._out_of_time():
                self._stop(TIMEOUT)
            return cost

    def step(self) -> bool:
        """Count an iteration that is about to begin; False, and the run is over, once the budget is spent."""
        if self._status is not None or _in_child:
            self._stop()
        iterations = self._iterations
        if iterations >= self._max_iterations or self._evaluations >= self._max_evaluations:
            self._end(CAPPED)
            return False
        if self._max_ns and self._out_of_time():
            self._end(TIMEOUT)
            return False
        self._iterations = self._cells[ITERATIONS] = iterations + 1
        return True

    def restart(self) -> None:
        """Count a fresh start that is about to begin. Ends the run instead if the budget is spent."""
        if self._status is not None or _in_child or self._spent() is not None:
            self._stop(self._spent())
        self._cells[RESTARTS] += 1

    def count(self, k: SupportsIndex = 1) -> None:
        """Charge `k` evaluations made outside `cost`. Ends the run instead if none were left before this call."""
        if self._status is not None or _in_child or self._evaluations >= self._max_evaluations:
            self._stop(CAPPED)
        if self._max_ns and self._out_of_time():
            self._stop(TIMEOUT)
        if type(k) is not int or k < 0:
            k = _as_count(k)
        self._evaluations = self._cells[EVALUATIONS] = self._evaluations + k
        self._counted = self._cells[COUNTED] = self._counted + k

    def record(self, name: str, value: SupportsFloat) -> None:
        """Keep a number with this run's row; the last value of a name stays. It works in a `finally` too."""
        if self._returned or _in_child:
            self._stop()
        if name not in self._metrics:
            _check_metric_name(name, self._params)
        if not isinstance(value, float | int | Real | np.bool_):
            raise TypeError(f"the metric {name!r} must be a number, not {value!r:.40}")
        self._metrics[name] = float(value)
        if self._status is not None:
            self._end(self._status)

    def __deepcopy__(self, memo: object) -> Self:
        """Libraries copy the objects that hold their fitness function, and the copies must count to the same run."""
        return self

    def __reduce__(self) -> NoReturn:
        raise TypeError("a search cannot be pickled: a run stays in one process, and the sweep runs many at once")

    def _improve(self, cost: float, values: Columns) -> None:
        self._best, self._best_cost = values, cost
        self._ledger.real_cells[BEST_COST] = cost
        if self._traced and self._evaluations >= self._next_traced:
            self._ledger.write((self._seed, self._iterations, self._evaluations, float(cost)))
            self._improvements += 1
            self._next_traced = next_traced(self._improvements, self._evaluations)
        if self.target is None:
            self._ledger.write_best(self._seed, float(cost), values)
        elif cost <= self.target:
            self._stop(SOLVED)

    def _out_of_time(self) -> bool:
        return perf_counter_ns() - self._cells[STARTED] >= self._max_ns

    def _spent(self) -> int | None:
        if self._iterations >= self._max_iterations or self._evaluations >= self._max_evaluations:
            return CAPPED
        return TIMEOUT if self._max_ns and self._out_of_time() else None

    def _end(self, status: int | None) -> None:
        """Write the run down at once, so that nothing the solver does next can undo it. The first end stands."""
        with self._lock:
            if self._row is None:
                self._status = STUCK if status is None else status
                self._row = self._ledger.run(self._status, *self._stopwatch.read(), {}, self._best)
                if self.target is None:
                    self._row = self._row._replace(kept=self._best is not None)
            self._ledger.write(self._row._replace(metrics=self._row.metrics | self._metrics))

    def _stop(self, status: int | None = None) -> NoReturn:
        if _in_child:
            self._cells[FORKED] = 1
            raise RuntimeError(USED_IN_CHILD)
        if self._returned:
            raise RunEndedInThread if _in_other_thread() else RuntimeError(USED_LATER)
        if self._status is None:
            self._end(status)
        self._stopped_at = self._stopped_at or perf_counter_ns()
        if _in_other_thread():
            self._cells[STRANDED] = self._stopped_at
            raise RunEndedInThread
        if perf_counter_ns() - self._stopped_at > DEFIANCE_NS:
            os._exit(0)
        raise RunEnded


def run_once(solver: Callable[..., Any], search: Search) -> BaseException | None:
    """Run a solver to its end. What it raises is a failure, unless it had been stopped: that is returned instead."""
    late = None
    search._stopwatch.start()
    try:
        with forks_end_here():
            solver(search, **search._params)
    except (RunEnded, RunEndedInThread):
        pass
    except BaseException as error:
        if not search._stopped_at:
            search._status = STUCK  # nothing is written, but any thread that it left behind is stopped
            raise
        late = error
    finally:
        search._returned = True
    if search._cells[FORKED]:  # a child's error need not reach its parent
        raise RuntimeError(USED_IN_CHILD)
    if search._status is None:
        search._end(search._spent())
    return late


def _in_other_thread() -> bool:
    return threading.current_thread() is not threading.main_thread()


def prepare_process() -> None:
    """Have this worker notice when it is forked, and print nothing for a thread that the end of its run unwinds."""
    report = threading.excepthook
    threading.excepthook = lambda raised: None if raised.exc_type is RunEndedInThread else report(raised)
    if sys.platform != "win32":
        os.register_at_fork(after_in_child=_note_fork)


def _note_fork() -> None:
    global _in_child
    _in_child = True


def _as_count(k: Any) -> int:
    if not isinstance(k, SupportsIndex) or index(k) < 0:
        raise ValueError(f"search.count takes a whole number of evaluations, from 0, not {k!r:.40}")
    return index(k)


def _check_metric_name(name: object, params: Mapping[str, object]) -> None:
    if not isinstance(name, str) or not name:
        raise TypeError(f"a metric's name must be text, not {name!r:.40}")
    if reason := objection("metric", name, params):
        raise ValueError(reason)
