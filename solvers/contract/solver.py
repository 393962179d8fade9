"""What a sweep asks of any solver, built in or a user's own, and what it gets back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..parameters import Budget, Parameter, PerQueen, Value
from .problem import Instance

STATUSES = ("solved", "stuck", "capped", "timeout")
SOLVED, STUCK, CAPPED, TIMEOUT = range(4)
COUNTS = ("iterations", "evaluations", "restarts", "best_cost")

# The cells of a `live` array, through which another thread or process watches a batch and can stop it.
# STARTED is the current run's start by `time.perf_counter_ns`, and 0 until the first run begins.
# BEST_COST is a float, read as `live.view(np.float64)[BEST_COST]`, and NaN until the run has costed a candidate.
STOP, SEED, STARTED, ITERATIONS, EVALUATIONS, RESTARTS, BEST_COST = range(7)
LIVE_CELLS = 16


def new_live() -> NDArray[np.int64]:
    return np.zeros(LIVE_CELLS, np.int64)


CANDIDATES, CHANGES, SQUARES, OWN_COUNT, NOTHING = "candidates", "changes", "squares", "own", "nothing"
"""What one evaluation is: a whole candidate costed, a move's change in cost, the attacks on one square, or whatever a
user's code counted for itself. NOTHING is for a solver whose evaluations leave out its search."""

SEEDED, DETERMINISTIC, FIXED_SEED, UNSEEDED = "seeded", "deterministic", "fixed", "unseeded"
"""How runs depend on their seed: as they should; not at all, as declared; not at all, by mistake; or on a generator
that the seed does not reach, so that they cannot be replayed."""


Function = TypeVar("Function", bound=Callable[..., Any])


def deterministic(function: Function) -> Function:
    """Declare that a solver gives the same run for every seed, as backtracking does, so that it is run only once."""
    function.__dict__["deterministic"] = True
    return function


@dataclass(frozen=True)
class Traits:
    """What a fair comparison must know of a configuration. None of it is part of the configuration's identity."""

    counts: str = OWN_COUNT
    compiled: bool = False
    most_evaluations: int | None = None
    """The most that a run can spend under its budget; None if nothing bounds that."""
    seeding: str = SEEDED
    multiples: tuple[Mapping[str, float | str], ...] = ({},)
    """For each way in which the configuration was asked for, the values that were multiples of n, with their factors.

    At n = 8, `population = [32, "4n"]` asks for one configuration in two ways: `({}, {"population": 4})`.
    A parameter left at a default that follows the problem has the factor "default". A problem's is "problem.NAME".
    """
    space: str = ""
    """What the solver searches: "bits", "integers" or "permutations"; "" if that is not known."""
    target: float | None = 0
    cost_name: str = "attacking pairs"
    instance_name: str = ""
    """The name of the instance's file, if it has one."""
    label: str = ""
    """What the sweep's block calls the configuration, if anything."""


class Batch(NamedTuple):
    """A batch to run: one configuration and some seeds."""

    n: int
    params: Mapping[str, Value]
    """Every parameter, resolved and valid; no budgets."""
    budget: Budget
    seeds: NDArray[np.int64]
    traced: int = 0
    """How many of the seeds, from the first, leave a trace."""
    seconds: float = float("inf")
    """No run but the first begins once the batch has taken this long."""
    instance: Instance | None = None
    """None is queens, here and wherever an instance is asked for."""
    watched: bool = False
    """Whether to give the run's history. Such a batch has one seed, and names its instance."""


class Failure(NamedTuple):
    """A run that raised or crashed, with what it had spent by then."""

    seed: int
    error: str
    traceback: str
    iterations: int = 0
    evaluations: int = 0
    seconds: float = 0.0


@dataclass
class BatchResult:
    """An entry for each run that ended, in order. A seed with no entry and no failure is yet to run."""

    seeds: NDArray[np.int64]
    status: NDArray[np.int8]
    """Indices into STATUSES."""
    iterations: NDArray[np.int64]
    evaluations: NDArray[np.int64]
    restarts: NDArray[np.int64]
    best_cost: NDArray[np.float64]
    """NaN where a run ended without costing any candidate."""
    seconds: NDArray[np.float64]
    solutions: NDArray[np.integer]
    """A row for each solved run or, with no target, for each run that costed anything: its best candidate."""
    traces: NDArray[np.int64]
    """Rows of (seed, iteration, evaluations): the start, the improvements that are kept, and the end."""
    trace_costs: NDArray[np.float64]
    """The best cost at each of those rows."""
    metrics: dict[str, NDArray[np.float64]] = field(default_factory=dict)
    """NaN where a run did not record that number."""
    cpu_seconds: NDArray[np.float64] | None = None
    """Each run's processor time; NaN for a run whose processor time would leave out some of its work."""
    failure: Failure | None = None
    boards: NDArray[np.integer] | None = None
    """The last run's final state, a candidate in each row: its population, best first, or its one candidate."""
    history: list[dict[str, float]] | None = None
    """For a watched batch: the run's counts, costs and metrics at some of its iterations, and at its end."""


class Solver(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def version(self) -> str:
        """Changes whenever the results for a seed do."""
        ...

    @property
    def source(self) -> str:
        """Where the algorithm comes from, in a line."""
        ...

    @property
    def iteration(self) -> str:
        """What one iteration is, in a few words."""
        ...

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        """Its parameters on queens."""
        ...

    @property
    def default_budget(self) -> Mapping[str, int | PerQueen]:
        """Fields of `Budget`, which apply when a sweep gives none."""
        ...

    def parameters_for(self, instance: Instance | None) -> tuple[Parameter, ...]:
        """Its parameters, with the choices and defaults that they have on this instance."""
        ...

    def objection(self, instance: Instance | None, params: Mapping[str, Value]) -> str | None:
        """Why it cannot run on this instance with these values. With no values: why it cannot run on it at all."""
        ...

    def traits(
        self, n: int, params: Mapping[str, Value], budget: Budget, instance: Instance | None = None
    ) -> Traits: ...

    def prepare(self, n: int, params: Mapping[str, Value], instance: Instance | None = None) -> None:
        """Compile or load whatever `run` would otherwise have to, for this configuration. Cheap when repeated."""
        ...

    def run(self, batch: Batch, live: NDArray[np.int64] | None = None) -> BatchResult:
        """Run a batch; safe to call from several threads at once.

        Setting `live[STOP]` makes it return within half a second, with the runs that had ended.
        """
        ...
