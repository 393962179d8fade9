"""Follow one setting of a solver across sizes, and name it by what sets it apart."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from .. import display, escape
from .configurations import ConfigurationInfo


@dataclass(frozen=True)
class Multiple:
    """A value that was asked for as a multiple of n."""

    factor: float

    def __str__(self) -> str:
        return "n" if self.factor == 1 else f"{self.factor:.9g}n"


class Series(NamedTuple):
    """One setting of one version of a solver, and its configurations in order of n."""

    solver: str
    name: str
    """The solver, with its version where several are present."""
    settings: Mapping[str, Any]
    setting: str
    """Those of the settings that differ within this version of the solver, as text."""
    members: tuple[ConfigurationInfo, ...]

    @property
    def label(self) -> str:
        return f"{self.name} ({self.setting})" if self.setting else self.name


def value_order(value: object) -> tuple[int, float, str]:
    """Numbers, then multiples of n, then text, then none (no limit)."""
    if isinstance(value, int | float):
        return 0, value, ""
    if isinstance(value, Multiple):
        return 1, value.factor, ""
    return (3, 0, "") if value is None else (2, 0, str(value))


def find_series(configurations: Sequence[ConfigurationInfo]) -> list[Series]:
    """A configuration that was asked for both as `population=32` and as `4n` belongs to two series."""
    families = defaultdict(list)
    for configuration in sorted(configurations, key=lambda each: (each.solver, each.version, each.n, each.config)):
        families[configuration.solver, configuration.version].append(configuration)
    versions = Counter(solver for solver, _ in families)

    series = []
    for (solver, version), family in families.items():
        name = escape.terminal(solver if versions[solver] == 1 else f"{solver} v{version}")
        keys = sorted({key for each in family for key in each.params}, key=lambda key: (key in display.BUDGETS, key))
        members = defaultdict(list)
        for each in family:
            for values in dict.fromkeys(_as_asked(each, keys)):
                members[values].append(each)
        differing = [key for place, key in enumerate(keys) if len({values[place] for values in members}) > 1]
        for values in sorted(members, key=lambda values: [value_order(value) for value in values]):
            settings = dict(zip(keys, values, strict=True))
            setting = ", ".join(f"{escape.terminal(key)}={display.value(settings[key])}" for key in differing)
            series.append(Series(solver, name, settings, setting, tuple(members[values])))
    return series


def _as_asked(configuration: ConfigurationInfo, keys: Sequence[str]) -> Iterator[tuple[Any, ...]]:
    """The values of `keys`, once for each way in which the configuration was asked for."""
    for factors in configuration.traits.get("multiples") or [{}]:
        yield tuple(Multiple(float(factors[key])) if key in factors else configuration.params.get(key) for key in keys)
