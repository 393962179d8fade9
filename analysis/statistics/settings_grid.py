"""One solver's settings on one instance, grouped by the values of some of its parameters."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..data.rivals import rival_groups
from ..data.series import Multiple, value_order
from ..data.study import Study

FEWEST_SCATTERED = 8
"""With fewer settings that form no grid, nothing can be said of any one parameter."""
LEAST_BALANCED = 0.2
"""Settings are scattered if less than this share of them can be compared with all else equal."""
MOST_BINS, FEWEST_IN_BIN = 5, 4
MOST_PROBES = 12
"""If a search tried more values of one parameter with all else equal, they are put in bins."""

Groups = dict[tuple[Any, ...], list[int]]
"""The indices of the configurations at each combination of values."""


class Bin(NamedTuple):
    """Neighbouring values of a sampled parameter."""

    middle: Any
    low: Any
    high: Any


class SettingsGrid(NamedTuple):
    solver: str
    name: str
    n: int
    cells: list[tuple[dict[str, Any], int]]
    """Each setting, and the index of its configuration."""

    @property
    def swept(self) -> list[str]:
        return [key for key in self.cells[0][0] if len({settings[key] for settings, _ in self.cells}) > 1]

    def balanced(self, keys: Sequence[str]) -> Groups:
        """So that a missing cell cannot pass for an effect, only those settings of the other parameters are used that
        were run with every combination of values of `keys`."""
        by_others = defaultdict(dict)
        for settings, index in self.cells:
            others = tuple(value for key, value in settings.items() if key not in keys)
            by_others[others][tuple(settings[key] for key in keys)] = index
        fullest = max(by_others.values(), key=len, default={})
        complete = [found for found in by_others.values() if found.keys() == fullest.keys()]
        ordered = sorted(fullest, key=lambda values: [value_order(value) for value in values])
        return {values: [found[values] for found in complete] for values in ordered}

    def along(self, key: str) -> "SettingsGrid":
        """Only the settings that `balanced` compares. In a search, they are the probes of that parameter."""
        kept = {index for indices in self.balanced([key]).values() for index in indices}
        return self._replace(cells=[cell for cell in self.cells if cell[1] in kept])

    def is_scattered(self, keys: Sequence[str]) -> bool:
        """As sampled and tuned settings are, which seldom differ in just one parameter."""
        groups = self.balanced(keys)
        compared = sum(map(len, groups.values())) if len(groups) > 1 else 0
        return len(self.cells) >= FEWEST_SCATTERED and compared < LEAST_BALANCED * len(self.cells)

    def binned(self, keys: Sequence[str]) -> Groups:
        """Every setting, by the `Bin` of its value of each of `keys`."""
        count = int(np.clip((len(self.cells) / FEWEST_IN_BIN) ** (1 / len(keys)), 2, MOST_BINS))
        bins = {key: _bins([settings[key] for settings, _ in self.cells], count) for key in keys}
        groups = defaultdict(list)
        for settings, index in self.cells:
            groups[tuple(bins[key][settings[key]] for key in keys)].append(index)
        return dict(sorted(groups.items(), key=lambda group: [value_order(each.middle) for each in group[0]]))


def _bins(values: Sequence[Any], count: int) -> dict[Any, Bin]:
    """Numbers go into `count` bins that hold about equally many settings. Any other value has a bin to itself."""
    bins = {value: Bin(value, value, value) for value in values}
    for kinds in ((int, float), (Multiple,)):
        ordered = sorted((value for value in values if type(value) in kinds), key=value_order)
        places = {value: place * count // len(ordered) for place, value in enumerate(ordered)}
        for number in range(count) if len(places) > count else ():
            if members := [value for value in ordered if places[value] == number]:
                bins |= dict.fromkeys(members, Bin(members[len(members) // 2], members[0], members[-1]))
    return bins


def grids(study: Study, unit: str) -> Iterator[SettingsGrid]:
    settings = defaultdict(list)
    for series in study.series:
        for member in series.members:
            settings[study.index[member.config]].append(dict(series.settings))
    for indices in rival_groups(study, unit, within_solver=True):
        if len(indices) > 1:
            series, n = study.homes[indices[0]], study.configurations[indices[0]].n
            cells = [(each, index) for index in indices for each in settings[index]]
            yield SettingsGrid(series.solver, series.name, n, cells)
