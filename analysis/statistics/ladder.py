"""The effort to reach a ladder of costs, from the traces: what can be said of speed where little is solved."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..data.rivals import common_instances, rival_groups
from ..data.study import IDENTITY, Runs, Study, gather
from ..data.totals import Totals
from .estimates import ert_interval

RUNGS = 10
FINEST = 0.01
"""The last rung but one is this share of the way from the lowest cost up to a typical start."""
POINTS = 120


def ladder_of(study: Study, indices: Sequence[int]) -> np.ndarray:
    """Falling costs for one instance: from a typical start, in shrinking steps, to the least seen, or the target."""
    starts = [trace.costs[0] for index in indices for trace in study.traced(index).started()]
    if not starts:
        return np.zeros(0)
    least = np.nanmin([study.best_costs[study.rows_of(index)].min() for index in indices])
    target = study.configurations[indices[0]].target
    lowest = least if target is None else max(least, target)
    costs = lowest + max(np.median(starts) - lowest, 0) * np.append(np.geomspace(1, FINEST, RUNGS)[1:], 0)
    if all(start.is_integer() for start in [*starts, float(least)]):
        costs = np.floor(costs)
    return np.unique(costs)[::-1]


def effort_to_reach(runs: Runs, traces: pd.DataFrame | None = None, costs: ArrayLike | None = None) -> pd.DataFrame:
    """For each configuration and `cost`: the `share` of its traced runs that got that low, and their `ert` to it.

    The ERT is in evaluations. The default costs are a ladder for each instance, down to the least seen, or its target.
    """
    study, parts = Study.of(runs, traces), []
    for indices in rival_groups(study, "cost"):
        ladder = ladder_of(study, indices) if costs is None else np.atleast_1d(np.asarray(costs, float))
        for index in indices:
            needed, sample = study.traced(index).evaluations_to_reach(ladder), study.samples("evaluations")[index]
            if needed.size:
                reached = np.isfinite(needed)
                spent = np.where(reached, needed, sample.effort[: len(needed), np.newaxis])
                totals = Totals.stack([Totals.of(*rung, sample.bound) for rung in zip(spent.T, reached.T, strict=True)])
                found = {"traced": len(needed), "cost": ladder, "share": reached.mean(axis=0)}
                found |= ert_interval(replace(totals, exact=sample.exact)).columns("ert")
                parts.append(pd.DataFrame(study.describe([index] * len(ladder)) | found))
    return gather(parts, [*IDENTITY, "traced", "cost", "share", "ert", "ert_low", "ert_high"])


def targets_reached(runs: Runs, traces: pd.DataFrame | None = None) -> pd.DataFrame:
    """For each `label` of the overall ranking: the `share` of (instance, cost) pairs that a run reaches within so many
    `evaluations_per_n`. Every instance weighs the same. `budget_per_n` is the median of its longest run on each."""
    study = Study.of(runs, traces)
    needs, longest = defaultdict(list), defaultdict(list)
    for rivals in common_instances(study):
        ladder = ladder_of(study, list(rivals.values()))
        needed = {label: study.traced(index).evaluations_to_reach(ladder) for label, index in rivals.items()}
        if all(each.size for each in needed.values()):
            for label, index in rivals.items():
                n = study.configurations[index].n
                needs[label].append(np.sort(needed[label], axis=None) / n)
                longest[label].append(study.samples("evaluations").greatest[index] / n)
    columns = ["label", "evaluations_per_n", "share", "budget_per_n", "instances"]
    if not needs:
        return pd.DataFrame(columns=columns)
    last = max(1.0, *map(max, longest.values()))
    first = min(last / 10, *(each[0] for found in needs.values() for each in found if each[0] > 0))
    grid, parts = np.geomspace(first, last, POINTS), []
    for label, found in needs.items():
        share = np.mean([each.searchsorted(grid, side="right") / len(each) for each in found], axis=0)
        values = label, grid, share, np.median(longest[label]), len(found)
        parts.append(pd.DataFrame(dict(zip(columns, values, strict=True))))
    return gather(parts, columns)
