"""Compare configurations by the best costs that their runs reached, at equal effort."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from ..data.study import SOLVED, Study
from .compare import BEHIND, LEADER, UNCLEAR, Scores, pairs, shared_seeds
from .estimates import ALPHA, Estimate, student_interval

COST = "cost"
COST_STANDINGS = ["rank", "runs", "success_rate", "mean_cost", "mean_cost_low", "mean_cost_high"]
COST_STANDINGS += ["difference", "difference_low", "difference_high", "p_value", "verdict"]
FEW_SOLVED = 0.1
"""Where no configuration solves this share of its runs, best cost says more than expected running time."""
EQUAL_EFFORT = 1.02
"""Budgets within this factor count as equal. Traces are no finer."""


class MeanCost(NamedTuple):
    """The mean best cost of a configuration's runs, or of an even mixture of configurations."""

    mean: float
    seed: np.ndarray
    errors: np.ndarray
    """Each seed's share of the error in the mean."""
    exact: bool

    @staticmethod
    def of(costs: Scores) -> "MeanCost":
        mean = costs.values.mean()
        return MeanCost(mean, costs.seed, (costs.values - mean) / len(costs.seed), costs.exact)

    @staticmethod
    def mixture(samples: Sequence["MeanCost"]) -> "MeanCost":
        """Runs on one seed may be alike, so a seed stays one observation."""
        seeds, places = np.unique(np.concatenate([sample.seed for sample in samples]), return_inverse=True)
        errors = np.bincount(places, np.concatenate([sample.errors for sample in samples])) / len(samples)
        means = [sample.mean for sample in samples]
        return MeanCost(float(np.mean(means)), seeds, errors, all(sample.exact for sample in samples))

    @property
    def freedom(self) -> float:
        return math.inf if self.exact else len(self.seed) - 1

    @property
    def variance(self) -> float:
        """Of the mean."""
        return float(np.sum(self.errors**2) * (1 + 1 / max(self.freedom, 1)))

    def interval(self, alpha: float = ALPHA) -> Estimate:
        return student_interval(self.mean, self.variance, self.freedom, alpha)


class EqualEffort(NamedTuple):
    """Some configurations' costs within one number of evaluations, which is infinite if no run was cut short."""

    evaluations: float
    costs: dict[int, Scores]
    """By index."""


def goes_by_cost(study: Study, indices: Sequence[int]) -> bool:
    """Whether so few of these configurations' runs were solved that they are better compared by cost."""
    rows = list(indices)
    return bool(np.all(study.count(SOLVED)[rows] < FEW_SOLVED * np.diff(study.edges)[rows]))


def own_costs(study: Study, index: int) -> Scores:
    """At the configuration's own budget."""
    rows = study.rows_of(index)
    return Scores(study.seed[rows], study.best_costs[rows], study.exact[index])


def at_equal_effort(study: Study, indices: Sequence[int]) -> list[EqualEffort]:
    """All of them at the least of their budgets, if traces tell what the others had reached by then.

    Those that cannot be cut there make further groups, with larger budgets. One that costed nothing is in none.
    """
    left = [index for index in indices if not np.isnan(study.best_costs[study.edges[index]])]
    efforts, groups = _efforts(study, left), []
    while left:
        effort = min(efforts[index] for index in left)
        samples = {index: _costs_within(study, index, effort, efforts[index]) for index in left}
        groups.append(EqualEffort(effort, {index: sample for index, sample in samples.items() if sample is not None}))
        left = [index for index in left if samples[index] is None]
    return groups


def _efforts(study: Study, indices: Sequence[int]) -> dict[int, float]:
    """The evaluations to which each was let run. Under one and the same limit on time, all had equal effort."""
    configurations = [study.configurations[index] for index in indices]
    limits = {tuple(each.params.get(f"max_{unit}") for unit in ("iterations", "seconds")) for each in configurations}
    timed_alike = len(limits) == 1 and next(iter(limits))[0] is None
    efforts = {}
    for index, each in zip(indices, configurations, strict=True):
        observed = math.inf if timed_alike else study.samples("evaluations")[index].observed
        efforts[index] = min(observed, each.params.get("max_evaluations") or math.inf)
    return efforts


def _costs_within(study: Study, index: int, effort: float, own_effort: float) -> Scores | None:
    if min(own_effort, study.samples("evaluations").greatest[index]) <= effort * EQUAL_EFFORT:
        return own_costs(study, index)
    costs = study.traced(index).cost_at(np.array([effort]))[:, 0]
    if np.isnan(costs).all():
        return None
    seeds = study.seed[study.rows_of(index)][: len(costs)]
    return Scores(seeds, np.nan_to_num(costs, nan=np.nanmax(costs)), study.exact[index])


def _difference(sample: MeanCost, leader: MeanCost, tests: int) -> tuple[float, float, float, float]:
    """The difference of the means, its interval and its p-value: Student's test, paired on the seeds that both have."""
    here, there = shared_seeds(sample.seed, leader.seed)
    difference, freedom = sample.mean - leader.mean, min(sample.freedom, leader.freedom)
    variance = sample.variance + leader.variance - 2 * np.sum(sample.errors[here] * leader.errors[there])
    # Runs that all differ by the same amount do not prove that the next will, so allow for one that does not.
    variance = max(variance, (difference / (freedom + 1)) ** 2)
    with np.errstate(all="ignore"):
        tail = special.stdtr(freedom, -abs(np.float64(difference)) / np.sqrt(variance))
    return *student_interval(difference, variance, freedom, ALPHA / tests), np.fmin(2 * tests * tail, 1.0)


def cost_standings(samples: Sequence[MeanCost]) -> tuple[int, dict[str, Any]]:
    """The place of the least mean cost, and columns that compare each sample with that leader."""
    means = Estimate(*np.array([sample.interval() for sample in samples], float).T)
    leader, tests = int(means.value.argmin()), pairs(len(samples))
    *difference, p_value = np.array([_difference(sample, samples[leader], tests) for sample in samples], float).T
    verdict = np.where(p_value < ALPHA, BEHIND, UNCLEAR).astype(object)
    verdict[leader], p_value[leader] = LEADER, np.nan
    for end in difference:
        end[leader] = 0.0
    _, means.low[leader], means.high[leader] = samples[leader].interval(ALPHA / np.count_nonzero(verdict != BEHIND))
    return leader, {
        "rank": pd.Series(means.value).rank(method="min").astype("Int64").array,
        "runs": [len(sample.seed) for sample in samples],
        **means.columns("mean_cost"),
        **Estimate(*difference).columns("difference"),
        "p_value": p_value,
        "verdict": verdict,
    }
