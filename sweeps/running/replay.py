"""Running stored runs again, to check their rows or to restore their traces."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ... import solvers
from ...solvers import Solver
from ...solvers.contract import STOP, UNSEEDED, new_live
from ..planning.operators import operators_in
from ..planning.plan import Configuration
from ..planning.seeds import Seeds
from ..plugins.operators import operators_lacking
from ..store import schema
from ..store.run_hashes import run_hashes
from .batches import Outcome, ScheduledBatch, execute, own_or_none
from .stored_instances import StoredInstances

BATCH_CELLS = 1 << 20
POLL_SECONDS = 0.1


class Replayed(NamedTuple):
    hashes: dict[int, int]
    """By seed, for each run that ended without raising or timing out."""
    traces: pa.Table
    seconds: float


class Replayer:
    """Has the built-in solvers, and those of the user's that were named. It notes which solvers it could not use."""

    def __init__(self, own: Iterable[Solver], instances: StoredInstances) -> None:
        self._instances = instances
        self._own = {solver.name: solver for solver in own}
        self.not_at_hand: set[str] = set()
        self.operators_not_at_hand: set[str] = set()
        self.unseeded: set[str] = set()
        self.raising: set[str] = set()

    def can_replay(self, c: Configuration) -> bool:
        if c.traits.seeding == UNSEEDED or _named(c) in self.unseeded:
            self.unseeded.add(_named(c))
            return False
        solver = self._solver(c)
        if solver is None or solver.version != c.version:
            self.not_at_hand.add(_named(c))
            return False
        if lacking := operators_lacking(solver, c.values):
            self.operators_not_at_hand.update(lacking)
            return False
        return self._instances.get(c) is not None

    def replay(self, c: Configuration, seeds: NDArray[np.int64], traced: bool = False) -> Replayed:
        solver, instance = self._solver(c), self._instances.get(c)
        assert solver, "`can_replay` comes first"
        hashes, traces, seconds = {}, [schema.TRACES.empty_table()], 0.0
        size = max(1, BATCH_CELLS // c.n)
        while len(seeds):
            some = seeds[:size]
            batch = ScheduledBatch(c, some, len(some) if traced else 0, own=own_or_none(solver), instance=instance)
            outcome = _execute(batch)
            runs = schema.runs_table(outcome.rows)
            runs = runs.filter(~schema.has_status(runs, "timeout"))
            hashes.update(zip(runs["seed"].to_pylist(), run_hashes(runs).tolist(), strict=True))
            if new_traces := schema.traces_table(outcome.rows):
                traces.append(new_traces)
            if outcome.failures:
                self.raising.add(_named(c))
            seconds += outcome.receipts[0].seconds
            seeds = np.concatenate([outcome.receipts[0].left, seeds[size:]])
        return Replayed(hashes, pa.concat_tables(traces), seconds)

    def wrong_seeds(self, c: Configuration, stored: dict[int, int], first: Replayed) -> list[int]:
        """The seeds whose stored hash differs from that of the `first` replay, and of a second.

        If the two replays differ from each other, the solver does not repeat, and no row can be blamed.
        """
        differing = [seed for seed, hash in first.hashes.items() if hash != stored[seed]]
        second = self.replay(c, np.array(differing, np.int64)).hashes
        if any(hash != first.hashes[seed] for seed, hash in second.items()):
            self.unseeded.add(_named(c))
            return []
        return list(second)

    def traces(self, c: Configuration, stored: dict[int, int]) -> pa.Table:
        """The traces of those runs whose replay gives the stored hash."""
        again = self.replay(c, np.array(sorted(stored), np.int64), traced=True)
        same = Seeds.of([seed for seed, hash in again.hashes.items() if hash == stored[seed]])
        return again.traces.filter(schema.held_by(again.traces, {c.id: same}))

    def _solver(self, c: Configuration) -> Solver | None:
        return self._own.get(c.solver) or (solvers.get(c.solver) if c.solver in solvers.NAMES else None)


def _named(c: Configuration) -> str:
    with_operators = "".join(f" with {operator}" for operator in operators_in(c.solver, c.values))
    return f"{c.solver} (version {c.version}){with_operators}"


def _execute(batch: ScheduledBatch) -> Outcome:
    """Run the batch in another thread, since Ctrl-C cannot reach a thread that is inside a kernel."""
    live, pool = new_live(), ThreadPoolExecutor(1)
    try:
        future = pool.submit(execute, [batch], live)
        while not wait([future], POLL_SECONDS).done:  # on Windows, Ctrl-C does not end a wait
            pass
        return future.result()
    finally:
        live[STOP] = 1
        pool.shutdown(wait=False)
