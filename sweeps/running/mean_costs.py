"""When a configuration with no target has had enough seeds: by the interval of its runs' mean best cost."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ...analysis.statistics.estimates import Estimate, mean_interval
from ..planning.plan import Configuration
from .stopping import DOUBLINGS_FORESEEN, Outlook, contenders

ENOUGH_RUNS = 1600
"""They fix a mean to a twentieth of the costs' standard deviation. Means that are not apart by then count as equal."""
WIDENING = 2.576 / 1.96
"""Turns a 95% interval into a 99% one, since the runs are looked at five times on the way from 100 to 1,600."""


@dataclass(frozen=True)
class CostStanding:
    """What a configuration with no target has run so far."""

    runs: int
    costed: int
    """The runs that have a best cost."""
    mean: float
    squares: float
    """The sum of squared deviations from the mean. Plain squares would lose the spread of very large costs."""
    seconds: float

    @classmethod
    def of(cls, best_costs: NDArray[np.float64], seconds: float) -> Self:
        costs = best_costs[~np.isnan(best_costs)]
        mean = float(costs.mean()) if len(costs) else 0.0
        return cls(len(best_costs), len(costs), mean, float(((costs - mean) ** 2).sum()), seconds)

    def __add__(self, other: "CostStanding") -> "CostStanding":
        costed, gap = self.costed + other.costed, other.mean - self.mean
        share = other.costed / max(costed, 1)
        squares = self.squares + other.squares + gap**2 * self.costed * share
        return CostStanding(
            self.runs + other.runs, costed, self.mean + gap * share, squares, self.seconds + other.seconds
        )

    def outlook(self) -> Outlook:
        """A precision is a share of the mean's size, or of the costs' standard deviation where that is larger.

        So a mean near zero can reach it too.
        """
        growth = 2 ** np.arange(DOUBLINGS_FORESEEN + 1)
        seeds = self.runs * growth
        reach = np.asarray(mean_interval(self.costed * growth, 0.0 * growth, self.squares * growth).high)
        scale = max(abs(self.mean), math.sqrt(self.squares / self.costed)) or 1.0
        mean = Estimate(np.full(len(growth), self.mean), self.mean - reach, self.mean + reach)
        suffices = (seeds >= ENOUGH_RUNS) | (self.squares == 0)
        return Outlook(seeds, np.multiply(self.seconds, growth), mean, 2 * reach, reach / scale, suffices)


def contested(prospects: Mapping[Configuration, Outlook]) -> dict[Configuration, Outlook]:
    """Those that might have the least mean cost on their instance and budget, where more than one might.

    More seeds for any other would decide nothing.
    """
    rivals: dict[object, dict[Configuration, tuple[float, float]]] = defaultdict(dict)
    for c, outlook in prospects.items():
        mean, reach = outlook.estimate.value[0], WIDENING * outlook.width[0] / 2
        rivals[c.instance_key, c.budget][c] = mean - reach, mean + reach
    return {c: prospects[c] for intervals in rivals.values() for c in contenders(intervals)}
