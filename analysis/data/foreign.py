"""Runs from a CSV export or from another tool, given the columns that a study needs."""

import json
from typing import Any

import numpy as np
import pandas as pd

from .configurations import DESCRIBING_COLUMNS

LEAST_COLUMNS = ("solver", "n", "seed", "evaluations")
"""With `solved` or `status`, these are enough."""
OF_A_RUN = {"seed", "status", "solved", "iterations", "evaluations", "restarts", "best_cost", "seconds", "cpu_seconds"}
OF_A_RUN |= {"machine", "release", "solution", "waiting"}
OWN_COLUMNS = {*DESCRIBING_COLUMNS, *OF_A_RUN, "traits", "problem", "problem_version", "problem_params"}
"""Any other column of a frame of runs is a parameter or a metric."""
TRUTHS = {"true": True, "1": True, "1.0": True, "yes": True, "false": False, "0": False, "0.0": False, "no": False}


def completed(runs: pd.DataFrame) -> pd.DataFrame:
    """An unsolved run with no status is taken to have reached its budget. A unit that is missing is NaN."""
    absent = [column for column in LEAST_COLUMNS if column not in runs]
    if "status" not in runs and "solved" not in runs:
        absent.append("solved")
    if absent:
        raise ValueError(f"the runs lack the columns {', '.join(absent)}")
    if empty := [column for column in LEAST_COLUMNS if np.any(runs[column].isna())]:
        raise ValueError(f"some runs have no {empty[0]}; an unsolved run needs the evaluations that it spent too")
    defaults = {"version": "", "machine": "", "iterations": np.nan, "seconds": np.nan}
    runs = runs.assign(**{name: value for name, value in defaults.items() if name not in runs})
    if "status" not in runs:
        runs = runs.assign(status=np.where(_truths(runs["solved"]), "solved", "capped"))
    if "config" not in runs:
        keys = [name for name in ("problem", "problem_params", "solver", "version", "n", "params") if name in runs]
        runs = runs.assign(config=runs.groupby(keys, observed=True, dropna=False).ngroup().astype(str))
    return runs if "params" in runs else runs.assign(params=_params(runs))


def _truths(column: Any) -> np.ndarray:
    truths = column.astype(str).str.strip().str.lower().map(TRUTHS)
    if truths.isna().any():
        raise ValueError(f"`solved` is {column[truths.isna()].iloc[0]!r} for some run; it must be true or false")
    return truths.to_numpy(bool)


def _params(runs: pd.DataFrame) -> pd.Series:
    """As JSON, from the further columns that have one value in each configuration, as an export's parameters do."""
    groups = runs.groupby("config", observed=True)
    further = [name for name in runs.columns if name not in OWN_COLUMNS]
    names = [name for name in further if np.all(groups[name].nunique(dropna=False) <= 1)]
    firsts = runs.drop_duplicates("config").set_index("config").loc[:, names].convert_dtypes().astype(object)
    rows = firsts.where(firsts.notna(), None).to_dict("index")
    return runs.loc[:, "config"].map(lambda config: json.dumps(rows.get(config, {}), default=str))
