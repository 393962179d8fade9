"""Follow one setting of a solver on one setting of a problem across sizes, and name each by what sets it apart."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from .. import display, escape
from .configurations import ConfigurationInfo

DEFAULT = "default"
"""Stands for a value that was left to follow the problem."""

Settings = tuple[tuple[str, Any], ...]


@dataclass(frozen=True)
class Multiple:
    """A value that was asked for as a multiple of n."""

    factor: float

    def __str__(self) -> str:
        return "n" if self.factor == 1 else f"{self.factor:.9g}n"


class Series(NamedTuple):
    """One setting of one version of a solver, on one setting of a problem, and its configurations in order of n."""

    solver: str
    name: str
    """The block's label, or else the solver, with its version where several are present."""
    settings: Mapping[str, Any]
    setting: str
    """Those of the settings that differ under this name, as text."""
    problem_label: str
    """The problem, with those of its parameters that differ. With an n, it names an instance."""
    members: tuple[ConfigurationInfo, ...]

    @property
    def label(self) -> str:
        return _labelled(self.name, self.setting)


def value_order(value: object) -> tuple[int, float, str]:
    """Numbers, then multiples of n, then text, then none (no limit)."""
    if isinstance(value, int | float):
        return 0, value, ""
    if isinstance(value, Multiple):
        return 1, value.factor, ""
    return (3, 0, "") if value is None else (2, 0, str(value))


def find_series(configurations: Sequence[ConfigurationInfo]) -> list[Series]:
    """A configuration that was asked for both as `population=32` and as `4n` belongs to two series."""
    ordered = sorted(configurations, key=lambda each: (each.problem, each.solver, each.version, each.n, each.config))
    problem_labels, problem_order = _problem_labels(ordered)
    series = []
    for name, family in _families(ordered, _solver_identity).items():
        fixed_defaults = _fixed_defaults(family)
        asked = {each.config: _solver_settings(each, fixed_defaults) for each in family}
        texts = _differences({settings for ways in asked.values() for settings in ways})
        members = defaultdict(list)
        for each in family:
            for problem_label in problem_labels[each.config]:
                for settings in asked[each.config]:
                    members[settings, problem_label].append(each)
        for settings, problem_label in sorted(members, key=lambda key: _settings_order(key[0])):
            found = tuple(members[settings, problem_label])
            series.append(Series(found[0].solver, name, dict(settings), texts[settings], problem_label, found))
    return sorted(series, key=lambda each: (problem_order[each.problem_label], each.solver, each.name))


def _labelled(name: str, setting: str) -> str:
    return f"{name} ({setting})" if setting else name


def _settings_order(settings: Settings) -> list[tuple[int, float, str]]:
    return [value_order(value) for _, value in settings]


def _solver_identity(each: ConfigurationInfo) -> tuple[str, str]:
    label = each.traits.get("label")
    return (label, f"{each.solver} v{each.version}") if label else (each.solver, f"v{each.version}")


def _families(
    configurations: Iterable[ConfigurationInfo], identity: Callable[[ConfigurationInfo], tuple[str, str]]
) -> dict[str, list[ConfigurationInfo]]:
    """By name. `identity` gives a name, and what to add to it if two families would otherwise share it."""
    families = defaultdict(list)
    for each in configurations:
        families[identity(each)].append(each)
    uses = Counter(name for name, _ in families)
    return {
        escape.terminal(name if uses[name] == 1 else f"{name} {detail}"): family
        for (name, detail), family in families.items()
    }


def _ways_asked(each: ConfigurationInfo) -> list[Mapping[str, Any]]:
    return each.traits.get("multiples") or [{}]


def _fixed_defaults(family: Sequence[ConfigurationInfo]) -> set[str]:
    """The parameters whose default follows the problem, but comes to one value throughout, which can then be shown."""
    values = defaultdict(set)
    for each in family:
        for key in {key for factors in _ways_asked(each) for key, factor in factors.items() if factor == DEFAULT}:
            values[key].add(each.params.get(key))
    return {key for key, found in values.items() if len(found) == 1}


def _solver_settings(each: ConfigurationInfo, fixed_defaults: set[str]) -> list[Settings]:
    def as_asked(key: str, factor: float | str | None) -> Any:
        if factor == DEFAULT and key not in fixed_defaults:
            return DEFAULT
        return Multiple(float(factor)) if isinstance(factor, int | float) else each.params[key]

    keys = sorted(each.params, key=lambda key: (key in display.BUDGETS, key))
    ways = (tuple((key, as_asked(key, factors.get(key))) for key in keys) for factors in _ways_asked(each))
    return list(dict.fromkeys(ways))


def _problem_settings(each: ConfigurationInfo) -> list[Settings]:
    def as_asked(key: str, factor: float | str | None) -> Any:
        return Multiple(float(factor)) if isinstance(factor, int | float) else each.problem_params[key]

    keys = sorted(each.problem_params)
    ways = (tuple((key, as_asked(key, factors.get(f"problem.{key}"))) for key in keys) for factors in _ways_asked(each))
    return list(dict.fromkeys(ways))


def _problem_labels(configurations: Sequence[ConfigurationInfo]) -> tuple[dict[str, list[str]], dict[str, int]]:
    """Each configuration's labels of its problem, and each label's place in order."""
    labels, order = {}, {}
    for name, family in _families(configurations, _problem_identity).items():
        asked = {each.config: _problem_settings(each) for each in family}
        texts = _differences({settings for ways in asked.values() for settings in ways})
        labels |= {config: [_labelled(name, texts[settings]) for settings in ways] for config, ways in asked.items()}
        for settings in sorted(texts, key=_settings_order):
            order[_labelled(name, texts[settings])] = len(order)
    return labels, order


def _problem_identity(each: ConfigurationInfo) -> tuple[str, str]:
    if file_name := each.traits.get("instance_name"):
        return f"{each.problem} {file_name}", str(each.problem_params.get("file"))[:8]
    return each.problem, f"v{each.problem_version}"


def _differences(all_settings: set[Settings]) -> dict[Settings, str]:
    """For each, as text, the values in which some of them differ."""
    values = defaultdict(set)
    for settings in all_settings:
        for key, value in settings:
            values[key].add(value)
    shown = {key: display.distinct_values(found) for key, found in values.items() if len(found) > 1}
    return {
        settings: ", ".join(f"{escape.terminal(key)}={shown[key][value]}" for key, value in settings if key in shown)
        for settings in all_settings
    }
