"""When a configuration has had enough seeds: pure functions of each one's sums and stored time.

Seeds double. What a doubling would achieve is foreseen by supposing that the new runs are like those so far.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...analysis.data.timing import time_drift
from ...analysis.data.totals import Totals
from ...analysis.statistics.estimates import Estimate, ert_interval
from ...solvers.contract import NOTHING, OWN_COUNT
from ..planning.plan import Configuration, InstanceKey

BUDGETS_TO_SPEND = 30
WIDEST_SPAN = 1.5
"""The high end of an ERT's interval over its low end."""
MOST_SEEDS = 204_800
MOST_ADDED_RUNS = 2_000_000
ALLOWANCE_SECONDS = 15.0

MOST_SEEDS_FOR_PRECISION = 6_553_600
DOUBLINGS_OF_DOUBT = 3
"""Early runs foresee the seeds needed only roughly. A precision is given up early only if it is this far off."""
DOUBLINGS_FORESEEN = 20


@dataclass(frozen=True)
class Standing:
    """What a configuration with a target has run so far."""

    totals: Totals
    seconds: float

    @property
    def runs(self) -> int:
        return int(self.totals.runs)

    def __add__(self, other: "Standing") -> "Standing":
        return Standing(self.totals + other.totals, self.seconds + other.seconds)


class Outlook(NamedTuple):
    """A configuration's prospects. Entry k of each array holds after k more doublings, so entry 0 holds now."""

    seeds: NDArray[np.int64]
    seconds: NDArray[np.float64]
    estimate: Estimate
    """Of the ERT, or with no target of the mean best cost."""
    width: NDArray[np.float64]
    """The interval's, which for an ERT is on a log scale."""
    half_width: NDArray[np.float64]
    """The longer side of the interval, as a share of the estimate."""
    suffices: NDArray[np.bool_]
    seconds_per_effort: float = math.nan


class Allowance(NamedTuple):
    seconds: float
    runs: float


UNLIMITED = Allowance(math.inf, math.inf)


@np.errstate(all="ignore")
def outlooks(standings: Sequence[Standing]) -> list[Outlook]:
    if not standings:
        return []
    doubled = [Totals.stack([standing.totals for standing in standings])]
    for _ in range(DOUBLINGS_FORESEEN):
        doubled.append(doubled[-1] + doubled[-1])
    # From here on, arrays have a row for each configuration and a column for each number of doublings.
    value, low, high = (numbers.T for numbers in ert_interval(Totals.stack(doubled)))
    now, growth = doubled[0], 2 ** np.arange(DOUBLINGS_FORESEEN + 1)
    seeds = np.outer(now.runs, growth).astype(np.int64)
    seconds = np.outer([standing.seconds for standing in standings], growth)
    log_width = np.nan_to_num(np.log(high / low), nan=math.inf, posinf=math.inf)
    half_width = np.nan_to_num(np.maximum(high - value, value - low) / value, nan=math.inf, posinf=math.inf)
    to_spend = np.where(np.isfinite(now.bound), BUDGETS_TO_SPEND * now.bound, 0)
    suffices = (np.outer(now.effort, growth) >= to_spend[:, None]) & (log_width <= math.log(WIDEST_SPAN))
    paces = seconds[:, 0] / now.effort
    erts = map(Estimate, value, low, high)
    return list(map(Outlook, seeds, seconds, erts, log_width, half_width, suffices, paces))


@np.errstate(all="ignore")
def in_time(outlook: Outlook) -> Outlook:
    """The prospects of the ERT in time, whose interval is wider, most of all while the runs have taken little time."""
    value, low, high = outlook.estimate
    below, above = (np.hypot(np.log(ratio), time_drift(outlook.seconds)) for ratio in (value / low, high / value))
    seconds = value * outlook.seconds_per_effort
    return outlook._replace(
        estimate=Estimate(seconds, seconds * np.exp(-below), seconds * np.exp(above)),
        suffices=outlook.suffices & (below + above <= math.log(WIDEST_SPAN)),
    )


def in_doubt(prospects: Mapping[Configuration, Outlook]) -> dict[Configuration, Outlook]:
    """Those that might have the least ERT on their instance, where more than one might.

    A report ranks different solvers by time as well, so their prospects are those in time if that leaves any doubt.
    """
    by_instance: dict[InstanceKey, dict[Configuration, Outlook]] = defaultdict(dict)
    for c, outlook in prospects.items():
        by_instance[c.instance_key][c] = outlook
    found = {}
    for rivals in by_instance.values():
        kinds = set(map(_kind_of_effort, rivals))
        if len(kinds) == 1:
            found |= _contending(rivals)
        if len(kinds) > 1 or len({c.solver for c in rivals}) > 1:
            found |= _contending({c: in_time(outlook) for c, outlook in rivals.items()})
    return found


def _contending(rivals: Mapping[Configuration, Outlook]) -> dict[Configuration, Outlook]:
    intervals = {c: (outlook.estimate.low[0], outlook.estimate.high[0]) for c, outlook in rivals.items()}
    return {c: rivals[c] for c in contenders(intervals)}


def _kind_of_effort(c: Configuration) -> tuple[str, bool]:
    """Evaluations decide between two configurations only if this is the same for both."""
    return c.solver if c.traits.counts in (OWN_COUNT, NOTHING) else c.traits.counts, c.traits.compiled


def allowance_left(first_seconds: float, added_seconds: float, added_runs: int) -> Allowance:
    """`first_seconds` is the stored time of the sweep's first seeds; the other two count all that came after."""
    return Allowance(max(ALLOWANCE_SECONDS, first_seconds) - added_seconds, MOST_ADDED_RUNS - added_runs)


def share_out(prospects: Sequence[Outlook], left: Allowance) -> list[int]:
    """How many more doublings each configuration is due.

    The allowance goes in steps, each of which halves an interval's width or makes the seeds suffice. The cheapest
    step is always granted first, so a dear configuration gets only what the cheap ones will never need.
    """
    due = [0] * len(prospects)
    steps: list[tuple[float, int, int, Allowance]] = []

    def offer(index: int) -> None:
        outlook, start = prospects[index], due[index]
        end = _end_of_step(outlook, start)
        if end is not None:
            cost = Allowance(outlook.seconds[end] - outlook.seconds[start], outlook.seeds[end] - outlook.seeds[start])
            dearness = max(cost.seconds / ALLOWANCE_SECONDS, cost.runs / MOST_ADDED_RUNS)
            heapq.heappush(steps, (dearness, index, end, cost))

    for index in range(len(prospects)):
        offer(index)
    while steps:
        _, index, end, cost = heapq.heappop(steps)
        if cost.seconds <= left.seconds and cost.runs <= left.runs:
            left = Allowance(left.seconds - cost.seconds, left.runs - cost.runs)
            due[index] = end
            offer(index)
    return due


def _end_of_step(outlook: Outlook, start: int) -> int | None:
    """The fewest doublings, past `start`, that are worth running. None if there are none."""
    if outlook.suffices[start]:
        return None
    halved = np.isfinite(outlook.width) & (outlook.width <= outlook.width[start] / 2)
    worthwhile = (outlook.suffices | halved) & (outlook.seeds > outlook.seeds[start]) & (outlook.seeds <= MOST_SEEDS)
    return int(worthwhile.argmax()) if worthwhile.any() else None


def doublings_to(precision: float, outlook: Outlook) -> int | None:
    """How many more doublings are due for an estimate to be known to `precision`. None if it cannot be."""
    precise = outlook.half_width <= precision
    if precise[0]:
        return 0
    possible = int((outlook.seeds <= MOST_SEEDS_FOR_PRECISION).sum()) - 1
    if possible < 1 or not precise[: possible + DOUBLINGS_OF_DOUBT + 1].any():
        return None
    return min(int(precise.argmax()), possible)


def contenders(intervals: Mapping[Configuration, tuple[float, float]]) -> list[Configuration]:
    """Of rivals, each with its interval, those that might be the least. Empty if only one might."""
    least_high = min(high for _, high in intervals.values())
    found = [c for c, (low, _) in intervals.items() if low <= least_high]
    return found if len(found) > 1 else []
