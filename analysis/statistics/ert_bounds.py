"""The ends of the confidence interval of an expected running time (ERT). docs/statistics.md gives the method."""

import numpy as np
from scipy import special

from ..data.totals import Numbers, Totals

SEARCHED = 30.0
"""How far from the estimate an end is looked for, as a natural log. Beyond that there is no bound."""
HALVINGS = 30
LEAST_FREEDOM = 10
"""The gamma interval already allows for a mean that rests on a few long runs; fewer degrees would allow twice."""


@np.errstate(all="ignore")
def ert_bound(totals: Totals, score: Numbers, upper: bool) -> Numbers:
    """One end of the interval that reaches `score` standard errors to each side."""
    has_bound, ert = np.isfinite(totals.bound), totals.ert
    end = _gaffke_bound(totals, score, upper)
    if not np.all(has_bound):
        end = np.where(has_bound, end, _gamma_bound(totals, score, upper))
    end = np.where(totals.exact, ert, end)

    direction = 1 if upper else -1
    has_ert = (totals.solved > 0) & (totals.effort > 0)
    with_drift = ert * np.exp(direction * np.hypot(np.log(end / ert), totals.drift))
    end = np.where(has_ert, with_drift, end * np.exp(direction * totals.drift))
    end = np.maximum(end, ert) if upper else np.minimum(end, ert)
    return np.where(totals.runs > 0, end, np.nan)[()]


def _gaffke_bound(totals: Totals, score: Numbers, upper: bool) -> Numbers:
    """Allows for one more run than the sample holds: for the upper end a failure that takes the whole budget, and for
    the lower a success at no cost. The end is the ERT at which `_excess` is zero, and is found by bisection."""
    bound = np.where(np.isfinite(totals.bound), totals.bound, 0.0)
    start = np.log((totals.effort + (bound if upper else 0)) / np.maximum(totals.solved, 1))
    offset, step = np.zeros(np.broadcast(start, score).shape), SEARCHED
    for _ in range(HALVINGS):
        step /= 2
        ert = np.exp(start + offset)
        excess = _excess(totals, ert, bound, score) if upper else _excess(totals, ert, -ert, -score)
        offset += np.where(excess > 0, step, -step)
    unbounded = np.abs(offset) > SEARCHED - 1
    return np.exp(start + np.where(unbounded, offset * np.inf, offset))


def _excess(totals: Totals, ert: Numbers, extra: Numbers, z: Numbers) -> Numbers:
    """A quantile of the sum of a = effort - ert * solved over the runs and one `extra` term, each term having a random
    exponential weight. This is Wilson and Hilferty's approximation, from the first three moments."""
    t = totals
    first = t.effort - ert * t.solved + extra
    second = t.xx - ert * (2 * t.xs - ert * t.ss) + extra * extra
    third = t.xxx - ert * (3 * t.xxs - ert * (3 * t.xss - ert * t.sss)) + extra * extra * extra
    deviation = np.sqrt(second)
    skew = 2 * third / (second * deviation)
    # (2 / skew) * ((1 + skew * u)³ - 1), multiplied out so that a skew of zero is no special case.
    u = z / 6 - skew / 36
    return first + deviation * 2 * u * (3 + skew * u * (3 + skew * u))


def _gamma_bound(totals: Totals, score: Numbers, upper: bool) -> Numbers:
    """For runs with no budget. The sample counts as the number of exponential runs that would be as precise.

    With no success, the lower end is the exact Poisson bound. One solved run alone bounds nothing.
    """
    t, any_solved = totals, totals.solved > 0
    residual = t.xx - t.ert * (2 * t.xs - t.ert * t.ss)
    measured = residual / np.square(t.effort) * np.divide(t.runs, t.runs - 1)
    # Identical runs do not prove that the next is the same, so allow for one that differs by its own size.
    events = 1 / np.where(residual > 1e-13 * t.xx, measured, 1 / np.square(t.runs * 1.0))
    jeffreys = (1 - np.divide(t.solved, t.runs)) / 2
    shape, scale = np.where(any_solved, events + jeffreys, 1.0), np.where(any_solved, t.ert * events, t.effort)

    freedom = np.where(any_solved, _freedom(totals, residual), np.inf)
    tail = special.ndtr(special.stdtrit(freedom, special.ndtr(-score)))  # widened as Student's t widens a normal
    if upper:
        return np.where((freedom > 0) & any_solved, scale / special.gammaincinv(shape, tail), np.inf)
    return np.where(freedom > 0, scale / special.gammainccinv(shape, tail), 0.0)


def _freedom(totals: Totals, residual: Numbers) -> Numbers:
    """Satterthwaite's degrees of freedom of the variance, which are few where a few long runs dominate it."""
    t, mean = totals, np.divide(totals.effort, totals.runs)
    squares = t.xx - mean * t.effort
    fourths = t.xxxx - mean * (4 * t.xxx - mean * (6 * t.xx - 3 * mean * t.effort))
    matched = 2 * np.square(residual) / (fourths - np.square(squares) / t.runs)
    return np.minimum(t.runs - 1, np.where(matched > 0, np.maximum(matched, LEAST_FREEDOM), np.inf))
