"""Verdicts on one run's value, on the range of several runs, and on a range of sizes solved."""

import math

import numpy as np
import pandas as pd
from scipy import special

from .. import display
from ..statistics.estimates import ALPHA, Estimate
from .observed import Observed, share_of
from .values import (
    CONSISTENT,
    DIFFERS,
    INCONCLUSIVE,
    LEAST_SAMPLE,
    NARROW,
    REPRODUCED,
    TAIL,
    UNKNOWN,
    Bounds,
    Judgement,
    PublishedValue,
)

RANGE_HOLDS, END_REACHED = 0.95, 0.001
"""A range is reproduced if it holds the first share of our runs, and the second share reaches each of its ends."""
HOLDING = Bounds(RANGE_HOLDS, 1.0)
NO_RUNS = Judgement(INCONCLUSIVE, UNKNOWN, "No run is of that kind.")


def _share(surely: np.ndarray, perhaps: np.ndarray) -> Estimate:
    """A share of runs, whose interval also allows for those that may or may not count."""
    return share_of(surely)._replace(high=share_of(perhaps).high)


def _at_least(observed: Observed, mark: float) -> Estimate:
    reached = observed.values >= mark
    return _share(reached, reached | observed.cut)


def _at_most(observed: Observed, mark: float) -> Estimate:
    reached = observed.values <= mark
    return _share(reached & ~observed.cut, reached)


def judge_single_run(runs: pd.DataFrame, published: PublishedValue) -> Judgement:
    """One run's band is the central 95% of our runs."""
    observed, rounding = Observed.of(runs, published), Bounds.rounding_to(published.numbers[0])
    if not len(observed.values):
        return NO_RUNS
    measured = _median_and_centre(observed)
    band = Bounds(measured.low, measured.high)
    above, below = _at_least(observed, rounding.low), _at_most(observed, rounding.high)
    tail, side = (above, "more") if above.value <= below.value else (below, "less")
    seen = f"{display.percent(tail.value)} of our runs give {published.text} or {side}"
    if observed.cut.any():
        seen += f", and {display.percent(observed.cut.mean())} were cut short"

    if min(above.high, below.high) < 2 * TAIL:
        return Judgement(DIFFERS, measured, f"It lies outside the central 95% of our runs: {seen}.", band)
    if min(above.low, below.low) < ALPHA / 2:
        return Judgement(INCONCLUSIVE, measured, f"It is not surely among the central 95% of runs: {seen}.", band)
    reason = f"It is one run, set beside our median: {seen}."
    if band.reach(published.number) <= NARROW:
        return Judgement(REPRODUCED, measured, reason, band)
    return Judgement(CONSISTENT, measured, f"{reason} Runs vary too widely for one to confirm more.", band)


def _median_and_centre(observed: Observed) -> Estimate:
    """The median and the central 95% of the runs, as far as the runs that were cut short leave them known."""
    median, low, high = np.quantile(observed.values, [0.5, ALPHA / 2, 1 - ALPHA / 2], method="inverted_cdf")
    known_below = observed.values[observed.cut].min(initial=math.inf)
    return Estimate(median if median < known_below else math.nan, low, high if high < known_below else math.inf)


def judge_range(runs: pd.DataFrame, published: PublishedValue) -> Judgement:
    """An honest range goes from the least to the greatest of the source's runs."""
    if published.quantity == "n":
        return _judge_sizes_solved(runs, published)
    observed = Observed.of(runs, published)
    if not len(observed.values):
        return NO_RUNS
    first, last = map(Bounds.rounding_to, published.numbers)
    span = Bounds(first.low, math.inf if published.open_ended else last.high)
    groups = [(group["n"].iloc[0], Observed.of(group, published)) for _, group in runs.groupby("config", observed=True)]
    shares = [(n, _within(group, span, published)) for n, group in groups if len(group.values)]
    n, least = min(shares, key=lambda pair: pair[1].value)
    status = "solved" if _needs_solving(published) else published.among
    held = f"{display.percent(least.value)} of our runs {'end' if status == 'all' else f'end {status}'} within it"
    held += f" at n = {n}" if len(shares) > 1 else ""
    ends = {
        f"{published.numbers[0]:f} or less": _at_most(observed, first.high),
        f"{published.numbers[1]:f} or more": _at_least(observed, last.low),
    }
    rarest, reached = min(ends.items(), key=lambda item: item[1].value)
    seen = f"{held}, and {display.percent(reached.value)} give {rarest}."

    def judgement(verdict: str, conclusion: str = "") -> Judgement:
        return Judgement(verdict, least, f"{seen} {conclusion}".strip(), HOLDING)

    if all(share.low >= RANGE_HOLDS for _, share in shares) and all(end.low >= END_REACHED for end in ends.values()):
        return judgement(REPRODUCED)
    most_held = min(share.high for _, share in shares)
    refuting = _sample_too_large(most_held, TAIL / len(shares))
    if published.sample is None:
        if refuting <= LEAST_SAMPLE:
            return judgement(DIFFERS, f"Even {LEAST_SAMPLE} runs would have spread further.")
        if most_held < RANGE_HOLDS:
            return judgement(INCONCLUSIVE, f"It has no sample size; from {refuting} runs up, it would differ.")
        return judgement(INCONCLUSIVE, "That neither confirms nor refutes a range with no sample size.")

    sample = display.count(published.sample, "run")
    if refuting <= published.sample:
        return judgement(DIFFERS, f"A sample of {sample} would have spread further.")
    if any(1 - (1 - end.high) ** (published.sample * len(shares)) < 2 * TAIL for end in ends.values()):
        return judgement(DIFFERS, f"A sample of {sample} would not have spread so far.")
    if _sample_too_large(least.low, TAIL) > published.sample and reached.value > 0:
        return judgement(CONSISTENT, f"A sample of {sample} could have that range.")
    return judgement(INCONCLUSIVE, f"Our runs cannot tell whether a sample of {sample} could have that range.")


def _needs_solving(published: PublishedValue) -> bool:
    """Whether a run must be solved to bear a range out. A range of best costs is about unsolved runs too."""
    return published.among == "all" and published.quantity != "best_cost"


def _within(observed: Observed, span: Bounds, published: PublishedValue) -> Estimate:
    """The share of runs that end solved within the span. The source may have counted unsolved runs too."""
    inside = (observed.values >= span.low) & (observed.values <= span.high)
    surely = inside & observed.solved if _needs_solving(published) else inside
    return _share(surely, inside | (observed.cut & (observed.values <= span.high)))


def _sample_too_large(share: float, tail: float) -> float:
    """The least number of runs whose range holds as little as this share of all runs with a chance below `tail`."""
    # The share between the least and the greatest of m runs is Beta(m - 1, 2), whatever their distribution.
    return math.inf if share >= 1 else max(2, math.floor(special.btdtria(tail, 2, max(share, 1e-9))) + 2)


def _judge_sizes_solved(runs: pd.DataFrame, published: PublishedValue) -> Judgement:
    """The source says that it solved each size in a range, at least once."""
    first, last = map(int, published.numbers)
    runs = runs.loc[runs["n"].between(first, last)]
    if runs.empty:
        return Judgement(INCONCLUSIVE, UNKNOWN, f"No size from {first} to {last} was run.", HOLDING)
    groups = runs.groupby("config", observed=True)
    shares = [(group["n"].iloc[0], share_of(group["solved"].to_numpy())) for _, group in groups]
    n, least = min(shares, key=lambda pair: pair[1].value)
    seen = f"{display.percent(least.value)} of our runs solve n = {n}, and no size that we ran does worse."

    def judgement(verdict: str, conclusion: str = "") -> Judgement:
        return Judgement(verdict, least, f"{seen} {conclusion}".strip(), HOLDING)

    tries = published.sample or LEAST_SAMPLE
    sample = display.count(tries, "run")
    if _all_solved([share.high for _, share in shares], tries) < ALPHA / 2:
        return judgement(DIFFERS, f"With {sample} at each size, some size would have gone unsolved.")
    if missing := sorted({first, last} - {size for size, _ in shares}):
        return judgement(INCONCLUSIVE, f"We did not run n = {display.listing(missing)}.")
    if all(share.low >= RANGE_HOLDS for _, share in shares):
        return judgement(REPRODUCED)
    if least.high < RANGE_HOLDS and _all_solved([share.low for _, share in shares], tries) >= 0.5:
        return judgement(CONSISTENT, f"With {sample} at each size, all would most likely be solved, but not reliably.")
    return judgement(INCONCLUSIVE, "That neither confirms nor refutes it.")


def _all_solved(chances: list[float], tries: int) -> float:
    """The chance that each configuration is solved at least once, given each one's chance in a single run."""
    return math.prod(1 - (1 - chance) ** tries for chance in chances)
