"""One rule for each kind of published value, and none for any one claim."""

import math

import pandas as pd

from .. import display
from ..statistics.estimates import Estimate
from ..statistics.growth import UNDECIDED, fit_growth
from .averages import Mean
from .estimate_rule import judge_estimate
from .spread_rules import judge_range, judge_single_run
from .values import CONTEXT, DIFFERS, INCONCLUSIVE, REPRODUCED, UNKNOWN, Judgement, PublishedValue


def judge(runs: pd.DataFrame, published: PublishedValue) -> Judgement:
    """`runs` are those of the configurations that the value is about."""
    judgement = RULES[published.kind](runs, published)
    if published.why and judgement.verdict != REPRODUCED:
        return judgement._replace(reason=f"{judgement.reason} {published.why}")
    return judgement


def _judge_growth(runs: pd.DataFrame, published: PublishedValue) -> Judgement:
    """A law of growth is reproduced if the expected running times support it, and differs if they support the other."""
    fits = fit_growth(runs, published.quantity).to_dict("records")
    if len(fits) != 1 or math.isnan(fits[0]["exponent"]):
        return Judgement(INCONCLUSIVE, UNKNOWN, "A fit needs one setting, solved at three or more sizes.")
    fit = fits[0]
    if fit["better"] == UNDECIDED:
        verdict, reason = INCONCLUSIVE, f"Our {published.quantity} do not settle the law"
    else:
        verdict = REPRODUCED if fit["better"] == published.text else DIFFERS
        reason = f"The {fit['better']} fits our {published.quantity} better"
    reason += f", at n = {min(fit['fitted_n'])} to {max(fit['fitted_n'])}."
    if fit["unsolved_n"]:
        reason += f" Nothing was solved at n = {display.listing(fit['unsolved_n'])}."
    return Judgement(verdict, Estimate(fit["exponent"], fit["exponent_low"], fit["exponent_high"]), reason)


def _show_timing(runs: pd.DataFrame, published: PublishedValue) -> Judgement:
    return Judgement(CONTEXT, Mean(runs, published).estimate, "A time from other hardware is not judged.")


RULES = {
    "estimate": judge_estimate,
    "single-run": judge_single_run,
    "range": judge_range,
    "growth": _judge_growth,
    "timing": _show_timing,
}
