"""What the built-in problems have in common. Each is a subclass that adds a space, a checker and kernels."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..contract import CostSteps, Geometry, Instance, Problem, ProblemParams, Space
from ..operators.walk import LocalMoves
from ..parameters import Parameter
from .steps import measure_steps

Candidates = NDArray[np.int64]
"""One candidate, or a table with one in each row."""
Checker = Callable[[Candidates], Any]
CostKernel = tuple[Callable[..., float], Any]
"""A kernel `cost(run, data, genes)`, and its `data`: arrays and numbers, in named tuples."""

TARGET = Parameter("target", float, 0.0, "a candidate that costs this or less solves a run", optional=True)
INSTANCE = Parameter("instance", int, 0, "which random instance to use, if there is no file", low=0)
CELLS_AT_ONCE = 2**18
"""A checker is given as many candidates at once as make about this many cells of work."""


class BuiltInProblem(ABC):
    name: str
    source: str
    cost_name: str
    picture: str
    version = "1"
    parameters: tuple[Parameter, ...] = (TARGET,)
    largest = 10_000_000
    """The greatest n."""
    neighbourhood: str | None = None
    """The default neighbourhood, if it is not the space's first."""
    local_moves: tuple[LocalMoves, ...] = ()
    """The neighbourhoods whose moves can be costed without costing the whole candidate."""
    local_from = 0
    """The least n at which that is quicker."""
    small_moves: LocalMoves | None = None
    """What takes their place below that n. With none, a move is costed by trying it."""

    @abstractmethod
    def space(self, n: int, params: ProblemParams) -> Space: ...

    @abstractmethod
    def checker(self, n: int, params: ProblemParams) -> Checker:
        """The cost in NumPy, along the last axis. It shares no code with the kernels, so that it can check them."""

    @abstractmethod
    def cost_kernel(self, n: int, params: ProblemParams) -> CostKernel:
        """Called once for each batch, so its data may hold scratch."""

    def work(self, n: int, params: ProblemParams) -> int:
        """Roughly how many cells it takes to cost a whole candidate."""
        return n

    def size(self, params: ProblemParams) -> int | None:
        return None

    def objection(self, n: int, params: ProblemParams) -> str | None:
        if not 2 <= n <= self.largest:
            return f"{self.name} takes n from 2 to {self.largest:,}, not {n:,}"
        if params.get("file") and params["instance"] != INSTANCE.default:
            return "instance numbers a random instance, so it cannot go with a file"
        return None

    def target(self, n: int, params: ProblemParams) -> float | None:
        return params.get("target", 0)

    def cost_steps(self, n: int, params: ProblemParams) -> CostSteps:
        return measure_steps(Instance(self, n, params).built, self.neighbourhood)

    def geometry(self, n: int, params: ProblemParams) -> Geometry:
        return Geometry()

    def build(self, n: int, params: ProblemParams) -> Problem:
        rows = max(1, CELLS_AT_ONCE // self.work(n, params))
        return Problem(self.space(n, params), self.checker(n, params), self.target(n, params), rows_at_once=rows)
