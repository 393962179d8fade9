"""The conditions of `--where`. They choose whole configurations: choosing runs by how they ended would bias results."""

import operator
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import PurePath
from typing import Any, NamedTuple

from ...solvers.parameters import Parameter
from ..errors import BadInput, suggest
from ..planning import grammar
from ..planning.operators import operators_in
from ..planning.plan import Configuration
from ..store.identity import problem_values

Where = str | Sequence[str] | Mapping[str, Any]
"""Conditions as they are typed, such as "n=8..20", or a dict of the values that each key may have."""

CONDITION = re.compile(r"(?P<subject>[^=<>!]+)(?P<sign>==?|!=|<=?|>=?)(?P<values>.+)", re.DOTALL)
ORDERS: dict[str, Callable[..., bool]] = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
ANY_PROBLEM = "problem"
"""As in `problem.instance=3`: the parameter of whichever problem has it."""

Fields = dict[str, Any]


class Condition(NamedTuple):
    text: str
    subject: str
    """`KEY`, `SOLVER.KEY` or `PROBLEM.KEY`."""
    sign: str
    values: object


def read_conditions(where: Where, place: str) -> list[Condition]:
    if isinstance(where, Mapping):
        given = {str(key): grammar.listed(raw) for key, raw in where.items()}
        return [Condition(f"{key}={_as_typed(raw)}", key, "=", raw) for key, raw in given.items()]
    conditions = []
    for text in [where] if isinstance(where, str) else where:
        parts = CONDITION.fullmatch(text.strip()) if isinstance(text, str) else None
        if not parts:
            how = "write KEY=VALUES, or use !=, <, <=, > or >=, as in n=8..20 or 'population>=100'"
            raise BadInput(f"{place} {text!r}: {how}")
        conditions.append(Condition(text, parts["subject"], parts["sign"], parts["values"]))
    return conditions


def _as_typed(raw: Any) -> str:
    return ",".join(map(grammar.as_text, raw)) if grammar.is_list(raw) else grammar.as_text(raw)


def failing(condition: Condition, configurations: Sequence[Configuration], place: str) -> set[Configuration]:
    """The configurations that do not meet the condition. One that names a solver or a problem leaves the others be."""
    owner, _, word = condition.subject.rpartition(".")
    rows = _fields_under(owner, configurations, place) if owner else {c: _fields(c) for c in configurations}
    keys = dict.fromkeys(key for row in rows.values() for key in row)
    key = grammar.match_name(word, keys)
    if key is None:
        raise BadInput(f"{place}: there is no key {word.strip()!r}; {suggest(word.strip(), keys)}")
    if not owner and (c := next((c for c in rows if key in c.values and key in c.problem_values), None)):
        raise BadInput(f"{place}: both have a parameter {key!r}; write {c.solver}.{key} or {c.problem}.{key}")

    found = {c: _comparable(row[key]) for c, row in rows.items() if key in row}
    exact = set(found.values())
    spellings = {c: _spellings(c, key, value, exact) for c, value in found.items()}
    parameter, values = _parsed(condition, key, spellings.values(), place)
    sizes = {c.n for c in found}
    wanted = {n: {_comparable(grammar.resolve(value, n, parameter, place)) for value in values} for n in sizes}

    def passes(c: Configuration) -> bool:
        if c not in found:
            return condition.sign == "!="
        if condition.sign in ORDERS:  # `none` is no limit, so it is larger than any number
            return ORDERS[condition.sign](float("inf") if found[c] is None else found[c], *wanted[c.n])
        is_listed = not wanted[c.n].isdisjoint(spellings[c])
        return not is_listed if condition.sign == "!=" else is_listed

    return {c for c in rows if not passes(c)}


def _parsed(condition: Condition, key: str, spellings: Iterable[list[Any]], place: str) -> tuple[Parameter, list[Any]]:
    """The condition's values, read as the kind of value that the configurations have for this key."""
    seen = dict.fromkeys(each for some in spellings for each in some if each is not None)
    kind = next((kind for kind in (str, bool, float) if any(isinstance(value, kind) for value in seen)), None)
    kind = kind or (str if key == "file" else int)  # every configuration may have none
    choices = tuple(map(str, seen)) if kind is str else ()
    parameter = Parameter(key, kind, None, choices=choices, optional="none" not in choices)
    values = grammar.parse(grammar.Given(condition.values, place), parameter)
    if condition.sign in ORDERS and (kind in (str, bool) or len(values) > 1 or values[0] is None):
        raise BadInput(f"{place}: {condition.sign} compares with one number")
    return parameter, values


def _fields_under(owner: str, configurations: Sequence[Configuration], place: str) -> dict[Configuration, Fields]:
    """The configurations of the solver or the problem that is named before the dot, with the keys that it reaches."""
    names = dict.fromkeys(name for c in configurations for name in (c.solver, c.problem))
    name = grammar.match_name(owner, [*names, ANY_PROBLEM])
    if name is None:
        raise BadInput(f"{place}: there is no solver or problem {owner!r} here; {suggest(owner, names)}")
    rows = {}
    for c in configurations:
        if name == c.solver:
            rows[c] = _fields(c)
        elif name in (c.problem, ANY_PROBLEM):
            rows[c] = _fields(c) | {"version": c.problem_version} | problem_values(c)
    return rows


def _fields(c: Configuration) -> Fields:
    identity = {"config": c.id, "problem": c.problem, "problem_version": c.problem_version}
    return identity | {"solver": c.solver, "version": c.version, "n": c.n} | problem_values(c) | c.values


def _spellings(c: Configuration, key: str, value: Any, exact: set[Any]) -> list[Any]:
    """An instance file may be named without its suffixes: `berlin52` for berlin52.tsp.gz.

    A user's operator may be named without its version, unless that name is the `exact` value of another configuration.
    """
    if f"{key}={value}" in operators_in(c.solver, c.values):
        name = value.partition("@")[0]
        return [value] if name in exact else [name, value]
    if key == "file" and value == c.traits.instance_name:
        return [PurePath(value.removesuffix(".gz")).stem, value]
    return [value]


def _comparable(value: Any) -> Any:
    return grammar.without_noise(value) if isinstance(value, float) else value
