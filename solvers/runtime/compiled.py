"""The record that makes a solver of a kernel, whatever the problem."""

import math
from abc import ABC, abstractmethod
from collections import namedtuple
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..contract import DETERMINISTIC, OWN_COUNT, SEEDED, Batch, BatchResult, Instance, Traits, new_live
from ..native import kernel
from ..parameters import Budget, Parameter, PerQueen, Value
from . import history, launch
from .run import Run
from .seed_loop import limit

Params = Any
"""A named tuple of a solver's parameters, as numbers: a choice is its position, and `none` is beyond any limit."""

_BUILT_IN_MODULES = __name__.removesuffix("runtime.compiled")


@dataclass(frozen=True, kw_only=True)
class KernelSolver(ABC):
    name: str
    search: Callable[[Run, Params, Any], None]
    """A kernel that does one run: `search(run, params, buffers)`."""
    allocate: Callable[[Any, Params], Any]
    """Makes a batch's buffers: arrays and numbers in named tuples. Each run finds them as the last one left them."""
    boards: Callable[[Any], NDArray[np.integer] | None]
    """Reads the last run's final candidates from the buffers, one in each row."""
    version: str = "1"
    source: str = ""
    iteration: str = "one step"
    parameters: tuple[Parameter, ...] = ()
    default_budget: Mapping[str, int | PerQueen] = field(default_factory=lambda: {"max_iterations": 1_000_000})
    metrics: tuple[str, ...] = ()
    counts: str = OWN_COUNT
    """What one evaluation is. Only a built-in kernel is believed, since nothing checks what a user's kernel counts."""
    most_evaluations: Callable[[Any, Params, Budget], int | None] | None = None
    """Gives the most evaluations that one run can spend under a budget, or None if nothing bounds them."""
    deterministic: bool = False
    """Whether every seed gives the same run, by design."""
    space: str = ""
    """What it searches, if that is known: "integers" or "permutations"."""

    def parameters_for(self, instance: Instance | None) -> tuple[Parameter, ...]:
        return self.parameters

    def traits(self, n: int, params: Mapping[str, Value], budget: Budget, instance: Instance | None = None) -> Traits:
        return self._traits(n, as_numbers(self.parameters, params), budget, instance)

    def prepare(self, n: int, params: Mapping[str, Value], instance: Instance | None = None) -> None:
        launch.prepare(self._bind(n, params, instance), Batch(n, params, Budget(), np.zeros(0, np.int64)))

    def run(self, batch: Batch, live: NDArray[np.int64] | None = None) -> BatchResult:
        bound = self._bind(batch.n, batch.params, batch.instance)
        live = new_live() if live is None else live
        if batch.watched:
            assert batch.instance, "a history is costed by the instance's checker"
            return history.watch(bound, batch, batch.instance, live)
        return launch.run(bound, batch, live)

    def run_checked(self, batch: Batch, live: NDArray[np.int64] | None = None) -> BatchResult:
        """As `run`, but an index outside an array is a failure, which names the file and line.

        The check covers the batch's first several thousand steps, so give it a small n and a small budget.
        """
        live = new_live() if live is None else live
        found = launch.find_bad_index(self._bind(batch.n, batch.params, batch.instance), batch, live)
        if found is None:
            return self.run(batch, live)
        position, failure = found
        result = self.run(batch._replace(seeds=batch.seeds[:position]), live)
        result.failure, result.boards = result.failure or failure, None
        return result

    @abstractmethod
    def _check(self, n: int, params: Mapping[str, Value], instance: Instance | None) -> None:
        """Raise ValueError if this cannot be run."""

    def _bind(self, n: int, params: Mapping[str, Value], instance: Instance | None) -> launch.BoundSearch:
        self._check(n, params, instance)
        return self._bind_to(n, as_numbers(self.parameters, params))

    def _bind_to(self, subject: Any, numbers: Params) -> launch.BoundSearch:
        """`subject` is what `allocate` and `most_evaluations` take first: n, unless a subclass has more to give."""
        buffers = self.allocate(subject, numbers)
        return launch.BoundSearch(kernel(self.search), numbers, buffers, self.metrics, self.boards)

    def _traits(self, subject: Any, numbers: Params, budget: Budget, instance: Instance | None) -> Traits:
        most = self.most_evaluations(subject, numbers, budget) if self.most_evaluations else None
        built_in = (self.search.__module__ or "").startswith(_BUILT_IN_MODULES)
        traits = Traits(
            counts=self.counts if built_in else OWN_COUNT,
            compiled=True,
            most_evaluations=budget.max_evaluations if most is None else int(most),
            seeding=DETERMINISTIC if self.deterministic else SEEDED,
            space=self.space,
        )
        if instance is None:
            return traits
        return replace(
            traits, target=instance.target, cost_name=instance.problem.cost_name, instance_name=instance.name
        )


def as_numbers(parameters: tuple[Parameter, ...], params: Mapping[str, Value]) -> Params:
    record = _params_type(tuple(parameter.name for parameter in parameters))
    return record(*(_as_number(parameter, params[parameter.name]) for parameter in parameters))


@cache
def _params_type(names: tuple[str, ...]) -> Any:
    return namedtuple("Params", names)  # pyright: ignore[reportUntypedNamedTuple]


def _as_number(parameter: Parameter, value: Any) -> int | float:
    if parameter.kind is str:
        if value not in parameter.choices:
            raise ValueError(f"{parameter.name} is {value!r}, which is not among its choices {parameter.choices}")
        return parameter.choices.index(value)
    if parameter.kind is float:
        return math.inf if value is None else float(value)
    return int(limit(value))
