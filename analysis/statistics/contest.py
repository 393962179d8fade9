"""What the runs at one size allow to be said: who wins, who cannot be told apart, and who is usually faster."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..data.rivals import is_ranked, kind_counted
from ..data.study import Study
from .compare import BEHIND, LEADER, pairs, standings, usually_faster
from .quality import COST, goes_by_cost
from .quantiles import quantiles


def mixes_languages(study: Study) -> bool:
    """Whether plain Python meets compiled code, so that time would partly rank the languages."""
    return len({study.configurations[index].compiled for index in _judged(study)}) > 1


def deciding_units(study: Study, n: int) -> tuple[str, ...]:
    """The units in which a winner at this size must win: cost where few runs solve, or else the `effort_units`."""
    here = [index for index in _judged(study) if study.configurations[index].n == n]
    has_costs = any(
        is_ranked(study, index, COST) and not np.isnan(study.best_costs[study.edges[index]]) for index in here
    )
    return (COST,) if has_costs and goes_by_cost(study, here) else effort_units(study)


def effort_units(study: Study) -> tuple[str, ...]:
    """The units of ERT that decide. Evaluations do only where they are the same thing in every solver."""
    indices = _judged(study)
    if not all(is_ranked(study, index, "evaluations") for index in indices):
        return ("seconds",)
    if not any(is_ranked(study, index, "seconds") for index in indices):  # runs from another tool may have no times
        return ("evaluations",)
    if mixes_languages(study):
        return "evaluations", "seconds"
    return ("seconds",) if len({kind_counted(study, index) for index in indices}) > 1 else ("evaluations",)


def mostly_unsolved(study: Study, first: int, second: int, unit: str) -> bool:
    """Whether on most seeds neither of two configurations solves, within the effort to which both were observed."""
    samples = study.samples(unit)[first], study.samples(unit)[second]
    within = min(sample.observed for sample in samples)
    return sum(np.isfinite(sample.to_solve(within)).mean() for sample in samples) < 0.5


def _judged(study: Study) -> list[int]:
    return [index for index in study.active if study.configurations[index].seeding != "fixed"]


class Contest(NamedTuple):
    """One ranking as a contest between *sides*: its solvers or, if there is just one, that solver's settings."""

    ranking: pd.DataFrame
    """With a column `side`."""
    best: pd.DataFrame
    """Each side's best row, the leader's first."""
    contenders: list[str]
    """The sides that are not clearly behind. None is if nothing was solved."""

    @staticmethod
    def of(study: Study, ranking: pd.DataFrame) -> "Contest":
        homes = [study.homes[index] for index in study.select(ranking["config"])]
        one_solver = len({series.name for series in homes}) == 1
        ranking = ranking.assign(side=[series.label if one_solver else series.name for series in homes])
        contest = Contest._among(ranking)
        return contest if contest.winner else contest._led_by_surest(study) or contest

    @staticmethod
    def _among(ranking: pd.DataFrame) -> "Contest":
        has_leader = (ranking["verdict"] == LEADER).any()
        contenders = ranking.loc[(ranking["verdict"] != BEHIND) & has_leader, "side"].unique().tolist()
        return Contest(ranking, ranking.drop_duplicates("side"), contenders)

    def _led_by_surest(self, study: Study) -> "Contest | None":
        """A setting with few runs may lead and yet beat no one clearly, while one just behind it beats every rival."""
        ranking = self.ranking
        if not self.contenders or (unit := ranking["unit"].iloc[0]) == COST:
            return None
        surest = int(ranking["ert_high"].to_numpy().argmin())
        if not surest or len(set(ranking["side"].iloc[: surest + 1])) > 1:
            return None
        rest = ranking.iloc[surest:]
        _, columns = standings(study.samples(unit).totals.take(study.select(rest["config"])), pairs(len(ranking)))
        contest = Contest._among(rest.assign(**columns))
        return contest if contest.winner else None

    @property
    def winner(self) -> str | None:
        return self.contenders[0] if len(self.contenders) == 1 and len(self.best) > 1 else None


def quickest_usually(study: Study, contest: Contest) -> tuple[int, list[int]] | None:
    """Among the contenders, each at its setting of least median: the quickest, and those that it usually beats.

    This rests on typical runs, not on rare long ones, so it is often clear when the ERTs are not.
    """
    rows = contest.ranking.loc[contest.ranking["side"].isin(contest.contenders)]
    if len(contest.contenders) < 2 or rows["unit"].iloc[0] == COST:
        return None
    unit, indices = rows["unit"].iloc[0], np.array(study.select(rows["config"]))
    medians = np.nan_to_num(quantiles(study, unit)[0.5].value, nan=np.inf, posinf=np.inf)
    by_median = rows.assign(index=indices, median=medians[indices]).sort_values("median", kind="stable")
    quickest, *others = by_median.drop_duplicates("side")["index"].tolist()
    samples, tests = study.samples(unit), pairs(len(contest.ranking))
    slower = [index for index in others if medians[index] > medians[quickest]]
    beaten = [index for index in slower if usually_faster(samples[quickest], samples[index], tests)]
    return (quickest, beaten) if beaten else None
