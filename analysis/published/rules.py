"""Verdicts on published figures: one rule for each kind of figure, and none for any one claim."""

import math
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from .. import display
from ..statistics.estimates import ALPHA, Estimate, wilson
from ..statistics.growth import UNDECIDED, fit_growth

REPRODUCED, DIFFERS, INCONCLUSIVE, CONTEXT = "reproduced", "differs", "inconclusive", "context"
EFFORTS = ("iterations", "evaluations", "restarts", "climbs", "seconds")
"""Quantities that a budget cuts short."""
FEWEST_RUNS = 30
"""Below this, a sample's own spread says too little to bound its mean."""
Z = float(-special.ndtri(ALPHA / 2))
RANGE_HOLDS, END_REACHED = 0.95, 0.001
UNKNOWN = Estimate(math.nan, -math.inf, math.inf)


@dataclass(frozen=True)
class Published:
    """A figure as its source gives it."""

    name: str
    kind: str
    """One of RULES."""
    quantity: str
    """A column of the runs, such as `iterations`, `solved`, `n` or a metric; or `climbs`, which is restarts + 1."""
    text: str
    """As printed: "14%", "1..200+", "exponential"."""
    value: Decimal | None = None
    """Its digits say how it was rounded."""
    ends: tuple[float, float] = (-math.inf, math.inf)
    """Of a range."""
    open_ended: bool = False
    """Whether a range goes on past its upper end."""
    among: str = "all"
    """The status of the runs that it is about."""
    sample: int | None = None
    """How many runs the source averaged."""
    why: str = ""
    """What is known of why it does not hold."""


class Judgement(NamedTuple):
    verdict: str
    measured: Estimate
    note: str
    band: tuple[float, float] = (math.nan, math.nan)
    """What the published figure stands for, in the unit of `measured`."""


def values_of(runs: pd.DataFrame, figure: Published) -> np.ndarray:
    """The figure's quantity, in each run that it is about."""
    runs = runs if figure.among == "all" else runs.loc[runs["status"] == figure.among]
    if figure.quantity == "climbs":
        return runs["restarts"].to_numpy(float) + 1
    values = runs[figure.quantity].to_numpy(float, na_value=np.nan)
    return values[~np.isnan(values)]


def judge(runs: pd.DataFrame, figure: Published) -> Judgement:
    judgement = RULES[figure.kind](runs, figure)
    explained = figure.why and judgement.verdict != REPRODUCED
    return judgement._replace(note=f"{judgement.note} {figure.why}".strip()) if explained else judgement


def relative_difference(judgement: Judgement, figure: Published) -> float:
    """Measured less published, over published; NaN where the published figure is not one number."""
    return judgement.measured.value / float(figure.value) - 1 if figure.value else math.nan


def _mean(runs: pd.DataFrame, figure: Published) -> tuple[Estimate, Estimate]:
    """The quantity's mean, and the standard deviation of one run."""
    values = values_of(runs, figure)
    count = len(values)
    if count and figure.quantity == "solved":
        share = wilson(values.sum(), count)
        ends = [math.sqrt(p * (1 - p)) for p in (share.low, share.high, min(max(0.5, share.low), share.high))]
        return share, Estimate(values.std(), min(ends), max(ends))
    if count < FEWEST_RUNS:
        return UNKNOWN._replace(value=values.mean() if count else math.nan), Estimate(math.nan, 0.0, math.inf)
    mean, squares, t = values.mean(), np.square(values - values.mean()), -special.stdtrit(count - 1, ALPHA / 2)
    # Among so many runs, one in `count / 3` could be off by one without any of ours showing it.
    unseen = 3 / count if (values == values.round()).all() else 0.0
    half = max(t * values.std(ddof=1) / math.sqrt(count), unseen)
    variance, slack = values.var(ddof=1), max(t * squares.std(ddof=1) / math.sqrt(count), unseen)
    spread = Estimate(*np.sqrt([variance, max(0.0, variance - slack), variance + slack]))
    return Estimate(mean, mean - half, math.inf if _cut_short(runs, figure).any() else mean + half), spread


def _cut_short(runs: pd.DataFrame, figure: Published) -> np.ndarray:
    """For each of `values_of`, whether it is only a lower bound."""
    if figure.among == "all" and figure.quantity in EFFORTS:
        return runs["status"].isin(["capped", "timeout", "failed"]).to_numpy()
    return np.zeros(len(values_of(runs, figure)), bool)


def _estimate(runs: pd.DataFrame, figure: Published) -> Judgement:
    """The band is the value, plus or minus half its last digit and the 95% sampling error of the source's sample.

    That error rests on our own measure of the spread, so each verdict takes the end of the spread's interval that
    tells against it: few runs must not widen the band into a pass.
    """
    assert figure.value is not None
    mean, spread = _mean(runs, figure)
    value, rounding = float(figure.value), 10.0 ** int(figure.value.as_tuple().exponent) / 2
    usual, narrow, wide = (rounding + (Z * sd / math.sqrt(figure.sample) if figure.sample else 0) for sd in spread)
    band = (value - usual, value + usual) if math.isfinite(usual) else (value - rounding, value + rounding)
    if value - narrow <= mean.low and mean.high <= value + narrow:
        return Judgement(REPRODUCED, mean, "", band)
    if mean.high < value - wide or mean.low > value + wide:
        gap = mean.value - value
        amount = f"{100 * abs(gap):.3g} points" if figure.quantity == "solved" else f"{abs(gap):.3g}"
        return Judgement(DIFFERS, mean, f"Ours is {amount} {'higher' if gap > 0 else 'lower'}.", band)
    cut = _cut_short(runs, figure)
    why = "Our interval crosses the band's edge"
    if math.isinf(mean.high):
        why = "Runs that the budget cut short leave the mean unbounded" if cut.any() else "Too few runs to bound a mean"
    return Judgement(INCONCLUSIVE, mean, f"{why} ({display.count(len(cut), 'run')}).", band)


def _at_least(share: Estimate, threshold: float) -> str:
    return REPRODUCED if share.low >= threshold else DIFFERS if share.high < threshold else INCONCLUSIVE


def _worst(*verdicts: str) -> str:
    return min(verdicts, key=(DIFFERS, INCONCLUSIVE, REPRODUCED).index)


def _reached(runs: pd.DataFrame, figure: Published, mark: float, upwards: bool) -> Estimate:
    """The share of runs at the mark or beyond it. A run cut short below the mark may yet have gone either way."""
    values, cut = values_of(runs, figure), _cut_short(runs, figure)
    if not len(values):
        return Estimate(math.nan, 0.0, 1.0)
    surely = np.sum(values >= mark if upwards else (values <= mark) & ~cut)
    perhaps = np.sum((values >= mark) | cut if upwards else values <= mark)
    return wilson(surely, len(values))._replace(high=wilson(perhaps, len(values)).high)


def _single_run(runs: pd.DataFrame, figure: Published) -> Judgement:
    """One run is reproduced if it lies in the central 95% of ours: at least 2.5% of them on each side of it."""
    value, values = float(figure.value or 0), values_of(runs, figure)
    above, below = _reached(runs, figure, value, True), _reached(runs, figure, value, False)
    verdict = _worst(_at_least(above, ALPHA / 2), _at_least(below, ALPHA / 2))
    if not len(values):
        return Judgement(verdict, UNKNOWN, "No run is of that kind.", (value, value))
    cut = _cut_short(runs, figure)
    quantiles = np.quantile(values, [0.5, ALPHA / 2, 1 - ALPHA / 2], method="inverted_cdf")
    unknown = quantiles >= values[cut].min(initial=math.inf)
    middle = Estimate(*np.where(unknown, [math.nan, quantiles[1], math.inf], quantiles))
    tail, side = (above, "more") if above.value <= below.value else (below, "less")
    note = f"{display.percent(tail.value)} of runs give {figure.text} or {side}"
    note += f", and {display.percent(cut.mean())} were cut short." if cut.any() else "."
    return Judgement(verdict, middle, f"{note} Shown: their median and central 95%.", (value, value))


def _range(runs: pd.DataFrame, figure: Published) -> Judgement:
    """In every configuration 95% of runs end solved within the range, and 0.1% of all runs reach each of its ends."""
    first, last = figure.ends
    shares = {}
    runs = runs if figure.among == "all" else runs.loc[runs["status"] == figure.among]
    if runs.empty:
        return Judgement(INCONCLUSIVE, UNKNOWN, "No run is of that kind.")
    for _, group in runs.groupby("config", observed=True):
        values = values_of(group.loc[group["solved"]] if figure.among == "all" else group, figure)
        top = math.inf if figure.open_ended else last
        inside = np.sum((values >= first) & (values <= top))
        perhaps = np.sum(values_of(group, figure)[_cut_short(group, figure)] <= top)  # might yet have ended inside
        share = wilson(inside, len(group))._replace(high=wilson(inside + perhaps, len(group)).high)
        shares[int(group["n"].iloc[0]), len(shares)] = share
    (n, _), least = min(shares.items(), key=lambda item: item[1].value)
    ends = {first: _reached(runs, figure, first, False), last: _reached(runs, figure, last, True)}
    verdict = _worst(*(_at_least(share, RANGE_HOLDS) for share in shares.values()))
    verdict = _worst(verdict, *(_at_least(share, END_REACHED) for share in ends.values()))
    ending = "solved" if figure.among == "all" else figure.among
    note = f"{display.percent(least.value)} of runs end {ending} within it{f' at n = {n}' if len(shares) > 1 else ''}."
    for end, share in ends.items():
        if figure.quantity != "n" or not share.value:
            note += f" {display.percent(share.value) or 'None'} give {end:g} or {'less' if end == first else 'more'}."
    return Judgement(verdict, least, note, (RANGE_HOLDS, 1.0))


def _growth(runs: pd.DataFrame, figure: Published) -> Judgement:
    """A law of growth is reproduced if it fits expected running time clearly better than the other law does."""
    fits = fit_growth(runs, figure.quantity).to_dict("records")
    if len(fits) != 1 or math.isnan(fits[0]["exponent"]):
        return Judgement(INCONCLUSIVE, UNKNOWN, "A fit needs one setting, solved at three or more sizes.")
    fit = fits[0]
    verdict = INCONCLUSIVE if fit["better"] == UNDECIDED else REPRODUCED if fit["better"] == figure.text else DIFFERS
    better = "Neither law fits clearly better" if verdict == INCONCLUSIVE else f"The {fit['better']} fits better"
    unsolved = f" Nothing was solved at n = {display.listing(fit['unsolved_n'])}." if fit["unsolved_n"] else ""
    note = f"{better}. Shown: the exponent of n, for {figure.quantity}.{unsolved}"
    return Judgement(verdict, Estimate(fit["exponent"], fit["exponent_low"], fit["exponent_high"]), note)


def _timing(runs: pd.DataFrame, figure: Published) -> Judgement:
    """A time from other hardware is shown beside ours, and not judged."""
    value = float(figure.value or 0)
    return Judgement(CONTEXT, _mean(runs, figure)[0], "", (value, value))


RULES = {"estimate": _estimate, "single-run": _single_run, "range": _range, "growth": _growth, "timing": _timing}
