"""One contest in sentences: who wins, by how much and how surely."""

import math
from typing import Any, NamedTuple

from .. import display
from ..data.study import Study
from ..statistics.compare import BEHIND
from ..statistics.contest import Contest, quickest_usually
from ..statistics.estimates import SUFFICIENT_BUDGETS
from ..statistics.focus import solver_names
from ..statistics.quality import COST
from ..statistics.quantiles import quantiles
from . import phrases

MOST_NAMED = 4

Row = dict[Any, Any]


class Conclusion(NamedTuple):
    headline: list[str]
    """A sentence or two that can stand alone."""
    details: list[str]


def by_unit(unit: str) -> str:
    return "by best cost" if unit == COST else f"by {display.unit_name(unit)}"


def outcome(study: Study, contest: Contest, among: str = "") -> Conclusion:
    """`among` says which solvers took part, if not all did."""
    start = f"At n = {contest.best['n'].iloc[0]:,}" + (f", among {among}" if among else "")
    if contest.best["unit"].iloc[0] == COST:
        return _by_cost(study, contest, start)
    headline, details = _won(contest, start) if contest.winner else _undecided(study, contest, start)
    compared = [row for row in contest.best.head(2).to_dict("records") if row["ert_low"] < row["ert"]]
    successes = {f"of {row['label']}": row["success_rate"] * row["runs"] for row in compared}
    leader = contest.best.iloc[0]
    if leader["success_rate"] < 0.5:
        details.append(
            f"{leader['label']} solves only {display.percent(leader['success_rate'])} of its runs. "
            "It leads if it is started afresh after each failure, as ERT assumes."
        )
    return Conclusion(headline + phrases.handful(successes), details)


def _by_cost(study: Study, contest: Contest, start: str) -> Conclusion:
    leader, second, *others = contest.best.to_dict("records")
    within = phrases.within(leader["evaluations"])
    ours, theirs = (display.cost(row["mean_cost"]) for row in (leader, second))
    if contest.winner:
        low, high = (display.cost(second[f"difference_{end}"]) for end in ("low", "high"))
        headline = [
            f"{start}, {leader['label']} wins by best cost: {within} it gets down to {ours} on average, and "
            f"{_runner_up(second, others)} only to {theirs}.",
            f"The lead is clear: with 95% confidence, the difference is {low} to {high}.",
        ]
    else:
        names = _named(study, contest, contest.contenders)
        headline = [
            f"{start} there is no clear winner by best cost: the runs cannot tell {names} apart.",
            f"So far {leader['label']} gets lowest, to {ours} on average {within}.",
        ]
    gap = ""
    if target := study.configurations[study.index[leader["config"]]].target:
        gap = f", {display.percent(leader['gap'] / abs(target))} above the target of {display.cost(target)}"
    reached = [f"{_reaches(leader)}{gap}{_flattery(contest)}", *map(_reaches, [second, *others][: MOST_NAMED - 1])]
    return Conclusion(headline, [f"On average, {'; '.join(reached)}."])


def _reaches(row: Row) -> str:
    return f"{row['label']} reaches {phrases.estimate(row, 'mean_cost', display.cost)}{phrases.taking(row['seconds'])}"


def _runner_up(second: Row, others: list[Row]) -> str:
    return f"the next best, {second['label']}," if others and math.isfinite(second.get("ratio", 1)) else second["label"]


def _won(contest: Contest, start: str) -> Conclusion:
    leader, second, *others = contest.best.to_dict("records")
    unit, low, high = leader["unit"], display.ratio(second["ratio_low"]), display.ratio(second["ratio_high"])
    if math.isinf(second["ratio"]):
        margin = "no other solved a run" if others else f"{second['label']} solved no run"
        surely = f"{second['label']} needs more than {low} times {_as_much(unit)}"
    else:
        margin = f"{_runner_up(second, others)} needs {display.ratio(second['ratio'])} times {_as_much(unit)}"
        surely = (
            f"the true factor is {low} to {high}"
            if math.isfinite(second["ratio_high"])
            else f"the true factor is over {low}"
        )
    headline = [
        f"{start}, {leader['label']} wins {by_unit(unit)}: it needs "
        f"{display.effort(leader['ert'], unit)} per solution, and {margin}."
    ]
    if second["ratio_low"] < second["ratio_high"]:
        headline.append(f"The lead is clear: with 95% confidence, {surely}.")
    margins = [f"{leader['label']} is {_ert(leader)}{_flattery(contest)}", *map(_margin, others[: MOST_NAMED - 2])]
    return Conclusion(headline, [f"The ERT of {'; '.join(margins)}."])


def _as_much(unit: str) -> str:
    return "as long" if unit == "seconds" else "as many"


def _ert(row: Row) -> str:
    return phrases.effort(row["ert"], row["ert_low"], row["ert_high"], row["unit"])


def _margin(row: Row) -> str:
    if math.isinf(row["ratio"]):
        return f"{row['label']} solved nothing"
    return f"{row['label']} needs {phrases.times(row)} {_as_much(row['unit'])}"


def _undecided(study: Study, contest: Contest, start: str) -> Conclusion:
    leader, second, *_ = contest.best.to_dict("records")
    unit, names = leader["unit"], _named(study, contest, contest.contenders)
    tie = (
        f"the runs cannot tell which of {names} needs {'less' if len(contest.contenders) == 2 else 'least'} on average"
    )
    if usual := quickest_usually(study, contest):
        quickest, beaten = usual
        medians = quantiles(study, unit)[0.5].value
        theirs = min(medians[beaten], key=lambda median: math.inf if math.isnan(median) else median)
        against = (
            "while most runs of the other find no solution"
            if math.isnan(theirs)
            else f"against {display.effort(theirs, unit)}"
        )
        rivals = display.listing((study.homes[index].label for index in beaten), MOST_NAMED - 1)
        headline = [
            f"{start}, {study.homes[quickest].label} is usually faster than {rivals} {by_unit(unit)}: "
            f"its median run takes {display.effort(medians[quickest], unit)}, {against}.",
            f"But {tie}.",
        ]
    else:
        headline = [f"{start} there is no clear winner {by_unit(unit)}: {tie}.", _lead_so_far(leader, second)]
    details = [
        "" if usual else _medians(study, leader, second),
        _what_would_settle(study, contest),
        f"The lowest ERT is that of {leader['label']}: {_ert(leader)}{_flattery(contest)}.",
    ]
    if behind := [side for side in contest.best["side"] if side not in contest.contenders]:
        details.append(f"Clearly behind: {_named(study, contest, behind)}.")
    return Conclusion(headline, [*filter(None, details)])


def _lead_so_far(leader: Row, second: Row) -> str:
    if math.isinf(second["ratio"]):
        return f"So far only {leader['label']} has solved any: {display.percent(leader['success_rate'])} of its runs."
    return f"So far {leader['label']} leads, by a factor of {display.ratio(second['ratio'])} that may be luck."


def _medians(study: Study, leader: Row, second: Row) -> str:
    unit = leader["unit"]
    ours, theirs = quantiles(study, unit)[0.5].value[study.select([leader["config"], second["config"]])]
    if not math.isfinite(ours + theirs):
        return ""
    return (
        f"The median run of {leader['label']} takes {display.effort(ours, unit)}, and that of {second['label']} "
        f"{display.effort(theirs, unit)}."
    )


def _named(study: Study, contest: Contest, sides: list[str]) -> str:
    """Solvers by name. Several settings of one solver are only counted, since their labels are long."""
    solvers = solver_names(study, contest.best)
    if solvers.nunique() == 1 and len(sides) > 2:
        return f"{len(sides):,} settings of {solvers.iloc[0]}"
    return display.listing(sides, MOST_NAMED)


def _flattery(contest: Contest) -> str:
    rivals = sum(contest.ranking["verdict"] != BEHIND)
    return f", which flatters it as the best of {rivals:,} close rivals" if rivals > 2 else ""


def _what_would_settle(study: Study, contest: Contest) -> str:
    rows = contest.best.loc[contest.best["side"].isin(contest.contenders)]
    if len(unsolved := rows.loc[rows["success_rate"] == 0]):
        names = display.listing(unsolved["side"], MOST_NAMED)
        return f"{names} solved nothing, but on too little effort to tell: give more seeds, or a larger budget."
    totals = study.samples(rows["unit"].iloc[0]).totals.take(study.select(rows["config"]))
    if totals.exact.all():
        return ""
    if (totals.effort < SUFFICIENT_BUDGETS * totals.bound).any() and (totals.bound < math.inf).all():
        return "A rare long run could change the mean: more seeds, or a smaller budget, would settle it."
    return "They are close; more seeds might separate them."
