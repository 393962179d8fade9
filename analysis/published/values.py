"""A value as its source publishes it, and what a rule can say of it."""

import math
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from ..statistics.estimates import Estimate

REPRODUCED, CONSISTENT, DIFFERS = "reproduced", "consistent", "differs"
INCONCLUSIVE, CONTEXT = "inconclusive", "context"

NARROW = 0.25
"""A band is narrow if it reaches no further than this share of the published value, either way."""
TAIL = 0.01
"""A published value differs only if it lies this far into a tail of what an honest source gets, or twice this for a
single run. The rest of the 5% of false alarms is left for what our own runs get wrong."""
LEAST_SAMPLE = 10
"""A source that gives no sample size is taken to have made at least this many runs."""

UNKNOWN = Estimate(math.nan, -math.inf, math.inf)


class Bounds(NamedTuple):
    low: float
    high: float

    @staticmethod
    def rounding_to(number: Decimal) -> "Bounds":
        """The numbers that round to this one, given the digits with which it was written."""
        half = Decimal("0.5").scaleb(int(number.as_tuple().exponent))
        return Bounds(float(number - half), float(number + half))

    def widened(self, down: float, up: float) -> "Bounds":
        return Bounds(self.low - down, self.high + up)

    def holds(self, estimate: Estimate) -> bool:
        return self.low <= estimate.low and estimate.high <= self.high

    def reach(self, centre: float) -> float:
        """How far its further end is from `centre`, as a share of that."""
        return max(centre - self.low, self.high - centre) / abs(centre) if centre else math.inf


@dataclass(frozen=True)
class PublishedValue:
    """One `[[figure]]` of a claim."""

    name: str
    kind: str
    """Names the rule that judges it."""
    quantity: str
    """A column of the runs, such as `iterations`, `solved`, `n` or a metric; or `climbs`, which is restarts + 1."""
    text: str
    """As printed: "14%", "1..200+", "exponential"."""
    numbers: tuple[Decimal, ...] = ()
    """The number, or a range's two ends, with the digits that were printed. A law of growth has none."""
    open_ended: bool = False
    """Whether a range goes on past its upper end."""
    statistic: str = "mean"
    """What an estimate is of the source's runs: their mean or their median."""
    among: str = "all"
    """The status of the runs that it is about."""
    sample: int | None = None
    """How many such runs the source made of each configuration."""
    standard_error: float | None = None
    tolerance: float | None = None
    """How far it may be from the truth, in its own unit."""
    exact: bool = False
    """Whether it was calculated, and so has no sampling error."""
    why: str = ""
    """What is known of why it does not hold."""

    @property
    def number(self) -> float:
        """NaN for a range or a law."""
        return float(self.numbers[0]) if len(self.numbers) == 1 else math.nan


class Judgement(NamedTuple):
    verdict: str
    measured: Estimate
    reason: str
    band: Bounds = Bounds(math.nan, math.nan)
    """What the rule holds the published value to, in the unit of `measured`."""
