"""Who wins, by how much and how surely, in sentences. The terminal and the report say the same."""

from collections import defaultdict
from typing import Any

import pandas as pd

from .. import display
from ..data.configurations import COUNTED
from ..data.study import SOLVED, Study
from ..statistics.compare import BEHIND, UNCLEAR
from ..statistics.contest import Contest, deciding_units, effort_units, mixes_languages
from ..statistics.focus import focus_size, ranking_at
from ..statistics.overall import FEWEST_INSTANCES, rank_overall
from ..statistics.quality import COST
from . import phrases
from .outcomes import MOST_NAMED, Conclusion, by_unit, outcome
from .terms import Glossary

MOST_INSTANCES_NAMED = 12
SPACES = {
    "permutations": "only permutations, where no value repeats",
    "integers": "any list of values, a far larger space",
}


def verdict_lines(study: Study) -> list[str]:
    """For the terminal, under the summary: the answer, what qualifies it, and what its words and the table's mean."""
    if not study.active:
        return []
    headline, details = answer(study)
    lines = [" ".join(headline), *details]
    by_cost = all(deciding_units(study, n) == (COST,) for n in study.sizes)
    if headline and len(study.problem_labels) == 1:
        lines += [*winners_by_size(study), *why_these_units(study), *different_spaces(study)]
    headings = "best cost, evaluations" if by_cost else "iterations, ERT, evaluations"
    return [*filter(None, lines), Glossary(brief=True).explain(headings, *lines)]


def answer(study: Study) -> Conclusion:
    """The overall ranking, or for one problem the contest at the size that is shown in detail. It may be empty."""
    if len(study.problem_labels) > 1:
        return overall(study)
    n = focus_size(study)
    contests = [contest_at(study, n, unit) for unit in deciding_units(study, n)]
    contests = [contest for contest in contests if contest.contenders and len(contest.best) > 1]
    outcomes = [outcome(study, contest) for contest in contests]
    if len(outcomes) < 2:
        return outcomes[0] if outcomes else Conclusion([], [])
    first, second = (contest.winner for contest in contests)
    if first and first == second:
        headline = f"At n = {n:,}, {first} wins both by evaluations and by time."
    else:
        leads = display.listing(map(_who_leads_by, contests))
        headline = f"At n = {n:,}, there is no single winner: {leads}."
    return Conclusion([headline], [" ".join([*each.headline, *each.details]) for each in outcomes])


def overall(study: Study) -> Conclusion:
    """Who leads across instances, and how surely; nothing if no two settings ran the same instances."""
    ranking = rank_overall(study)
    if ranking.empty:
        return Conclusion([], [])
    leader, second, *_ = ranking.to_dict("records")
    count, close = leader["instances"], ranking.loc[ranking["verdict"] == UNCLEAR, "label"].tolist()
    if close:
        headline = [f"Over {display.count(count, 'instance')} there is no clear winner.", _lead_so_far(ranking, close)]
    else:
        headline = [
            f"Over {count:,} instances, {leader['label']} wins: it comes first on {leader['wins']:,}, with a mean rank "
            f"of {leader['mean_rank']:.2f}, against {second['mean_rank']:.2f} for {second['label']}.",
            "The lead is too steady to be luck.",
        ]
    details = [_how_ranked(study, leader["unit"]), *_overall_margin(leader, second)]
    if close and count <= MOST_INSTANCES_NAMED:
        details += _clear_wins(study)
    if close and (behind := ranking.loc[ranking["verdict"] == BEHIND, "label"].tolist()):
        details.append(f"Clearly behind: {display.listing(behind, MOST_NAMED)}.")
    if left_out := sorted({study.homes[index].label for index in study.active} - set(ranking["label"])):
        details.append(f"Left out, for not running on all of them: {display.listing(left_out, MOST_NAMED)}.")
    return Conclusion(headline, details)


def _lead_so_far(ranking: pd.DataFrame, close: list[str]) -> str:
    leader = ranking.iloc[0]
    if len(level := ranking.loc[ranking["rank"] == 1, "label"]) > 1:
        return f"{display.listing(level, MOST_NAMED)} tie, with a mean rank of {leader['mean_rank']:.2f}."
    few = leader["instances"] < FEWEST_INSTANCES
    why = f"it takes at least {FEWEST_INSTANCES} instances" if few else "that is too little evidence"
    return (
        f"{leader['label']} has the best mean rank, {leader['mean_rank']:.2f}, and comes first on "
        f"{leader['wins']:,}; but {why} to tell it from {display.listing(close, MOST_NAMED)}."
    )


def _clear_wins(study: Study) -> list[str]:
    """An instance's own seeds may settle it, although the instances are too few to say who wins in general."""
    won = defaultdict(list)
    for label in study.problem_labels:
        one, sizes = study.only(label), defaultdict(list)
        for n in one.sizes:
            winners = {contest_at(one, n, unit).winner for unit in deciding_units(one, n)}
            sizes[winners.pop() if len(winners) == 1 else None].append(n)
        for winner in filter(None, sizes):
            won[winner].append(f"{label} at {phrases.sizes(sizes[winner], one.sizes)}")
    wins = "; ".join(f"{winner} wins on {display.listing(places, MOST_NAMED)}" for winner, places in won.items())
    return [f"Instance by instance, {wins}."] if won else []


def _how_ranked(study: Study, unit: str) -> str:
    if not study.count(SOLVED)[study.active].any():
        return "Each instance ranks the solvers by best cost."
    return f"Each instance ranks the solvers by ERT in {display.unit_name(unit)}, or by best cost where few runs solve."


def _overall_margin(leader: dict[Any, Any], second: dict[Any, Any]) -> list[str]:
    if not (second["ratio_low"] > 1 or second["ratio_high"] < 1):
        return []
    return [
        f"On the {second['ratio_instances']:,} that both solved, the ERT of {second['label']} is typically "
        f"{phrases.times(second)} that of {leader['label']}."
    ]


def contest_at(study: Study, n: int, unit: str) -> Contest:
    return Contest.of(study, ranking_at(study, n, unit))


def winners_by_size(study: Study) -> list[str]:
    """A sentence for each unit that decides; none unless there is a contest at several sizes."""
    found, successes = defaultdict(lambda: defaultdict(list)), {}
    for n in study.sizes:
        for unit in deciding_units(study, n):
            contest = contest_at(study, n, unit)
            if len(contest.best) > 1:
                found[unit][_who_leads(contest)].append(n)
            if (
                contest.winner
                and unit != COST
                and not study.exact[leader := study.index[contest.best["config"].iloc[0]]]
            ):
                successes[f"at n = {n:,}"] = study.count(SOLVED)[leader]
    if len({n for outcomes in found.values() for sizes in outcomes.values() for n in sizes}) < 2:
        return []
    sentences = []
    for unit, outcomes in found.items():
        parts = (f"{words} at {phrases.sizes(sizes, study.sizes)}" for words, sizes in outcomes.items())
        sentences.append(f"Size by size, {by_unit(unit)}: {'; '.join(parts)}.")
    return sentences + phrases.handful(successes)


def _who_leads(contest: Contest) -> str:
    if contest.winner:
        return f"{contest.winner} wins"
    if not contest.contenders:
        return "nothing was solved"
    few = len(contest.contenders) < MOST_NAMED
    return f"{display.listing(sorted(contest.contenders)) if few else 'several'} cannot be told apart"


def _who_leads_by(contest: Contest) -> str:
    return f"{_who_leads(contest)} {by_unit(contest.best['unit'].iloc[0])}"


def why_these_units(study: Study) -> list[str]:
    """Why evaluations alone do not decide, if they do not."""
    counters = defaultdict(dict)
    for index in study.active:
        counts = study.configurations[index].counts
        counters[COUNTED.get(counts, "no search" if counts == "nothing" else "their own")][study.homes[index].name] = 0
    kinds = "; ".join(f"{kind} in {display.listing(names, MOST_NAMED)}" for kind, names in counters.items())
    if all(deciding_units(study, n) == (COST,) for n in study.sizes):
        unlike = f"Equal evaluations are not equal work here, so mind the times. They count {kinds}."
        return [unlike] if len(counters) > 1 else []
    if mixes_languages(study):
        return ["Plain Python meets compiled code here, so time partly ranks the languages, not the algorithms."]
    if effort_units(study) == ("evaluations",):
        return []
    return [f"Time decides, as the solvers' evaluations count different things: {kinds}."]


def different_spaces(study: Study) -> list[str]:
    """A caution, if the rivals on one problem do not choose among the same candidates."""
    searchers = defaultdict(dict)
    for index in study.active:
        if space := study.configurations[index].traits.get("space"):
            searchers[space][study.homes[index].name] = None
    if len(searchers) < 2:
        return []
    parts = [
        f"{display.listing(names, MOST_NAMED)} {'searches' if len(names) == 1 else 'search'} {SPACES.get(space, space)}"
        for space, names in sorted(searchers.items(), reverse=True)
    ]
    return [f"The solvers search different spaces, which can explain part of a gap: {'; '.join(parts)}."]
