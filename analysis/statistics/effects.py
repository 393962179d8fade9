"""What each swept parameter does to a solver's expected running time, or to the best cost that it reaches."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from .. import display
from ..data.samples import Sample
from ..data.study import SOLVED, Runs, Study, gather, statistic
from ..data.totals import Totals
from .compare import STANDINGS, UNSOLVED, Scores, standings
from .quality import COST, COST_STANDINGS, MeanCost, at_equal_effort, cost_standings, own_costs
from .ranking import margin, measure, source_columns
from .settings_grid import MOST_PROBES, SettingsGrid, grids

_PLACE = ["problem", "problem_label", "solver", "label", "n", "unit", "machine", "release", "parameter"]
_VALUES = ("value", "value_low", "value_high")
FEWEST_FOR_SPREAD = 4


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
    # A search drifts towards good values of all parameters at once, so pooling would credit each with the others' work.
    probed = study.is_search and len(keys) == 1
    if probed:
        grid = grid.along(keys[0])
    costs = _comparable_costs(study, grid, keys) if unit == COST else {}
    if unit == COST:
        grid = grid._replace(cells=[cell for cell in grid.cells if cell[1] in costs])
    scattered = len(grid.balanced(keys)) > MOST_PROBES if probed else grid.is_scattered(keys)
    groups = grid.binned(keys) if scattered else grid.balanced(keys)
    if len(groups) < 2:
        return pd.DataFrame()
    first = grid.cells[0][1]
    columns = study.describe([first] * len(groups)) | source_columns(study, first, unit)
    columns |= {"label": grid.name, "unit": unit, "parameter": ", ".join(keys)}
    for place, name in enumerate(_VALUES):
        values = [tuple(each[place] for each in group) if scattered else group for group in groups]
        columns[name] = pd.Series([value if len(keys) > 1 else value[0] for value in values], dtype=object)
    columns["settings"] = [len(indices) for indices in groups.values()]
    if unit == COST:
        pool_costs = _sampled_costs if scattered else _mixed_costs
        means = [pool_costs({index: costs[index] for index in group}) for group in groups.values()]
        columns |= cost_standings(_with_borrowed_spread(means) if probed else means)[1]
        columns["runs"] = [len(mean.seed) for mean in means]
    else:
        pool = _sampled_totals if scattered else _mixture
        totals = [pool([study.samples(unit)[index] for index in group]) for group in groups.values()]
        columns |= standings(Totals.stack(totals))[1]
    shares = study.count(SOLVED) / np.maximum(np.diff(study.edges), 1)
    columns["success_rate"] = [shares[indices].mean() for indices in groups.values()]
    return pd.DataFrame(columns)


def _sampled_totals(samples: Sequence[Sample]) -> Totals:
    """Settings that were drawn at random are themselves a sample, so each one's means are one observation."""
    effort, solved = np.array([(sample.effort.mean(), sample.solved.mean()) for sample in samples]).T
    return replace(Totals.of(effort, solved, np.inf), drift=max(sample.drift for sample in samples))


def _mixed_costs(costs: Mapping[int, Scores]) -> MeanCost:
    return MeanCost.mixture([MeanCost.of(each) for each in costs.values()])


def _sampled_costs(costs: Mapping[int, Scores]) -> MeanCost:
    """As `_sampled_totals`. Indices stand for seeds, so that no two observations are taken for a pair."""
    indices = sorted(costs)
    return MeanCost.of(Scores(np.array(indices), np.array([costs[index].values.mean() for index in indices]), False))


def _with_borrowed_spread(means: Sequence[MeanCost]) -> list[MeanCost]:
    """A probe may have too few runs to show their spread. If its value has no effect, that is the best-run value's."""
    fullest = max(means, key=lambda mean: len(mean.seed))
    count, filled = len(fullest.seed), []
    for place, mean in enumerate(means, 1):
        if len(mean.seed) < FEWEST_FOR_SPREAD <= count:
            unpaired = np.arange(count) - place * count
            mean = mean._replace(seed=unpaired, errors=fullest.errors * np.sqrt(count / len(mean.seed)))
        filled.append(mean)
    return filled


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
    all values were run. Sampled values are grouped into bins, from `value_low` to `value_high`.

    For a tuned solver, the values are those that its search tried with the other parameters held at the leader's.
    """
    swept = [(study, grid) for grid in grids(study, unit)]
    if search := study.search:
        names = {grid.name for _, grid in swept}
        swept += [(search, grid) for grid in grids(search, unit) if grid.name not in names]
    parts = [compare_values(source, grid, [key], unit) for source, grid in swept for key in grid.swept]
    return gather(parts, [*_PLACE, *_VALUES, "settings", *(COST_STANDINGS if unit == COST else STANDINGS)])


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
            shown = display.distinct_values({*group["value_low"], *group["value_high"]})
            ends = {
                name: (shown[row["value_low"]], shown[row["value_high"]])
                for name, row in (("best", best), ("worst", worst))
            }
            rows.append(worst.to_dict() | {name: " to ".join(dict.fromkeys(texts)) for name, texts in ends.items()})
    effect = [margin(unit) + end for end in ("", "_low", "_high")]
    effects = pd.DataFrame(rows, columns=[*_PLACE, "best", "worst", *effect, "p_value"])
    order = ["problem_label", "label", "n", effect[1]]
    return effects.sort_values(order, ascending=[True, True, True, False], ignore_index=True)


def study_of_settings(runs: Runs, solver: str | None = None) -> Study:
    """The runs that show a solver's parameters: those of a tuning's search, unless the others sweep that solver."""
    study = Study.of(runs)
    swept = {grid.name for grid in grids(study, "evaluations")}
    is_swept = solver in swept if solver else bool(swept)
    return study if is_swept else study.search or study
