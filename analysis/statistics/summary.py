"""A row for each configuration."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from .. import display
from ..data.foreign import OWN_COLUMNS
from ..data.groups import reduce_groups, sum_groups
from ..data.study import SOLVED, STATUSES, UNITS, Study, statistic
from .estimates import Estimate, ert_interval, mean_interval, wilson
from .quantiles import median_ranks, quantiles

QUANTILES = {"q25": 0.25, "median": 0.5, "q75": 0.75, "q90": 0.9}


@statistic
def summarize(study: Study) -> pd.DataFrame:
    """A row for each configuration, with a 95% interval (`_low`, `_high`) on each estimate.

    A quantile that was not reached is NaN. ERT with no success, and an end that has no bound, are infinite.
    """
    described = study.describe(range(len(study.configurations)))
    names = {
        "config": described["config"],
        "problem": described["problem"],
        "solver": described["solver"],
        "version": [each.version for each in study.configurations],
        "n": described["n"],
    }
    runs = np.diff(study.edges)
    results: dict[str, Any] = {
        "label": described["label"],
        "budget": [display.budget(each.params) for each in study.configurations],
        "runs": runs,
        **{status: study.count(code) for code, status in enumerate(STATUSES)},
        "waiting": study.waiting,
    }
    results |= wilson(study.count(SOLVED), runs).exact_where(study.exact).columns("success_rate")
    for unit in UNITS:
        samples = study.samples(unit)
        results |= ert_interval(samples.totals).columns(f"ert_{unit}")
        for name, share in QUANTILES.items():
            results |= quantiles(study, unit)[share].columns(f"{name}_{unit}")
        results |= ert_interval(samples.only_solved().totals).columns(f"mean_solved_{unit}")
        results[f"observed_{unit}"] = np.array([samples[index].observed for index in range(len(samples))], float)
    results |= {
        "counts": [each.counts for each in study.configurations],
        "machine": [source.machine for source in study.timing.sources],
        "release": [source.release for source in study.timing.sources],
        "clock": study.timing.clocks,
        "timed_runs": study.timing.timed_runs,
    }
    results |= {"problem_label": described["problem_label"]} | _costs(study)
    for name in metric_names(study):
        results |= _mean(study, study.in_order(study.runs[name].to_numpy(float))).columns(f"mean_metric_{name}")
    solver_columns = _parameters(
        [each.params for each in study.configurations], {*names, *results}, "param_", display.BUDGETS
    )
    taken = {*names, *results, *solver_columns}
    problem_columns = _parameters([each.problem_params for each in study.configurations], taken, "problem_")
    return pd.DataFrame(names | problem_columns | solver_columns | results)


def metric_names(study: Study) -> list[str]:
    """The numeric columns of the runs that are no stored column and no parameter."""
    keys = {key for each in study.configurations for key in (*each.params, *each.problem_params)}
    known = {*OWN_COLUMNS, *(prefix + key for key in keys for prefix in ("", "param_", "problem_"))}
    return [name for name, kind in study.runs.dtypes.items() if kind == np.float64 and name not in known]


def _mean(study: Study, values: np.ndarray) -> Estimate:
    """For each configuration, over its runs that have a value."""
    known = ~np.isnan(values)
    origin = reduce_groups(np.fmin, values, study.edges, np.nan)  # so that a large mean leaves digits for the spread
    above = np.where(known, values - np.repeat(origin, np.diff(study.edges)), 0.0)
    mean = mean_interval(*(sum_groups(terms, study.edges) for terms in (known, above, above**2)))
    return Estimate(*(origin + end for end in mean)).exact_where(study.exact)


def _costs(study: Study) -> dict[str, Any]:
    """Of the runs' best costs, at each configuration's own budget."""
    medians = np.full((3, len(study.configurations)), np.nan)
    for index in np.flatnonzero(np.diff(study.edges)).tolist():
        costs = np.sort(study.best_costs[study.rows_of(index)])
        medians[:, index] = np.concatenate([[-np.inf], costs, [np.inf]])[median_ranks(len(costs))]
    medians[:, np.isnan(medians[0])] = np.nan
    targets = np.array([each.target for each in study.configurations], float)
    mean, timed = _mean(study, study.best_costs), study.samples("seconds").totals
    return {
        **mean.columns("mean_cost"),
        **Estimate(*medians).exact_where(study.exact).columns("median_cost"),
        "least_cost": reduce_groups(np.fmin, study.best_costs, study.edges, np.nan),
        "gap": mean.value - targets,
        "mean_seconds": timed.effort / np.maximum(timed.runs, 1),
    }


def _parameters(
    settings: Sequence[Mapping[str, Any]], taken: set[str], prefix: str, last: Sequence[str] = ()
) -> dict[str, Any]:
    """A column for each parameter, and for each of `last`; one that is named like another column gets the prefix."""
    keys = sorted({key for each in settings for key in each} - set(last))
    columns = {}
    for key in [*keys, *last]:
        name = key
        while name in taken or (name != key and name in keys):
            name = prefix + name
        values = [each.get(key) for each in settings]
        kinds = {type(value) for value in values if value is not None}
        if kinds in ({int}, {bool}) and all(abs(value or 0) < 2**63 for value in values):
            columns[name] = pd.array(values, dtype="Int64" if kinds == {int} else "boolean")
        else:
            columns[name] = pd.Series(values, dtype=float if kinds <= {int, float} else object)
    return columns
