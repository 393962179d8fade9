"""Which configuration wins at each size, by how much, and how surely."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from .. import display
from ..data.rivals import rival_groups
from ..data.study import IDENTITY, Runs, Study, gather, statistic
from ..data.timing import Source
from ..data.totals import Totals
from .compare import BEHIND, STANDINGS, UNSOLVED, Duels, duel, duels, pairs, ratios, standings
from .estimates import ALPHA, Estimate
from .quality import COST, COST_STANDINGS, EqualEffort, MeanCost, at_equal_effort, cost_standings

_WINS = ["win_probability", "win_probability_low", "win_probability_high"]


def measure(unit: str) -> str:
    """The column that a ranking in this unit goes by."""
    return "mean_cost" if unit == COST else "ert"


def margin(unit: str) -> str:
    """The column that compares it with the leader's."""
    return "difference" if unit == COST else "ratio"


def source_columns(study: Study, index: int, unit: str) -> dict[str, str | None]:
    """The machine and release that timed a comparison; None if it is not in time."""
    return study.timing.sources[index]._asdict() if unit == "seconds" else dict.fromkeys(Source._fields)


def _ranking(study: Study, indices: Sequence[int], unit: str) -> pd.DataFrame:
    """The ranking of some rivals by ERT. It is kept, since the same rivals often come up in several statistics."""
    key = (_ranking, unit, *indices)
    if key not in study.memory:
        samples = study.samples(unit)
        leader, columns = standings(samples.totals.take(list(indices)))
        wins = duels([samples[index] for index in indices if index != indices[leader]], samples[indices[leader]])
        study.memory[key] = _table(study, indices, unit, leader, columns, wins)
    return study.memory[key]


def cost_ranking(study: Study, group: EqualEffort) -> pd.DataFrame:
    indices, costs = list(group.costs), list(group.costs.values())
    leader, columns = cost_standings([MeanCost.of(each) for each in costs])
    wins = Duels.of([duel(each, costs[leader]) for place, each in enumerate(costs) if place != leader])
    target = study.configurations[indices[0]].target
    spent, timed = (study.samples(unit).totals.take(indices) for unit in ("evaluations", "seconds"))
    shares_used = [_share_used(study.samples("evaluations")[index].effort, group.evaluations) for index in indices]
    columns |= {
        "success_rate": [np.mean(each.values <= target) if target is not None else 0.0 for each in costs],
        "gap": columns["mean_cost"] - (np.nan if target is None else target),
        "evaluations": group.evaluations,
        "seconds": timed.effort / spent.runs * shares_used,
    }
    return _table(study, indices, COST, leader, columns, wins)


def _share_used(evaluations: np.ndarray, limit: float) -> float:
    return np.minimum(evaluations, limit).sum() / max(evaluations.sum(), 1)


def _table(
    study: Study, indices: Sequence[int], unit: str, leader: int, columns: dict[str, Any], wins: Duels
) -> pd.DataFrame:
    """In order, the leader first. `wins` are those of the others."""
    table = pd.DataFrame({"unit": unit} | source_columns(study, indices[0], unit) | study.describe(indices) | columns)
    table = table.assign(
        **Estimate(*np.insert(wins.probability(pairs(len(indices))), leader, np.nan, 1)).columns("win_probability"),
        budget=[display.budget(study.configurations[index].params) for index in indices],
        counts=[study.configurations[index].counts for index in indices],
    )
    return table.iloc[np.lexsort((table.index != leader, table[measure(unit)]))]


@statistic
def rank(
    study: Study, unit: str = "evaluations", *, within_solver: bool = False, like_counts: bool = False
) -> pd.DataFrame:
    """Configurations in order of ERT on each instance, each at its own budget, and each compared with the leader.

    `ratio` is ERT over the leader's; `win_probability` is the chance of needing less than the leader on the same seed.
    Their intervals and `p_value` are corrected for every pair of the ranking. `ranking` numbers the separate rankings:
    iterations are ranked within a solver, and seconds within a machine and release. With `like_counts`, evaluations are
    ranked only among solvers that count the same thing.

    With the unit "cost" they are in order of `mean_cost` within equal `evaluations`, which took `seconds` a run.
    `difference` is that less the leader's, and `gap` that less the target.
    """
    groups = rival_groups(study, unit, within_solver=within_solver, like_counts=like_counts)
    if unit == COST:
        tables = [cost_ranking(study, group) for indices in groups for group in at_equal_effort(study, indices)]
        columns = ["evaluations", "seconds", *COST_STANDINGS, "gap"]
    else:
        tables, columns = [_ranking(study, indices, unit) for indices in groups], STANDINGS
    parts = [table.assign(ranking=number) for number, table in enumerate(tables)]
    return gather(parts, ["ranking", *IDENTITY, "unit", *Source._fields, "counts", "budget", *columns, *_WINS])


@statistic
def best_settings(study: Study, unit: str = "evaluations") -> pd.DataFrame:
    """For each solver and n with several settings: the best, and those that cannot be told from it."""
    ranking = rank(study, unit, within_solver=True)
    contested = ranking["ranking"].duplicated(keep=False)
    return ranking.loc[contested & ~ranking["verdict"].isin([BEHIND, UNSOLVED])].reset_index(drop=True)


def _round_values(low: float, high: float) -> np.ndarray:
    """Those of 1, 2, 5, 10, 20, ... and 0.5, 0.2, ... that lie in [low, high)."""
    powers = range(int(np.floor(np.log10(low))), int(np.ceil(np.log10(high))) + 1)
    values = np.array([float(f"{digit}e{power}") for power in powers for digit in (1, 2, 5)])
    return values[(values >= low) & (values < high)]


@statistic
def cutoff_upsets(study: Study, unit: str = "evaluations") -> pd.DataFrame:
    """For each ranking that a smaller budget clearly overturns: the largest such `cutoff`, and who leads there.

    `ratio` is the usual leader's ERT over the new leader's, with the runs of both cut there.
    """
    parts = [upset_of(study, ranking) for _, ranking in rank(study, unit).groupby("ranking")]
    return gather(parts, [*IDENTITY, "unit", "cutoff", "overtakes", "ratio", "ratio_low", "ratio_high", "p_value"])


def upset_of(study: Study, ranking: pd.DataFrame) -> pd.DataFrame:
    """The row of `cutoff_upsets` for one ranking, if it has one."""
    indices, unit = study.select(ranking["config"]), ranking["unit"].iloc[0]
    samples = [study.samples(unit)[index] for index in indices]
    least, most = min(sample.first_success for sample in samples), study.samples(unit).greatest[indices].max()
    if len(indices) < 2 or least >= most:
        return pd.DataFrame()
    cutoffs = _round_values(least, most)[::-1]
    winners = np.array([sample.ert_at(cutoffs) for sample in samples]).argmin(axis=0)
    for cutoff, winner in zip(cutoffs[winners > 0], winners[winners > 0], strict=True):
        usual, rival = samples[0].cut(cutoff).totals, samples[winner].cut(cutoff).totals
        ratio, p_value = ratios(Totals.stack([usual]), rival, pairs(len(samples)) * len(cutoffs))
        if p_value[0] < ALPHA:
            shared = {"unit": unit, "cutoff": cutoff, "overtakes": study.homes[indices[0]].label}
            found = ratio.columns("ratio") | {"p_value": p_value}
            return pd.DataFrame(study.describe([indices[winner]]) | shared | found)
    return pd.DataFrame()


def pairwise(runs: Runs, configs: Sequence[str], unit: str = "evaluations") -> pd.DataFrame:
    """For each ordered pair of `configs`, the chance that `config` needs less than `rival` on the same seed.

    Intervals and the sign test's `p_value` are corrected for every pair in their ranking, since `configs` may have been
    picked from it by their results.
    """
    study = Study.of(runs)
    indices = [study.index.get(config, -1) for config in configs]
    group = next((group for group in rival_groups(study, unit) if set(indices) <= set(group)), None)
    if group is None or len(indices) < 2:
        raise ValueError(f"a pairwise comparison needs two or more configurations of one ranking in {unit}")
    samples, tests = [study.samples(unit)[index] for index in indices], pairs(len(group))
    parts = []
    for place, rival in enumerate(configs):
        others = [other for other in range(len(indices)) if other != place]
        result = duels([samples[other] for other in others], samples[place])
        found = result.probability(tests).columns("win_probability") | {"p_value": result.p_value(tests)}
        described = study.describe(indices[other] for other in others)
        parts.append(pd.DataFrame(described | {"rival": rival, "unit": unit} | found))
    return pd.concat(parts, ignore_index=True)
