"""The `search` that a user's solver is given: it counts, checks, traces and ends one run."""

import os
import random
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from numbers import Real
from operator import index
from time import perf_counter_ns
from typing import Any, NoReturn, Self, SupportsFloat, SupportsIndex

import numpy as np

from ...solvers.contract import (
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
    Batch,
)
from ...solvers.problems.queens.scoring import Columns, judge_for
from .ledger import COUNTED, Ledger
from .names import objection

UNLIMITED = 2**63 - 1
# How long a solver may go on calling `search` after being stopped, before its process ends instead.
DEFIANCE_NS = 250_000_000


class RunEnded(BaseException):
    """Unwinds the solver when its run is over. It is no `Exception`, so that `except Exception` lets it pass."""


def seed_global_generators(seed: int, n: int) -> None:
    """Both are Mersenne Twisters, so their keys must differ for their streams to."""
    random.seed(n << 64 | seed)
    np.random.seed((seed % 2**32, seed >> 32, n, 1))
    if "numba" in sys.modules:
        _numba_seeder()(np.random.SeedSequence((seed, n, 2)).generate_state(1)[0])


@cache
def _numba_seeder() -> Callable[[int], None]:
    """In jitted code, `np.random` and `random` are generators of Numba's own, which only jitted code can seed."""

    def seed_both(key: int) -> None:
        np.random.seed(key)
        random.seed(key ^ 1)

    return sys.modules["numba"].njit(seed_both)


class Search:
    """One run of a solver on a board of `n` rows, where `board[row] = column`, from 0."""

    def __init__(self, batch: Batch, seed: int, traced: bool, ledger: Ledger) -> None:
        self.n = batch.n
        self._seed, self._traced, self._params = seed, traced, batch.params
        self._ledger, self._cells, self._judge = ledger, ledger.cells, judge_for(batch.n)
        self._max_iterations, self._max_evaluations = (UNLIMITED if cap is None else cap for cap in batch.budget[:2])
        self._iterations = self._evaluations = self._counted = 0
        self._best_cost = UNLIMITED
        self._best: Columns | None = None
        self._metrics: dict[str, float] = {}
        self._status: int | None = None
        self._seconds = 0.0
        self._stopped_at = 0

        cells = self._cells
        cells[STARTED] = cells[ITERATIONS] = cells[EVALUATIONS] = cells[RESTARTS] = 0
        cells[BEST_COST] = cells[COUNTED] = -1
        cells[SEED] = seed
        seed_global_generators(seed, self.n)
        self._started = cells[STARTED] = perf_counter_ns()
        max_seconds = batch.budget.max_seconds
        self._deadline = 0 if max_seconds is None else self._started + max_seconds * 1e9

    @cached_property
    def rng(self) -> np.random.Generator:
        """This run's random numbers, which depend on its seed and n alone."""
        return np.random.default_rng((self._seed, self.n))

    def cost(self, board: Sequence[int] | np.ndarray) -> int:
        """Count an evaluation and return the attacking pairs. Ends the run at cost 0 or a spent budget."""
        if self._status is not None:
            self._stop()
        cost, columns = self._judge(board)
        self._evaluations = self._cells[EVALUATIONS] = evaluations = self._evaluations + 1
        if cost < self._best_cost:
            self._best, self._best_cost = columns, cost
            self._cells[BEST_COST] = cost
            if self._traced:
                self._ledger.write((self._seed, self._iterations, evaluations, cost))
            if cost == 0:
                self._stop(SOLVED)
        if evaluations >= self._max_evaluations:
            self._stop(CAPPED)
        if self._deadline and perf_counter_ns() >= self._deadline:
            self._stop(TIMEOUT)
        return cost

    def step(self) -> bool:
        """Count an iteration that is about to begin; False, and the run is over, once the budget is spent."""
        if self._status is not None:
            self._stop()
        iterations = self._iterations
        if iterations >= self._max_iterations or self._evaluations >= self._max_evaluations:
            self._end(CAPPED)
            return False
        if self._deadline and perf_counter_ns() >= self._deadline:
            self._end(TIMEOUT)
            return False
        self._iterations = self._cells[ITERATIONS] = iterations + 1
        return True

    def restart(self) -> None:
        """Count a fresh start that is about to begin. Ends the run instead if the budget is spent."""
        if self._status is not None or self._spent() is not None:
            self._stop(self._spent())
        self._cells[RESTARTS] += 1

    def count(self, k: SupportsIndex = 1) -> None:
        """Charge `k` evaluations made outside `cost`. Ends the run instead if none were left before this call."""
        if self._status is not None or self._evaluations >= self._max_evaluations:
            self._stop(CAPPED)
        if self._deadline and perf_counter_ns() >= self._deadline:
            self._stop(TIMEOUT)
        if type(k) is not int or k < 0:
            k = _as_count(k)
        self._evaluations = self._cells[EVALUATIONS] = self._evaluations + k
        self._counted = self._cells[COUNTED] = self._counted + k

    def record(self, name: str, value: SupportsFloat) -> None:
        """Keep a number with this run's row; the last value of a name stays. It works in a `finally` too."""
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

    def _spent(self) -> int | None:
        if self._iterations >= self._max_iterations or self._evaluations >= self._max_evaluations:
            return CAPPED
        return TIMEOUT if self._deadline and perf_counter_ns() >= self._deadline else None

    def _end(self, status: int | None) -> None:
        """Write the run down at once, so that nothing the solver does next can undo it. The first end stands."""
        if self._status is None:
            self._status = STUCK if status is None else status
            self._seconds = (perf_counter_ns() - self._started) / 1e9
        self._ledger.write(self._ledger.run(self._status, self._seconds, self._metrics, self._best))

    def _stop(self, status: int | None = None) -> NoReturn:
        if self._status is None:
            self._end(status)
        self._stopped_at = self._stopped_at or perf_counter_ns()
        if perf_counter_ns() - self._stopped_at > DEFIANCE_NS:
            os._exit(0)
        raise RunEnded


def run_once(solver: Callable[..., Any], search: Search) -> BaseException | None:
    """Run a solver to its end. What it raises is a failure, unless it had been stopped: that is returned instead."""
    try:
        solver(search, **search._params)
    except RunEnded:
        pass
    except BaseException as error:
        if search._stopped_at:
            return error
        raise
    if search._status is None:
        search._end(search._spent())
    return None


def _as_count(k: Any) -> int:
    if not isinstance(k, SupportsIndex) or index(k) < 0:
        raise ValueError(f"search.count takes a whole number of evaluations, from 0, not {k!r:.40}")
    return index(k)


def _check_metric_name(name: object, params: Mapping[str, object]) -> None:
    if not isinstance(name, str) or not name:
        raise TypeError(f"a metric's name must be text, not {name!r:.40}")
    if reason := objection("metric", name, params):
        raise ValueError(reason)
