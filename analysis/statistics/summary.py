"""A row for each configuration."""

from typing import Any

import numpy as np
import pandas as pd

from .. import display
from ..data.study import SOLVED, STATUSES, UNITS, Study, statistic
from .estimates import ert_interval, wilson
from .quantiles import quantiles

QUANTILES = {"q25": 0.25, "median": 0.5, "q75": 0.75, "q90": 0.9}


@statistic
def summarize(study: Study) -> pd.DataFrame:
    """A row for each configuration, with a 95% interval (`_low`, `_high`) on each estimate.

    A quantile that was not reached is NaN. ERT with no success, and an end that has no bound, are infinite.
    """
    described = study.describe(range(len(study.configurations)))
    names = {
        "config": described["config"],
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
    return pd.DataFrame(names | _parameters(study, taken={*names, *results}) | results)


def _parameters(study: Study, taken: set[str]) -> dict[str, Any]:
    """A column for each parameter and budget; one that is named like another column gets the prefix `param_`."""
    keys = sorted({key for each in study.configurations for key in each.params} - set(display.BUDGETS))
    columns = {}
    for key in [*keys, *display.BUDGETS]:
        name = key
        while name in taken or (name != key and name in keys):
            name = f"param_{name}"
        values = [each.params.get(key) for each in study.configurations]
        kinds = {type(value) for value in values if value is not None}
        if kinds in ({int}, {bool}) and all(abs(value or 0) < 2**63 for value in values):
            columns[name] = pd.array(values, dtype="Int64" if kinds == {int} else "boolean")
        else:
            columns[name] = pd.Series(values, dtype=float if kinds <= {int, float} else object)
    return columns


def idle_notes(study: Study) -> list[str]:
    return []
