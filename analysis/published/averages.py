"""Our own mean or median, and how far from it a source's sample could fall."""

import math
from functools import cached_property, lru_cache
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd
from scipy import special

from ..data.totals import Totals
from ..statistics.estimates import ALPHA, Estimate, ert_interval, quantile_ranks
from .observed import EFFORTS, Observed, is_deterministic, most_effort, share_of
from .values import TAIL, UNKNOWN, Bounds, PublishedValue

FEWEST_RUNS = 30
"""Below this, our runs say too little of their spread to judge by."""
RESAMPLES, BINS = 2000, 24
UNSEEN_FROM = 0.08
"""A source with this share of our number of runs may hold a run more extreme than any of ours. For a smaller sample,
the chance that it holds a rare kind of run which ours lacks is under 3%, however rare that kind is."""


class Errors(NamedTuple):
    """How far below and above the true value the average of a sample may fall."""

    below: float
    above: float


class Average(Protocol):
    observed: Observed

    @property
    def estimate(self) -> Estimate:
        """Ours, with its 95% interval."""
        ...

    def errors(self, size: int, tail: float) -> Errors:
        """The errors that a sample of `size` runs exceeds with chance `tail` each, if runs are distributed as ours."""
        ...

    def unseen_errors(self, size: int) -> Errors:
        """What one run of a kind that we did not see could add to those."""
        ...

    def could_report(self, standard_error: float, size: int) -> bool:
        """Whether a sample of `size` runs could have so small a standard error."""
        ...


class Mean:
    """Run lengths are far from normal, so the means of samples are found by resampling our runs."""

    def __init__(self, runs: pd.DataFrame, published: PublishedValue) -> None:
        self.runs, self.quantity = runs, published.quantity
        self.observed = Observed.of(runs, published)

    @cached_property
    def _possible(self) -> Bounds:
        """The values that a run can take; where nothing bounds them, the values seen."""
        values = self.observed.values
        if self.quantity == "solved":
            return Bounds(0, 1)
        if self.quantity in EFFORTS and math.isfinite(self._bound):
            return Bounds(0, self._bound)
        return Bounds(values.min(), values.max())

    @cached_property
    def _bound(self) -> float:
        return most_effort(self.runs, self.quantity)

    @cached_property
    def estimate(self) -> Estimate:
        values, count = self.observed.values, len(self.observed.values)
        if count and is_deterministic(self.runs) and self.quantity != "seconds":
            mean = Estimate(values[0], values[0], values[0])
        elif count < FEWEST_RUNS:
            mean = UNKNOWN._replace(value=values.mean() if count else math.nan)
        elif self.quantity == "solved":
            mean = share_of(values)
        elif self.quantity in EFFORTS and values.any():
            mean = ert_interval(Totals.of(values, np.ones(count, bool), self._bound))
        else:
            mean = _ordinary_mean(values)
        return mean._replace(high=math.inf) if self.observed.cut.any() else mean

    @cached_property
    def _bins(self) -> tuple[tuple[float, ...], tuple[float, ...]]:
        """The mean and the share of the runs in each bin. Bins are narrow both where runs are many and in the tails."""
        values = self.observed.values
        edges = np.union1d(np.quantile(values, np.linspace(0, 1, BINS)), np.linspace(values.min(), values.max(), BINS))
        bins = np.searchsorted(edges, values)
        counts, sums = np.bincount(bins), np.bincount(bins, values)
        used = counts > 0
        return tuple(sums[used] / counts[used]), tuple(counts[used] / len(values))

    def errors(self, size: int, tail: float) -> Errors:
        deviations, _ = _resample(*self._bins, size)
        low, high = np.quantile(deviations, [tail, 1 - tail])
        return Errors(max(0.0, -low), max(0.0, high))

    def unseen_errors(self, size: int) -> Errors:
        if size < UNSEEN_FROM * len(self.observed.values):
            return Errors(0, 0)
        mean = self.estimate.value
        return Errors((mean - self._possible.low) / size, (self._possible.high - mean) / size)

    def could_report(self, standard_error: float, size: int) -> bool:
        _, standard_errors = _resample(*self._bins, size)
        return bool(np.quantile(standard_errors, TAIL) <= standard_error)


def _ordinary_mean(values: np.ndarray) -> Estimate:
    """With Student's interval."""
    mean, count = values.mean(), len(values)
    half = -special.stdtrit(count - 1, ALPHA / 2) * values.std(ddof=1) / math.sqrt(count)
    if (values == values.round()).all():
        half = max(half, 3 / count)  # the rule of three: so many runs in `count` could be off by one, and we see none
    return Estimate(mean, mean - half, mean + half)


@lru_cache(maxsize=128)
def _resample(levels: tuple[float, ...], shares: tuple[float, ...], size: int) -> tuple[np.ndarray, np.ndarray]:
    """For each of many samples: its mean less the true mean, and its standard error. Seeded, so verdicts repeat."""
    centred = np.array(levels) - np.dot(levels, shares)
    drawn = np.random.default_rng(size).multinomial(size, shares, RESAMPLES) / size
    deviations = drawn @ centred
    variances = np.maximum(drawn @ centred**2 - deviations**2, 0)
    return deviations, np.sqrt(variances / max(1, size - 1))


class Median:
    """A sample's median is one of its order statistics, whose place in the distribution has a beta law."""

    def __init__(self, runs: pd.DataFrame, published: PublishedValue) -> None:
        self.observed = Observed.of(runs, published)
        self._least = np.sort(self.observed.values)
        self._most = np.sort(np.where(self.observed.cut, np.inf, self.observed.values))

    @cached_property
    def estimate(self) -> Estimate:
        if not len(self._least):
            return UNKNOWN
        median = np.median(self._least)
        if len(self._least) < FEWEST_RUNS:
            return UNKNOWN._replace(value=median)
        ranks = quantile_ranks(len(self._least), 0.5)
        return Estimate(median, self._least[ranks.low - 1], self._most[ranks.high - 1])

    def errors(self, size: int, tail: float) -> Errors:
        rank = (size + 1) // 2
        share = special.betaincinv(rank, size + 1 - rank, tail)
        low = np.quantile(self._least, share, method="lower")
        high = np.quantile(self._most, 1 - share, method="higher")
        return Errors(self.estimate.value - low, high - self.estimate.value)

    def unseen_errors(self, size: int) -> Errors:
        return Errors(0, 0)  # one run cannot move a median far

    def could_report(self, standard_error: float, size: int) -> bool:
        return min(self.errors(size, TAIL)) <= -special.ndtri(TAIL) * standard_error


AVERAGES = {"mean": Mean, "median": Median}
