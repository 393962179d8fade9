"""Findings on contests other than the one that the answer reports. Only those with a winner are worth a sentence."""

from collections.abc import Iterator

from ... import display
from ...data.configurations import COUNTED
from ...data.rivals import is_ranked
from ...data.study import Study
from ...statistics.contest import Contest, deciding_units
from ...statistics.focus import focus_size, solver_names
from ...statistics.quality import COST, at_equal_effort, goes_by_cost
from ...statistics.ranking import cost_ranking, rank, upset_of
from ...text.outcomes import outcome
from ...text.verdict import contest_at


def _if_won(study: Study, contest: Contest, among: str = "") -> Iterator[str]:
    if contest.winner and solver_names(study, contest.ranking).nunique() > 1:
        yield " ".join(outcome(study, contest, among).headline)


def among_unsolved(study: Study) -> Iterator[str]:
    """At the largest size, unless the answer is about that already: how the solvers that solve little compare."""
    n = study.sizes[-1]
    if deciding_units(study, n) == (COST,) and n == focus_size(study):
        return
    here = [index for index in study.active if study.configurations[index].n == n and is_ranked(study, index, COST)]
    if groups := at_equal_effort(study, [index for index in here if goes_by_cost(study, [index])]):
        largest = max(groups, key=lambda group: len(group.costs))
        yield from _if_won(study, Contest.of(study, cost_ranking(study, largest)), "those that seldom solve")


def smaller_budget(study: Study) -> Iterator[str]:
    """One setting of a solver overtaking another changes no winner, unless there is no other solver."""
    n = focus_size(study)
    for contest in (contest_at(study, n, unit) for unit in deciding_units(study, n) if unit != COST):
        for row in upset_of(study, contest.ranking).to_dict("records") if contest.winner else ():
            if contest.ranking.set_index("config").loc[row["config"], "side"] != contest.winner:
                what = "winner" if solver_names(study, contest.ranking).nunique() > 1 else "best setting"
                yield (
                    f"A smaller budget changes the {what}: with every run cut at "
                    f"{display.effort(row['cutoff'], row['unit'])}, {row['label']} overtakes {row['overtakes']}."
                )


def like_counts(study: Study) -> Iterator[str]:
    """Where time decides the whole, evaluations still compare the solvers that count the same thing."""
    if deciding_units(study, focus_size(study)) == ("seconds",):
        ranking = rank(study, like_counts=True)
        for _, rivals in ranking.loc[ranking["n"] == focus_size(study)].groupby("ranking"):
            kind = COUNTED.get(rivals["counts"].iloc[0], "the same thing")
            yield from _if_won(study, Contest.of(study, rivals), f"the solvers that count {kind}")


def by_time(study: Study) -> Iterator[str]:
    """Where evaluations decide."""
    if deciding_units(study, focus_size(study)) == ("evaluations",):
        yield from _if_won(study, contest_at(study, focus_size(study), "seconds"))
