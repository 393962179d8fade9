"""Follow one setting of a solver across board sizes, and name it by what sets it apart."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

from .. import display, escape


@dataclass(frozen=True)
class Multiple:
    """A value that is proportional to the board size."""

    factor: float

    def __str__(self) -> str:
        return "n" if self.factor == 1 else f"{self.factor:.9g}n"


class ConfigurationInfo(NamedTuple):
    config: str
    solver: str
    version: str
    n: int
    params: Mapping[str, Any]
    traits: Mapping[str, Any] | None = None


class Series(NamedTuple):
    """One setting of one version of a solver, and its configurations in order of n."""

    solver: str
    name: str  # the solver, with its version where several are present
    settings: Mapping[str, Any]
    setting: str  # the settings that differ within this version of the solver
    members: tuple[ConfigurationInfo, ...]

    @property
    def label(self) -> str:
        return f"{self.name} ({self.setting})" if self.setting else self.name


Rules = tuple[Any, ...]  # a value or a Multiple for each parameter


def value_order(value: object) -> tuple[int, float, str]:
    """Numbers, then multiples of n, then text, then none (no limit)."""
    if isinstance(value, int | float):
        return 0, value, ""
    if isinstance(value, Multiple):
        return 1, value.factor, ""
    return (3, 0, "") if value is None else (2, 0, str(value))


def find_series(configurations: Sequence[ConfigurationInfo]) -> list[Series]:
    """The series that together hold every configuration; one configuration may belong to several."""
    families = defaultdict(list)
    for configuration in sorted(configurations, key=lambda each: (each.solver, each.version, each.n, each.config)):
        families[configuration.solver, configuration.version].append(configuration)
    versions = Counter(solver for solver, _ in families)

    series = []
    for (solver, version), family in families.items():
        name = escape.terminal(solver if versions[solver] == 1 else f"{solver} v{version}")
        keys = sorted({key for each in family for key in each.params}, key=lambda key: (key in display.BUDGETS, key))
        cover = _cover(family, keys)
        differing = [key for place, key in enumerate(keys) if len({rules[place] for rules in cover}) > 1]
        for rules in sorted(cover, key=lambda rules: [value_order(rule) for rule in rules]):
            settings = dict(zip(keys, rules, strict=True))
            setting = ", ".join(f"{escape.terminal(key)}={display.value(settings[key])}" for key in differing)
            series.append(Series(solver, name, settings, setting, tuple(cover[rules])))
    return series


def _multiple(value: object, n: int) -> Multiple | None:
    if isinstance(value, int | float) and not isinstance(value, bool) and value > 0:
        return Multiple(float(f"{value / n:.9g}"))
    return None


def _multiples(family: Sequence[ConfigurationInfo], key: str) -> set[Multiple]:
    """The multiples of n that a parameter takes at several sizes; none if it has the same values at every size."""
    values = defaultdict(set)
    for each in family:
        values[each.n].add(each.params.get(key))
    if len({frozenset(found) for found in values.values()}) == 1:
        return set()
    seen = Counter(_multiple(value, n) for n, found in values.items() for value in found)
    return {multiple for multiple, sizes in seen.items() if multiple and sizes > 1}


def _cover(family: Sequence[ConfigurationInfo], keys: Sequence[str]) -> dict[Rules, list[ConfigurationInfo]]:
    """Few, long series that hold the whole family. Where constants explain it as well as multiples do, they win."""
    multiples = {key: _multiples(family, key) for key in keys}

    def readings(each: ConfigurationInfo, key: str) -> list[Any]:
        value = each.params.get(key)
        multiple = _multiple(value, each.n) if multiples[key] else None
        return [value, multiple] if multiple in multiples[key] else [value]

    candidates = defaultdict(list)
    for each in family:
        for rules in product(*(readings(each, key) for key in keys)):
            candidates[rules].append(each)

    def preference(rules: Rules) -> tuple[int, int]:
        return -len(candidates[rules]), sum(isinstance(rule, Multiple) for rule in rules)

    cover, held = {}, Counter()
    for rules in sorted(candidates, key=preference):
        members = candidates[rules]
        if len(members) > 1 and not all(held[each.config] for each in members):
            cover[rules] = members
            held.update(each.config for each in members)
    for rules in reversed(list(cover)):
        if all(held[each.config] > 1 for each in cover[rules]):
            held.subtract(each.config for each in cover.pop(rules))

    # A setting that was run at one size only is read as the longer series are.
    in_use = {pair for rules in cover for pair in zip(keys, rules, strict=True)}
    for each in family:
        if not held[each.config]:
            rules = tuple(max(readings(each, key), key=lambda rule: (key, rule) in in_use) for key in keys)
            cover.setdefault(rules, []).append(each)
    return cover
