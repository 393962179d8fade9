"""Findings on how much was solved."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from ... import display
from ...data.study import SOLVED, Study
from ...statistics.contest import deciding_units, effort_units
from ...statistics.curves import solved_within
from ...statistics.focus import focus_size, ranking_at, solver_names
from ...statistics.quality import COST
from ...statistics.summary import summarize
from ...text import phrases

ENDINGS = {"capped": "reached the budget", "timeout": "timed out", "stuck": "got stuck", "failed": "failed"}


def without_contest(study: Study) -> list[str]:
    """The answer where nothing is ranked against anything else."""
    if len(study.problem_labels) == 1 and (sentences := [*_lone_result(study)]):
        return sentences
    solved, runs = study.count(SOLVED)[study.active].sum(), np.diff(study.edges)[study.active].sum()
    return [*nothing_solved(study)] or [f"Of {display.count(runs, 'run')}, {solved:,} found a solution."]


def _lone_result(study: Study) -> Iterator[str]:
    n = focus_size(study)
    unit = deciding_units(study, n)[0]
    ranking = ranking_at(study, n, unit)
    if len(ranking) != 1:
        return
    (row,) = summarize(study).iloc[study.select(ranking["config"])].to_dict("records")
    start = f"At n = {n:,}, {row['label']}"
    if unit == COST:
        mean = phrases.estimate(row, "mean_cost", display.cost)
        yield f"{start} gets down to a cost of {mean} on average, and {display.cost(row['least_cost'])} at best."
    if row["solved"]:
        share = phrases.estimate(row, "success_rate", display.percent)
        subject = "It" if unit == COST else start
        yield f"{subject} solved {row['solved']:,} of {display.count(row['runs'], 'run')}, or {share}."
    if row["solved"] and unit != COST:
        time = "" if math.isnan(row["ert_seconds"]) else f", or {display.duration(row['ert_seconds'])},"
        yield f"It needs {phrases.estimate(row, 'ert_evaluations')} evaluations{time} per solution."


def nothing_solved(study: Study) -> Iterator[str]:
    summary = summarize(study).iloc[study.active]
    if np.any(summary["solved"]) or all(study.configurations[index].target is None for index in study.active):
        return
    counts = [f"{summary[status].sum():,} {words}" for status, words in ENDINGS.items() if summary[status].sum()]
    yield f"No run found a solution: {display.listing(counts)}. {phrases.budgets(study.series)}"


def shares_solved(study: Study) -> Iterator[str]:
    """At the largest size, and at equal effort: by the end of the shortest budget there."""
    summary, unit = summarize(study).iloc[study.active], effort_units(study)[0]
    if len(summary) == 1 or not np.any(summary["solved"]):
        return
    if (summary["solved"] == summary["runs"]).all():
        yield "Every run was solved."
        return
    configs = ranking_at(study, study.sizes[-1], unit)["config"].tolist()
    if indices := study.select(configs):
        observed = summarize(study)[f"observed_{unit}"].iloc[indices].min()
        effort = min(observed, study.samples(unit).greatest[indices].max())
        shares = solved_within(study, effort, unit, configs=configs)
        shares = shares.assign(name=solver_names(study, shares)).sort_values("share", ascending=False, kind="stable")
        best, solvers = shares.drop_duplicates("name"), defaultdict(list)
        for name, share in zip(best["name"], best["share"], strict=True):
            solvers[display.percent(share)].append(name)
        rates = "; ".join(f"{share} for {display.listing(names)}" for share, names in solvers.items())
        at_best = ", at each solver's best setting," if len(best) < len(shares) else ""
        if np.any(shares["share"] > 0) and len(best) > 1:
            within = display.effort(effort, unit)
            yield f"At n = {study.sizes[-1]:,} the share of runs solved within {within}{at_best} is {rates}."
    if none := int((summary["solved"] == 0).sum()):
        yield f"Of all {len(summary):,} configurations, {none:,} solved nothing."
