"""`GeneralSolver`: a kernel as a solver of any problem, which works on one walk unless it says otherwise."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..contract import CANDIDATES, CHANGES, Instance, Traits
from ..operators.walk import Walk
from ..parameters import Budget, Parameter, Value
from ..runtime.compiled import Params, as_numbers
from ..runtime.launch import BoundSearch
from .built_in import BuiltInProblem
from .landscape import BuiltInLandscape, Landscape, UserLandscape
from .queens.board_landscape import BoardLandscape
from .queens.definition import is_queens
from .queens.solver import CompiledSolver

NEIGHBOURHOOD = Parameter(
    "neighbourhood", str, "move", "what a move does", choices=("move", "swap", "reverse"), follows_problem=True
)
ANY_N = 8
"""Stands in for n when a question about queens does not depend on it."""


def one_walk(landscape: Landscape, params: Params) -> Any:
    return landscape.new_walk()


def final_candidate(buffers: Any) -> NDArray[np.integer] | None:
    """The genes of buffers that are a Walk, or that have one as `walk`."""
    walk = getattr(buffers, "walk", buffers)
    return walk.genes[np.newaxis] if isinstance(walk, Walk) else None


@dataclass(frozen=True, kw_only=True)
class GeneralSolver(CompiledSolver):
    """Its `allocate` and `most_evaluations` are given a `Landscape` in place of n."""

    allocate: Callable[[Any, Params], Any] = one_walk
    boards: Callable[[Any], NDArray[np.integer] | None] = final_candidate
    swaps: bool = False
    """Whether it works on permutations, by swaps, wherever the problem has them."""
    permutations_only: bool = False
    adapt: Callable[[Landscape], tuple[Parameter, ...]] | None = None
    """Gives its parameters on a landscape, if their names or choices can differ from those on queens."""
    scaled_defaults: Callable[[Landscape], Mapping[str, Value]] | None = None
    """Gives the defaults that depend on the scale of the costs."""
    conflict: Callable[[Mapping[str, Any]], str | None] | None = None
    """Says why some values cannot go together, if they cannot."""

    def parameters_for(self, instance: Instance | None) -> tuple[Parameter, ...]:
        landscape = self._landscape(ANY_N, {}, instance)
        defaults = self.scaled_defaults(landscape) if self.scaled_defaults else {}
        return tuple(replace(p, default=defaults.get(p.name, p.default)) for p in self._parameters_on(landscape))

    def objection(self, instance: Instance | None, params: Mapping[str, Value]) -> str | None:
        landscape = self._landscape(ANY_N, {}, instance)
        name, space = landscape.instance.problem.name, landscape.space
        if self.permutations_only and not landscape.permuted:
            return f"{self.name} takes permutations, and {name} has {space.kind}"
        if not is_queens(instance) and (space.n != landscape.n or space.n < 2 or space.k < 2):
            return f"{self.name} needs n positions, with n and k at least 2; at n = {landscape.n}, {name} has {space}"
        for parameter in self._parameters_on(landscape):
            value = params.get(parameter.name, parameter.default)
            if parameter.choices and value not in parameter.choices:
                return f"on {name}, {self.name}'s {parameter.name} is {' or '.join(parameter.choices)}, not {value}"
        return self.conflict(params) if self.conflict and params else None

    def traits(self, n: int, params: Mapping[str, Value], budget: Budget, instance: Instance | None = None) -> Traits:
        landscape = self._landscape(n, params, instance)
        traits = self._traits(landscape, as_numbers(self._parameters_on(landscape), params), budget, instance)
        counts = CANDIDATES if traits.counts == CHANGES and not landscape.local_moves else traits.counts
        return replace(traits, counts=counts, space=landscape.kind)

    def _bind(self, n: int, params: Mapping[str, Value], instance: Instance | None) -> BoundSearch:
        self._check(n, params, instance)
        landscape = self._landscape(n, params, instance)
        bound = self._bind_to(landscape, as_numbers(self._parameters_on(landscape), params))
        return bound._replace(explain=landscape.explain)

    def _landscape(self, n: int, params: Mapping[str, Value], instance: Instance | None) -> Landscape:
        if instance is None or is_queens(instance):
            landscape = BoardLandscape(instance.n if instance else n)
        elif isinstance(instance.problem, BuiltInProblem):
            landscape = BuiltInLandscape(instance, instance.problem)
        else:
            landscape = UserLandscape(instance)
        if (self.swaps or self.permutations_only) and "swap" in landscape.neighbourhoods:
            landscape.neighbourhood = "swap"
        landscape.neighbourhood = str(params.get(NEIGHBOURHOOD.name, landscape.neighbourhood))
        return landscape

    def _parameters_on(self, landscape: Landscape) -> tuple[Parameter, ...]:
        neighbourhood = replace(NEIGHBOURHOOD, choices=landscape.neighbourhoods, default=landscape.neighbourhood)
        parameters = self.adapt(landscape) if self.adapt else self.parameters
        return tuple(neighbourhood if parameter == NEIGHBOURHOOD else parameter for parameter in parameters)
