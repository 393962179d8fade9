"""The sentences at the top of the page."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from .. import display, escape
from ..data.configurations import COUNTED
from ..data.rivals import rival_groups
from ..data.study import Study
from ..statistics.contest import Contest, deciding_units, effort_units
from ..statistics.curves import solved_within
from ..statistics.estimates import ALPHA
from ..statistics.focus import (
    effects_of,
    featured,
    focus_problem,
    focus_size,
    ranking_at,
    solver_names,
    tuning_sizes,
    tuning_unit,
)
from ..statistics.growth import EXPONENTIAL, POWER, UNDECIDED, fit_growth
from ..statistics.quality import COST, at_equal_effort, goes_by_cost
from ..statistics.ranking import best_settings, cost_ranking, rank, upset_of
from ..statistics.restarts import restart_cutoffs
from ..statistics.summary import summarize
from ..text import phrases, verdict
from .document import Point

MOST = 3  # solvers that one finding goes through
WORTHWHILE_GAIN = 1.05


def findings(study: Study) -> list[Point]:
    if not study.active:
        return []
    if len(study.problem_labels) > 1:
        return _across_problems(study)
    topics = {
        "Winner": _winner(study),
        "Nothing solved": _nothing_solved(study),
        "Quality": _quality(study),
        "Evaluations": _like_counts(study),
        "Time": _time_too(study),
        "Result": _lone_result(study),
        "Success": _success(study),
        "Growth": _growth(study),
        "Parameters": _parameters(study),
        "Restarts": _restarts(study),
    }
    return [Point(subject, text) for subject, sentences in topics.items() if (text := "\n".join(sentences))]


def _across_problems(study: Study) -> list[Point]:
    points = [Point("Overall", "\n".join(verdict.overall(study)))]
    for problem in study.problems:
        shown = focus_problem(study, problem)
        sentences = verdict.answer(shown)[:1] or [*_lone_result(shown)]
        points.append(Point(shown.problem_labels[0], " ".join(sentences)))
    return [point for point in points if point.text]


def _nothing_solved(study: Study) -> Iterator[str]:
    summary = summarize(study).iloc[study.active]
    if np.any(summary["solved"]) or study.configurations[study.active[0]].target is None:
        return
    endings = {"capped": "reached the budget", "timeout": "timed out", "stuck": "got stuck", "failed": "failed"}
    counts = [f"{summary[status].sum():,} {words}" for status, words in endings.items() if summary[status].sum()]
    yield f"No run found a solution: {display.listing(counts)}."
    yield phrases.budgets(study.series)


def _quality(study: Study) -> Iterator[str]:
    """At the largest size, unless the winner there was named already: how the solvers that solve little compare."""
    n = study.sizes[-1]
    if deciding_units(study, n) == (COST,) and n == focus_size(study):
        return
    for indices in rival_groups(study, COST):
        unsolved = [index for index in indices if study.configurations[index].n == n and goes_by_cost(study, [index])]
        if len({study.homes[index].name for index in unsolved}) > 1:
            contest = Contest.of(
                study, cost_ranking(study, max(at_equal_effort(study, unsolved), key=lambda group: len(group.costs)))
            )
            if len(contest.best) > 1:
                yield " ".join(["Among the solvers that seldom solve:", *verdict.outcome(study, contest)])


def _winner(study: Study) -> Iterator[str]:
    yield from verdict.verdict_lines(study)
    for unit in set(deciding_units(study, focus_size(study))) - {COST}:
        yield from _upset(study, verdict.contest_at(study, focus_size(study), unit))


def _upset(study: Study, contest: Contest) -> Iterator[str]:
    """Only where another side takes over: one setting of a solver overtaking another changes no winner."""
    for row in upset_of(study, contest.ranking).to_dict("records") if contest.winner else ():
        if contest.ranking.set_index("config").loc[row["config"], "side"] != contest.winner:
            yield (
                f"A smaller budget changes the winner: with every run cut at "
                f"{display.effort(row['cutoff'], row['unit'])}, {row['label']} overtakes {row['overtakes']}."
            )


def _like_counts(study: Study) -> Iterator[str]:
    """Where time decides the whole, evaluations still compare the solvers that count the same thing."""
    if deciding_units(study, focus_size(study)) != ("seconds",):
        return
    ranking = rank(study, like_counts=True)
    for _, rivals in ranking.loc[ranking["n"] == focus_size(study)].groupby("ranking"):
        contest = Contest.of(study, rivals)
        if contest.contenders and solver_names(study, rivals).nunique() > 1:
            kind = COUNTED.get(rivals["counts"].iloc[0], "the same thing")
            yield " ".join([f"Among the solvers that count {kind}:", *verdict.outcome(study, contest)])


def _time_too(study: Study) -> Iterator[str]:
    contest = verdict.contest_at(study, focus_size(study), "seconds")
    if deciding_units(study, focus_size(study)) == ("evaluations",) and contest.contenders and len(contest.best) > 1:
        yield " ".join(verdict.outcome(study, contest))


def _lone_result(study: Study) -> Iterator[str]:
    """Where there is no contest between solvers, the leading configuration in absolute terms."""
    unit = deciding_units(study, focus_size(study))[0]
    ranking = ranking_at(study, focus_size(study), unit)
    if len(ranking) != 1:
        return
    (row,) = summarize(study).iloc[study.select(ranking["config"])].to_dict("records")
    if unit == COST:
        mean = phrases.estimate(row, "mean_cost", display.cost)
        yield (
            f"At n = {row['n']}, {row['label']} reaches a best cost of {mean} "
            f"on average, and {display.cost(row['least_cost'])} at best; the budget is {row['budget']}."
        )
    if not row["solved"]:
        return
    yield (
        f"At n = {row['n']}, {row['label']} solved {row['solved']:,} of {display.count(row['runs'], 'run')}, or "
        f"{phrases.estimate(row, 'success_rate', display.percent)}; the budget is {row['budget']}."
    )
    if row["median_iterations"] > 0:
        yield f"The median run took {phrases.estimate(row, 'median_iterations')} iterations."
    yield (
        f"Its expected running time (ERT) is {phrases.estimate(row, 'ert_evaluations')} evaluations, or "
        f"{phrases.estimate(row, 'ert_seconds', display.duration)}."
    )


def _success(study: Study) -> Iterator[str]:
    """Shares solved are compared only at equal effort."""
    summary, unit = summarize(study).iloc[study.active], effort_units(study)[0]
    if len(summary) == 1 or not np.any(summary["solved"]):
        return
    if (summary["solved"] == summary["runs"]).all():
        yield "Every run was solved."
        return
    ranking = ranking_at(study, study.sizes[-1], unit)
    indices = study.select(ranking["config"])
    if indices:
        effort = min(
            summarize(study)[f"observed_{unit}"].iloc[indices].min(), study.samples(unit).greatest[indices].max()
        )
        shares = solved_within(study, effort, unit, configs=ranking["config"].tolist())
        shares = shares.assign(name=solver_names(study, shares)).sort_values("share", ascending=False, kind="stable")
        best = shares.drop_duplicates("name")
        solvers = defaultdict(list)
        for name, share in zip(best["name"], best["share"], strict=True):
            solvers[display.percent(share)].append(name)
        rates = "; ".join(f"{share} for {display.listing(names)}" for share, names in solvers.items())
        at_best = ", at the best setting," if len(best) < len(shares) else ""
        if shares["share"].max() > 0:
            within = display.effort(effort, unit)
            yield f"At n = {study.sizes[-1]} the share solved within {within}{at_best} is {rates}."
    if none := int((summary["solved"] == 0).sum()):
        yield f"Of all {len(summary):,} configurations, {none:,} solved nothing."


def _growth(study: Study) -> Iterator[str]:
    """For the leading solvers, each at the best of its settings that the figures show; only where a law fits."""
    ranking, fits = ranking_at(study, focus_size(study), effort_units(study)[0]), fit_growth(study)
    supported = fits["fits"] & (fits["exponent_low"] > 0)
    fits = fits.loc[supported & fits["label"].isin([series.label for series in featured(study)])]
    for row in (
        ranking.loc[:, ["label"]].merge(fits, on="label").drop_duplicates("solver").head(MOST).to_dict("records")
    ):
        power = f"as n to the power {phrases.estimate(row, 'exponent')}"
        grows = {
            POWER: f"{power}, rather than exponentially",
            EXPONENTIAL: f"exponentially, {phrases.estimate(row, 'factor', display.factor)} times for each step in n",
            UNDECIDED: f"roughly {power}; these runs cannot tell that from an exponential",
        }[row["better"]]
        sizes = f"From n = {row['fitted_n'][0]} to {row['fitted_n'][-1]}"
        yield f"{sizes}, on a budget of {row['budget']}, the ERT in evaluations of {row['label']} grows {grows}."


def _worse_by(effect: Any) -> str:
    if effect["unit"] == COST:
        return f"ends at a cost {phrases.estimate(effect, 'difference', display.cost)} higher than"
    return f"needs {phrases.times(effect)} as many evaluations as"


def _parameters(study: Study) -> Iterator[str]:
    for name, n in list(tuning_sizes(study).items())[:MOST]:
        here, best = effects_of(study, name), best_settings(study, tuning_unit(study, name))
        clear, parts = here.loc[here["p_value"] < ALPHA], []
        if not clear.empty:
            top = clear.iloc[0]
            key, among = escape.terminal(top["parameter"]), " most" if len(here) > 1 else ""
            parts.append(f"{key} matters{among}: {top['worst']} {_worse_by(top)} {top['best']}")
        if unclear := here.drop(clear.index)["parameter"].tolist():
            parts.append(f"there is no clear effect of {display.listing(map(escape.terminal, unclear))}")
        tied = best.loc[(solver_names(study, best) == name) & (best["n"] == n)]
        if len(tied) and (len(here) != 1 or (len(clear) and len(tied) > 1)):
            setting = study.homes[study.index[tied["config"].iloc[0]]].setting
            others = f"though {display.count(len(tied) - 1, 'other')} cannot be told from it"
            parts.append(f"the best setting is {setting}, {others if len(tied) > 1 else 'by a clear margin'}")
        if parts:
            yield f"For {name} at n = {n}, {'; '.join(parts)}."


def _restarts(study: Study) -> Iterator[str]:
    table = restart_cutoffs(study)
    clear = table.loc[(table["p_value"] < ALPHA) & (table["gain_low"] > WORTHWHILE_GAIN)]
    if not clear.empty:
        row = clear.sort_values("gain_low").iloc[-1]
        if len(table) > 1:
            yield f"Restarting earlier clearly pays in {len(clear):,} of the {len(table):,} configurations judged."
        yield (
            f"At n = {row['n']}, {row['label']} needs {phrases.times(row, 'gain')} as much at its budget as it would "
            f"if it restarted every {display.effort(row['cutoff'], 'evaluations')}."
        )
