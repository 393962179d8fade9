"""Which configuration wins at each size, by how much, and how surely."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from .. import display
from ..data.study import IDENTITY, Runs, Study, gather, statistic
from ..data.timing import Source
from ..data.totals import Totals
from .compare import BEHIND, STANDINGS, UNSOLVED, duels, pairs, ratios, standings
from .estimates import ALPHA, Estimate

_WINS = ["win_probability", "win_probability_low", "win_probability_high"]


def source_columns(study: Study, index: int, unit: str) -> dict[str, str | None]:
    """The machine and release that timed a comparison; None if it is not in time."""
    return study.timing.sources[index]._asdict() if unit == "seconds" else dict.fromkeys(Source._fields)


def ranking_of(study: Study, indices: Sequence[int], unit: str) -> pd.DataFrame:
    """The ranking of some rivals. It is kept, since the same rivals often come up in several statistics."""
    key = (ranking_of, unit, *indices)
    if key not in study.memory:
        samples = study.samples(unit)
        leader, columns = standings(samples.totals.take(list(indices)))
        others = [samples[index] for index in indices if index != indices[leader]]
        wins = duels(others, samples[indices[leader]]).probability(pairs(len(indices)))
        columns |= Estimate(*np.insert(wins, leader, np.nan, 1)).columns("win_probability")
        columns["budget"] = [display.budget(study.configurations[index].params) for index in indices]
        columns["counts"] = [study.configurations[index].counts for index in indices]
        shared = {"unit": unit} | source_columns(study, indices[0], unit)
        table = pd.DataFrame(shared | study.describe(indices) | columns)
        study.memory[key] = table.iloc[np.lexsort((table.index != leader, table["ert"]))]
    return study.memory[key]


@statistic
def rank(
    study: Study, unit: str = "evaluations", *, within_solver: bool = False, like_counts: bool = False
) -> pd.DataFrame:
    """Configurations in order of ERT at each n, each at its own budget, and each compared with the leader.

    `ratio` is ERT over the leader's; `win_probability` is the chance of needing less than the leader on the same seed.
    Their intervals and `p_value` are corrected for every pair of the ranking. `ranking` numbers the separate rankings:
    iterations are ranked within a solver, and seconds within a machine and release. With `like_counts`, evaluations are
    ranked only among solvers that count the same thing.
    """
    groups = study.rivals(unit, within_solver=within_solver, like_counts=like_counts)
    parts = [ranking_of(study, indices, unit).assign(ranking=number) for number, indices in enumerate(groups)]
    return gather(parts, ["ranking", *IDENTITY, "unit", *Source._fields, "counts", "budget", *STANDINGS, *_WINS])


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
    group = next((group for group in study.rivals(unit) if set(indices) <= set(group)), None)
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
