"""What to show of a sweep that is too large to show whole."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np
import pandas as pd

from ..data.rivals import rival_groups
from ..data.series import Series
from ..data.study import SOLVED, Study, statistic
from ..data.timing import Source
from .contest import deciding_units
from .effects import parameter_effects
from .ladder import effort_to_reach
from .quality import COST, goes_by_cost
from .ranking import rank

MOST_LINES = 8
MOST_LINES_OF_A_SOLVER = 6
MOST_ROWS = 12


def featured(study: Study) -> list[Series]:
    """The series that line charts show: all of them if they are few, or else each solver's best, by mean rank."""
    study.require_one_problem()
    series = [each for each in study.series if study.members(each)]
    per_solver = Counter(each.solver for each in series)
    if len(series) <= MOST_LINES and max(per_solver.values(), default=0) <= MOST_LINES_OF_A_SOLVER:
        return series
    ranking = pd.concat([ranking_at(study, n, deciding_units(study, n)[0]) for n in study.sizes], ignore_index=True)
    rankings = ranking.groupby("n")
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
    study.require_one_problem()
    solved = study.samples("evaluations").totals.solved
    present, succeeded = defaultdict(set), defaultdict(set)
    for index in study.active:
        n, name = study.configurations[index].n, study.homes[index].name
        present[n].add(name)
        if solved[index]:
            succeeded[n].add(name)
    return max(present, key=lambda n: (n > 1, len(succeeded[n]), len(present[n]), n))


def tuning_sizes(study: Study) -> dict[str, int]:
    """For each solver with several settings, the largest n at which most of them had a success, if any had."""
    solved, merits = study.count(SOLVED), defaultdict(list)
    for indices in rival_groups(study, "evaluations", within_solver=True):
        if len(indices) > 1:
            share = np.mean(solved[indices] > 0)
            merits[study.homes[indices[0]].name].append((min(share, 0.75), study.configurations[indices[0]].n))
    return {name: max(found)[1] for name, found in merits.items()}


def tuning_unit(study: Study, name: str) -> str:
    """What a solver's parameters are judged by: ERT in evaluations, or cost if few of its runs solve."""
    n = tuning_sizes(study).get(name)
    indices = [index for index in study.active if (study.homes[index].name, study.configurations[index].n) == (name, n)]
    return COST if indices and goes_by_cost(study, indices) else "evaluations"


def effects_of(study: Study, name: str) -> pd.DataFrame:
    """A solver's parameter effects, at its size of `tuning_sizes` and in its `tuning_unit`."""
    effects = parameter_effects(study, tuning_unit(study, name))
    return effects.loc[(effects["label"] == name) & (effects["n"] == tuning_sizes(study)[name])]


def focus_problem(study: Study, problem: str) -> Study:
    """The setting of a problem that is shown in detail: the first of those that have the most configurations."""
    labels = Counter(
        study.homes[index].problem_label for index in study.active if study.configurations[index].problem == problem
    )
    return study.only(labels.most_common(1)[0][0])


def whole_problem(study: Study, problem: str) -> Study:
    """Every setting of one problem."""
    return study.only(
        *{study.homes[index].problem_label for index in study.active if study.configurations[index].problem == problem}
    )


def some_go_by_cost(study: Study) -> bool:
    """Whether there is an instance with known costs on which few runs solve."""
    groups = (indices for indices in rival_groups(study, COST) if goes_by_cost(study, indices))
    return any(not np.isnan(study.best_costs[study.edges[indices]]).all() for indices in groups)


@statistic
def ladder_efforts(study: Study) -> pd.DataFrame:
    """`effort_to_reach` on the default ladder, kept, since a figure and a table both need it."""
    return effort_to_reach(study)


def main_source(study: Study) -> Source:
    """The machine and release that timed the most configurations."""
    return Counter(study.timing.sources[index] for index in study.active).most_common(1)[0][0]


def ranking_at(study: Study, n: int, unit: str) -> pd.DataFrame:
    """The ranking at n; of several, the one with the most configurations. It is empty if none there can be ranked."""
    study.require_one_problem()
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
