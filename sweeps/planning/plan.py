"""From blocks to configurations: every value resolved and checked, and equal ones made one."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from ...solvers import Budget, Instance, Solver
from ...solvers.contract import DETERMINISTIC, Traits
from ...solvers.parameters import Value
from . import grammar, limits
from .blocks import QUEENS, Block, FindProblem, FindSolver, Overrides, blocks_of, find_built_in, find_built_in_problem
from .grid import Grid, GridPoint, grids_of
from .idle import idle_parameters
from .operators import OperatorLoader, load_operators
from .seeds import FIRST_SEEDS, Seeds, is_auto
from .settings import apply_settings
from .skips import Skip, refuse_if_fatal, skip_note
from .space import Setting
from .sweep import Sweep
from .sweep_wide import precision_of, sample_of
from .values import Multiples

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

    @cached_property
    def parameters(self) -> dict[str, Value]:
        return {key: value for key, value in self.values.items() if key not in Budget._fields}

    @property
    def budget(self) -> Budget:
        values: dict[str, Any] = self.values
        return Budget(*(values[key] for key in Budget._fields))

    @property
    def pair(self) -> str:
        """The solver, and the problem unless that is queens."""
        return self.solver if self.problem == QUEENS else f"{self.solver} on {self.problem}"

    @property
    def settings(self) -> str:
        """The problem's values and then its own, as `--set` takes them, without those that are idle or `none`."""
        file = {"file": self.traits.instance_name} if self.traits.instance_name else {}
        idle = idle_parameters(self.problem, self.problem_values)
        of_problem = {key: value for key, value in (self.problem_values | file).items() if key not in idle}
        values = [*of_problem.items(), *self.parameters.items(), *self.budget._asdict().items()]
        return " ".join(f"{key}={grammar.as_text(value)}" for key, value in values if value is not None)

    def __str__(self) -> str:
        return f"{self.pair} n={self.n} {self.settings}".rstrip()

    def describe(self) -> dict[str, object]:
        """The first columns of any table that has a row per configuration."""
        return {
            "config": self.id,
            "problem": self.problem,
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
    instances: dict[InstanceKey, Instance]
    search: bool = False
    """Whether it is a round of a tuning's search, whose runs stay out of rankings."""
    searches: Sequence[Mapping[str, Any]] = ()
    """If it confirms a tuning's winners, a record of each search."""

    def instance(self, configuration: Configuration) -> Instance:
        return self.instances[configuration.instance_key]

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


def make_plan(
    sweep: Sweep,
    overrides: Overrides | None = None,
    find_solver: FindSolver = find_built_in,
    find_problem: FindProblem = find_built_in_problem,
    operators: OperatorLoader | None = None,
) -> Plan:
    """`plugins.make_own_plan` allows users' code too. Where seeds are `auto`, the plan has the first 100."""
    overrides = overrides or Overrides()
    blocks = blocks_of(sweep, overrides, find_solver, find_problem)
    apply_settings(blocks, overrides)
    if operators:
        load_operators(blocks, sweep.base, operators)
    sample, precision = sample_of(sweep, overrides), precision_of(sweep, overrides, blocks)
    plan = plan_of(sweep, grids_of(blocks, sample), precision)
    if sample and not any(block.sample for block in blocks):
        plan.notes.append("No solver's parameter is swept, so there is nothing to sample.")
    return plan


def plan_of(sweep: Sweep, grids: Sequence[Grid], precision: float | None) -> Plan:
    blocks = [grid.block for grid in grids]
    limits.refuse_past(limits.CONFIGURATIONS, sum(grid.size for grid in grids), "configurations", sweep.origin)
    limits.refuse_past(limits.RUNS, sum(grid.runs for grid in grids), "runs", sweep.origin)

    found = Expansion()
    members = [found.add(grid) for grid in grids]
    refuse_if_fatal(found.skips, [block for block, some in zip(blocks, members, strict=True) if some])
    notes = [skip_note(found.skips)] if found.skips else []
    notes += found.notes
    requests = found.requests()
    sizes_asked = {n for grid in grids if "n" in grid.block.given for n in grid.instances.sizes}
    if sizes_asked and sizes_asked.isdisjoint(c.n for c in requests):
        notes.append("An instance file sets its own n, so the n that was given is not used.")
    named = {c for block, some in zip(blocks, members, strict=True) if not is_auto(block.given["seeds"]) for c in some}
    auto = frozenset(requests.keys() - named)
    kept = [k for k, some in enumerate(members) if some]
    name = str(sweep.name or "").strip() or _name_after(blocks)
    blocks, members = [blocks[k] for k in kept], [members[k] for k in kept]
    return Plan(name, blocks, requests, notes, members, auto, precision, found.instances)


def _name_after(blocks: list[Block]) -> str:
    solvers = "+".join(dict.fromkeys(block.solver.name for block in blocks))
    problems = "+".join(dict.fromkeys(block.problem.name for block in blocks))
    return solvers if problems == QUEENS else f"{solvers}-on-{problems}"


class Expansion:
    """The configurations of some grids.

    One that is asked for several times gets all those seeds, the first label, and a record of each way it was asked.
    """

    def __init__(self) -> None:
        self.seeds: Requests = {}
        self.ways: dict[Configuration, list[Multiples]] = {}
        self.labels: dict[Configuration, str] = {}
        self.solvers: dict[str, Solver] = {}
        self.instances: dict[InstanceKey, Instance] = {}
        self.skips: list[tuple[Block, Skip]] = []
        self.notes: dict[str, None] = {}

    def add(self, grid: Grid, drawn: Sequence[Setting] | None = None) -> list[Configuration]:
        """Returns the grid's distinct configurations, in its order. `drawn` are settings in place of its sample."""
        block, label, distinct = grid.block, grid.block.label, {}
        self.solvers[block.solver.name] = block.solver
        for point in grid.points(drawn):
            if isinstance(point, Skip):
                self.skips.append((block, point))
                continue
            c = _configuration(block.solver, point)
            distinct[c] = None
            self.instances.setdefault(c.instance_key, point.instance)
            if point.multiples not in self.ways.setdefault(c, []):
                self.ways[c].append(point.multiples)
            if label and self.labels.setdefault(c, label) != label:
                self.notes[f"{self.labels[c]!r} and {label!r} share a configuration, which takes the first label."] = (
                    None
                )
        for c, seeds in zip(distinct, grid.seeds_for(len(distinct)), strict=True):
            self.seeds[c] = seeds | self.seeds.get(c, Seeds())
        return list(distinct)

    def requests(self) -> Requests:
        """Each with its traits. A deterministic solver is asked for one seed."""
        requests: Requests = {}
        for c, seeds in self.seeds.items():
            instance = self.instances[c.instance_key]
            traits = replace(
                self.solvers[c.solver].traits(c.n, c.parameters, c.budget, instance),
                multiples=tuple(self.ways[c]),
                label=self.labels.get(c, ""),
                target=instance.target,
                cost_name=instance.problem.cost_name,
                instance_name=instance.name,
            )
            requests[replace(c, traits=traits)] = Seeds.of([seeds.least]) if traits.seeding == DETERMINISTIC else seeds
        return requests


def _configuration(solver: Solver, point: GridPoint) -> Configuration:
    instance = point.instance
    return Configuration(
        solver.name,
        solver.version,
        instance.n,
        canonical(point.values),
        problem=instance.problem.name,
        problem_version=instance.problem.version,
        problem_params=canonical(instance.params),
    )


def canonical(values: Mapping[str, Any]) -> str:
    return json.dumps(values, sort_keys=True, separators=(",", ":"), default=lambda file: file.digest)
