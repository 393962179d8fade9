"""What our runs show of the quantity that a published value is about."""

import json
import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from ..statistics.estimates import ALPHA, Estimate
from .values import PublishedValue

EFFORTS = ("iterations", "evaluations", "restarts", "climbs", "seconds")
"""Quantities that a budget cuts short."""
CUT_SHORT = ("capped", "timeout", "failed")


class Observed(NamedTuple):
    """Each array has an entry for each run that the published value is about."""

    values: np.ndarray
    cut: np.ndarray
    """Whether the budget ended the run, so that its value is only a lower bound."""
    solved: np.ndarray

    @staticmethod
    def of(runs: pd.DataFrame, published: PublishedValue) -> "Observed":
        values = _column(runs, published.quantity)
        chosen = ~np.isnan(values)
        cut = np.zeros(len(runs), bool)
        if published.among != "all":
            chosen &= (runs["status"] == published.among).to_numpy()
        elif published.quantity in EFFORTS:
            cut = runs["status"].isin(CUT_SHORT).to_numpy()
        return Observed(values[chosen], cut[chosen], runs["solved"].to_numpy(bool)[chosen])


def share_of(counted: np.ndarray) -> Estimate:
    """The share of runs that count, with Clopper and Pearson's interval: Wilson's is too narrow for small counts."""
    yes, no = int(counted.sum()), int(len(counted) - counted.sum())
    low = special.betaincinv(yes, no + 1, ALPHA / 2) if yes else 0.0
    high = special.betaincinv(yes + 1, no, 1 - ALPHA / 2) if no else 1.0
    return Estimate(yes / len(counted), low, high)


def _column(runs: pd.DataFrame, quantity: str) -> np.ndarray:
    if quantity == "climbs":
        return runs["restarts"].to_numpy(float) + 1
    if quantity == "seconds":  # processor time wherever it was stored, since a busy machine does not stretch it
        return runs["cpu_seconds"].fillna(runs["seconds"]).to_numpy(float)
    return runs[quantity].to_numpy(float, na_value=np.nan)


def _traits(runs: pd.DataFrame) -> dict[str, Any]:
    return json.loads(runs["traits"].iloc[0])


def is_deterministic(runs: pd.DataFrame) -> bool:
    """Whether this configuration's solver ignores its seed, so that its one run is the whole truth."""
    return _traits(runs).get("seeding") == "deterministic"


def most_effort(runs: pd.DataFrame, quantity: str) -> float:
    """The most that a run of this configuration can spend, or infinity.

    A budget that is set in another unit is converted at the pace of these runs.
    """
    spent = _column(runs, quantity)
    budgets = {
        "iterations": runs["max_iterations"].iloc[0],
        "evaluations": _traits(runs).get("most_evaluations"),
        "seconds": runs["max_seconds"].iloc[0],
    }
    limits = {unit: float(limit) for unit, limit in budgets.items() if pd.notna(limit) and _column(runs, unit).any()}
    converted = [limit * spent.sum() / _column(runs, unit).sum() for unit, limit in limits.items()]
    return max(limits.get(quantity, min(converted, default=math.inf)), spent.max())
