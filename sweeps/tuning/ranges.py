"""What is searched when a sweep gives a solver no ranges: those that its parameters declare."""

import math
from collections.abc import Sequence

from ...solvers import Instance, Parameter
from ...solvers.parameters import PerQueen, TimesDefault, Value
from ..planning.blocks import Block
from ..planning.grammar import Given
from ..planning.instances import Files, Instances
from ..planning.space import Axis

LOG_SCALE_SPAN = 100
"""Bounds that are at least this many times apart are searched on a log scale."""
EDGE = 0.1
"""The share of an interval, at either end, that counts as its edge. A search's steps are hardly finer."""


def declare_ranges(blocks: Sequence[Block], files: Files) -> None:
    """If these blocks, which are one solver's on each problem, sweep nothing, give them the declared ranges."""
    solver, given = blocks[0].solver, blocks[0].given
    instances = [one for block in blocks for one in _instances(block, files) if not solver.objection(one, {})]
    versions: dict[str, list[Parameter]] = {}
    for instance in instances:
        for parameter in solver.parameters_for(instance):
            versions.setdefault(parameter.name, []).append(parameter)
    if any(Axis.parse(given[name], found[0]).varies for name, found in versions.items() if name in given):
        return
    for name, found in versions.items():
        if name not in given and len(found) == len(instances) and (values := declared_range(found)):
            for block in blocks:
                block.given[name] = Given(values, f"{solver.name}, {name}")


def _instances(block: Block, files: Files) -> list[Instance]:
    instances = Instances(block, False, files)
    made = [instances.at(n, setting) for setting in instances.values.combinations() for n in instances.sizes]
    return [one for one in made if isinstance(one, Instance)]


def declared_range(versions: Sequence[Parameter]) -> str | list[str] | None:
    """As a sweep would give it, for one parameter as it is on each instance. None if there is nothing to search."""
    first = versions[0]
    if isinstance(first.tuning, TimesDefault):
        defaults = [one.default for one in versions if isinstance(one.default, float)]
        return f"{first.tuning.low * min(defaults):.2g}..{first.tuning.high * max(defaults):.2g}:log"
    if first.tuning:
        return first.tuning
    if first.choices:
        shared = [choice for choice in first.choices if all(choice in one.choices for one in versions)]
        return shared if len(shared) > 1 else None
    if first.kind is bool:
        return "true,false"
    if first.low is None or first.high is None or not 0 < first.high - first.low < math.inf:
        return None
    is_wide = first.low > 0 and first.high >= LOG_SCALE_SPAN * first.low
    return f"{first.low}..{first.high}" + (":log" if is_wide else "")


def edge_of(axis: Axis, value: Value | PerQueen) -> str | None:
    """Whether the value lies at the "lower" or the "upper" end of its axis, unless the parameter itself ends there."""
    numbers = [one for one in axis.landmarks if type(one) is type(value) and one is not None]
    if axis.parameter.kind not in (int, float) or len(numbers) < (2 if axis.intervals else 3):
        return None
    ordered = sorted(numbers, key=lambda one: float(one.factor if isinstance(one, PerQueen) else one))
    for name, end, bound in (("lower", ordered[0], axis.parameter.low), ("upper", ordered[-1], axis.parameter.high)):
        if end != bound and abs(axis.position_of(value) - axis.position_of(end)) <= EDGE / len(axis.pieces):
            return name
    return None
