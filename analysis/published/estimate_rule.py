"""The verdict on an estimate: a mean, a median or a share solved."""

import math

import pandas as pd
from scipy import special

from .. import display
from ..statistics.estimates import ALPHA, normal_score, wilson
from .averages import AVERAGES, FEWEST_RUNS, Average
from .values import (
    CONSISTENT,
    DIFFERS,
    INCONCLUSIVE,
    LEAST_SAMPLE,
    NARROW,
    REPRODUCED,
    TAIL,
    Bounds,
    Judgement,
    PublishedValue,
)

SIZES = [step * 10**power for power in range(6) for step in (LEAST_SAMPLE, 15, 20, 30, 40, 50, 70)]
"""The sample sizes that are tried for a source that gives none."""
NEVER = 0.05
"""The band of "never solved" is narrow if it ends below this share."""


def judge_estimate(runs: pd.DataFrame, published: PublishedValue) -> Judgement:
    average = AVERAGES[published.statistic](runs, published)
    ours, count = average.estimate, len(average.observed.values)
    rounding = Bounds.rounding_to(published.numbers[0])
    if math.isinf(ours.low):
        reason = f"Too few runs to judge by: {count}, where {FEWEST_RUNS} are needed."
        return Judgement(INCONCLUSIVE, ours, reason, _possible_part(rounding, average, published))

    stated = rounding.widened(published.tolerance or 0, published.tolerance or 0)
    band = _with_sampling_error(stated, average, published)
    if stated.holds(ours) and _is_narrow(stated, published):
        verdict, reason = REPRODUCED, f"Our interval lies within its {_parts(published, sampling=False)}."
    elif band.holds(ours):
        verdict, reason = _inside(band, published)
    elif ours.high < stated.low or ours.low > stated.high:
        verdict, reason = _apart(stated, average, published)
    elif published.exact and published.tolerance is None and math.isfinite(ours.high):
        verdict, reason = _exact_and_inside_ours(average, published)
    else:
        verdict, reason = INCONCLUSIVE, _unsettled(average)
    return Judgement(verdict, ours, reason, _possible_part(band, average, published))


def _with_sampling_error(stated: Bounds, average: Average, published: PublishedValue) -> Bounds:
    """The true values from which the source's sample could have given its value, at 95%."""
    if published.standard_error:
        error = normal_score(ALPHA) * published.standard_error
        return stated.widened(error, error)
    if published.sample is None:
        return stated
    if published.quantity == "solved":
        share = wilson(published.number * published.sample, published.sample)
        return stated.widened(share.value - share.low, share.high - share.value)
    errors = average.errors(published.sample, ALPHA / 2)
    return stated.widened(errors.above, errors.below)  # a sample that fell above the truth has the truth below it


def _possible_part(band: Bounds, average: Average, published: PublishedValue) -> Bounds:
    """The band without negative counts, and without shares above 100%."""
    least = 0.0 if published.number >= 0 and (average.observed.values >= 0).all() else -math.inf
    return Bounds(max(band.low, least), min(band.high, 1.0 if published.quantity == "solved" else math.inf))


def _is_narrow(band: Bounds, published: PublishedValue) -> bool:
    if published.quantity == "solved" and published.number == 0:
        return band.high <= NEVER
    return band.reach(published.number) <= NARROW


def _parts(published: PublishedValue, sampling: bool) -> str:
    """What a band is made of, in words."""
    parts = ["rounding", "tolerance"] if published.tolerance else ["rounding"]
    if sampling and (published.sample or published.standard_error):
        parts.append("sampling error")
    return display.listing(parts)


def _inside(band: Bounds, published: PublishedValue) -> tuple[str, str]:
    reason = f"Our interval lies within its {_parts(published, sampling=True)}"
    if _is_narrow(band, published):
        return REPRODUCED, f"{reason}."
    return CONSISTENT, f"{reason}, but that band is wider than {NARROW:.0%} of it."


def _exact_and_inside_ours(average: Average, published: PublishedValue) -> tuple[str, str]:
    """No interval fits inside an exact value, so here our own interval serves as the band."""
    ours = Bounds(average.estimate.low, average.estimate.high)
    if _is_narrow(ours, published):
        return REPRODUCED, "It is exact, and our interval holds it."
    return CONSISTENT, f"It is exact, and our interval holds it, but is wider than {NARROW:.0%} of it."


def _unsettled(average: Average) -> str:
    if math.isinf(average.estimate.high):
        return f"The budget cut {display.count(average.observed.cut.sum(), 'run')} short, so ours has no upper bound."
    runs = display.count(len(average.observed.values), "run")
    return f"Our interval, from {runs}, is not wholly inside the band; more seeds or a smaller budget would narrow it."


def _apart(stated: Bounds, average: Average, published: PublishedValue) -> tuple[str, str]:
    """Our interval misses the value as stated. Could the source's sampling error explain the gap?"""
    gap = average.estimate.value - published.number
    amount = f"{100 * abs(gap):.3g} points" if published.quantity == "solved" else display.number(abs(gap))
    ours_is = f"Ours is {amount} {'higher' if gap > 0 else 'lower'}"

    if published.standard_error or published.sample:
        if _stated_sample_explains(stated, average, published):
            return INCONCLUSIVE, f"{ours_is}: not wholly inside the band, yet within what chance could do."
        return DIFFERS, f"{ours_is}, which its sampling error cannot explain."
    if published.exact or published.tolerance is not None:
        return DIFFERS, f"{ours_is}, which is beyond its {_parts(published, sampling=False)}."

    # Every size is tried, because a larger sample may hold a rare long run that ten runs would not.
    largest = next((size for size in reversed(SIZES) if _sample_explains(stated, average, size)), None)
    if largest is None:
        return DIFFERS, f"{ours_is}; even {LEAST_SAMPLE} runs could not have given it."
    reason = f"{ours_is}, but the source gives no sample size."
    if largest < SIZES[-1]:
        reason += f" From {SIZES[SIZES.index(largest) + 1]:,} runs up, it would differ."
    return INCONCLUSIVE, reason


def _stated_sample_explains(stated: Bounds, average: Average, published: PublishedValue) -> bool:
    """A standard error is not taken on trust: a sample that missed the long runs has a low mean and a low error."""
    error = -special.ndtri(TAIL) * (published.standard_error or 0)
    if _within_errors(stated, average, error, error):
        return True
    if published.sample:
        return _sample_explains(stated, average, published.sample)
    # The sample was larger than every size that could not have had so small a standard error.
    too_small = 0
    while too_small + 1 < len(SIZES) and not average.could_report(published.standard_error or 0, SIZES[too_small + 1]):
        too_small += 1
    return any(_sample_explains(stated, average, size) for size in SIZES[too_small:])


def _sample_explains(stated: Bounds, average: Average, size: int) -> bool:
    seen, unseen = average.errors(size, TAIL), average.unseen_errors(size)
    return _within_errors(stated, average, seen.below + unseen.below, seen.above + unseen.above)


def _within_errors(stated: Bounds, average: Average, below: float, above: float) -> bool:
    """The source's errors and ours are independent, so they add in quadrature."""
    value, low, high = average.estimate
    return stated.high >= value - math.hypot(value - low, below) and stated.low <= value + math.hypot(
        high - value, above
    )
