"""Runs as arrays: the effort of each in one unit, and how it ended."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from .estimates import Estimate, Numbers, Totals, ert_interval, quantile_ranks

LETTER_SHARES = (0.025, 0.1, 0.25, 0.5, 0.75, 0.9, 0.975)


@dataclass(frozen=True, eq=False)
class Sample:
    """One configuration's runs, in the order of their seeds.

    `observed` is the least effort of a capped or timed-out run: what happens beyond it is unknown. `solved` is boolean,
    but for a mixture of configurations, where it is the share of them that each seed solved.
    """

    seed: np.ndarray
    effort: np.ndarray
    solved: np.ndarray
    observed: float = np.inf

    def __len__(self) -> int:
        return len(self.seed)

    def take(self, index: slice | np.ndarray) -> "Sample":
        return Sample(self.seed[index], self.effort[index], self.solved[index], self.observed)

    def cut(self, cutoff: float) -> "Sample":
        """The runs as they would have ended with `cutoff` as their budget."""
        if cutoff == np.inf:
            return self
        solved = self.solved & (self.effort <= cutoff)
        return Sample(self.seed, np.minimum(self.effort, cutoff), solved, min(self.observed, cutoff))

    @property
    def first_success(self) -> float:
        """The least effort, above 0, of a solved run."""
        return float(np.where(self.solved & (self.effort > 0), self.effort, np.inf).min(initial=np.inf))

    def to_solve(self) -> np.ndarray:
        """The effort to a solution: infinite for an unsolved run."""
        return np.where(self.solved, self.effort, np.inf)

    @cached_property
    def totals(self) -> Totals:
        effort, solved = self.effort, self.solved.astype(float)
        squares = effort - effort.sum() / max(len(self), 1)
        squares *= squares
        products = (dot(solved, solved), dot(effort, effort), dot(solved, effort), dot(squares, squares))
        return Totals(np.int64(len(self)), solved.sum(), effort.sum(), *products)

    def shared(self, other: "Sample") -> tuple[slice | np.ndarray, slice | np.ndarray]:
        """Where the seeds that both have stand in this sample, and in the other."""
        size = min(len(self), len(other))
        if np.array_equal(self.seed[:size], other.seed[:size]):
            return slice(size), slice(size)
        _, here, there = np.intersect1d(self.seed, other.seed, assume_unique=True, return_indices=True)
        return here, there

    def ert_at(self, cutoffs: np.ndarray) -> np.ndarray:
        """The ERT with the runs cut at each of `cutoffs`, which ascend."""
        solved, spent = _within(self.effort[self.solved], cutoffs)
        spent += _within(self.effort[~self.solved], cutoffs)[1]
        return np.divide(spent, solved, out=np.full(len(cutoffs), np.inf), where=solved > 0)


def _within(efforts: np.ndarray, cutoffs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How many runs end within each cutoff, and what all of them have spent by then. Sorts `efforts` in place."""
    efforts.sort()
    ended = np.searchsorted(efforts, cutoffs, side="right")
    spent = np.cumsum(reduce_groups(np.add, efforts[: ended[-1]], np.append(0, ended), 0.0))
    return ended, spent + (len(efforts) - ended) * cutoffs


def dot(first: np.ndarray, second: np.ndarray) -> np.float64:
    """Not `@`: BLAS threads stall when a sweep has every core, and their number changes the rounding."""
    return np.einsum("i,i", first, second)


def stack(samples: Sequence[Sample]) -> Totals:
    return Totals(*np.array([sample.totals for sample in samples], dtype=float).reshape(-1, len(Totals._fields)).T)


def reduce_groups(operation: np.ufunc, values: np.ndarray, bounds: np.ndarray, empty: float) -> np.ndarray:
    """Reduce each `values[bounds[i]:bounds[i + 1]]`; `reduceat` alone misreads an empty group."""
    filled = np.diff(bounds) > 0
    result = np.full(len(filled), empty)
    result[filled] = operation.reduceat(values, bounds[:-1][filled], dtype=result.dtype)
    return result


def _moments(values: np.ndarray, bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each group's sum, sum of squares, and sum of fourth powers about its mean, with one array to work in."""
    total, sizes = reduce_groups(np.add, values, bounds, 0.0), np.diff(bounds)
    work = np.repeat(total / np.maximum(sizes, 1), sizes)
    work -= values
    work *= work
    work *= work
    fourth_powers = reduce_groups(np.add, work, bounds, 0.0)
    return total, reduce_groups(np.add, np.square(values, out=work), bounds, 0.0), fourth_powers


@dataclass(frozen=True, eq=False)
class Samples:
    """Every configuration's sample, end to end, so that a statistic is computed for all of them at once."""

    seed: np.ndarray
    effort: np.ndarray
    solved: np.ndarray
    observed: np.ndarray
    bounds: np.ndarray

    def __getitem__(self, index: int) -> Sample:
        rows = slice(self.bounds[index], self.bounds[index + 1])
        sample = Sample(self.seed[rows], self.effort[rows], self.solved[rows], float(self.observed[index]))
        sample.__dict__["totals"] = self.totals.take(index)  # so that they are summed once
        return sample

    @property
    def sizes(self) -> np.ndarray:
        return np.diff(self.bounds)

    @cached_property
    def totals(self) -> Totals:
        solved = reduce_groups(np.add, self.solved, self.bounds, 0.0)
        effort, squares, fourth_powers = _moments(self.effort, self.bounds)
        solved_effort = reduce_groups(np.add, self.effort * self.solved, self.bounds, 0.0)
        return Totals(self.sizes, solved, effort, solved, squares, solved_effort, fourth_powers)

    def mean_solved(self) -> Estimate:
        """The mean effort of the solved runs: the ERT of samples that hold nothing else."""
        solved = self.totals.solved
        effort, squares, fourth_powers = _moments(self.effort[self.solved], np.append(0, np.cumsum(solved, dtype=int)))
        return ert_interval(Totals(solved, solved, effort, solved, squares, effort, fourth_powers))

    @cached_property
    def letter_values(self) -> dict[float, Estimate]:
        """The quantiles that the summary and the box plots show, from one sort."""
        return dict(zip(LETTER_SHARES, self.quantiles(LETTER_SHARES), strict=True))

    def quantiles(self, shares: Sequence[float]) -> list[Estimate]:
        """For each share, the least effort that solved that share of all runs; NaN where it was not reached."""
        ordered = np.append(self.effort, np.inf)
        ordered[:-1][~self.solved] = np.inf
        for start, stop in pairwise(self.bounds.tolist()):
            ordered[start:stop].sort()
        sizes, inverse = np.unique(self.sizes, return_inverse=True)

        def at(ranks: Numbers) -> np.ndarray:
            rank = ranks[inverse]
            found = ordered[np.where((rank >= 1) & (rank <= self.sizes), self.bounds[:-1] + rank - 1, -1)]
            return np.where(self.sizes == 0, np.nan, np.where(rank < 1, 0.0, found))

        estimates = []
        for share in shares:
            value, low, high = map(at, quantile_ranks(sizes, share))
            value[np.isinf(value) | (value > self.observed)] = np.nan
            high[high > self.observed] = np.inf
            estimates.append(Estimate(value, np.minimum(low, self.observed), high))
        return estimates
