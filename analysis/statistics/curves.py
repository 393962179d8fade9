"""Progress against effort: the share solved, and the best cost."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..data.study import IDENTITY, Runs, Study, gather
from ..data.traces import TracedRuns
from .estimates import Estimate, mean_interval, wilson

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


def convergence(
    runs: Runs, traces: pd.DataFrame | None = None, *, configs: Sequence[str] | None = None
) -> pd.DataFrame:
    """The mean best `cost` of each configuration's traced runs, against evaluations.

    A run that has ended keeps its last cost. A curve begins when every run has costed a candidate, and stops where the
    configuration was observed to.
    """
    study, parts = Study.of(runs, traces), []
    for index in study.select(configs):
        started = TracedRuns(list(study.traced(index).started()))
        if not started.traces:
            continue
        first = max(1, *(trace.evaluations[0] for trace in started.traces))
        last = max(1, *(trace.evaluations[-1] for trace in started.traces))
        last = min(last, max(1, study.samples("evaluations")[index].observed))
        if first <= last:
            grid = np.unique(np.geomspace(first, last, POINTS).round())
            costs = started.cost_at(grid)
            mean = mean_interval(len(costs), costs.sum(axis=0), np.sum(costs**2, axis=0))
            found = {"traced": len(costs), "evaluations": grid} | mean.exact_where(study.exact[index]).columns("cost")
            parts.append(pd.DataFrame(study.describe([index] * len(grid)) | found))
    return gather(parts, [*IDENTITY, "traced", "evaluations", "cost", "cost_low", "cost_high"])
