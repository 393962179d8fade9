"""Which configuration wins at each board size, by how much, and how surely."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..data.study import IDENTITY, Runs, Study, gather, statistic
from .compare import BEHIND, STANDINGS, UNSOLVED, common_cutoff, duels, pairs, ratios, standings
from .estimates import ALPHA, Estimate

_WINS = ["win_probability", "win_probability_low", "win_probability_high"]


def _ranking(study: Study, indices: Sequence[int], unit: str) -> pd.DataFrame:
    """One ranking. It is kept, since a solver that is alone at its n has the same one within itself."""
    key = (_ranking, unit, *indices)
    if key not in study.memory:
        samples = [study.samples(unit)[index] for index in indices]
        cutoff = common_cutoff(samples)
        samples = [sample.cut(cutoff) for sample in samples]
        leader, columns = standings(samples)
        others = samples[:leader] + samples[leader + 1 :]
        wins = Estimate(*np.insert(duels(others, samples[leader]).probability(pairs(len(samples))), leader, np.nan, 1))
        machine = study.machines[indices[0]] if unit == "seconds" else None
        shared = {"unit": unit, "machine": machine, "cutoff": cutoff}
        table = pd.DataFrame(shared | study.describe(indices) | columns | wins.columns("win_probability"))
        study.memory[key] = table.sort_values("rank")
    return study.memory[key]


@statistic
def rank(study: Study, unit: str = "evaluations", *, within_solver: bool = False) -> pd.DataFrame:
    """Configurations in order of ERT at each n, each compared with the leader, all cut at the same `cutoff`.

    `ratio` is ERT over the leader's; `win_probability` is the chance of needing less than the leader on the same seed.
    Their intervals and `p_value` are corrected for every pair of the ranking. `ranking` numbers the separate rankings:
    iterations are ranked within a solver, and seconds within a machine.
    """
    groups = study.rivals(unit, within_solver=within_solver)
    parts = [_ranking(study, indices, unit).assign(ranking=number) for number, indices in enumerate(groups)]
    return gather(parts, ["ranking", *IDENTITY, "unit", "machine", "cutoff", *STANDINGS, *_WINS])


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
    """For each ranking that a smaller cutoff clearly overturns: the largest such cutoff, and who leads there.

    `ratio` is the usual leader's ERT over the new leader's, at that cutoff.
    """
    rows = []
    for _, ranking in rank(study, unit).groupby("ranking"):
        indices = [study.index[config] for config in ranking["config"]]
        if len(indices) < 2 or ranking["verdict"].iloc[0] == UNSOLVED:
            continue
        samples = [study.samples(unit)[index] for index in indices]
        top = min(common_cutoff(samples), max(sample.effort.max() for sample in samples))
        least = min(sample.first_success for sample in samples)
        if least >= top or not len(cutoffs := _round_values(least, top)):
            continue
        erts = np.array([sample.ert_at(cutoffs) for sample in samples])
        for cutoff, winner in zip(cutoffs[::-1], erts.argmin(axis=0)[::-1], strict=True):
            if winner == 0:
                continue
            tests = pairs(len(samples)) * len(cutoffs)
            ratio, p_value = ratios([samples[0].cut(cutoff)], samples[winner].cut(cutoff), tests)
            if p_value[0] < ALPHA:
                shared = {"unit": unit, "cutoff": cutoff, "overtakes": study.homes[indices[0]].label}
                found = ratio.columns("ratio") | {"p_value": p_value}
                rows.append(pd.DataFrame(study.describe([indices[winner]]) | shared | found))
                break
    return gather(rows, [*IDENTITY, "unit", "cutoff", "overtakes", "ratio", "ratio_low", "ratio_high", "p_value"])


def pairwise(runs: Runs, configs: Sequence[str], unit: str = "evaluations") -> pd.DataFrame:
    """For each ordered pair of `configs`, the chance that `config` needs less than `rival` on the same seed.

    The runs are cut as in their ranking. Intervals and the sign test's `p_value` are corrected for every pair in that
    ranking, since `configs` may have been picked from it by their results.
    """
    study = Study.of(runs)
    indices = [study.index.get(config, -1) for config in configs]
    group = next((group for group in study.rivals(unit) if set(indices) <= set(group)), None)
    if group is None or len(indices) < 2:
        raise ValueError(f"a pairwise comparison needs two or more configurations of one ranking in {unit}")
    cutoff, tests = common_cutoff([study.samples(unit)[index] for index in group]), pairs(len(group))
    samples = [study.samples(unit)[index].cut(cutoff) for index in indices]
    parts = []
    for place, rival in enumerate(configs):
        others = [other for other in range(len(indices)) if other != place]
        result = duels([samples[other] for other in others], samples[place])
        found = result.probability(tests).columns("win_probability") | {"p_value": result.p_value(tests)}
        shared = {"rival": rival, "unit": unit, "cutoff": cutoff}
        parts.append(pd.DataFrame(study.describe(indices[other] for other in others) | shared | found))
    return pd.concat(parts, ignore_index=True)
