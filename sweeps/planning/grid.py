"""One block's points: each of its instances with each setting of its solver, listed or sampled."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ...solvers import Budget, Instance, Parameter, Solver
from ...solvers.parameters import Value
from ..errors import BadInput
from . import grammar, limits
from .blocks import Block
from .idle import idle_parameters
from .instances import Files, Instances, built_in_instances
from .seeds import Seeds, parse_counts, parse_seeds
from .skips import PAIR, VALUES, Skip
from .space import Setting, SettingSpace
from .sweep import Sweep
from .values import Multiples, SweptValues, cannot_be_listed, multiples_in

BUDGETS = (
    Parameter("max_iterations", int, None, low=0, optional=True),
    Parameter("max_evaluations", int, None, low=1, optional=True),
    Parameter("max_seconds", float, None, low=1e-6, high=1e9, optional=True),
)


class GridPoint(NamedTuple):
    instance: Instance
    values: dict[str, Value]
    """The solver's parameters and the budgets, resolved at the instance's n."""
    multiples: Multiples


def grids_of(blocks: Sequence[Block], sample: int | None) -> list["Grid"]:
    files: Files = {}
    return [Grid(Instances(block, sample is not None, files), _parameters_to_read(block), sample) for block in blocks]


def _parameters_to_read(block: Block) -> tuple[Parameter, ...]:
    """A choice that the solver has on some other problem is no typing error: it is read, and skipped where it fails."""
    if any(parameter.choices and parameter.name in block.given for parameter in block.solver.parameters):
        return parameters_across(block.solver, built_in_instances())
    return block.solver.parameters


def parameters_across(solver: Solver, instances: Sequence[Instance]) -> tuple[Parameter, ...]:
    """A solver's parameters, each with every choice that it has on any of these instances."""
    versions = [solver.parameters_for(one) for one in instances if not solver.objection(one, {})]
    widest: dict[str, Parameter] = {}
    for parameter in (parameter for version in versions or [solver.parameters] for parameter in version):
        first = widest.get(parameter.name, parameter)
        widest[parameter.name] = replace(first, choices=tuple(dict.fromkeys(first.choices + parameter.choices)))
    return tuple(widest.values())


class Grid:
    """Its `size` and `runs` are known before it is expanded, so that a sweep past the limits is refused at once.

    In a sample, all the solver's swept parameters are drawn. Sizes, budgets and the problem's values stay listed, so
    that every setting is tried on each; of those, only an interval that cannot be listed is drawn too.
    """

    def __init__(self, instances: Instances, parameters: Sequence[Parameter], sample: int | None) -> None:
        self.instances, self.parameters = instances, parameters
        self.block = block = instances.block
        seeds = block.given.setdefault("seeds", grammar.Given(Sweep.seeds, "seeds"))
        self.counts = parse_counts(seeds)
        self.seeds = Seeds() if self.counts else parse_seeds(seeds)
        self.values, hints = SweptValues(block), getattr(block.solver, "hints", {})
        for parameter in parameters:
            self.values.add(parameter.name, parameter, (lambda axis: axis.varies) if sample else None, hints)
        for budget in BUDGETS:
            self.values.add(budget.name, budget, cannot_be_listed if sample else None, {})
        self.space = SettingSpace(self.values.axes | instances.values.axes, self._idle)
        block.sample = sample if self.space.axes else None
        self.size = len(instances.sizes) * instances.values.size * self.values.size * (block.sample or 1)
        self.runs = sum(self.counts) if self.counts else self.size * len(self.seeds)
        self.on_instance: dict[Instance, Sequence[Parameter] | Skip] = {}

    def points(self, drawn: Sequence[Setting] | None = None) -> Iterator[GridPoint | Skip]:
        """`drawn` are settings of `space`, to use in place of its sample."""
        drawn = self.space.sample(self.block.sample or 1) if drawn is None else drawn
        for of_problem in self.instances.values.combinations():
            for n in self.instances.sizes:
                for sampled in drawn:
                    instance = self.instances.at(n, of_problem | sampled)
                    if isinstance(instance, Skip):
                        yield instance
                    elif isinstance(parameters := self._parameters_on(instance), Skip):
                        yield parameters
                    else:
                        for listed in self.values.combinations():
                            yield self._point(instance, parameters, of_problem | sampled | listed)

    def seeds_for(self, configurations: int) -> list[Seeds]:
        """The seeds of each of the grid's distinct configurations."""
        if not self.counts or not configurations:
            return [self.seeds] * configurations
        if len(self.counts) != configurations:
            raise BadInput(
                f"{self.block.place('seeds')}: there are {len(self.counts):,} counts, one for each configuration, "
                f"but {self.block.solver.name} has {configurations:,}"
            )
        return [Seeds([0, count]) for count in self.counts]

    def _idle(self, sampled: Setting) -> list[str]:
        defaults = {parameter.name: parameter.default for parameter in self.parameters}
        return idle_parameters(self.block.solver.name, defaults | next(self.values.combinations()) | sampled)

    def _parameters_on(self, instance: Instance) -> Sequence[Parameter] | Skip:
        """The solver's parameters and the budgets, with the defaults that they have on this instance."""
        if instance not in self.on_instance:
            solver = self.block.solver
            if reason := solver.objection(instance, {}):
                self.on_instance[instance] = Skip(PAIR, reason, instance.n)
            else:
                unless_given = solver.default_budget if self.block.given.keys().isdisjoint(Budget._fields) else {}
                budgets = [replace(budget, default=unless_given.get(budget.name)) for budget in BUDGETS]
                self.on_instance[instance] = (*solver.parameters_for(instance), *budgets)
        return self.on_instance[instance]

    def _point(self, instance: Instance, parameters: Sequence[Parameter], given: Setting) -> GridPoint | Skip:
        n, place = instance.n, self.block.place
        setting = {parameter.name: given.get(parameter.name, parameter.default) for parameter in parameters}
        values: dict[str, Any] = {}
        for parameter in parameters:
            name, value = parameter.name, setting[parameter.name]
            if fault := grammar.out_of_range(value, n, parameter):
                return Skip(VALUES, f"{name} {fault}", n, place(name))
            if name in given and parameter.choices and value is not None and value not in parameter.choices:
                reason = (
                    f"{name} {value} does not work on {instance.problem.name}; allowed: {grammar.allowed(parameter)}"
                )
                return Skip(VALUES, reason, n, place(name))
            values[name] = grammar.at_size(value, n, parameter)
        for parameter in parameters:
            name, ceiling = parameter.name, parameter.at_most
            if ceiling and None not in (values[name], values[ceiling]) and values[name] > values[ceiling]:
                reason = f"{name} {values[name]} is larger than {ceiling} {values[ceiling]} at n = {n}"
                return Skip(VALUES, reason, n, place(name if name in given else ceiling))
        if isinstance(population := values.get("population"), int):
            what = f"cells (population {population:,} times n = {n:,})"
            limits.refuse_past(limits.POPULATION_CELLS, population * n, what, place("population"))
        without_budgets = {name: value for name, value in values.items() if name not in Budget._fields}
        if reason := self.block.solver.objection(instance, without_budgets):
            return Skip(VALUES, reason, n)
        left_to_problem: Multiples = {
            p.name: "default" for p in parameters if p.follows_problem and p.name not in given
        }
        return GridPoint(instance, values, multiples_in(given | setting) | left_to_problem)
