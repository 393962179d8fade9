"""Closed-form estimates and their intervals. Every function takes scalars or arrays alike."""

from typing import Any, NamedTuple

import numpy as np
from scipy import special

ALPHA = 0.05
# The gamma already allows for a mean that rests on a few long runs. Fewer degrees of freedom would allow for them
# twice, and one run that the operating system had paused would hide any difference.
LEAST_FREEDOM = 10
VAST = 1e4  # an end of a ratio's interval that is this many times off its centre is no bound

Numbers = Any  # a number, or an array with one for each sample


class Estimate(NamedTuple):
    value: Numbers
    low: Numbers
    high: Numbers

    def columns(self, name: str) -> dict[str, Numbers]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


@np.errstate(all="ignore")
def wilson(successes: Numbers, trials: Numbers, alpha: float = ALPHA) -> Estimate:
    """A share, with Wilson's score interval."""
    share = np.divide(successes, trials)
    weight = np.divide(special.ndtri(alpha / 2) ** 2, trials)
    centre = (share + weight / 2) / (1 + weight)
    half = np.sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
    return Estimate(share, np.where(share == 0, 0.0, centre - half)[()], np.where(share == 1, 1.0, centre + half)[()])


def quantile_ranks(runs: Numbers, share: Numbers) -> Estimate:
    """The ranks, from 1, of a quantile and of its interval's ends. Ranks 0 and `runs + 1` mean no bound."""

    def rank_below(share: Numbers) -> Numbers:
        bounded = (1 - share) ** runs < ALPHA / 2
        return np.where(bounded, np.ceil(special.bdtrik(ALPHA / 2, runs, share)), 0).astype(np.int64)

    rank = np.ceil(np.round(runs * share, 6)).astype(np.int64)
    return Estimate(rank, rank_below(share), runs + 1 - rank_below(1 - share))


class Totals(NamedTuple):
    """The sums over a sample's runs that its expected running time (ERT) and that interval need."""

    runs: Numbers
    solved: Numbers
    effort: Numbers
    solved_squares: Numbers
    effort_squares: Numbers
    solved_effort: Numbers
    fourth_powers: Numbers  # of the efforts' deviations from their mean

    def take(self, index: Numbers) -> "Totals":
        return Totals(*(np.asarray(column)[index] for column in self))

    @property
    @np.errstate(all="ignore")
    def ert(self) -> Numbers:
        unsolved = np.where(self.runs > 0, np.inf, np.nan)
        return np.where(self.solved > 0, np.divide(self.effort, self.solved), unsolved)[()]

    @property
    @np.errstate(all="ignore")
    def residual(self) -> Numbers:
        """The sum of squares of effort - ERT * solved."""
        return self.effort_squares - 2 * self.ert * self.solved_effort + self.ert**2 * self.solved_squares

    @property
    @np.errstate(all="ignore")
    def relative_variance(self) -> Numbers:
        """The variance of ERT over its square, by the delta method."""
        measured = self.residual / np.square(self.effort) * np.divide(self.runs, self.runs - 1)
        # Identical runs do not prove that the next is the same: allow for one that differs by its own size.
        return np.where(self.residual > 1e-13 * self.effort_squares, measured, 1 / np.square(self.runs * 1.0))

    @property
    @np.errstate(all="ignore")
    def freedom(self) -> Numbers:
        """Satterthwaite's degrees of freedom of that variance: few where a few long runs dominate it."""
        squares = self.effort_squares - np.square(self.effort) / self.runs
        matched = 2 * np.square(self.residual) / (self.fourth_powers - np.square(squares) / self.runs)
        freedom = np.minimum(self.runs - 1, np.where(matched > 0, np.maximum(matched, LEAST_FREEDOM), np.inf))
        return np.where(self.solved > 0, freedom, np.inf)  # with no success, no variance is estimated

    @np.errstate(all="ignore")
    def gamma(self, precision: Numbers = 1.0) -> tuple[Numbers, Numbers]:
        """Shape and scale such that ERT is distributed as scale / Gamma(shape).

        The shape is the number of exponential runs that would be as informative as the sample, plus Jeffreys' half
        where successes are rare. With no success it gives the exact Poisson bound.
        """
        events = precision / self.relative_variance
        shape = events + (1 - np.divide(self.solved, self.runs)) / 2
        return np.where(self.solved > 0, shape, 1.0), np.where(self.solved > 0, self.ert * events, self.effort)


def _student_tail(alpha: float, freedom: Numbers) -> Numbers:
    """The tail probability that widens an interval as Student's t widens the normal one."""
    return special.ndtr(special.stdtrit(freedom, alpha / 2))


@np.errstate(all="ignore")
def ert_interval(totals: Totals) -> Estimate:
    """ERT and its interval: only a lower bound with no success, and no bound from one solved run alone."""
    shape, scale = totals.gamma()
    tail = _student_tail(ALPHA, totals.freedom)
    low = np.where(totals.freedom > 0, scale / special.gammainccinv(shape, tail), 0.0)
    high = np.where((totals.freedom > 0) & (totals.solved > 0), scale / special.gammaincinv(shape, tail), np.inf)
    return Estimate(totals.ert, *(np.where(totals.runs > 0, end, np.nan)[()] for end in (low, high)))


@np.errstate(all="ignore")
def ert_ratio(first: Totals, second: Totals, covariance: Numbers, tests: int = 1) -> tuple[Estimate, Numbers]:
    """The first ERT over the second, and the two-sided p-value of their being equal: Cox's F test on effective counts.

    `covariance` is that of the two log ERTs, from shared seeds. Both results are corrected for `tests` comparisons.
    """
    apart = first.relative_variance + second.relative_variance
    both_solved = (first.solved > 0) & (second.solved > 0)
    precision = np.where(both_solved, apart / np.maximum(apart - 2 * covariance, 1e-6 * apart), 1.0)
    (shape, scale), (other_shape, other_scale) = first.gamma(precision), second.gamma(precision)
    centre = (scale / shape) / (other_scale / other_shape)
    welch = apart**2 / (first.relative_variance**2 / first.freedom + second.relative_variance**2 / second.freedom)
    paired = np.minimum(welch, np.minimum(first.runs, second.runs) - 1)
    freedom = np.where(both_solved, paired, np.minimum(first.freedom, second.freedom))

    tail = _student_tail(ALPHA / tests, freedom)
    low = centre * special.fdtri(2 * other_shape, 2 * shape, tail)
    high = centre / special.fdtri(2 * shape, 2 * other_shape, tail)
    low = np.where((second.solved > 0) & (low > centre / VAST), low, 0.0)
    high = np.where((first.solved > 0) & (high < centre * VAST), high, np.inf)

    larger = np.where(second.solved > 0, special.fdtrc(2 * shape, 2 * other_shape, centre), 0.5)
    smaller = np.where(first.solved > 0, special.fdtr(2 * shape, 2 * other_shape, centre), 0.5)
    p_value = 2 * tests * special.stdtr(freedom, special.ndtri(np.maximum(np.minimum(larger, smaller), 1e-300)))
    p_value = np.where((low <= 1) & (high >= 1), np.fmax(p_value, ALPHA), p_value)
    return Estimate(np.divide(first.ert, second.ert), low[()], high[()]), np.fmin(p_value, 1.0)
