"""Phrases that findings, captions and the terminal share."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from .. import display
from ..data.series import Series

HANDFUL = 10
"""An ERT from fewer successes than this is said to rest on them."""


def sizes(chosen: Sequence[int], among: Sequence[int]) -> str:
    """`n = 8, 12 and 20`, or `n = 8 to 64` for a long unbroken stretch of `among`."""
    if len(chosen) > 3 and list(chosen) == [n for n in among if chosen[0] <= n <= chosen[-1]]:
        return f"n = {chosen[0]} to {chosen[-1]}"
    return f"n = {display.listing(chosen)}"


def budgets(series: Sequence[Series]) -> str:
    owners = defaultdict(dict)
    for each in series:
        owners[display.budget(each.settings)][each.name] = None
    if len(owners) == 1:
        return f"The budget is {next(iter(owners))}."
    each = (f"{budget} ({display.listing(names, 4)})" for budget, names in owners.items())
    return f"The budgets are {display.listing(each)}."


def estimate(row: Mapping[Any, Any], column: str, show: display.Format = display.number) -> str:
    return display.estimate(row[column], row[f"{column}_low"], row[f"{column}_high"], show)


def effort(value: float, low: float, high: float, unit: str) -> str:
    """An effort with its unit, and its interval in brackets."""
    if low == high:
        return f"exactly {display.effort(value, unit)}"
    return f"{display.effort(value, unit)} ({display.span(low, high, display.format_of(unit))})"


def times(row: Mapping[Any, Any], column: str = "ratio") -> str:
    """A ratio as so many times, with its interval in brackets."""
    value, low, high = row[column], row[f"{column}_low"], row[f"{column}_high"]
    if math.isinf(value):
        return f"more than {display.ratio(low)} times"
    return f"{display.ratio(value)} times" + ("" if low == high else f" ({display.span(low, high, display.ratio)})")


def taking(seconds: float) -> str:
    """The time beside a cost, if the runs were timed."""
    return "" if math.isnan(seconds) else f" in {display.duration(seconds)}"


def handful(successes: Mapping[str, float]) -> list[str]:
    """A caution, if a finding rests on some but few solved runs. The keys say which runs, as in `at n = 8`."""
    few = [
        f"{display.count(round(count), 'solved run')} {which}"
        for which, count in successes.items()
        if 0 < round(count) < HANDFUL
    ]
    return [f"That rests on just {display.listing(few, 3)}."] if few else []


def within(evaluations: float) -> str:
    """The effort at which costs were compared."""
    return "at the end of a run" if math.isinf(evaluations) else f"within {display.effort(evaluations, 'evaluations')}"
