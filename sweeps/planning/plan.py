"""From blocks to configurations: every value resolved and checked, and equal ones made one."""

import hashlib
import itertools
import json
import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from ...solvers import Budget, Parameter, PerQueen, Solver
from ...solvers.contract import DETERMINISTIC, Traits
from ...solvers.parameters import Value
from ..errors import BadInput
from . import grammar, limits
from .blocks import Block, FindSolver, Overrides, blocks_of, find_built_in
from .seeds import Seeds, count_seeds, parse_seeds
from .sweep import Sweep

BOARD_SIZE = Parameter("n", int, 8, "The board size.", low=1, high=limits.N)
BUDGETS = (
    Parameter("max_iterations", int, None, low=0, optional=True),
    Parameter("max_evaluations", int, None, low=1, optional=True),
    Parameter("max_seconds", float, None, low=1e-6, high=1e9, optional=True),
)
UNSOLVABLE = (2, 3)


@dataclass(frozen=True)
class Configuration:
    solver: str
    version: str
    n: int
    params: str
    """Every parameter and budget, as canonical JSON."""
    traits: Traits = field(default=Traits(), compare=False)

    @cached_property
    def id(self) -> str:
        identity = json.dumps([self.solver, self.version, self.n, self.params])
        return hashlib.sha256(identity.encode()).hexdigest()[:16]

    @cached_property
    def values(self) -> dict[str, Value]:
        return json.loads(self.params)

    @property
    def parameters(self) -> dict[str, Value]:
        return {key: value for key, value in self.values.items() if key not in Budget._fields}

    @property
    def budget(self) -> Budget:
        values: dict[str, Any] = self.values
        return Budget(*(values[key] for key in Budget._fields))

    @property
    def settings(self) -> str:
        """Its values as `--set` takes them, without those that are `none`."""
        values = self.parameters | self.budget._asdict()
        return " ".join(f"{key}={grammar.as_text(value)}" for key, value in values.items() if value is not None)

    def __str__(self) -> str:
        return f"{self.solver} n={self.n} {self.settings}".rstrip()

    def describe(self) -> dict[str, object]:
        """The first columns of any table that has a row per configuration."""
        return {
            "config": self.id,
            "solver": self.solver,
            "version": self.version,
            "n": self.n,
            "settings": self.settings,
        }


Requests = dict[Configuration, Seeds]
Multiples = dict[str, float]
"""The values that were given as multiples of n, with their factors."""


@dataclass
class Plan:
    name: str
    blocks: list[Block]
    requests: Requests
    notes: list[str]

    @cached_property
    def solvers(self) -> dict[str, Solver]:
        return {block.solver.name: block.solver for block in self.blocks}


def make_plan(sweep: Sweep, overrides: Overrides | None = None, find_solver: FindSolver = find_built_in) -> Plan:
    """Pass `plugins.find_solver` to allow users' solvers too."""
    blocks = blocks_of(sweep, overrides or Overrides(), find_solver)
    grids = [Grid(block) for block in blocks]
    limits.refuse_past(limits.CONFIGURATIONS, sum(grid.size for grid in grids), "configurations", sweep.origin)
    limits.refuse_past(limits.RUNS, sum(grid.size * count_seeds(grid.seeds) for grid in grids), "runs", sweep.origin)

    requests = _requests(grids)
    skipped = [n for n in UNSOLVABLE if any(n in grid.sizes for grid in grids)]
    unsolvable = f"n = {' and '.join(map(str, skipped))} {'has' if len(skipped) == 1 else 'have'} no solution"
    if not requests:
        raise BadInput(f"{blocks[0].given['n'].place}: {unsolvable}, so nothing is left to run; use 1, or 4 and up")
    name = str(sweep.name or "").strip() or "+".join(dict.fromkeys(block.solver.name for block in blocks))
    return Plan(name, blocks, requests, [f"{unsolvable}: skipped."] if skipped else [])


def _requests(grids: list["Grid"]) -> Requests:
    """A configuration that is asked for several times gets all those seeds, and a record of each way it was asked."""
    asked: Requests = {}
    ways: dict[Configuration, list[Multiples]] = {}
    for grid in grids:
        seeds = Seeds.spanning(grid.seeds)
        for configuration, multiples in grid.configurations():
            asked[configuration] = seeds | asked.get(configuration, Seeds())
            if multiples not in ways.setdefault(configuration, []):
                ways[configuration].append(multiples)

    solvers = {grid.block.solver.name: grid.block.solver for grid in grids}
    requests: Requests = {}
    for c, seeds in asked.items():
        traits = replace(solvers[c.solver].traits(c.n, c.parameters, c.budget), multiples=tuple(ways[c]))
        requests[replace(c, traits=traits)] = Seeds.of([seeds.least]) if traits.seeding == DETERMINISTIC else seeds
    return requests


class Grid:
    """One block's lists, parsed; its configurations are their product."""

    def __init__(self, block: Block) -> None:
        self.block = block
        self.parameters = (*block.solver.parameters, *BUDGETS)
        self.seeds = parse_seeds(block.given.get("seeds", grammar.Given(Sweep.seeds, "seeds")))
        sizes = block.given.setdefault("n", grammar.Given(Sweep.n, "n"))
        self.sizes: list[Any] = [
            grammar.resolve(n, 1, BOARD_SIZE, sizes.place) for n in grammar.parse(sizes, BOARD_SIZE)
        ]
        self.lists = {parameter.name: self._values(parameter) for parameter in self.parameters}
        self.size = len(self.sizes) * math.prod(map(len, self.lists.values()))

    def _values(self, parameter: Parameter) -> list[Value | PerQueen]:
        if parameter.name in self.block.given:
            return grammar.parse(self.block.given[parameter.name], parameter)
        if parameter.required:
            raise BadInput(f"{self._place(parameter.name)} needs a value; allowed: {grammar.allowed(parameter)}")
        if parameter in BUDGETS and self.block.given.keys().isdisjoint(Budget._fields):
            return [self.block.solver.default_budget.get(parameter.name)]
        return [parameter.default]

    def _place(self, name: str) -> str:
        given = self.block.given.get(name)
        return given.place if given else f"{self.block.solver.name}, {name}"

    def configurations(self) -> Iterator[tuple[Configuration, Multiples]]:
        solver = self.block.solver
        for n in self.sizes:
            if n in UNSOLVABLE:
                continue
            resolved = [
                [grammar.resolve(v, n, p, self._place(p.name)) for v in self.lists[p.name]] for p in self.parameters
            ]
            for given, at_n in zip(itertools.product(*self.lists.values()), itertools.product(*resolved), strict=True):
                values = dict(zip(self.lists, at_n, strict=True))
                self._check(n, values)
                params = json.dumps(values, sort_keys=True, separators=(",", ":"))
                multiples = {
                    name: float(value.factor)
                    for name, value in zip(self.lists, given, strict=True)
                    if isinstance(value, PerQueen)
                }
                yield Configuration(solver.name, solver.version, n, params), multiples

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
