"""How expected running time grows with n."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .. import display
from ..data.rivals import is_ranked
from ..data.study import Study, statistic
from ..data.totals import Totals
from .estimates import Estimate, ert_interval, log_combination

POWER, EXPONENTIAL, UNDECIDED = "power law", "exponential", "cannot tell"
LEAST_SIZES = 3
MOST_UNEXPLAINED = 0.03
"""The share of the variance of log ERT that a law may leave unexplained, and still be said to fit."""
LEAST_STEEPNESS = 5
"""An exponential is considered only if, at the largest size, it rises as fast as n to this power. A gentler one cannot
be told from a polynomial with a fixed cost of starting."""
COLUMNS = ["problem", "problem_label", "solver", "label", "unit", "budget", "fitted_n", "unsolved_n", "unusable_n"]
COLUMNS += ["exponent", "exponent_low", "exponent_high", "factor", "factor_low", "factor_high", "better", "fits"]


class _Line(NamedTuple):
    slope: Estimate
    direction: np.ndarray
    """The fitted sizes' x, less its mean, as a vector of length 1."""
    fits: bool


def _fit_line(x: np.ndarray, ert: Estimate) -> _Line:
    """Least squares of log ERT on x, over the sizes with a success.

    All sizes weigh the same, so that what is estimated does not depend on how many seeds each had.
    """
    solved = np.isfinite(ert.value)
    centred, logs = x - x[solved].mean(), np.log(ert.value[solved])
    length = np.linalg.norm(centred[solved])
    slope = log_combination(centred[solved] / length**2, ert.take(solved))
    line = logs.mean() + slope.value * centred
    close = np.sum((logs - line[solved]) ** 2) <= MOST_UNEXPLAINED * np.sum((logs - logs.mean()) ** 2)
    # A size that nothing solved still bounds ERT from below, and the line must not pass under that bound.
    above_bounds = np.all(np.exp(line[~solved]) >= ert.low[~solved])
    return _Line(slope, centred[solved] / length, bool(close and above_bounds))


@np.errstate(over="ignore")
def _compare_laws(sizes: np.ndarray, totals: Totals) -> dict[str, Any]:
    solved = totals.solved > 0
    if solved.sum() < LEAST_SIZES:
        return {"better": UNDECIDED, "fits": False}
    ert = ert_interval(totals)
    power, exponential = _fit_line(np.log(sizes), ert), _fit_line(sizes * 1.0, ert)
    # If ERT grows, this contrast is positive just when the power law leaves the smaller sum of squares.
    contrast = log_combination(power.direction - exponential.direction, ert.take(solved))
    is_steep = exponential.slope.value * sizes[solved].max() >= LEAST_STEEPNESS
    if is_steep and contrast.value * power.slope.value < 0:
        closer, name, is_clear = exponential, EXPONENTIAL, contrast.high < 0
    else:  # a larger size that solved nothing may be where growth stops being polynomial
        closer, name, is_clear = power, POWER, contrast.low > 0 and solved[sizes.argmax()]
    is_clear = is_clear and closer.fits and closer.slope.low > 0
    return {
        **power.slope.columns("exponent"),
        **Estimate(*np.exp(exponential.slope)).columns("factor"),
        "better": name if is_clear else UNDECIDED,
        "fits": closer.fits,
    }


@statistic
def fit_growth(study: Study, unit: str = "evaluations") -> pd.DataFrame:
    """For each setting that was run at three or more sizes: ERT as n ** `exponent` against `factor` ** n.

    `fits` says whether the closer law describes the data. `better` names it only if it fits, ERT clearly grows, and it
    is clearly the closer. Sizes outside the fit are listed: `unsolved_n` had no success; `unusable_n` had a single run
    or no effort, or (in seconds) another machine or release. n = 1 is no search, and is unusable too.
    """
    everything, rows = study.samples(unit).totals, []
    for series in study.series:
        indices = [index for index in study.members(series) if is_ranked(study, index, unit)]
        if len(indices) < LEAST_SIZES:
            continue
        sizes = np.array([study.configurations[index].n for index in indices])
        totals = everything.take(indices)
        sources = [study.timing.sources[index] if unit == "seconds" else None for index in indices]
        main_source = max(sources, key=sources.count)
        comparable = np.array([source == main_source for source in sources]) & (sizes > 1)
        unsolved = comparable & (totals.solved == 0)
        usable = comparable & ~unsolved & ((totals.runs > 1) | totals.exact) & (totals.effort > 0)
        rows.append(
            {
                "problem": series.members[0].problem,
                "problem_label": series.problem_label,
                "solver": series.solver,
                "label": series.label,
                "unit": unit,
                "budget": display.budget(series.settings),
                "fitted_n": sizes[usable].tolist(),
                "unsolved_n": sizes[unsolved].tolist(),
                "unusable_n": sizes[~usable & ~unsolved].tolist(),
                **_compare_laws(sizes[usable | unsolved], totals.take(usable | unsolved)),
            }
        )
    return pd.DataFrame(rows, columns=COLUMNS)
