"""Compare samples: by their expected running times, and by which is usually faster."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from ..data.samples import Sample
from ..data.timing import drift_between
from ..data.totals import Numbers, Totals
from .ert_bounds import ert_bound
from .estimates import ALPHA, Estimate, ert_interval, normal_score, wilson

LEADER, BEHIND, UNCLEAR, UNSOLVED = "leader", "behind", "no clear difference", "nothing solved"
STANDINGS = ["rank", "runs", "success_rate", "ert", "ert_low", "ert_high", "ratio", "ratio_low", "ratio_high"]
STANDINGS += ["p_value", "verdict"]
SCORES = (0.0, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 3.5, 4.0, 5.0, 6.0, 8.0)
"""The widths of interval, in standard errors, between which a p-value is interpolated."""
FEWEST_RUNS = 10
"""Below this many runs of either sample, neither is called usually faster."""


def pairs(count: int) -> int:
    """A leader picked from the data could have been any of `count`, so every pair counts as a comparison."""
    return max(count * (count - 1) // 2, 1)


@np.errstate(all="ignore")
def _least_ratio(first: Totals, second: Totals, score: Numbers) -> Numbers:
    """The lower end of the first ERT over the second: their opposite log half-widths are added in quadrature."""
    low, high = ert_bound(first, score, upper=False), ert_bound(second, score, upper=True)
    half_width = np.hypot(np.log(first.ert / low), np.log(high / second.ert))
    combined = np.divide(first.ert, second.ert) * np.exp(-half_width)
    return np.nan_to_num(np.where(np.isfinite(half_width), combined, low / high), nan=0.0, posinf=np.inf)


@np.errstate(all="ignore")
def ratios(totals: Totals, reference: Totals, tests: int) -> tuple[Estimate, np.ndarray]:
    """Each of some stacked ERTs over the reference's, and the two-sided p-value of their being equal.

    Both are corrected for `tests` comparisons. The p-value is the alpha at which the interval would just reach 1.
    """
    score = normal_score(ALPHA / tests)
    scores = np.unique([*SCORES, score])[:, np.newaxis]
    lows, inverse_highs = _least_ratio(totals, reference, scores), _least_ratio(reference, totals, scores)
    row = scores.ravel().searchsorted(score)
    ratio = Estimate(np.divide(totals.ert, reference.ert), lows[row], 1 / inverse_highs[row])

    margins = np.log(np.maximum(lows, inverse_highs)).clip(-100, 100)  # positive while the interval leaves out 1
    reached = [np.interp(0, -margin, scores.ravel()) for margin in np.minimum.accumulate(margins).T]
    p_value = np.minimum(2 * tests * special.ndtr(-np.array(reached)), 1.0)
    return ratio, np.where(margins[row] > 0, np.minimum(p_value, np.nextafter(ALPHA, 0)), np.maximum(p_value, ALPHA))


def standings(totals: Totals, tests: int | None = None) -> tuple[int, dict[str, Any]]:
    """Of stacked totals: the place of the least ERT, and columns that compare each sample with that leader.

    A sample with no success has no rank. The leader's interval is widened for the rivals that could have led instead.
    Comparisons are corrected for `tests`, or else for every pair.
    """
    ert = ert_interval(totals)
    leader = int(np.lexsort((-totals.runs, ert.value))[0])
    ratio, p_value = ratios(totals, totals.take(leader), tests or pairs(len(totals.runs)))
    verdict = np.where(p_value < ALPHA, BEHIND, UNCLEAR).astype(object)
    verdict[leader], p_value[leader] = LEADER, np.nan
    for end in ratio:
        end[leader] = 1.0
    if not totals.solved.any():
        verdict[:], p_value[:] = UNSOLVED, np.nan
        ratio = Estimate(*np.full((3, len(verdict)), np.nan))
    elif (contenders := np.count_nonzero(verdict != BEHIND)) > 1:
        _, ert.low[leader], ert.high[leader] = ert_interval(totals.take(leader), ALPHA / contenders)
    return leader, {
        "rank": pd.Series(ert.value).where(totals.solved > 0).rank(method="min").astype("Int64").array,
        "runs": totals.runs.astype(np.int64),
        "success_rate": totals.solved / totals.runs,
        **ert.columns("ert"),
        **ratio.columns("ratio"),
        "p_value": p_value,
        "verdict": verdict,
    }


class Scores(NamedTuple):
    """A number for each seed, of which less is better."""

    seed: np.ndarray
    values: np.ndarray
    exact: bool


def _at_equal_effort(first: Sample, second: Sample) -> list[Scores]:
    """Each run's effort to a solution, as far as both samples were observed."""
    within = min(first.observed, second.observed)
    return [Scores(sample.seed, sample.to_solve(within), sample.exact) for sample in (first, second)]


class Duels(NamedTuple):
    """On how many shared seeds each of some samples did better than its rival, and on how many worse."""

    wins: Numbers
    losses: Numbers
    seeds: Numbers

    @staticmethod
    def of(counts: Sequence[tuple[int, int, int]]) -> "Duels":
        return Duels(*np.array(counts, dtype=np.int64).reshape(-1, 3).T)

    def probability(self, tests: int) -> Estimate:
        """The chance of a win, with ties counting half."""
        return wilson((self.seeds + self.wins - self.losses) / 2, self.seeds, ALPHA / tests)

    def p_value(self, tests: int) -> np.ndarray:
        """The exact two-sided sign test, corrected for `tests`."""
        fewer, more = np.minimum(self.wins, self.losses), np.maximum(self.wins, self.losses)
        return np.where(more > 0, np.minimum(2 * tests * special.betainc(more, fewer + 1, 0.5), 1.0), 1.0)


def duel(first: Scores, second: Scores) -> tuple[int, int, int]:
    """The wins and the losses of the first, and how many seeds they met on."""
    ours, theirs = first.values, second.values
    if not (first.exact or second.exact):  # a deterministic solver's one run stands for every seed
        here, there = shared_seeds(first.seed, second.seed)
        ours, theirs = ours[here], theirs[there]
    wins = ours < theirs
    return int(np.count_nonzero(wins)), int(np.count_nonzero(ours > theirs)), len(wins)


def duels(samples: Sequence[Sample], rival: Sample) -> Duels:
    """A seed that neither solved within the effort to which both were observed is a tie."""
    return Duels.of([duel(*_at_equal_effort(sample, rival)) for sample in samples])


def shared_seeds(first: np.ndarray, second: np.ndarray) -> tuple[slice | np.ndarray, slice | np.ndarray]:
    """Where the seeds that both arrays have stand in each."""
    size = min(len(first), len(second))
    if np.array_equal(first[:size], second[:size]):
        return slice(size), slice(size)
    _, here, there = np.intersect1d(first, second, assume_unique=True, return_indices=True)
    return here, there


def usually_faster(first: Sample, second: Sample, tests: int) -> bool:
    """Whether a run of the first is clearly likelier than not to beat a run of the second.

    This is Brunner and Munzel's rank test, on all runs of both. In time, what the processor's drift could explain is a
    second error, independent of the sample's.
    """
    if any(len(sample) < FEWEST_RUNS and not sample.exact for sample in (first, second)):
        return False
    ours, theirs = (np.sort(scores.values) for scores in _at_equal_effort(first, second))
    beaten = 1 - _share_below(theirs, ours), _share_below(ours, theirs)
    chance = beaten[0].mean()
    chance_if_slowed = 1 - _share_below(theirs, ours * np.exp(drift_between(first.drift, second.drift))).mean()
    return bool(chance - 0.5 > np.hypot(_sampling_error(beaten, ALPHA / tests), chance - chance_if_slowed))


def _sampling_error(samples: Sequence[np.ndarray], alpha: float) -> float:
    """The half-width of Welch's interval for a sum of these samples' means."""
    varied = [values for values in samples if values.min() < values.max()]
    if not varied:
        return 0.0
    variances = np.array([values.var(ddof=1) / len(values) for values in varied])
    freedom = variances.sum() ** 2 / (variances**2 / [len(values) - 1 for values in varied]).sum()
    return -special.stdtrit(freedom, alpha / 2) * np.sqrt(variances.sum())


def _share_below(ordered: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each of `values`, the share of `ordered` that is less, with ties counting half."""
    return (ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")) / (2 * len(ordered))
