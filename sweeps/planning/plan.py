"""From blocks to configurations: every value resolved and checked, and equal ones made one."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from ...solvers import Budget, Parameter, PerQueen, Solver
from ...solvers.contract import DETERMINISTIC, Traits
from ...solvers.parameters import Value
from ..errors import BadInput
from . import grammar, limits
from .blocks import Block, FindSolver, Overrides, blocks_of, find_built_in
from .grid import BOARD_SIZE as BOARD_SIZE
from .grid import BUDGETS as BUDGETS
from .grid import UNSOLVABLE, Grid, Multiples
from .seeds import FIRST_SEEDS, Seeds, is_auto
from .sweep import Sweep

if TYPE_CHECKING:
    from ...solvers.contract import Instance

PRECISION = Parameter("precision", float, None, low=1e-4, high=0.5, optional=True)
QUEENS = "queens"

InstanceKey = tuple[str, str, int, str]


@dataclass(frozen=True)
class Configuration:
    solver: str
    version: str
    n: int
    params: str
    """Every parameter and budget, as canonical JSON."""
    traits: Traits = field(default=Traits(), compare=False)
    problem: str = QUEENS
    problem_version: str = ""
    problem_params: str = "{}"
    """The problem's parameters, as canonical JSON in which a file is its digest."""

    @cached_property
    def id(self) -> str:
        """On queens it leaves the problem out, so that it matches folders written when there was no other."""
        identity = [self.solver, self.version, self.n, self.params]
        if self.problem != QUEENS:
            identity += [self.problem, self.problem_version, self.problem_params]
        return hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:16]

    @property
    def instance_key(self) -> InstanceKey:
        """Equal for configurations that run on the same instance."""
        return self.problem, self.problem_version, self.n, self.problem_params

    @cached_property
    def problem_values(self) -> dict[str, Value]:
        return json.loads(self.problem_params)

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


@dataclass
class Plan:
    name: str
    blocks: list[Block]
    requests: Requests
    notes: list[str]
    members: list[list[Configuration]]
    """The configurations of each block, in the order of its grid."""
    auto: frozenset[Configuration]
    """The configurations whose seeds were not named, and may be added to."""
    precision: float | None
    instances: dict[InstanceKey, "Instance"] = field(default_factory=dict)

    def instance(self, configuration: Configuration) -> "Instance | None":
        return self.instances.get(configuration.instance_key)

    @cached_property
    def solvers(self) -> dict[str, Solver]:
        return {block.solver.name: block.solver for block in self.blocks}

    def with_counts(self, counts: dict[Configuration, int]) -> Self:
        """The plan with these counts of seeds for some of its `auto` configurations, and blocks that name them."""
        blocks = []
        for block, members in zip(self.blocks, self.members, strict=True):
            if is_auto(block.given["seeds"]):
                named = [str(counts.get(c, FIRST_SEEDS)) for c in members] or [str(FIRST_SEEDS)]
                seeds = grammar.Given("/".join(named) if len(set(named)) > 1 else named[0], "seeds")
                block = replace(block, given=block.given | {"seeds": seeds})
            blocks.append(block)
        requests = {c: Seeds([0, counts[c]]) if c in counts else seeds for c, seeds in self.requests.items()}
        return replace(self, blocks=blocks, requests=requests)


def make_plan(sweep: Sweep, overrides: Overrides | None = None, find_solver: FindSolver = find_built_in) -> Plan:
    """Pass `plugins.find_solver` to allow users' solvers too. Where seeds are `auto`, the plan has the first 100."""
    overrides = overrides or Overrides()
    blocks = blocks_of(sweep, overrides, find_solver)
    grids = [Grid(block) for block in blocks]
    precision = _precision(sweep, overrides, blocks)
    limits.refuse_past(limits.CONFIGURATIONS, sum(grid.size for grid in grids), "configurations", sweep.origin)
    limits.refuse_past(limits.RUNS, sum(grid.runs for grid in grids), "runs", sweep.origin)
    requests, members = _expand(grids)

    skipped = [n for n in UNSOLVABLE if any(n in grid.sizes for grid in grids)]
    unsolvable = f"n = {' and '.join(map(str, skipped))} {'has' if len(skipped) == 1 else 'have'} no solution"
    if not requests:
        raise BadInput(f"{blocks[0].given['n'].place}: {unsolvable}, so nothing is left to run; use 1, or 4 and up")
    name = str(sweep.name or "").strip() or "+".join(dict.fromkeys(block.solver.name for block in blocks))
    notes = [f"{unsolvable}: skipped."] if skipped else []
    named = {c for block, some in zip(blocks, members, strict=True) if not is_auto(block.given["seeds"]) for c in some}
    return Plan(name, blocks, requests, notes, members, frozenset(requests.keys() - named), precision)


def _precision(sweep: Sweep, overrides: Overrides, blocks: list[Block]) -> float | None:
    if overrides.precision is None:
        given = grammar.Given(sweep.precision, f"{sweep.origin}, precision")
    else:
        given = grammar.Given(overrides.precision, "--precision")
    values = grammar.parse(given, PRECISION)
    if len(values) > 1 or isinstance(values[0], PerQueen):
        raise BadInput(f"{given.place}: give one number, such as 0.02 for 2%")
    precision = grammar.resolve(values[0], 1, PRECISION, given.place)
    if precision is None:
        return None
    for block in blocks:
        if not is_auto(block.given["seeds"]):
            raise BadInput(
                f"{given.place} chooses the number of seeds, but {block.given['seeds'].place} names them; "
                "leave one out, or override it with --seeds auto or --precision none"
            )
    return float(precision)


def _expand(grids: list[Grid]) -> tuple[Requests, list[list[Configuration]]]:
    """The seeds of each configuration, and the configurations of each grid.

    A configuration that is asked for several times gets all those seeds, and a record of each way it was asked for.
    """
    asked: Requests = {}
    ways: dict[Configuration, list[Multiples]] = {}
    members = []
    for grid in grids:
        solver, distinct = grid.block.solver, {}
        for n, values, multiples in grid.points():
            params = json.dumps(values, sort_keys=True, separators=(",", ":"))
            c = Configuration(solver.name, solver.version, n, params)
            distinct[c] = None
            if multiples not in ways.setdefault(c, []):
                ways[c].append(multiples)
        members.append(list(distinct))
        for c, seeds in zip(distinct, grid.seeds_for(len(distinct)), strict=True):
            asked[c] = seeds | asked.get(c, Seeds())

    solvers = {grid.block.solver.name: grid.block.solver for grid in grids}
    requests: Requests = {}
    for c, seeds in asked.items():
        traits = replace(solvers[c.solver].traits(c.n, c.parameters, c.budget), multiples=tuple(ways[c]))
        requests[replace(c, traits=traits)] = Seeds.of([seeds.least]) if traits.seeding == DETERMINISTIC else seeds
    return requests, members
