"""One ranking across sizes, instances and problems. Its unit of evidence is an instance, never a seed."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import special

from ..data.rivals import common_instances, is_ranked
from ..data.study import Study, statistic
from .compare import BEHIND, LEADER, UNCLEAR
from .contest import effort_units
from .estimates import ALPHA, Estimate, mean_interval
from .quality import at_equal_effort, goes_by_cost

FEWEST_INSTANCES = 6
"""With fewer, even winning on every one is not clear evidence."""
COLUMNS = ["solver", "label", "unit", "instances", "rank", "mean_rank", "wins", "ratio", "ratio_low", "ratio_high"]
COLUMNS += ["ratio_instances", "p_value", "critical_difference", "verdict"]


@statistic
def rank_overall(study: Study, unit: str | None = None) -> pd.DataFrame:
    """A row for each setting of a solver, in order of its `mean_rank` over the instances that all of them ran.

    On an instance, those with a success are ranked by ERT in `unit`, and the others after them by mean best cost; where
    few runs solve, all are ranked by cost. `p_value` is Friedman's, for all being equal. A setting is `behind` if its
    mean rank is more than Nemenyi's `critical_difference` above the leader's. `ratio` is the geometric mean of its ERT
    over the leader's, on the `ratio_instances` that both solved. By default the unit is the one that decides.
    """
    unit = unit or effort_units(study)[0]
    totals = study.samples(unit).totals
    instances = [rivals for rivals in common_instances(study) if _comparable(study, rivals, unit)]
    if not instances:
        return pd.DataFrame(columns=COLUMNS)
    ranks = np.array([_ranks(study, list(rivals.values()), unit) for rivals in instances])
    erts = totals.ert[[list(rivals.values()) for rivals in instances]]
    mean_ranks = ranks.mean(axis=0)
    leader, p_value, critical = mean_ranks.argmin(), _friedman(ranks), _critical_difference(*ranks.shape)
    behind = (mean_ranks - mean_ranks[leader] > critical) & (p_value < ALPHA) & (len(ranks) >= FEWEST_INSTANCES)
    verdict = np.where(behind, BEHIND, UNCLEAR).astype(object)
    verdict[leader] = LEADER
    table = {
        "solver": [study.configurations[index].solver for index in instances[0].values()],
        "label": list(instances[0]),
        "unit": unit,
        "instances": len(ranks),
        "rank": pd.Series(mean_ranks).rank(method="min").astype(int),
        "mean_rank": mean_ranks,
        "wins": np.sum(ranks == 1, axis=0),
        **_ratios(erts, int(leader)),
        "p_value": p_value,
        "critical_difference": critical,
        "verdict": verdict,
    }
    return pd.DataFrame(table).sort_values("mean_rank", kind="stable", ignore_index=True)


def _comparable(study: Study, rivals: Mapping[str, int], unit: str) -> bool:
    indices = list(rivals.values())
    one_source = unit != "seconds" or len({study.timing.sources[index] for index in indices}) == 1
    return goes_by_cost(study, indices) or (one_source and all(is_ranked(study, index, unit) for index in indices))


def _ranks(study: Study, indices: list[int], unit: str) -> np.ndarray:
    """From 1, with ties sharing their mean. Costs that cannot be brought to equal effort tie."""
    erts = np.full(len(indices), np.inf) if goes_by_cost(study, indices) else study.samples(unit).totals.ert[indices]
    unsolved = [index for index, ert in zip(indices, erts, strict=True) if math.isinf(ert)]
    groups = at_equal_effort(study, unsolved)
    means = {index: costs.values.mean() for group in groups for index, costs in group.costs.items()}
    if len(groups) > 1:
        means = dict.fromkeys(means, 0.0)
    costs = [means.get(index, np.inf) for index in indices]
    _, order = np.unique(np.column_stack([erts, costs]), axis=0, return_inverse=True)
    return pd.Series(order).rank().to_numpy()


def _friedman(ranks: np.ndarray) -> float:
    """The p-value of Friedman's test, corrected for ties."""
    instances, rivals = ranks.shape
    centred = ranks - (rivals + 1) / 2
    if instances < 2 or not centred.any():
        return 1.0
    return special.chdtrc(rivals - 1, (rivals - 1) * np.sum(centred.sum(axis=0) ** 2) / np.sum(centred**2))


def _critical_difference(instances: int, rivals: int) -> float:
    from scipy.stats import studentized_range  # slow to import, and a summary of one instance never needs it

    return float(studentized_range.isf(ALPHA, rivals, np.inf) * math.sqrt(rivals * (rivals + 1) / (12 * instances)))


@np.errstate(all="ignore")
def _ratios(erts: np.ndarray, leader: int) -> dict[str, np.ndarray]:
    logs = np.log(erts / erts[:, [leader]])
    known = np.isfinite(logs)
    logs = np.where(known, logs, 0.0)
    mean = mean_interval(known.sum(axis=0), logs.sum(axis=0), np.sum(logs**2, axis=0))
    return Estimate(*np.exp(mean)).columns("ratio") | {"ratio_instances": known.sum(axis=0)}
