"""Estimates and their confidence intervals. Nothing is resampled. Every function takes numbers or arrays alike."""

from typing import NamedTuple

import numpy as np
from scipy import special

from ..data.totals import Numbers, Totals
from .ert_bounds import ert_bound

ALPHA = 0.05
SUFFICIENT_BUDGETS = 30
"""Until its runs together have spent about this many budgets, one unseen long run keeps an ERT's interval wide."""


class Estimate(NamedTuple):
    value: Numbers
    low: Numbers
    high: Numbers

    def columns(self, name: str) -> dict[str, Numbers]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}

    def take(self, index: Numbers) -> "Estimate":
        return Estimate(*(numbers[index] for numbers in self))

    def exact_where(self, exact: Numbers) -> "Estimate":
        """With no doubt left about the values that are `exact`."""
        return Estimate(self.value, np.where(exact, self.value, self.low), np.where(exact, self.value, self.high))


def normal_score(alpha: Numbers) -> Numbers:
    """How many standard errors a two-sided interval reaches to each side: 1.96 for an alpha of 0.05."""
    return -special.ndtri(alpha / 2)


@np.errstate(all="ignore")
def wilson(successes: Numbers, trials: Numbers, alpha: float = ALPHA) -> Estimate:
    """A share, with Wilson's score interval."""
    share = np.divide(successes, trials)
    weight = np.divide(normal_score(alpha) ** 2, trials)
    centre = (share + weight / 2) / (1 + weight)
    half = np.sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
    return Estimate(share, np.where(share == 0, 0.0, centre - half)[()], np.where(share == 1, 1.0, centre + half)[()])


@np.errstate(all="ignore")
def student_interval(mean: Numbers, variance: Numbers, freedom: Numbers, alpha: float = ALPHA) -> Estimate:
    """From the variance of the mean itself. With no degree of freedom there is no bound."""
    half = np.where(freedom > 0, -special.stdtrit(freedom, alpha / 2) * np.sqrt(variance), np.inf)[()]
    return Estimate(mean, mean - half, mean + half)


@np.errstate(all="ignore")
def mean_interval(count: Numbers, total: Numbers, squares: Numbers) -> Estimate:
    """A mean with Student's interval, from the number of values, their sum and the sum of their squares."""
    mean = np.divide(total, count)
    return student_interval(mean, np.maximum(squares - mean * total, 0) / (count - 1) / count, count - 1)


def quantile_ranks(runs: Numbers, share: Numbers) -> Estimate:
    """The ranks, from 1, of a quantile and of its interval's ends. Ranks 0 and `runs + 1` mean no bound."""

    def rank_below(share: Numbers) -> Numbers:
        bounded = (1 - share) ** runs < ALPHA / 2
        return np.where(bounded, np.ceil(special.bdtrik(ALPHA / 2, runs, share)), 0).astype(np.int64)

    rank = np.ceil(np.round(runs * share, 6)).astype(np.int64)
    return Estimate(rank, rank_below(share), runs + 1 - rank_below(1 - share))


def ert_interval(totals: Totals, alpha: float = ALPHA) -> Estimate:
    """The expected running time and its interval. With no success it is infinite, and has only a lower bound."""
    return ert_within(totals, normal_score(alpha))


def ert_within(totals: Totals, score: Numbers) -> Estimate:
    """As `ert_interval`, for an interval that reaches `score` standard errors to each side."""
    return Estimate(totals.ert, ert_bound(totals, score, upper=False), ert_bound(totals, score, upper=True))


@np.errstate(all="ignore")
def log_combination(weights: np.ndarray, estimates: Estimate) -> Estimate:
    """The sum of `weights` times the logs of positive, independent estimates.

    Each estimate's distance to the end of its interval that moves the sum down, or up, is added in quadrature.
    """
    logs = np.log(estimates.value)
    below, above = weights * (logs - np.log(estimates.low)), weights * (np.log(estimates.high) - logs)
    down, up = np.where(weights > 0, below, -above), np.where(weights > 0, above, -below)
    value = float(weights @ logs)
    return Estimate(value, value - np.linalg.norm(down[weights != 0]), value + np.linalg.norm(up[weights != 0]))
