"""What a sweep and a solver ask of any problem, built in or a user's own."""

import math
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import lru_cache
from numbers import Real
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..parameters import Parameter
from .spaces import Space

ProblemParams = Mapping[str, Any]
"""Every parameter of a problem, resolved and valid. A `file` is an `InstanceFile`, or None."""

COST_TOLERANCE = 1e-9
"""Two costs of one candidate may differ by this share, since real numbers may be added up in any order."""
INSTANCES_KEPT = 16
"""How many built instances a process keeps, the most recently used."""


def same_cost(one: ArrayLike, other: ArrayLike) -> Any:
    """Whether two costs of one candidate agree; for arrays of costs, whether each pair does."""
    equal = np.equal(one, other)
    return equal if equal.all() else np.isclose(one, other, rtol=COST_TOLERANCE, atol=COST_TOLERANCE)


@dataclass(frozen=True)
class Problem:
    """A space and a cost to minimise over it. A run is solved once a candidate costs `target` or less."""

    space: Space
    cost: Callable[[NDArray[np.int64]], Any]
    target: float | None = 0
    _: KW_ONLY
    rows_at_once: int = 0
    """If not 0, `cost` also takes a table of up to this many candidates, and returns the cost of each row."""

    def __post_init__(self) -> None:
        if not isinstance(self.space, Space):
            raise TypeError(f"a problem's space is Bits(n), Integers(n, k) or Permutation(n), not {self.space!r}")
        if not callable(self.cost):
            raise TypeError(f"a problem's cost is a function of a candidate, not {self.cost!r}")
        if self.target is not None and not (isinstance(self.target, Real) and math.isfinite(self.target)):
            raise ValueError(f"a problem's target is a finite number or None, not {self.target!r}")


class Geometry(NamedTuple):
    """What a drawing of a candidate needs beside the candidate."""

    coordinates: NDArray[np.float64] | None = None
    edges: NDArray[np.integer] | None = None


class CostSteps(NamedTuple):
    """By how much a random move changes the cost, when it does. Annealing's default temperatures follow from it."""

    typical: float
    smallest: float


class ProblemDefinition(Protocol):
    """A family of instances. It must be picklable. Solvers call `build` only in the process that runs them."""

    @property
    def name(self) -> str: ...

    @property
    def version(self) -> str:
        """Changes whenever an instance or a cost does."""
        ...

    @property
    def source(self) -> str:
        """Where the problem comes from, in a line."""
        ...

    @property
    def cost_name(self) -> str:
        """What the cost measures, such as "attacking pairs"."""
        ...

    @property
    def picture(self) -> str:
        """How a candidate is drawn: "board", "dots", "bits", "tour", "graph" or "values"."""
        ...

    @property
    def parameters(self) -> tuple[Parameter, ...]: ...

    def size(self, params: ProblemParams) -> int | None:
        """The n that a file sets, if there is one. Raises ValueError if the file cannot be read."""
        ...

    def objection(self, n: int, params: ProblemParams) -> str | None:
        """Why this n and these values cannot be run, if they cannot."""
        ...

    def space(self, n: int, params: ProblemParams) -> Space: ...

    def target(self, n: int, params: ProblemParams) -> float | None: ...

    def cost_steps(self, n: int, params: ProblemParams) -> CostSteps:
        """What `problems.steps.measure_steps` finds for the built problem."""
        ...

    def geometry(self, n: int, params: ProblemParams) -> Geometry: ...

    def build(self, n: int, params: ProblemParams) -> Problem:
        """The instance itself. A built-in problem's `cost` is its checker, which shares no code with its kernel."""
        ...


@dataclass(frozen=True, eq=False)
class Instance:
    """A problem at one n and one set of values. It is cheap to make and to send; each process builds it when needed."""

    problem: ProblemDefinition
    n: int
    params: ProblemParams

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Instance) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> tuple[object, ...]:
        return type(self.problem), self.problem.name, self.problem.version, self.n, frozenset(self.params.items())

    @property
    def space(self) -> Space:
        return self.problem.space(self.n, self.params)

    @property
    def target(self) -> float | None:
        return self.problem.target(self.n, self.params)

    @property
    def geometry(self) -> Geometry:
        return self.problem.geometry(self.n, self.params)

    @property
    def name(self) -> str:
        """The name of the instance's file, or "" if it has none."""
        return getattr(self.params.get("file"), "name", "")

    @property
    def built(self) -> Problem:
        return _build(self)

    def costs(self, candidates: NDArray[np.integer]) -> NDArray[np.float64]:
        """The checker's cost of each row of `candidates`; NaN for one outside the space."""
        problem = self.built
        costs = np.full(len(candidates), np.nan)
        inside = np.flatnonzero(problem.space.holds(candidates))
        if problem.rows_at_once:
            for start in range(0, len(inside), problem.rows_at_once):
                rows = inside[start : start + problem.rows_at_once]
                costs[rows] = problem.cost(candidates[rows].astype(np.int64))
        else:
            costs[inside] = [problem.cost(candidates[row].astype(np.int64)) for row in inside]
        return costs


@lru_cache(maxsize=INSTANCES_KEPT)
def _build(instance: Instance) -> Problem:
    return instance.problem.build(instance.n, instance.params)
