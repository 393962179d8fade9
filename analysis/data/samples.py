"""Runs as arrays: the effort of each in one unit, and how it ended."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from .groups import edges_of, reduce_groups, sum_groups
from .totals import Numbers, Totals

LEAST_FOLLOWED = 0.5
"""Observation ends where no more than this share of the runs that got so far were let go on."""


class SuccessCurve(NamedTuple):
    """The share of runs solved against effort: Kaplan and Meier's estimate, with a dead end as a competing outcome."""

    efforts: np.ndarray
    """Of the solved runs, ascending, as far as observation goes."""
    shares: np.ndarray
    """The share solved within each of those efforts."""
    observed: float
    """The effort beyond which too many runs were cut short to say anything."""
    runs: int
    """How many runs with none cut short would be about as informative."""


@dataclass(frozen=True, eq=False)
class Sample:
    """One configuration's runs, in the order of their seeds. `bound`, `exact` and `drift` are as in `Totals`."""

    seed: np.ndarray
    effort: np.ndarray
    solved: np.ndarray
    cut_short: np.ndarray
    """Whether a run reached its budget or timed out, so that it might have been solved later."""
    bound: Numbers = np.inf
    exact: Numbers = False
    drift: Numbers = 0.0

    def __len__(self) -> int:
        return len(self.seed)

    def take(self, rows: slice | np.ndarray) -> "Sample":
        taken = {name: getattr(self, name)[rows] for name in ("seed", "effort", "solved", "cut_short")}
        return replace(self, **taken)

    def cut(self, cutoff: float) -> "Sample":
        """The runs as they would have ended with `cutoff` as their budget, if that is less than their own."""
        longer = self.effort > cutoff
        return replace(
            self,
            effort=np.minimum(self.effort, cutoff),
            solved=self.solved & ~longer,
            cut_short=self.cut_short | longer,
            bound=min(self.bound, cutoff),
        )

    @cached_property
    def totals(self) -> Totals:
        return replace(Totals.of(self.effort, self.solved, self.bound), exact=self.exact, drift=self.drift)

    @property
    def first_success(self) -> float:
        """The least effort, above 0, of a solved run."""
        return float(self.effort.min(initial=np.inf, where=self.solved & (self.effort > 0)))

    def successes(self) -> np.ndarray:
        """The efforts of the solved runs, ascending."""
        return np.sort(self.effort[self.solved])

    def to_solve(self, within: float) -> np.ndarray:
        """Each run's effort to a solution; infinite if it found none `within` that effort."""
        return np.where(self.solved & (self.effort <= within), self.effort, np.inf)

    def followed(self) -> tuple[np.ndarray, np.ndarray]:
        """The efforts at which runs were cut short, ascending, and the chance that a run is let go on past each."""
        stops = np.sort(self.effort[self.cut_short])
        ends = np.sort(self.effort[~self.cut_short & (self.effort > stops.min(initial=np.inf))])
        going = np.arange(len(stops), 0, -1) + len(ends) - ends.searchsorted(stops, side="right")
        return stops, np.cumprod(1 - 1 / going)

    @cached_property
    def observed(self) -> float:
        if not self.cut_short.any():
            return np.inf
        stops, chances = self.followed()
        return float(stops.min(initial=np.inf, where=chances <= LEAST_FOLLOWED))

    def curve(self) -> SuccessCurve:
        efforts = self.successes()
        efforts = efforts[: efforts.searchsorted(self.observed, side="right")]
        if not len(efforts) or not np.any(self.cut_short & (self.effort < efforts[-1])):
            return SuccessCurve(efforts, np.arange(1, len(efforts) + 1) / max(len(self), 1), self.observed, len(self))
        # A success also stands for the runs that were cut short before they could get as far.
        stops, chances = self.followed()
        chance = np.append(1.0, chances)[stops.searchsorted(efforts)]
        shares = np.minimum(np.cumsum(1 / chance) / len(self), 1.0)
        return SuccessCurve(efforts, shares, self.observed, round(len(self) * chance[-1]))

    def ert_at(self, cutoffs: np.ndarray) -> np.ndarray:
        """The ERT with the runs cut at each of `cutoffs`."""
        efforts = np.sort(self.effort)
        ended = efforts.searchsorted(cutoffs, side="right")
        spent = np.append(0, np.cumsum(efforts))[ended] + (len(efforts) - ended) * cutoffs
        solved = self.successes().searchsorted(cutoffs, side="right")
        return np.divide(spent, solved, out=np.full(len(cutoffs), np.inf), where=solved > 0)


@dataclass(frozen=True, eq=False)
class Samples:
    """Every configuration's sample, end to end, so that sums are taken for all of them at once."""

    joined: Sample
    """Its `bound`, `exact` and `drift` have an entry for each configuration."""
    edges: np.ndarray

    def __len__(self) -> int:
        return len(self.edges) - 1

    def __getitem__(self, index: int) -> Sample:
        rows, whole = slice(self.edges[index], self.edges[index + 1]), self.joined
        runs = whole.seed[rows], whole.effort[rows], whole.solved[rows], whole.cut_short[rows]
        return Sample(*runs, whole.bound[index], whole.exact[index], whole.drift[index])

    @property
    def sizes(self) -> np.ndarray:
        return np.diff(self.edges)

    @cached_property
    def greatest(self) -> np.ndarray:
        """The effort of each configuration's longest run."""
        return reduce_groups(np.maximum, self.joined.effort, self.edges, 0.0)

    @cached_property
    def totals(self) -> Totals:
        whole = self.joined
        totals = Totals.of(whole.effort, whole.solved, whole.bound, partial(sum_groups, edges=self.edges))
        return replace(totals, exact=whole.exact, drift=whole.drift)

    def only_solved(self) -> "Samples":
        if self.joined.solved.all():
            return self
        return Samples(self.joined.take(self.joined.solved), edges_of(self.totals.solved))
