"""The record that makes a solver of a kernel, whatever the problem."""

import math
from collections import namedtuple
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..contract import DETERMINISTIC, OWN_COUNT, SEEDED, Batch, BatchResult, Instance, Traits, new_live
from ..native import kernel
from ..parameters import Budget, Parameter, PerQueen, Value
from . import launch
from .run import Run
from .seed_loop import limit

Params = Any
"""A named tuple of a solver's parameters, as numbers: a choice is its position, and `none` is beyond any limit."""

_BUILT_IN_MODULES = __name__.removesuffix("runtime.compiled")


@dataclass(frozen=True, kw_only=True)
class KernelSolver:
    name: str
    search: Callable[[Run, Params, Any], None]
    """A kernel that does one run: `search(run, params, buffers)`."""
    allocate: Callable[[int, Params], Any]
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
    most_evaluations: Callable[[int, Params, Budget], int | None] | None = None
    """Gives the most evaluations that one run can spend under a budget, or None if nothing bounds them."""
    deterministic: bool = False
    """Whether every seed gives the same run, by design."""

    def parameters_for(self, instance: Instance | None) -> tuple[Parameter, ...]:
        return self.parameters

    def objection(self, instance: Instance | None, params: Mapping[str, Value]) -> str | None:
        return f"{self.name} takes queens alone" if instance and instance.problem.name != "queens" else None

    def traits(self, n: int, params: Mapping[str, Value], budget: Budget, instance: Instance | None = None) -> Traits:
        most = self.most_evaluations(n, self._as_numbers(params), budget) if self.most_evaluations else None
        built_in = (self.search.__module__ or "").startswith(_BUILT_IN_MODULES)
        return Traits(
            counts=self.counts if built_in else OWN_COUNT,
            compiled=True,
            most_evaluations=budget.max_evaluations if most is None else int(most),
            seeding=DETERMINISTIC if self.deterministic else SEEDED,
        )

    def prepare(self, n: int, params: Mapping[str, Value], instance: Instance | None = None) -> None:
        launch.prepare(self._bind(n, params), Batch(n, params, Budget(), np.zeros(0, np.int64)))

    def run(self, batch: Batch, live: NDArray[np.int64] | None = None) -> BatchResult:
        return launch.run(self._bind(batch.n, batch.params), batch, new_live() if live is None else live)

    def run_checked(self, batch: Batch, live: NDArray[np.int64] | None = None) -> BatchResult:
        """As `run`, but an index outside an array is a failure, which names the file and line.

        The check covers the batch's first several thousand steps, so give it a small n and a small budget.
        """
        live = new_live() if live is None else live
        found = launch.find_bad_index(self._bind(batch.n, batch.params), batch, live)
        if found is None:
            return self.run(batch, live)
        position, failure = found
        result = self.run(batch._replace(seeds=batch.seeds[:position]), live)
        result.failure, result.boards = result.failure or failure, None
        return result

    def _bind(self, n: int, params: Mapping[str, Value]) -> launch.BoundSearch:
        numbers = self._as_numbers(params)
        return launch.BoundSearch(kernel(self.search), numbers, self.allocate(n, numbers), self.metrics, self.boards)

    def _as_numbers(self, params: Mapping[str, Value]) -> Params:
        record = _params_type(tuple(parameter.name for parameter in self.parameters))
        return record(*(_as_number(parameter, params[parameter.name]) for parameter in self.parameters))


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
