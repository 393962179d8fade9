"""What each swept parameter does to a solver's expected running time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .. import display
from ..data.samples import Sample
from ..data.series import value_order
from ..data.study import Study, gather, statistic
from .compare import STANDINGS, UNSOLVED, common_cutoff, standings

_PLACE = ["solver", "label", "n", "unit", "machine", "parameter", "cutoff"]


class SettingsGrid(NamedTuple):
    """One solver's settings at one n, and the configuration that each stands for."""

    solver: str
    name: str
    n: int
    cells: list[tuple[dict[str, Any], int]]

    @property
    def swept(self) -> list[str]:
        return [key for key in self.cells[0][0] if len({settings[key] for settings, _ in self.cells}) > 1]

    def split(self, keys: Sequence[str]) -> dict[tuple[Any, ...], list[int]]:
        """The configurations at each combination of `keys`, balanced: only those settings of the other parameters
        that were run with the fullest set of combinations."""
        by_others = defaultdict(dict)
        for settings, index in self.cells:
            others = tuple(value for key, value in settings.items() if key not in keys)
            by_others[others][tuple(settings[key] for key in keys)] = index
        fullest = max(by_others.values(), key=len)
        complete = [found for found in by_others.values() if found.keys() == fullest.keys()]
        ordered = sorted(fullest, key=lambda values: [value_order(value) for value in values])
        return {values: [found[values] for found in complete] for values in ordered}


def grids(study: Study, unit: str) -> Iterator[SettingsGrid]:
    settings = defaultdict(list)
    for series in study.series:
        for member in series.members:
            settings[study.index[member.config]].append(dict(series.settings))
    for indices in study.rivals(unit, within_solver=True, every_budget=True):
        if len(indices) > 1:
            series, n = study.homes[indices[0]], study.configurations[indices[0]].n
            yield SettingsGrid(
                series.solver, series.name, n, [(each, index) for index in indices for each in settings[index]]
            )


def _mixture(samples: Sequence[Sample], cutoff: float) -> Sample:
    """The mean of the samples on each seed that all have, so that a seed stays one observation."""
    common = samples[0]
    for sample in samples[1:]:
        common = common.take(common.shared(sample)[0])
    effort, solved = np.zeros(len(common)), np.zeros(len(common))
    for sample in samples:
        part = sample.take(sample.shared(common)[0]).cut(cutoff)
        effort += part.effort
        solved += part.solved
    return Sample(common.seed, effort / len(samples), solved / len(samples), cutoff)


def compare_values(study: Study, grid: SettingsGrid, keys: Sequence[str], unit: str) -> pd.DataFrame:
    """A row for each combination of values of `keys`, with the other parameters drawn evenly from their settings."""
    # Cutting every run alike would erase the very difference that a swept budget makes.
    own_budgets = any(key in display.BUDGETS for key in keys)
    if not own_budgets:
        furthest = set(study.furthest(unit))
        grid = grid._replace(cells=[cell for cell in grid.cells if cell[1] in furthest])
    split, samples = grid.split(keys), study.samples(unit)
    cutoff = np.inf if own_budgets else common_cutoff([samples[index] for _, index in grid.cells])
    mixtures = {values: _mixture([samples[index] for index in indices], cutoff) for values, indices in split.items()}
    mixtures = {values: mixture for values, mixture in mixtures.items() if len(mixture)}
    if len(mixtures) < 2:
        return pd.DataFrame()
    machine = study.machines[grid.cells[0][1]] if unit == "seconds" else None
    place = dict(zip(_PLACE, (grid.solver, grid.name, grid.n, unit, machine, ", ".join(keys), cutoff), strict=True))
    values = pd.Series([values if len(keys) > 1 else values[0] for values in mixtures], dtype=object)
    found = {"value": values, "settings": [len(split[values]) for values in mixtures]}
    return pd.DataFrame(place | found | standings(list(mixtures.values()))[1])


@statistic
def parameter_values(study: Study, unit: str = "evaluations") -> pd.DataFrame:
    """For each solver, n and swept parameter, a row for each `value`, compared with the best value as in a ranking.

    A value's ERT is that of drawing the other parameters at random, at every restart, from the `settings` with which
    all values were run.
    """
    parts = [compare_values(study, grid, [key], unit) for grid in grids(study, unit) for key in grid.swept]
    return gather(parts, [*_PLACE, "value", "settings", *STANDINGS])


@statistic
def parameter_effects(study: Study, unit: str = "evaluations") -> pd.DataFrame:
    """For each solver, n and swept parameter: the ERT of the `worst` value over that of the `best`, as `ratio`.

    Within a solver and n, the parameter whose effect is surely largest comes first.
    """
    rows = []
    for _, group in parameter_values(study, unit).groupby(["label", "n", "parameter", "machine"], dropna=False):
        ordered = group.sort_values("rank")
        best, worst = ordered.iloc[0], ordered.iloc[-1]
        if best["verdict"] != UNSOLVED:
            names = {"best": display.value(best["value"]), "worst": display.value(worst["value"])}
            rows.append(worst.to_dict() | names)
    effects = pd.DataFrame(rows, columns=[*_PLACE, "best", "worst", "ratio", "ratio_low", "ratio_high", "p_value"])
    return effects.sort_values(["label", "n", "ratio_low"], ascending=[True, True, False], ignore_index=True)
