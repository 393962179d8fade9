"""A user's solver as a sweep sees it: loaded once, and run in a worker under supervision."""

import hashlib
import os
import uuid
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...solvers.contract import DETERMINISTIC, SEEDED, STOP, Batch, BatchResult, Traits, new_live
from ...solvers.parameters import Budget, Value
from ..errors import BadInput
from . import solver_calls
from .loading import first_load
from .program import DIGEST, Program, freeze
from .signature import Description, describe
from .supervision import Attempt, Supervisor
from .workers import Worker, borrow, never

SEARCH_VERSION = 1
"""Goes up whenever `Search` changes the results for a seed, and with it the version of every user's solver."""
SPARE_SEED = 2**40
"""The first seed of runs that are not stored. With a sweep's own seeds they might fill a cache for its runs."""
WARM_UP = Budget(max_iterations=3, max_evaluations=200, max_seconds=0.25)
PATIENCE_SECONDS = 3.0
"""How long past its time a run that is not stored may go without calling `search`, before it is killed."""

_never_warmed: set[Hashable] = set()
"""Where a warm-up would only cost a worker: the keys of solvers that hang, and the configurations that crash."""


@dataclass(frozen=True, kw_only=True)
class OwnSolver(Description):
    program: Program = field(repr=False, compare=False)
    key: str = field(repr=False, compare=False)
    """Shared by the copies of one `load`, and by the workers that they may use."""

    def __hash__(self) -> int:
        return hash((self.name, self.version))

    def traits(self, n: int, params: Mapping[str, Value], budget: Budget) -> Traits:
        """What is known without running it. The trial finds the rest."""
        seeding = DETERMINISTIC if self.deterministic else SEEDED
        return Traits(compiled=self.compiled, most_evaluations=budget.max_evaluations, seeding=seeding)

    def arguments(self, params: Mapping[str, Value]) -> dict[str, Value]:
        """The parameters as the solver takes them: each choice of a `Literal` as its value, not as text."""
        return {name: self.literals.get(name, {}).get(value, value) for name, value in params.items()}

    def prepare(self, n: int, params: Mapping[str, Value]) -> None:
        """Have a worker ready. Whatever goes wrong here goes wrong again in `run`, which reports it."""
        with borrow(self.key, never) as worker:
            self.prepare_in(worker, n, params)

    def prepare_in(self, worker: Worker, n: int, params: Mapping[str, Value]) -> None:
        if not worker.load(self.program, never):
            worker.call(solver_calls.prepare, n, dict(params), give_up=never)

    def run(self, batch: Batch, live: NDArray[np.int64] | None = None) -> BatchResult:
        """Run a batch, up to its first failure or hang."""
        batch, live = batch._replace(params=self.arguments(batch.params)), new_live() if live is None else live
        attempt = self._attempt(batch, live)
        if attempt.failure and attempt.exhausted and not self.compiled:
            # Earlier runs may have used up the worker, so a seed is blamed only for what it does in a fresh one.
            seed = attempt.failure.seed
            alone = batch._replace(seeds=np.array([seed]), traced=int(seed in batch.seeds[: batch.traced]))
            retry = self._attempt(alone, live, fresh=True)
            points = [point for point in attempt.points if point[0] != seed]
            attempt = Attempt(attempt.runs + retry.runs, points + retry.points, retry.failure)
        return attempt.result(batch.n)

    def forgo_warm_up(self) -> None:
        _never_warmed.add(self.key)

    def _attempt(self, batch: Batch, live: NDArray[np.int64], fresh: bool = False) -> Attempt:
        while len(batch.seeds) and not live[STOP]:
            with borrow(self.key, lambda: bool(live[STOP]), fresh) as worker:
                if self._warm_up(worker, batch, live):
                    return Supervisor(worker, batch, live).attempt(self.program, solver_calls.run)
        return Attempt()

    def _warm_up(self, worker: Worker, batch: Batch, live: NDArray[np.int64]) -> bool:
        """Pay for a function's first calls in a short run that is not stored. False if that was the worker's end."""
        configuration = self.key, batch.n, *batch.params.items()
        if self.compiled or configuration in worker.warmed or _never_warmed & {self.key, configuration}:
            return True
        short = Batch(batch.n, batch.params, WARM_UP, np.array([SPARE_SEED]))
        attempt = Supervisor(worker, short, live, PATIENCE_SECONDS).attempt(self.program, solver_calls.rehearse)
        worker.warmed.add(configuration)
        survived = worker.alive and worker.loaded
        if attempt.hung:
            self.forgo_warm_up()
        elif not survived and len(worker.warmed) == 1 and not live[STOP]:  # so no earlier run can be the cause
            _never_warmed.add(configuration)
        return survived


def load(reference: object, base: Path) -> OwnSolver:
    """Freeze the solver named `file.py:function` or `module:function`, relative to `base`, or given as an object."""
    if DIGEST in os.environ:
        raise BadInput('importing the solver starts a sweep; put that under if __name__ == "__main__":')
    # An object is described here, since its annotations may need globals that its code does not take along.
    known = None if isinstance(reference, str) else describe(reference)
    program, key = freeze(reference, base), uuid.uuid4().hex
    if known:
        first_load(program, key, known.name, None)
    description = known or first_load(program, key, str(reference), solver_calls.describe_solver)
    identity = SEARCH_VERSION, program.digest(), description.version, description.literals
    version = hashlib.sha256(ascii(identity).encode()).hexdigest()[:10]
    return OwnSolver(**vars(replace(description, version=version)), program=program, key=key)
