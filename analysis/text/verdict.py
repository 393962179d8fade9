"""Who wins, by how much and how surely, in sentences. The terminal and the report say the same."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from .. import display
from ..data.configurations import COUNTED
from ..data.study import Study
from ..statistics.compare import BEHIND, UNCLEAR
from ..statistics.contest import Contest, deciding_units, effort_units, mixes_languages, quickest_usually
from ..statistics.estimates import SUFFICIENT_BUDGETS
from ..statistics.focus import focus_size, ranking_at
from ..statistics.overall import FEWEST_INSTANCES, rank_overall
from ..statistics.quality import COST
from ..statistics.quantiles import quantiles
from . import phrases

MOST_NAMED = 3
HANDFUL = 10
"""An ERT from fewer successes than this is said to rest on them."""
ERT_MEANING = "Expected running time (ERT) is the effort of all runs, unsolved ones too, per solution found."
INTERVAL_MEANING = "Brackets hold 95% confidence intervals."


def verdict_lines(study: Study) -> list[str]:
    """The answer at one size, the winners at the others, and what the words mean; or else the overall ranking."""
    if len(study.problem_labels) > 1:
        return overall(study)
    if not study.active or not (sentences := answer(study)):
        return []
    sentences += winners_by_size(study)
    if any(deciding_units(study, n) != (COST,) for n in study.sizes):
        sentences += [*filter(None, [why_these_units(study)]), ERT_MEANING]
    return [*sentences, INTERVAL_MEANING]


def overall(study: Study) -> list[str]:
    """Who leads across instances, and how surely; nothing if no two settings ran the same instances."""
    ranking = rank_overall(study)
    if ranking.empty:
        return []
    leader, count = ranking.iloc[0], ranking["instances"].iloc[0]
    close = ranking.loc[ranking["verdict"] == UNCLEAR, "label"].tolist()
    standing = f"a mean rank of {leader['mean_rank']:.2f} among {len(ranking)}, and comes first on {leader['wins']:,}"
    if not close:
        sentences = [f"Over {count:,} instances, {leader['label']} wins: it has {standing}."]
    else:
        why = "too few instances" if count < FEWEST_INSTANCES else "too little evidence"
        sentences = [
            f"Over {display.count(count, 'instance')} there is no clear winner. {leader['label']} leads, with "
            f"{standing}, but that is {why} to tell it from {display.listing(close, MOST_NAMED + 1)}."
        ]
    by = display.unit_name(leader["unit"])
    sentences.append(f"Each instance ranks by expected running time in {by}, or by best cost where few runs solve.")
    if left_out := sorted({study.homes[index].label for index in study.active} - set(ranking["label"])):
        sentences.append(f"Left out, for not running on all of them: {display.listing(left_out, MOST_NAMED + 1)}.")
    return sentences


def contest_at(study: Study, n: int, unit: str) -> Contest:
    return Contest.of(study, ranking_at(study, n, unit))


def by_unit(unit: str) -> str:
    return "by best cost" if unit == COST else f"by {display.unit_name(unit)}"


def answer(study: Study) -> list[str]:
    """The contest at the size that is shown in detail; nothing if there is none."""
    n = focus_size(study)
    contests = [contest_at(study, n, unit) for unit in deciding_units(study, n)]
    contests = [contest for contest in contests if contest.contenders and len(contest.best) > 1]
    sentences = [sentence for contest in contests for sentence in outcome(study, contest)]
    if len(contests) > 1:
        first, second = (contest.winner for contest in contests)
        agreed = f"{first} wins both by evaluations and by time" if first and first == second else None
        sentences.insert(0, f"At n = {n:,}, {agreed or 'there is no single winner by both evaluations and time'}.")
    return sentences


def outcome(study: Study, contest: Contest) -> Iterator[str]:
    return _by_cost(study, contest) if contest.best["unit"].iloc[0] == COST else _by_ert(study, contest)


def _by_cost(study: Study, contest: Contest) -> Iterator[str]:
    leader, *others = contest.best.to_dict("records")
    start, target = f"At n = {leader['n']:,}", study.configurations[study.index[leader["config"]]].target
    reaches = f"{_reaches(leader)} on average, {phrases.within(leader['evaluations'])}"
    if target:
        reaches += f", which is {display.percent(leader['gap'] / abs(target))} above the target"
    if contest.winner:
        margins = "; ".join(f"{row['label']} {_reaches(row)}" for row in others[: MOST_NAMED - 1])
        yield f"{start}, {leader['label']} wins by best cost: it {reaches}; {margins}."
    else:
        names = display.listing(contest.contenders, MOST_NAMED + 1)
        yield f"{start} there is no clear winner by best cost: the runs cannot tell {names} apart."
        yield f"So far {leader['label']} {reaches}{_flattery(contest)}."


def _reaches(row: dict[Any, Any]) -> str:
    return f"reaches {phrases.estimate(row, 'mean_cost', display.cost)} in {display.duration(row['seconds'])}"


def _by_ert(study: Study, contest: Contest) -> Iterator[str]:
    leader, *others = contest.best.to_dict("records")
    start, unit = f"At n = {leader['n']:,}", leader["unit"]
    needs = f"needs {phrases.effort(leader['ert'], leader['ert_low'], leader['ert_high'], unit)} per solution"
    if contest.winner:
        margins = "; ".join(map(_margin, others[: MOST_NAMED - 1]))
        yield f"{start}, {leader['label']} wins {by_unit(unit)}: it {needs}; {margins}."
    else:
        yield from _undecided(study, contest, start)
        yield f"So far {leader['label']} {needs}{_flattery(contest)}. {_what_would_settle(study, contest)}".strip()
    if (successes := round(leader["success_rate"] * leader["runs"])) < HANDFUL and leader["ert_low"] < leader["ert"]:
        yield f"That rests on just {display.count(successes, 'solved run')}."


def _margin(row: dict[Any, Any]) -> str:
    more = "as long" if row["unit"] == "seconds" else "as many"
    solved_nothing = " solved nothing, and" if math.isinf(row["ratio"]) else ""
    return f"{row['label']}{solved_nothing} needs {phrases.times(row)} {more}"


def _undecided(study: Study, contest: Contest, start: str) -> Iterator[str]:
    unit, count = contest.best["unit"].iloc[0], len(contest.contenders)
    names = display.listing(contest.contenders, MOST_NAMED + 1)
    tie = f"the runs cannot tell which of {names} needs {'less' if count == 2 else 'least'} on average"
    if usual := quickest_usually(study, contest):
        quickest, beaten = usual
        medians = quantiles(study, unit)[0.5].value
        theirs = min(medians[beaten], key=lambda median: math.inf if math.isnan(median) else median)
        against = "most of the other's did not end" if math.isnan(theirs) else f"against {display.effort(theirs, unit)}"
        rivals = display.listing((study.homes[index].label for index in beaten), MOST_NAMED)
        yield (
            f"{start}, {study.homes[quickest].label} is usually faster than {rivals} {by_unit(unit)}: "
            f"its median run takes {display.effort(medians[quickest], unit)}, {against}. But {tie}."
        )
    else:
        yield f"{start} there is no clear winner {by_unit(unit)}: {tie}."
    behind = contest.best.loc[~contest.best["side"].isin(contest.contenders)]
    if len(behind):
        yield f"Clearly behind: {display.listing(behind['side'], MOST_NAMED + 1)}."


def _flattery(contest: Contest) -> str:
    rivals = sum(contest.ranking["verdict"] != BEHIND)
    return f", which flatters it as the best of {rivals:,} close rivals" if rivals > 2 else ", the least"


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


def winners_by_size(study: Study) -> list[str]:
    """A sentence for each unit that decides; none unless there is a contest at several sizes."""
    found = defaultdict(lambda: defaultdict(list))
    for n in study.sizes:
        for unit in deciding_units(study, n):
            contest = contest_at(study, n, unit)
            if len(contest.best) > 1:
                found[unit][_who_leads(contest)].append(n)
    if len({n for outcomes in found.values() for sizes in outcomes.values() for n in sizes}) < 2:
        return []
    return [
        f"Size by size, {by_unit(unit)}: "
        + "; ".join(f"{words} at {phrases.sizes(sizes, study.sizes)}" for words, sizes in outcomes.items())
        + "."
        for unit, outcomes in found.items()
    ]


def _who_leads(contest: Contest) -> str:
    if contest.winner:
        return f"{contest.winner} wins"
    if not contest.contenders:
        return "nothing was solved"
    few = len(contest.contenders) <= MOST_NAMED
    return f"{display.listing(sorted(contest.contenders)) if few else 'several'} cannot be told apart"


def why_these_units(study: Study) -> str:
    """Why evaluations alone do not decide, if they do not."""
    if mixes_languages(study):
        return "Plain Python meets compiled code here, so time partly ranks the languages, not the algorithms."
    if effort_units(study) == ("evaluations",):
        return ""
    counters = defaultdict(dict)
    for index in study.active:
        counts = study.configurations[index].counts
        counters[COUNTED.get(counts, "no search" if counts == "nothing" else "their own")][study.homes[index].name] = 0
    kinds = "; ".join(f"{kind} in {display.listing(names, MOST_NAMED)}" for kind, names in counters.items())
    return f"Time decides, as the solvers' evaluations count different things: {kinds}."
