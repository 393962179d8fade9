"""Watching a worker through one batch: when it must be killed, and what became of each run."""

from collections.abc import Callable
from dataclasses import dataclass, field
from time import perf_counter_ns
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...solvers.contract import EVALUATIONS, ITERATIONS, SEED, STARTED, STOP, TIMEOUT, Batch, BatchResult, Failure
from ..errors import SweepError
from .in_worker.ledger import BLOATED, COMPILING, STRANDED, UNWRITABLE, EndedRun, TracePoint, as_result
from .in_worker.worker import Host, Raised
from .workers import Worker, never, no_room

GRACE_SECONDS = 0.2
"""How long a worker has to end a run by itself, once it is stopped or out of time, before it is killed."""
STRANDED_SECONDS = 1.0
"""How long the main thread has to return, once another thread has ended the run."""
PATIENCE_SECONDS = 3.0
"""How long past its time a run that is not stored, or a cost outside any run, may take before it is killed."""

BatchCall = Callable[[Host, str, Batch], BatchResult | None]
"""Takes the solver's key."""


@dataclass
class Attempt:
    """What one worker made of a batch, up to its first failure or hang."""

    runs: list[EndedRun] = field(default_factory=list)
    points: list[TracePoint] = field(default_factory=list)
    failure: Failure | None = None
    exhausted: bool = False
    """Whether the failure may be the doing of earlier runs in that worker."""
    hung: bool = False
    reply: BatchResult | None = None
    """Compiled code keeps its own runs, and sends them all at the end."""

    def result(self, n: int) -> BatchResult:
        return self.reply or as_result(n, self.runs, self.points, self.failure)


class Supervisor:
    """Follows one batch, and relays its live cells to whoever asked for it."""

    def __init__(self, worker: Worker, batch: Batch, live: NDArray[np.int64], grace: float = GRACE_SECONDS) -> None:
        self._worker, self._batch, self._live, self._grace = worker, batch, live, grace
        self._cells = worker.ledger.cells
        self._stopped_at = 0
        self._hung = False

    def attempt(self, call: BatchCall, solver: str) -> Attempt:
        worker = self._worker
        worker.ledger.clear()
        reply = worker.load(lambda: bool(self._live[STOP]))
        if reply is None:
            reply = worker.call(call, solver, self._batch, give_up=self._give_up)
        self._relay()
        if isinstance(reply, BatchResult):
            return Attempt(failure=reply.failure, reply=reply)
        attempt = self._settle(reply)
        if attempt.exhausted or self._cells[BLOATED]:
            worker.retire()
        return attempt

    def _relay(self) -> None:
        self._live[SEED:] = self._worker.ledger.live[SEED:]

    def _give_up(self) -> bool:
        self._relay()
        if self._live[STOP]:
            self._cells[STOP] = 1
            self._stopped_at = self._stopped_at or perf_counter_ns()
        max_seconds = self._batch.budget.max_seconds
        if max_seconds is not None and not self._cells[COMPILING]:
            self._hung = _since(self._cells[STARTED]) > max_seconds + self._grace
        stranded = _since(self._cells[STRANDED]) > STRANDED_SECONDS
        return self._hung or stranded or _since(self._stopped_at) > GRACE_SECONDS

    def _settle(self, raised: Raised | None) -> Attempt:
        """The runs in the ledger, and an entry or a failure for the run that was cut short, if one was."""
        ledger, cells, died = self._worker.ledger, self._cells, not self._worker.alive
        if cells[UNWRITABLE]:
            raise no_room()
        if raised and raised.disk_full:
            raise SweepError(f"a disk that your code writes to is full ({raised.error}); make room, and run again")
        runs, points = ledger.read()
        seed = cells[SEED] if cells[STARTED] else int(self._batch.seeds[0])
        seconds = _since(cells[STARTED])
        if raised is None or (died and seed in runs):
            return Attempt(list(runs.values()), points)
        if died and self._hung:
            return Attempt([*runs.values(), self._hung_run(seconds)], points, hung=True)
        runs.pop(seed, None)
        if self._live[STOP]:  # whatever stopped the sweep may have hit the worker too
            return Attempt(list(runs.values()), points)
        failure = Failure(seed, raised.error, raised.traceback, cells[ITERATIONS], cells[EVALUATIONS], seconds)
        return Attempt(list(runs.values()), points, failure, raised.exhausted)

    def _hung_run(self, seconds: float) -> EndedRun:
        """With no target a best cost is stored only with its candidate, which a killed compiled solver cannot give."""
        ledger, instance = self._worker.ledger, self._batch.instance
        run = ledger.run(TIMEOUT, seconds, np.nan, {}, None)
        if instance and instance.target is None:
            cost, candidate = ledger.read_best(run.seed)
            return run._replace(best_cost=cost, candidate=candidate, kept=candidate is not None)
        return run


def call_patiently(worker: Worker, function: Callable[..., Any], *arguments: object) -> Any:
    """`Worker.call`, for a function that times each call of a user's cost. One that hangs has the worker killed."""
    cells = worker.ledger.cells

    def hung() -> bool:
        return not cells[COMPILING] and _since(cells[STARTED]) > PATIENCE_SECONDS

    worker.ledger.clear()
    return worker.load(never) or worker.call(function, *arguments, give_up=hung)


def _since(moment: int) -> float:
    """Seconds since a reading of `perf_counter_ns`, where 0 is no reading."""
    return (perf_counter_ns() - moment) / 1e9 if moment else 0.0
