"""Phrases that findings and captions share, and the account of the method."""

import math
from collections import defaultdict
from collections.abc import Sequence

from .. import display
from ..data.series import Series
from .document import Point


def cut_at(cutoff: float, unit: str) -> str:
    return "with no run cut short" if math.isinf(cutoff) else f"with every run cut at {display.effort(cutoff, unit)}"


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


METHOD = (
    Point(
        "Effort",
        "An evaluation is a board or square that the solver's definition examines. An iteration means something else "
        "in each solver, so solvers are compared only in evaluations and in time. k, M and G stand for thousand, "
        "million and billion.",
    ),
    Point(
        "Unsolved runs",
        "None is dropped, and none counts as solved at its cap. A stuck or failed run is unsolved at any effort. A "
        "configuration is observed up to the least effort of its capped or timed-out runs; curves stop there, and a "
        "quantile beyond it is not reached.",
    ),
    Point(
        "ERT",
        "Expected running time is the effort of all runs over the number solved: the mean cost of a solution to "
        "someone who restarts at the budget. With no success it has only a lower bound.",
    ),
    Point(
        "Intervals",
        "All are 95% intervals, and none resamples: Wilson's for shares, order statistics for quantiles, and for ERT "
        "a gamma interval matched to its delta-method variance. That one is too narrow when rare long runs dominate "
        "and the sample holds none of them. Intervals of time do not cover changes in the machine's load.",
    ),
    Point(
        "Rankings",
        "At each n all runs are cut at the effort to which every configuration was observed, and the least ERT leads. "
        "Two ERTs differ only if an F test and a permutation test, both paired by seed, agree. Because the data chose "
        "the leader, p-values and intervals are Bonferroni-corrected for every pair at that n. No clear difference "
        "does not mean equal. The win probability is the share of seeds on which one needs less than the other, with "
        "ties counting half; the likelier winner can still have the higher ERT.",
    ),
    Point(
        "Parameters",
        "A value's ERT pools the settings of the other parameters with which every value was run, so it is the cost "
        "of drawing those at random. The best single setting may lie elsewhere when parameters interact.",
    ),
    Point(
        "Growth",
        "Log ERT is fitted against log n and against n by weighted least squares. A size with no success counts "
        "against a law that passes below its lower bound. A fit describes the sizes that were run, at their budget.",
    ),
    Point("Restarts", "Every other seed chooses the cutoff of least ERT, and the remaining seeds measure its gain."),
)
