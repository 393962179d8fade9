"""How expected running time grows with the board size."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from .. import display
from ..data.study import Study, statistic
from .estimates import ALPHA, Estimate, Totals, ert_interval

POWER, EXPONENTIAL, UNDECIDED = "power law", "exponential", "cannot tell"
LEAST_SIZES = 3
COLUMNS = ["solver", "label", "unit", "budget", "fitted_n", "unsolved_n", "unusable_n", "exponent", "exponent_low"]
COLUMNS += ["exponent_high", "factor", "factor_low", "factor_high", "better", "fits"]


class _Line(NamedTuple):
    slope: Estimate
    misfit: float  # chi-squared
    fits: bool
    doubt: float  # the squared number of standard errors that makes a difference clear


def _fit_line(x: np.ndarray, totals: Totals, usable: np.ndarray) -> _Line:
    """Weighted least squares of log ERT on x. Where the points scatter more than their errors explain, the scatter
    sets the interval."""
    shape, scale = totals.take(usable).gamma()
    y, error = np.log(scale) - special.digamma(shape), np.sqrt(special.polygamma(1, shape))
    (slope, intercept), covariance = np.polyfit(x[usable], y, 1, w=1 / error, cov="unscaled")
    misfit, freedom = np.sum(((y - slope * x[usable] - intercept) / error) ** 2), len(y) - 2

    # A size that nothing solved still bounds ERT from below, and counts against a line that passes under that bound.
    unsolved = totals.solved == 0
    predicted = slope * x[unsolved] + intercept
    under = predicted < np.log(np.maximum(ert_interval(totals).low[unsolved], 1e-300))
    misfit += 2 * np.sum(totals.effort[unsolved][under] / np.exp(predicted[under]))

    fits = bool(special.chdtrc(freedom + under.sum(), misfit) >= ALPHA)
    if fits:
        doubt = special.stdtrit(np.sum(totals.freedom[usable]), ALPHA / 2) ** 2
    else:
        doubt = special.stdtrit(freedom, ALPHA / 2) ** 2 * misfit / freedom
    half = np.sqrt(doubt * covariance[0, 0])
    return _Line(Estimate(slope, slope - half, slope + half), misfit, fits, doubt)


@np.errstate(over="ignore")
def _compare_laws(sizes: np.ndarray, totals: Totals, usable: np.ndarray) -> dict[str, Any]:
    if usable.sum() < LEAST_SIZES:
        return {"better": UNDECIDED, "fits": False}
    power, exponential = _fit_line(np.log(sizes), totals, usable), _fit_line(sizes * 1.0, totals, usable)
    closer, name = (power, POWER) if power.misfit < exponential.misfit else (exponential, EXPONENTIAL)
    return {
        **power.slope.columns("exponent"),
        **Estimate(*np.exp(exponential.slope)).columns("factor"),
        "better": name if abs(power.misfit - exponential.misfit) > closer.doubt else UNDECIDED,
        "fits": closer.fits,
    }


@statistic
def fit_growth(study: Study, unit: str = "evaluations") -> pd.DataFrame:
    """For each setting that was run at three or more sizes: ERT as n ** `exponent` against `factor` ** n.

    `better` names the law that is clearly closer, and `fits` says whether the closer one explains the data within their
    sampling error. Sizes outside the fit are listed: `unsolved_n` had no success; `unusable_n` had a single run or no
    effort, or (in seconds) another machine. n = 1 is no search, and is unusable too.
    """
    everything, rows = study.samples(unit).totals, []
    for series in study.series:
        indices = study.members(series)
        if len(indices) < LEAST_SIZES:
            continue
        sizes = np.array([study.configurations[index].n for index in indices])
        totals = everything.take(indices)
        machines = [study.machines[index] if unit == "seconds" else "" for index in indices]
        comparable = (np.array(machines) == max(machines, key=machines.count)) & (sizes > 1)
        unsolved = comparable & (totals.solved == 0)
        usable = comparable & ~unsolved & (totals.runs > 1) & (totals.effort > 0)
        rows.append(
            {
                "solver": series.solver,
                "label": series.label,
                "unit": unit,
                "budget": display.budget(series.settings),
                "fitted_n": sizes[usable].tolist(),
                "unsolved_n": sizes[unsolved].tolist(),
                "unusable_n": sizes[~usable & ~unsolved].tolist(),
                **_compare_laws(sizes[comparable], totals.take(comparable), usable[comparable]),
            }
        )
    return pd.DataFrame(rows, columns=COLUMNS)
