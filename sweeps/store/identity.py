"""How a configuration is written in its rows, read back from them, and related to other configurations."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from ...solvers.contract import Traits
from ..planning.plan import Configuration

FIELDS = ("problem", "problem_version", "problem_params", "solver", "version", "n", "params")
"""The fields of a configuration that its id follows from. Rows and the manifest hold them under the same names."""


def fields_of(c: Configuration) -> dict[str, Any]:
    return {name: getattr(c, name) for name in FIELDS}


def identity_of(c: Configuration) -> dict[str, str]:
    """The text columns that are the same in all of a configuration's rows."""
    texts = {name: value for name, value in fields_of(c).items() if name != "n"}
    return {"config": c.id, **texts, "traits": traits_text(c.traits)}


def problem_values(c: Configuration) -> dict[str, Any]:
    """The problem's parameters as a user knows them: an instance file by its name, and not by its digest."""
    return c.problem_values | ({"file": c.traits.instance_name} if c.traits.instance_name else {})


def from_fields(fields: Mapping[str, Any], traits: Mapping[str, Any]) -> Configuration:
    known = replace(Traits(**traits), multiples=tuple(traits["multiples"]))
    return Configuration(**{name: fields[name] for name in FIELDS}, traits=known)


def configuration_of(row: Mapping[str, Any]) -> Configuration:
    return from_fields(row, json.loads(row["traits"]))


def traits_text(traits: Traits) -> str:
    return json.dumps(vars(traits), sort_keys=True, separators=(",", ":"))


def with_multiples(c: Configuration, ways: Iterable[Mapping[str, float | str]]) -> Configuration:
    """The configuration with these ways of asking for it, each kept once."""
    distinct = {json.dumps(way, sort_keys=True): way for way in ways}
    return replace(c, traits=replace(c.traits, multiples=tuple(distinct.values())))


def updated(earlier: Configuration | None, later: Configuration) -> Configuration:
    """Two records of one configuration as one: the later traits, with the multiples of both."""
    if earlier is None or earlier.traits.multiples == later.traits.multiples:
        return later
    return with_multiples(later, (*earlier.traits.multiples, *later.traits.multiples))


def within_budget(smaller: Configuration, larger: Configuration) -> bool:
    """Whether no budget of `smaller` exceeds that of `larger`."""
    pairs = zip(smaller.budget, larger.budget, strict=True)
    return all(limit is None or (lesser is not None and lesser <= limit) for lesser, limit in pairs)


def search_of(c: Configuration) -> tuple[object, ...]:
    """What is the same for configurations that differ only in budget."""
    return c.instance_key, c.solver, c.version, tuple(c.parameters.items())
