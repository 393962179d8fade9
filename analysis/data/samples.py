"""Runs as arrays: the effort of each in one unit, and how it ended."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..statistics.estimates import Estimate, Numbers, Totals, ert_interval, quantile_ranks
from .groups import blocks, bounds_of, count_groups, grouped_blocks, reduce_groups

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
        return float(self.effort.compress(self.solved & (self.effort > 0)).min(initial=np.inf))

    def successes(self) -> np.ndarray:
        """The efforts of the solved runs, ascending."""
        efforts = self.effort.compress(self.solved)
        efforts.sort()
        return efforts

    def to_solve(self) -> np.ndarray:
        """The effort to a solution: infinite for an unsolved run."""
        return np.where(self.solved, self.effort, np.inf)

    @cached_property
    def totals(self) -> Totals:
        total, sums = self.effort.sum(), np.zeros(5)
        for rows in blocks(len(self)):
            effort, solved = self.effort[rows], self.solved[rows].astype(float)
            squares = np.square(effort - total / len(self))
            sums += solved.sum(), dot(solved, solved), dot(effort, effort), dot(solved, effort), dot(squares, squares)
        return Totals(np.int64(len(self)), sums[0], total, *sums[1:])

    def shared(self, other: "Sample") -> tuple[slice | np.ndarray, slice | np.ndarray]:
        """Where the seeds that both have stand in this sample, and in the other."""
        size = min(len(self), len(other))
        if np.array_equal(self.seed[:size], other.seed[:size]):
            return slice(size), slice(size)
        _, here, there = np.intersect1d(self.seed, other.seed, assume_unique=True, return_indices=True)
        return here, there

    def ert_at(self, cutoffs: np.ndarray) -> np.ndarray:
        """The ERT with the runs cut at each of `cutoffs`, which ascend."""
        solved, spent = np.zeros((2, len(cutoffs)))
        for rows in blocks(len(self)):
            block = self.take(rows)
            solved += np.searchsorted(block.successes(), cutoffs, side="right")
            spent += _spent_within(np.sort(block.effort), cutoffs)
        return np.divide(spent, solved, out=np.full(len(cutoffs), np.inf), where=solved > 0)


def _spent_within(efforts: np.ndarray, cutoffs: np.ndarray) -> np.ndarray:
    """What runs with these efforts, which ascend, have spent in all by each cutoff."""
    ended = np.searchsorted(efforts, cutoffs, side="right")
    spent = np.cumsum(reduce_groups(np.add, efforts[: ended[-1]], np.append(0, ended), 0.0))
    return spent + (len(efforts) - ended) * cutoffs


def dot(first: np.ndarray, second: np.ndarray) -> np.float64:
    """Not `@`: BLAS threads stall when a sweep has every core, and their number changes the rounding."""
    return np.einsum("i,i", first, second)


def stack(samples: Sequence[Sample]) -> Totals:
    return Totals(*np.array([sample.totals for sample in samples], dtype=float).reshape(-1, len(Totals._fields)).T)


def _totals(effort: np.ndarray, solved: np.ndarray, bounds: np.ndarray) -> Totals:
    sizes, count = np.diff(bounds), count_groups(solved, bounds).astype(float)
    total = reduce_groups(np.add, effort, bounds, 0.0)
    means, sums = total / np.maximum(sizes, 1), np.zeros((3, len(sizes)))
    for groups, rows, within in grouped_blocks(bounds):
        deviations = effort[rows] - np.repeat(means[groups], np.diff(within))
        terms = np.square(effort[rows]), effort[rows] * solved[rows], np.square(np.square(deviations))
        sums[:, groups] += [reduce_groups(np.add, term, within, 0.0) for term in terms]
    return Totals(sizes, count, total, count, *sums)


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
        return _totals(self.effort, self.solved, self.bounds)

    def mean_solved(self) -> Estimate:
        """The mean effort of the solved runs: the ERT of samples that hold nothing else."""
        if self.solved.all():
            return ert_interval(self.totals)
        effort = self.effort.compress(self.solved)
        return ert_interval(_totals(effort, np.ones(len(effort), bool), bounds_of(self.totals.solved)))

    @cached_property
    def letter_values(self) -> dict[float, Estimate]:
        """The quantiles that the summary and the box plots show, from one sort."""
        return dict(zip(LETTER_SHARES, self.quantiles(LETTER_SHARES), strict=True))

    def quantiles(self, shares: Sequence[float]) -> list[Estimate]:
        """For each share, the least effort that solved that share of all runs; NaN where it was not reached."""
        ordered, bounds = self.effort.compress(self.solved), bounds_of(self.totals.solved)
        for start, stop in pairwise(bounds.tolist()):
            ordered[start:stop].sort()
        sizes, inverse = np.unique(self.sizes, return_inverse=True)

        def at(ranks: Numbers) -> np.ndarray:
            rank = ranks[inverse]
            found, reached = np.where(rank < 1, 0.0, np.inf), (rank >= 1) & (rank <= self.totals.solved)
            found[reached] = ordered[(bounds[:-1] + rank - 1)[reached]]
            return np.where(self.sizes == 0, np.nan, found)

        estimates = []
        for share in shares:
            value, low, high = map(at, quantile_ranks(sizes, share))
            value[np.isinf(value) | (value > self.observed)] = np.nan
            high[high > self.observed] = np.inf
            estimates.append(Estimate(value, np.minimum(low, self.observed), high))
        return estimates
