"""A user's problem inside a worker, the only place where its function is called."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, NamedTuple

from ....solvers.contract import CostSteps, Geometry, Instance, Problem, ProblemParams, Space
from ....solvers.parameters import Parameter
from ....solvers.problems.steps import measure_steps
from ....solvers.problems.user_cost import is_jitted
from ...errors import BadInput
from ..freezing.data_files import Data, write_data
from ..freezing.program import Program
from ..freezing.signature import ProblemDescription
from .generators import seed_global_generators
from .worker import Host, forks_end_here

TARGET = Parameter("target", float, "default", "takes the place of the target that the function gives", optional=True)
HOW_TO_DECLARE = (
    'declare a data file, or a folder of them, as a keyword whose default is its path: `data=Path("items.csv")`'
)


class Outline(NamedTuple):
    """What planning must know of an instance."""

    space: Space
    target: float | None
    compiled: bool
    """Whether its cost is under `numba.njit`."""

    @classmethod
    def of(cls, problem: Problem) -> "Outline":
        return cls(problem.space, problem.target, compiled=is_jitted(problem.cost))


@dataclass(frozen=True, kw_only=True, eq=False)
class UsersProblem(ProblemDescription, ABC):
    """What a user's problem is on both sides of a worker's pipe."""

    program: Program = field(repr=False)
    data: Data = field(repr=False)
    takes_target: bool
    """Whether `target` is a keyword of the function. If not, a sweep's `target` replaces the one that it returns."""
    cost_name = "cost"
    picture = "values"

    def __hash__(self) -> int:
        return hash((self.name, self.version))

    @abstractmethod
    def outline(self, n: int, params: ProblemParams) -> Outline: ...

    def size(self, params: ProblemParams) -> None:
        return None

    def space(self, n: int, params: ProblemParams) -> Space:
        return self.outline(n, params).space

    def target(self, n: int, params: ProblemParams) -> float | None:
        return self.outline(n, params).target

    def geometry(self, n: int, params: ProblemParams) -> Geometry:
        return Geometry()


@dataclass(frozen=True, kw_only=True, eq=False)
class HostedProblem(UsersProblem):
    host: Host = field(repr=False)

    def objection(self, n: int, params: ProblemParams) -> None:
        """Only instances that planning accepted are sent to be run."""

    def outline(self, n: int, params: ProblemParams) -> Outline:
        return Outline.of(Instance(self, n, params).built)

    def cost_steps(self, n: int, params: ProblemParams) -> CostSteps:
        return measure_steps(Instance(self, n, params).built)

    def build(self, n: int, params: ProblemParams) -> Problem:
        arguments = self.arguments(params) | self._frozen_paths()
        target: Any = TARGET.default if self.takes_target else arguments.pop(TARGET.name)
        number = arguments.get("instance")
        seed_global_generators(number if isinstance(number, int) and number > 0 else 0, n)
        with forks_end_here():
            problem = self.host.subjects[self.program.key](n, **arguments)
        _check(problem, n)
        if target == TARGET.default:
            target = problem.target
        return replace(problem, target=None if target is None else float(target))

    def _frozen_paths(self) -> dict[str, Path]:
        """By keyword, where this worker keeps its copy of each declared file or folder."""
        return {keyword: self.host.folder / keyword / path.name for keyword, path in self.paths.items()}


def hosted(host: Host, instance: Instance) -> Instance:
    """The instance as this worker builds it."""
    if not isinstance(instance.problem, UsersProblem):
        return instance
    write_data(instance.problem.data, host.folder)
    shared = {one.name: getattr(instance.problem, one.name) for one in fields(UsersProblem)}
    return replace(instance, problem=HostedProblem(**shared, host=host))


def _check(problem: Any, n: int) -> None:
    if not isinstance(problem, Problem):
        raise BadInput(f"it returned {problem!r:.60}, and must return Problem(space, cost)")
    if problem.space.n != n:
        raise ValueError(f"its space has {problem.space.n} positions, so n must be {problem.space.n}")
