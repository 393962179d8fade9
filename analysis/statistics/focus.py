"""What to show of a sweep that is too large to show whole."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np
import pandas as pd

from ..data.series import Series
from ..data.study import Study
from ..data.timing import Source
from .contest import deciding_units
from .ranking import rank

MOST_LINES = 8
MOST_LINES_OF_A_SOLVER = 6
MOST_ROWS = 12


def featured(study: Study) -> list[Series]:
    """The series that line charts show: all of them if they are few, or else each solver's best, by mean rank."""
    series = [each for each in study.series if study.members(each)]
    per_solver = Counter(each.solver for each in series)
    if len(series) <= MOST_LINES and max(per_solver.values(), default=0) <= MOST_LINES_OF_A_SOLVER:
        return series
    ranking = rank(study, deciding_units(study)[0])
    rankings = ranking.groupby("ranking")
    merit = dict(zip(ranking["config"], 1 - rankings.cumcount() / rankings["n"].transform("size"), strict=True))
    by_merit = sorted(series, key=lambda each: -sum(merit.get(member.config, 0) for member in each.members))
    quota, taken, chosen = max(1, 4 // len({each.name for each in series})), Counter(), []
    for each in by_merit:
        taken[each.name] += 1
        if taken[each.name] <= quota:
            chosen.append(each)
    return sorted(chosen[:MOST_ROWS], key=lambda each: each.name)


def focus_size(study: Study) -> int:
    """The n that is shown in detail: the largest at which the most solvers had a success."""
    if not study.active:
        raise ValueError("there are no runs to show")
    solved = study.samples("evaluations").totals.solved
    present, succeeded = defaultdict(set), defaultdict(set)
    for index in study.active:
        n, name = study.configurations[index].n, study.homes[index].name
        present[n].add(name)
        if solved[index]:
            succeeded[n].add(name)
    return max(present, key=lambda n: (n > 1, len(succeeded[n]), len(present[n]), n))


def tuning_sizes(study: Study) -> dict[str, int]:
    """For each solver with several settings, the largest n at which most of them had a success."""
    solved, merits = study.samples("evaluations").totals.solved, defaultdict(list)
    for indices in study.rivals("evaluations", within_solver=True):
        if len(indices) > 1 and (share := np.mean(solved[indices] > 0)):
            merits[study.homes[indices[0]].name].append((min(share, 0.75), study.configurations[indices[0]].n))
    return {name: max(found)[1] for name, found in merits.items()}


def main_source(study: Study) -> Source:
    """The machine and release that timed the most configurations."""
    return Counter(study.timing.sources[index] for index in study.active).most_common(1)[0][0]


def ranking_at(study: Study, n: int, unit: str) -> pd.DataFrame:
    """The ranking at n; of several, the one with the most configurations. It is empty if none there can be ranked."""
    if n not in study.sizes:
        raise ValueError(f"there are no runs at n = {n}; the sizes are {', '.join(map(str, study.sizes))}")
    ranking = rank(study, unit)
    ranking = ranking.loc[ranking["n"] == n]
    return ranking.loc[ranking["ranking"].isin(ranking["ranking"].mode().head(1))]


def solver_names(study: Study, table: pd.DataFrame) -> pd.Series:
    """Each row's solver, with its version where there are several."""
    return pd.Series([study.homes[index].name for index in study.select(table["config"])], index=table.index)


def contenders(study: Study, ranking: pd.DataFrame, most: int = MOST_ROWS) -> pd.DataFrame:
    """At most `most` rows of a ranking: each solver's best, then each one's second, and so on."""
    turn = ranking.groupby(solver_names(study, ranking)).cumcount()
    return ranking.loc[ranking.index.isin(turn.sort_values(kind="stable").index[:most])]


def spread_out(values: Iterable[int], most: int) -> list[int]:
    """At most `most` of the values, evenly spaced, the first and the last among them."""
    ordered = sorted(set(values))
    return [ordered[place] for place in np.linspace(0, len(ordered) - 1, min(most, len(ordered))).round().astype(int)]
