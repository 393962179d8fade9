"""One block's lists of values, parsed and checked, and their product."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

from ...solvers import Budget, Parameter, PerQueen
from ...solvers.parameters import Value
from ..errors import BadInput
from . import grammar, limits
from .blocks import Block
from .seeds import Seeds, parse_counts, parse_seeds
from .sweep import Sweep

BOARD_SIZE = Parameter("n", int, 8, "The board size.", low=1, high=limits.N)
BUDGETS = (
    Parameter("max_iterations", int, None, low=0, optional=True),
    Parameter("max_evaluations", int, None, low=1, optional=True),
    Parameter("max_seconds", float, None, low=1e-6, high=1e9, optional=True),
)
UNSOLVABLE = (2, 3)

Multiples = dict[str, float]
"""The values that were given as multiples of n, with their factors."""


class Grid:
    """Its `size` and `runs` are known before it is expanded, so that a sweep past the limits is refused at once."""

    def __init__(self, block: Block) -> None:
        self.block = block
        self.parameters = (*block.solver.parameters, *BUDGETS)
        seeds = block.given.setdefault("seeds", grammar.Given(Sweep.seeds, "seeds"))
        self.counts = parse_counts(seeds)
        self.seeds = Seeds() if self.counts else parse_seeds(seeds)
        sizes = block.given.setdefault("n", grammar.Given(Sweep.n, "n"))
        self.sizes: list[Any] = [
            grammar.resolve(n, 1, BOARD_SIZE, sizes.place) for n in grammar.parse(sizes, BOARD_SIZE)
        ]
        self.lists = {parameter.name: self._values(parameter) for parameter in self.parameters}
        self.size = len(self.sizes) * math.prod(map(len, self.lists.values()))
        self.runs = sum(self.counts) if self.counts else self.size * len(self.seeds)

    def points(self) -> Iterator[tuple[int, dict[str, Value], Multiples]]:
        """Each size with each combination of values, resolved at that size."""
        for n in self.sizes:
            if n in UNSOLVABLE:
                continue
            resolved = [
                [grammar.resolve(v, n, p, self._place(p.name)) for v in self.lists[p.name]] for p in self.parameters
            ]
            for given, at_n in zip(itertools.product(*self.lists.values()), itertools.product(*resolved), strict=True):
                values = dict(zip(self.lists, at_n, strict=True))
                self._check(n, values)
                multiples = {
                    name: float(value.factor)
                    for name, value in zip(self.lists, given, strict=True)
                    if isinstance(value, PerQueen)
                }
                yield n, values, multiples

    def seeds_for(self, configurations: int) -> list[Seeds]:
        """The seeds of each of the grid's distinct configurations."""
        if not self.counts:
            return [self.seeds] * configurations
        if len(self.counts) != configurations:
            raise BadInput(
                f"{self._place('seeds')}: there are {len(self.counts):,} counts, one for each configuration, "
                f"but {self.block.solver.name} has {configurations:,}"
            )
        return [Seeds([0, count]) for count in self.counts]

    def _values(self, parameter: Parameter) -> list[Value | PerQueen]:
        if parameter.name in self.block.given:
            try:
                return grammar.parse(self.block.given[parameter.name], parameter)
            except BadInput as error:
                hint = self.block.hint(parameter.name)
                raise BadInput(f"{error}\n{hint}" if hint else str(error)) from None
        if parameter.required:
            raise BadInput(f"{self._place(parameter.name)} needs a value; allowed: {grammar.allowed(parameter)}")
        if parameter in BUDGETS and self.block.given.keys().isdisjoint(Budget._fields):
            return [self.block.solver.default_budget.get(parameter.name)]
        return [parameter.default]

    def _place(self, name: str) -> str:
        given = self.block.given.get(name)
        return given.place if given else f"{self.block.solver.name}, {name}"

    def _check(self, n: int, values: dict[str, Any]) -> None:
        for parameter in self.parameters:
            name, ceiling = parameter.name, parameter.at_most
            if ceiling and None not in (values[name], values[ceiling]) and values[name] > values[ceiling]:
                place = self._place(name if name in self.block.given else ceiling)
                raise BadInput(
                    f"{place}: {name} {values[name]} is larger than {ceiling} {values[ceiling]} at n = {n}; "
                    f"allowed for {name}: {grammar.allowed(parameter)}"
                )
        if isinstance(population := values.get("population"), int):
            what = f"cells (population {population:,} times n = {n:,})"
            limits.refuse_past(limits.POPULATION_CELLS, population * n, what, self._place("population"))
