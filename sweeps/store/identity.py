"""How a configuration is written in its rows, read back from them, and related to other configurations."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from ...solvers.contract import Traits
from ..planning.plan import Configuration

PROBLEM = "queens"


def identity_of(c: Configuration) -> dict[str, str]:
    """The text columns that are the same in all of a configuration's rows."""
    return {
        "config": c.id,
        "problem": PROBLEM,
        "solver": c.solver,
        "version": c.version,
        "params": c.params,
        "traits": traits_text(c.traits),
    }


def configuration_of(row: Mapping[str, Any]) -> Configuration:
    traits = read_traits(json.loads(row["traits"]))
    return Configuration(row["solver"], row["version"], row["n"], row["params"], traits)


def traits_text(traits: Traits) -> str:
    return json.dumps(vars(traits), sort_keys=True, separators=(",", ":"))


def read_traits(fields: Mapping[str, Any]) -> Traits:
    return replace(Traits(**fields), multiples=tuple(fields["multiples"]))


def with_multiples(c: Configuration, ways: Iterable[Mapping[str, float]]) -> Configuration:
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
    return c.solver, c.version, c.n, tuple(c.parameters.items())
