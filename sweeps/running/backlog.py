"""What is left to do for one configuration, and how fast it has been going."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...solvers import Instance, Solver
from ..planning.plan import Configuration, Plan
from ..planning.seeds import Seeds
from ..store.traced import last_traced
from .batches import ScheduledBatch, own_or_none

BATCH_SECONDS = 1.0
"""A batch should take this long: then sending it costs little, and an interruption loses little."""
LONGEST_BATCH_SECONDS = 1.5
FIRST_BATCH = 1000
LARGEST_BATCH = 150_000
BATCH_CELLS = 1 << 23
"""The most seeds times n in a batch, which bounds the memory that its solutions take."""


@dataclass
class Backlog:
    configuration: Configuration
    solver: Solver
    instance: Instance
    requested: Seeds
    todo: Seeds
    stored: int
    """Rows that it has, from this sweep or an earlier one."""
    held: tuple[pa.Table, pa.Table] | None = None
    """A reused run and its trace, to be stored with the first seed of `todo`: see `reuse`."""
    left: int = field(init=False)
    """Seeds that have neither a row nor a failure yet, those under way included."""
    unsent: int = field(init=False)
    cursor: int = 0
    """Every seed of `todo` below this one has been sent."""
    returned: Seeds = field(default_factory=Seeds)
    """Seeds below the cursor that a batch gave back."""
    losses: Counter[int] = field(default_factory=Counter)
    """How many workers died under batches that began with each seed."""
    given_up: bool = False
    settled: int = 0
    """Runs that have ended or failed; they took `seconds`."""
    failed: int = 0
    seconds: float = 0.0

    def __post_init__(self) -> None:
        self.set_todo(self.todo)
        self.last_traced = last_traced(self.requested)

    def set_todo(self, todo: Seeds) -> None:
        self.todo = todo
        self.left = self.unsent = self.total = len(todo)

    def take_pace_from(self, earlier: "Backlog") -> None:
        """Begin with the speed that an earlier round measured."""
        self.settled, self.seconds = earlier.settled, earlier.seconds

    @property
    def seconds_per_run(self) -> float | None:
        return self.seconds / self.settled if self.settled else None

    @property
    def largest_batch(self) -> int:
        return max(1, min(LARGEST_BATCH, BATCH_CELLS // self.configuration.n))

    def batch_size(self, most: int) -> int:
        """How many seeds to send, by the measured speed. A slow batch ends early, so a wrong size costs little."""
        pace = self.seconds_per_run
        size = int(BATCH_SECONDS / pace) if pace else FIRST_BATCH
        return max(1, min(size, most, self.unsent, self.largest_batch))

    def next_batch(self, size: int) -> ScheduledBatch:
        """The lowest seeds not yet sent."""
        if self.returned:
            seeds = self.returned.first(size)
            self.returned -= Seeds([0, seeds[-1] + 1])
        else:
            seeds = self.todo.first(size, self.cursor)
            self.cursor = int(seeds[-1]) + 1
        self.unsent -= len(seeds)
        traced = int(seeds.searchsorted(self.last_traced, side="right"))
        own = own_or_none(self.solver)
        return ScheduledBatch(self.configuration, seeds, traced, LONGEST_BATCH_SECONDS, own, self.instance)

    def give_back(self, seeds: NDArray[np.int64]) -> None:
        self.returned |= Seeds.of(seeds)
        self.unsent += len(seeds)


def backlogs_for(plan: Plan, stored: dict[str, Seeds]) -> list[Backlog]:
    """A backlog for each configuration that lacks some of its seeds."""
    backlogs = []
    for configuration, seeds in plan.requests.items():
        have = stored.get(configuration.id, Seeds())
        if todo := seeds - have:
            solver, instance = plan.solvers[configuration.solver], plan.instance(configuration)
            backlogs.append(Backlog(configuration, solver, instance, seeds, todo, len(have)))
    return backlogs


def seconds_of_work(backlogs: list[Backlog]) -> float | None:
    """One core's time for all that is left; configurations not yet timed count as the mean of the others."""
    paces = [pace for backlog in backlogs if (pace := backlog.seconds_per_run) is not None]
    if not paces:
        return None
    mean = sum(paces) / len(paces)
    return sum(backlog.left * (backlog.seconds_per_run or mean) for backlog in backlogs)
