"""What each swept parameter does to a solver's expected running time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .. import display
from ..data.samples import Sample
from ..data.series import value_order
from ..data.study import Study, gather, statistic
from ..data.totals import Totals
from .compare import STANDINGS, UNSOLVED, standings
from .ranking import source_columns

_PLACE = ["solver", "label", "n", "unit", "machine", "release", "parameter"]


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
    for indices in study.rivals(unit, within_solver=True):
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
    split, samples = grid.split(keys), study.samples(unit)
    if len(split) < 2:
        return pd.DataFrame()
    mixtures = Totals.stack([_mixture([samples[index] for index in indices]) for indices in split.values()])
    columns = {"solver": grid.solver, "label": grid.name, "n": grid.n, "unit": unit, "parameter": ", ".join(keys)}
    columns |= source_columns(study, grid.cells[0][1], unit)
    columns["value"] = pd.Series([values if len(keys) > 1 else values[0] for values in split], dtype=object)
    columns["settings"] = [len(indices) for indices in split.values()]
    columns |= standings(mixtures)[1]
    shares = samples.totals.solved / np.maximum(samples.sizes, 1)
    columns["success_rate"] = [shares[indices].mean() for indices in split.values()]
    return pd.DataFrame(columns)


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
    for _, group in parameter_values(study, unit).groupby(
        ["label", "n", "parameter", "machine", "release"], dropna=False
    ):
        ordered = group.sort_values(["ert", "ert_low"])
        best, worst = ordered.iloc[0], ordered.iloc[-1]
        if best["verdict"] != UNSOLVED:
            names = {"best": display.value(best["value"]), "worst": display.value(worst["value"])}
            rows.append(worst.to_dict() | names)
    effects = pd.DataFrame(rows, columns=[*_PLACE, "best", "worst", "ratio", "ratio_low", "ratio_high", "p_value"])
    return effects.sort_values(["label", "n", "ratio_low"], ascending=[True, True, False], ignore_index=True)
