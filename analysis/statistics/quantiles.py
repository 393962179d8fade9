"""Quantiles of the effort to a solution, over all runs, solved or not."""

from functools import cache

import numpy as np

from ..data.samples import SuccessCurve
from ..data.study import Study
from .estimates import Estimate, quantile_ranks

SHARES = (0.025, 0.1, 0.25, 0.5, 0.75, 0.9, 0.975)
"""Those that the summary and the box plots show."""
ROUNDING = 1e-10


def quantiles(study: Study, unit: str) -> dict[float, Estimate]:
    """For each of SHARES and each configuration, the least effort that solved that share; NaN if it was not reached."""
    if (quantiles, unit) not in study.memory:
        samples = study.samples(unit)
        found = np.full((len(samples), 3, len(SHARES)), np.nan)
        for index in np.flatnonzero(samples.sizes).tolist():
            found[index] = curve_quantiles(samples[index].curve())
        estimates = (Estimate(*ends).exact_where(study.exact) for ends in found.transpose(2, 1, 0))
        study.memory[quantiles, unit] = dict(zip(SHARES, estimates, strict=True))
    return study.memory[quantiles, unit]


def curve_quantiles(curve: SuccessCurve) -> Estimate:
    """At each of SHARES. The interval's ends are order statistics, so it assumes no distribution."""
    wanted = _shares_at_ends(curve.runs)
    places = curve.shares.searchsorted(wanted - ROUNDING)
    value, low, high = np.where(wanted > 0, np.append(curve.efforts, np.inf)[places], 0.0)
    return Estimate(np.where(np.isinf(value), np.nan, value), np.minimum(low, curve.observed), high)


@cache
def _shares_at_ends(runs: int) -> np.ndarray:
    """Three rows: SHARES, and the shares solved at the lower and the upper end of each one's interval."""
    _, low, high = quantile_ranks(runs, np.array(SHARES))
    return np.array([SHARES, low / runs, high / runs])


@cache
def median_ranks(runs: int) -> list[int]:
    """As `quantile_ranks` gives them."""
    return [int(rank) for rank in quantile_ranks(runs, 0.5)]
