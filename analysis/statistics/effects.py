"""What each swept parameter does to a solver's expected running time, or to the best cost that it reaches."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .. import display
from ..data.rivals import rival_groups
from ..data.samples import Sample
from ..data.series import value_order
from ..data.study import SOLVED, Study, gather, statistic
from ..data.totals import Totals
from .compare import STANDINGS, UNSOLVED, Scores, standings
from .quality import COST, COST_STANDINGS, MeanCost, at_equal_effort, cost_standings, own_costs
from .ranking import margin, measure, source_columns

_PLACE = ["problem", "problem_label", "solver", "label", "n", "unit", "machine", "release", "parameter"]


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
        """The configurations at each combination of values of `keys`.

        So that a missing cell cannot pass for an effect, only those settings of the other parameters are used that
        were run with every combination.
        """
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
    for indices in rival_groups(study, unit, within_solver=True):
        if len(indices) > 1:
            series, n = study.homes[indices[0]], study.configurations[indices[0]].n
            yield SettingsGrid(
                series.solver, series.name, n, [(each, index) for index in indices for each in settings[index]]
            )


def _mixture(samples: Sequence[Sample]) -> Totals:
    """The totals of drawing one of the samples at random for each run, whatever their numbers of seeds.

    Runs on one seed may be alike, so a seed stays one observation: the weighted sum of the samples that have it.
    """
    if len(samples) == 1:
        return samples[0].totals
    weights = 1 / np.array([len(sample) for sample in samples])
    weights /= weights.sum()
    _, places = np.unique(np.concatenate([sample.seed for sample in samples]), return_inverse=True)
    run_weights = np.repeat(weights, [len(sample) for sample in samples])
    effort = np.bincount(places, run_weights * np.concatenate([sample.effort for sample in samples]))
    solved = np.bincount(places, run_weights * np.concatenate([sample.solved for sample in samples]))
    totals = Totals.of(effort, solved, weights @ [sample.bound for sample in samples])
    return replace(totals, exact=all(each.exact for each in samples), drift=max(each.drift for each in samples))


def compare_values(study: Study, grid: SettingsGrid, keys: Sequence[str], unit: str) -> pd.DataFrame:
    """A row for each combination of values of `keys`, with the other parameters drawn evenly from their settings."""
    costs = _comparable_costs(study, grid, keys) if unit == COST else {}
    if unit == COST:
        grid = grid._replace(cells=[cell for cell in grid.cells if cell[1] in costs])
    split = grid.split(keys) if grid.cells else {}
    if len(split) < 2:
        return pd.DataFrame()
    first = grid.cells[0][1]
    columns = study.describe([first] * len(split)) | source_columns(study, first, unit)
    columns |= {"label": grid.name, "unit": unit, "parameter": ", ".join(keys)}
    columns["value"] = pd.Series([values if len(keys) > 1 else values[0] for values in split], dtype=object)
    columns["settings"] = [len(indices) for indices in split.values()]
    if unit == COST:
        mixtures = [MeanCost.mixture([MeanCost.of(costs[index]) for index in indices]) for indices in split.values()]
        columns |= cost_standings(mixtures)[1]
    else:
        totals = [_mixture([study.samples(unit)[index] for index in indices]) for indices in split.values()]
        columns |= standings(Totals.stack(totals))[1]
    shares = study.count(SOLVED) / np.maximum(np.diff(study.edges), 1)
    columns["success_rate"] = [shares[indices].mean() for indices in split.values()]
    return pd.DataFrame(columns)


def _comparable_costs(study: Study, grid: SettingsGrid, keys: Sequence[str]) -> dict[int, Scores]:
    """By index, at equal effort; but a swept budget is the very difference to be measured, so it is not evened out."""
    groups = at_equal_effort(study, sorted({index for _, index in grid.cells}))
    if any(key in display.BUDGETS for key in keys):
        return {index: own_costs(study, index) for group in groups for index in group.costs}
    return max((group.costs for group in groups), key=len, default={})


@statistic
def parameter_values(study: Study, unit: str = "evaluations") -> pd.DataFrame:
    """For each solver, n and swept parameter, a row for each `value`, compared with the best value as in a ranking.

    A value's ERT is that of drawing the other parameters at random, at every restart, from the `settings` with which
    all values were run.
    """
    parts = [compare_values(study, grid, [key], unit) for grid in grids(study, unit) for key in grid.swept]
    return gather(parts, [*_PLACE, "value", "settings", *(COST_STANDINGS if unit == COST else STANDINGS)])


@statistic
def parameter_effects(study: Study, unit: str = "evaluations") -> pd.DataFrame:
    """For each solver, n and swept parameter: the ERT of the `worst` value over that of the `best`, as `ratio`.

    With the unit "cost" it is the `difference` of their mean best costs.

    Within a solver and n, the parameter whose effect is surely largest comes first.
    """
    rows, keys = [], ["problem_label", "label", "n", "parameter", "machine", "release"]
    for _, group in parameter_values(study, unit).groupby(keys, dropna=False, sort=False):
        ordered = group.sort_values([measure(unit), f"{measure(unit)}_low"])
        best, worst = ordered.iloc[0], ordered.iloc[-1]
        if best["verdict"] != UNSOLVED:
            shown = display.distinct_values(group["value"].tolist())
            rows.append(worst.to_dict() | {"best": shown[best["value"]], "worst": shown[worst["value"]]})
    effect = [margin(unit) + end for end in ("", "_low", "_high")]
    effects = pd.DataFrame(rows, columns=[*_PLACE, "best", "worst", *effect, "p_value"])
    order = ["problem_label", "label", "n", effect[1]]
    return effects.sort_values(order, ascending=[True, True, True, False], ignore_index=True)
