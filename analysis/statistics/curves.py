"""Progress against effort: the share solved, and the best cost."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from ..data.study import IDENTITY, Runs, Study, gather
from .estimates import ALPHA, Estimate, wilson

POINTS = 120


def solved_within(
    runs: Runs, effort: ArrayLike, unit: str = "evaluations", *, configs: Sequence[str] | None = None
) -> pd.DataFrame:
    """The `share` of each configuration's runs solved within each `effort`; NaN beyond where it was observed."""
    study, efforts = Study.of(runs), np.atleast_1d(np.asarray(effort, float))
    indices = study.select(configs)
    samples = study.samples(unit)
    found = np.empty((3, len(indices), len(efforts)))
    for row, index in enumerate(indices):
        curve = samples[index].curve()
        share = np.append(0.0, curve.shares)[curve.efforts.searchsorted(efforts, side="right")]
        share = np.where(efforts <= curve.observed, share, np.nan)
        found[:, row] = wilson(share * curve.runs, curve.runs).exact_where(study.exact[index])
    rows = np.repeat(np.array(indices, int), len(efforts))
    shares = Estimate(*found.reshape(3, -1)).columns("share")
    return pd.DataFrame(study.describe(rows) | {unit: np.tile(efforts, len(indices))} | shares)


def convergence(runs: Runs, traces: pd.DataFrame, *, configs: Sequence[str] | None = None) -> pd.DataFrame:
    """The mean best `cost` of each configuration's traced runs, against evaluations.

    A run that has ended keeps its last cost. A curve begins when every run has costed a board, and stops where the
    configuration was observed to.
    """
    study = Study.of(runs)
    indices = study.select(configs)
    wanted = traces["config"].isin([study.configurations[index].config for index in indices])
    ordered = traces.loc[wanted & (traces["best_cost"] >= 0)].sort_values(["seed", "evaluations"])
    parts = []
    for config, trace in ordered.groupby("config", observed=True):
        index = study.index[config]
        sample = study.samples("evaluations")[index]
        counted = trace.loc[trace["seed"].isin(sample.seed[: np.searchsorted(sample.seed, trace["seed"].max()) + 1])]
        if counted.empty:
            continue
        seeds, spent, costs = (counted[column].to_numpy() for column in ("seed", "evaluations", "best_cost"))
        starts = np.unique(seeds, return_index=True)[1]
        first, last = max(spent[starts].max(), 1), max(min(spent.max(), sample.observed), 1)
        if first > last:
            continue
        grid = np.unique(np.geomspace(first, last, POINTS).round())
        best = [
            np.minimum.accumulate(cost)[np.searchsorted(effort, grid, side="right") - 1]
            for effort, cost in zip(np.split(spent, starts[1:]), np.split(costs, starts[1:]), strict=True)
        ]
        found = {"traced": len(best), "evaluations": grid} | _mean(np.array(best)).columns("cost")
        parts.append(pd.DataFrame(study.describe([index] * len(grid)) | found))
    return gather(parts, [*IDENTITY, "traced", "evaluations", "cost", "cost_low", "cost_high"])


def _mean(costs: np.ndarray) -> Estimate:
    """The mean of each column, with Student's interval."""
    mean, runs = costs.mean(axis=0), len(costs)
    half = special.stdtrit(runs - 1, 1 - ALPHA / 2) * costs.std(axis=0, ddof=1) / np.sqrt(runs) if runs > 1 else np.inf
    return Estimate(mean, np.maximum(mean - half, 0), mean + half)
