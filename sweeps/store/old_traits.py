"""The traits of configurations stored in format 1, which kept none."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from ... import solvers
from ...solvers import Budget, Parameter, PerQueen, Solver
from ...solvers.contract import Traits
from ..errors import BadInput
from ..planning import grammar
from ..planning.grid import BUDGETS
from ..planning.instances import SIZE
from ..planning.plan import Configuration
from .identity import with_multiples

AskedBlock = Mapping[str, Any]
"""A block as the manifest has it: `name`, and the text of each value that was given."""
Way = dict[str, float | str]


def with_old_traits(
    configurations: Mapping[str, Configuration], sweeps: Sequence[tuple[Sequence[AskedBlock], Sequence[str]]] = ()
) -> dict[str, Configuration]:
    """`sweeps` has each sweep's blocks, and the ids of the configurations that it asked for."""
    ways: dict[str, list[Way]] = defaultdict(list)
    for blocks, ids in sweeps:
        asked = [configurations[config] for config in ids]
        for block in blocks:
            for c, way in _ways(block, _of_its_solver(block, asked)):
                ways[c.id].append(way)
    return {
        config: with_multiples(replace(c, traits=_solvers_traits(c)), ways[config] or [{}])
        for config, c in configurations.items()
    }


def _built_in(c: Configuration) -> Solver | None:
    solver = solvers.get(c.solver) if c.solver in solvers.NAMES else None
    return solver if solver and solver.version == c.version else None


def _solvers_traits(c: Configuration) -> Traits:
    """A folder never causes a user's code to run, so of a user's solver only the budget is known."""
    solver = _built_in(c)
    return solver.traits(c.n, c.parameters, c.budget) if solver else Traits(most_evaluations=c.budget.max_evaluations)


def _of_its_solver(block: AskedBlock, asked: list[Configuration]) -> list[Configuration]:
    """A block names a user's solver by its file and variable, which usually but not always ends in its name."""
    names = {c.solver for c in asked}
    name = grammar.match_name(block["name"].rpartition(":")[2], names)
    if name:
        return [c for c in asked if c.solver == name]
    return [c for c in asked if c.solver not in solvers.NAMES]


def _ways(block: AskedBlock, candidates: list[Configuration]) -> Iterator[tuple[Configuration, Way]]:
    """Each candidate that the block asked for, once for each combination of the block's values that gives it."""

    @cache
    def listed(key: str, kind: type) -> list[Any]:
        """Empty if the text is not of this kind, and so was meant for another configuration."""
        try:
            return grammar.parse(grammar.Given(block[key], key), Parameter(key, kind, None, optional=True))
        except BadInput:
            return []

    def given(c: Configuration, key: str) -> list[Any]:
        """The values in the block that come to this configuration's value."""
        value = c.values.get(key)
        if isinstance(value, str):
            return [value] if grammar.match_name(value, map(str, listed(key, str))) else []
        if value is None:
            return [None] if None in listed(key, str) else []
        parameter = Parameter(key, type(value), None)
        return [one for one in listed(key, parameter.kind) if grammar.resolve(one, c.n, parameter, key) == value]

    sizes = {grammar.resolve(n, 1, SIZE, "n") for n in listed("n", int)}
    keys = [key for key in block if key not in ("name", "n", "seeds")]
    members = [c for c in candidates if c.n in sizes and all(given(c, key) for key in keys)]
    if not members:
        return
    defaults, left_to_problem = _default_multiples(block, members), _left_to_problem(block, members[0])
    for c in members:
        has_defaults = all(c.values.get(key) == value for key, value in left_to_problem.items())
        if has_defaults and all(_comes_to(factor, c, key) for key, factor in defaults.items()):
            for values in itertools.product(*(given(c, key) for key in keys)):
                pairs = zip(keys, values, strict=True)
                multiples = {key: float(value.factor) for key, value in pairs if isinstance(value, PerQueen)}
                yield c, defaults | multiples | dict.fromkeys(left_to_problem, "default")


def _left_to_problem(block: AskedBlock, c: Configuration) -> dict[str, Any]:
    """The defaults that the block left in place and that would differ on another problem, as they are on queens."""
    solver = _built_in(c)
    parameters = solver.parameters if solver else ()
    return {p.name: p.default for p in parameters if p.follows_problem and p.name not in block}


def _comes_to(factor: float, c: Configuration, key: str) -> bool:
    """Whether the configuration's value is this multiple of n, which may have been rounded down."""
    value = c.values.get(key)
    return isinstance(value, int | float) and abs(factor * c.n - value) < 1


def _default_multiples(block: AskedBlock, members: list[Configuration]) -> dict[str, float]:
    """The factors of the defaults that the block left in place and that are multiples of n."""
    solver = _built_in(members[0])
    if solver:
        defaults: dict[str, Any] = {parameter.name: parameter.default for parameter in solver.parameters}
        if block.keys().isdisjoint(Budget._fields):
            defaults |= {budget.name: solver.default_budget.get(budget.name) for budget in BUDGETS}
        left = {key: value for key, value in defaults.items() if key not in block}
        return {key: float(value.factor) for key, value in left.items() if isinstance(value, PerQueen)}

    # A user's defaults are not stored. But a default that has one value at each n, and not always the same one, can
    # only be a multiple.
    factors: dict[str, float] = {}
    for key in members[0].values.keys() - block.keys():
        points = {(c.n, value) for c in members if isinstance(value := c.values.get(key), int | float)}
        if len({n for n, _ in points}) == len(points) and len({value for _, value in points}) > 1:
            factors[key] = grammar.without_noise(max(value / n for n, value in points))
    return factors
