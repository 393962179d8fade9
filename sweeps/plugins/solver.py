"""A user's solver as a sweep sees it: loaded once, and run in a worker under supervision."""

import hashlib
import os
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from time import perf_counter_ns

import numpy as np
from numpy.typing import NDArray

from ...solvers.contract import (
    EVALUATIONS,
    ITERATIONS,
    SEED,
    STARTED,
    STOP,
    TIMEOUT,
    Batch,
    BatchResult,
    Failure,
    Traits,
    new_live,
)
from ...solvers.parameters import Budget, Value
from ..errors import BadInput
from .ledger import Ledger, as_result
from .program import DIGEST, Program, freeze
from .signature import Description, describe
from .worker import Raised
from .workers import Worker, borrow

# Goes up whenever `Search` changes the results for a seed, and with it every own solver's version.
SEARCH_VERSION = 1
# How long a worker has to end a run by itself, once it is stopped or out of time, before it is killed.
GRACE_SECONDS = 0.2


@dataclass(frozen=True, kw_only=True)
class OwnSolver(Description):
    program: Program = field(repr=False, compare=False)
    key: str = field(repr=False, compare=False)
    """Shared by the copies of one `load`, and by the workers that they may use."""

    def __hash__(self) -> int:
        return hash((self.name, self.version))

    def traits(self, n: int, params: Mapping[str, Value], budget: Budget) -> Traits:
        return Traits(most_evaluations=budget.max_evaluations)

    def prepare(self, n: int, params: Mapping[str, Value]) -> None:
        """Have a worker ready. Whatever goes wrong here goes wrong again in `run`, which reports it."""
        with borrow(self.key, _never) as worker:
            if not _load(worker, self.program, _never):
                worker.call("prepare", n, dict(params), give_up=_never)

    def run(self, batch: Batch, live: NDArray[np.int64] | None = None) -> BatchResult:
        """Run a batch, up to its first failure or hang."""
        params = {name: self.literals.get(name, {}).get(value, value) for name, value in batch.params.items()}
        watch = _Watch(batch, new_live() if live is None else live)
        if not len(batch.seeds) or watch.stopped():
            return as_result(batch.n, [], [], None)
        with borrow(self.key, watch.stopped) as worker:
            ledger = worker.ledger
            ledger.clear()
            reply = _load(worker, self.program, watch.stopped) or worker.call(
                "run", batch._replace(params=params), give_up=lambda: watch.give_up(ledger)
            )
            watch.relay(ledger)
            return reply if isinstance(reply, BatchResult) else watch.settle(worker, reply)


class _Watch:
    """Follows one batch: relays its live cells, and decides when its worker must die and what that cost."""

    def __init__(self, batch: Batch, live: NDArray[np.int64]) -> None:
        self._batch, self._live = batch, live
        self._stopped_at = 0
        self._killed = False

    def stopped(self) -> bool:
        self._killed = bool(self._live[STOP])
        return self._killed

    def relay(self, ledger: Ledger) -> None:
        self._live[SEED:] = ledger.live[SEED:]

    def give_up(self, ledger: Ledger) -> bool:
        self.relay(ledger)
        if self._live[STOP]:
            ledger.cells[STOP] = 1
            self._stopped_at = self._stopped_at or perf_counter_ns()
        self._killed = self._killed or _since(self._stopped_at) > GRACE_SECONDS or self._hangs(ledger)
        return self._killed

    def _hangs(self, ledger: Ledger) -> bool:
        max_seconds = self._batch.budget.max_seconds
        return max_seconds is not None and _since(ledger.cells[STARTED]) > max_seconds + GRACE_SECONDS

    def settle(self, worker: Worker, raised: Raised | None) -> BatchResult:
        """The runs in the ledger, and an entry or a failure for the run that was cut short, if one was."""
        ledger, cells, died = worker.ledger, worker.ledger.cells, not worker.alive
        runs, points = ledger.read()
        seed = cells[SEED] if cells[STARTED] else int(self._batch.seeds[0])
        seconds, failure = _since(cells[STARTED]), None
        if raised is None or (died and seed in runs):
            pass
        elif not (died and self._killed):
            runs.pop(seed, None)
            failure = Failure(seed, raised.error, raised.traceback, cells[ITERATIONS], cells[EVALUATIONS], seconds)
        elif self._hangs(ledger):
            runs[seed] = ledger.run(TIMEOUT, seconds, {}, None)
        return as_result(self._batch.n, list(runs.values()), points, failure)


def _since(moment: int) -> float:
    """Seconds since a reading of `perf_counter_ns`, where 0 is no reading."""
    return (perf_counter_ns() - moment) / 1e9 if moment else 0.0


def _never() -> bool:
    return False


def _load(worker: Worker, program: Program, give_up: Callable[[], bool]) -> Raised | None:
    raised = None if worker.loaded else worker.greeting or worker.call("load", program, give_up=give_up)
    worker.loaded = raised is None
    return raised


def load(reference: object, base: Path) -> OwnSolver:
    """Freeze the solver named `file.py:function` or `module:function`, relative to `base`, or given as an object."""
    if DIGEST in os.environ:
        raise BadInput('importing the solver starts a sweep; put that under if __name__ == "__main__":')
    # An object is described here, since its annotations may need globals that its code does not take along.
    known = None if isinstance(reference, str) else describe(reference)
    program, key = freeze(reference, base), uuid.uuid4().hex
    description = _try_out(program, key, known.name if known else str(reference), known)
    identity = SEARCH_VERSION, program.digest(), description.version, description.literals
    version = hashlib.sha256(ascii(identity).encode()).hexdigest()[:10]
    return OwnSolver(**vars(replace(description, version=version)), program=program, key=key)


def _try_out(program: Program, key: str, name: str, known: Description | None) -> Description:
    """Load a first worker. A module that it imports in a way unseen joins the snapshot, and it starts again."""
    while True:
        with borrow(key, _never) as worker:
            reply = (
                _load(worker, program, _never) or known or worker.call("describe", program.attribute, give_up=_never)
            )
            if not isinstance(reply, Raised):
                return reply
            described, worker.loaded = worker.loaded, False
        if reply.escaped is None or reply.escaped[0] in program.snapshot.modules:
            place = f" ({reply.place})" if reply.place else ""
            raise BadInput(reply.error if described else f"{name} cannot be loaded: {reply.error}{place}")
        program.snapshot.add_file(*reply.escaped)
