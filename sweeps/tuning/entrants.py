"""The settings in a race, the runs that are asked of them, and how a round's effort is shared among them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..planning.space import Setting
from .proposals import Coordinates
from .scores import Tally

GROWTH = 3
"""A round adds at most this many times the runs that a setting has had, as its next runs may be far longer."""
ROUNDING = 0.99
"""An allowance that falls short of the least by no more than rounding does is still given."""


@dataclass(eq=False)
class Entrant:
    setting: Setting
    point: Coordinates
    budgets: Sequence[float]
    """On each instance, the most evaluations that a run can take; infinite if nothing bounds that."""
    tallies: list[Tally]
    first_run: int
    """Each setting has runs of its own. On shared seeds, a setting near a lucky one would inherit its luck."""
    failed: bool = False

    @property
    def effort(self) -> float:
        return sum(tally.effort for tally in self.tallies)

    @property
    def least_allowance(self) -> float:
        """Room for a run of twice its usual length. With less, an ordinary run would be cut and count against it."""
        usual = [tally.run_length for tally in self.tallies]
        return sum(min(2 * run, budget) for run, budget in zip(usual, self.budgets, strict=True))


class Trial(NamedTuple):
    """Some runs of one setting on one instance."""

    entrant: Entrant
    instance: int
    runs: range
    """Their numbers. A setting's runs on an instance are numbered from its `first_run`, through all rounds."""
    cut: int | None
    """The evaluations at which a run is cut short; None if its own budget comes first."""

    @property
    def expected_effort(self) -> float:
        longest = self.cut or self.entrant.budgets[self.instance]
        return len(self.runs) * min(longest, self.entrant.tallies[self.instance].run_length or longest)


def levelled(entrants: Sequence[Entrant], share: float, entry: float, ceiling: float = np.inf) -> dict[Entrant, float]:
    """Allowances that add up to `share` or less, and bring the entrants as near as may be to the same total effort.

    None gets more than `GROWTH` times what it has had, unless that is less than a newcomer's `entry`.
    If the share would be spread too thinly to be of use, the last entrants get none.
    """
    least = np.array([one.least_allowance for one in entrants])
    count = int(np.count_nonzero(least.cumsum() <= share))
    if not count:
        return {}
    had = np.array([one.effort for one in entrants[:count]])
    most = np.maximum(GROWTH * had, entry)
    levels = np.sort(np.concatenate([had, had + most]))
    needed = np.clip(levels[:, None] - had, 0, most).sum(axis=1)
    level = min(np.interp(share, needed, levels), ceiling)
    allowances = np.clip(level - had, 0, most)
    return {entrants[k]: float(allowances[k]) for k in np.flatnonzero(allowances >= ROUNDING * least[:count]).tolist()}
