"""The sentences at the top of the page."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from .. import display, escape
from ..data.study import Study
from ..statistics.compare import BEHIND, LEADER
from ..statistics.effects import parameter_effects
from ..statistics.estimates import ALPHA
from ..statistics.focus import featured, focus_size, ranking_at, solver_names, tuning_sizes
from ..statistics.growth import EXPONENTIAL, POWER, fit_growth
from ..statistics.ranking import best_settings, cutoff_upsets
from ..statistics.restarts import restart_cutoffs
from ..statistics.summary import summarize
from . import wording
from .document import Point

MOST = 3  # solvers that one finding goes through
WORTHWHILE_GAIN = 1.05


def findings(study: Study) -> list[Point]:
    if not study.active:
        return []
    if not np.any(summarize(study)["solved"]):
        return [Point("Nothing solved", " ".join(_nothing_solved(study)))]
    topics = {
        "Evaluations": _contest(study, "evaluations"),
        "Time": _contest(study, "seconds"),
        "Result": _lone_result(study),
        "Success": _success(study),
        "Growth": _growth(study),
        "Parameters": _parameters(study),
        "Restarts": _restarts(study),
    }
    return [Point(subject, text) for subject, sentences in topics.items() if (text := "\n".join(sentences))]


def _estimate(row: Any, column: str, show: display.Format = display.number) -> str:
    return display.estimate(row[column], row[f"{column}_low"], row[f"{column}_high"], show)


def _times(row: Any, column: str = "ratio") -> str:
    low, high = row[f"{column}_low"], row[f"{column}_high"]
    if math.isinf(row[column]):
        return f"more than {display.ratio(low)}×"
    return f"{display.ratio(row[column])}× ({display.span(low, high, display.ratio)})"


def _nothing_solved(study: Study) -> Iterator[str]:
    summary = summarize(study).iloc[study.active]
    endings = {"capped": "reached the budget", "timeout": "timed out", "stuck": "got stuck", "failed": "failed"}
    counts = [f"{summary[status].sum():,} {words}" for status, words in endings.items() if summary[status].sum()]
    yield f"No run found a solution: {display.listing(counts)}."
    yield wording.budgets(study.series)
    yield "ERT has only the lower bounds in the table, and nothing can be ranked."


def _contest(study: Study, unit: str) -> Iterator[str]:
    """Which solver wins where, each at its best setting, and by how much at one size."""
    outcomes, best_of_each, too_short = defaultdict(list), {}, []
    for n in study.sizes:
        ranking = ranking_at(study, n, unit)
        names = solver_names(study, ranking)
        if names.nunique() < 2:
            continue
        if ranking["verdict"].iloc[0] != LEADER:
            outcomes["nothing was solved within the effort to which all were observed"].append(n)
            too_short += _cut_too_short(study, ranking, unit)
            continue
        best_of_each[n] = ranking.loc[~names.duplicated()]
        tied = names.loc[(ranking["verdict"] != BEHIND) & (ranking["success_rate"] > 0)].unique()
        untested = sorted(set(names.loc[ranking["verdict"] != BEHIND]) - set(tied))
        who = display.listing(sorted(tied)) if len(tied) <= MOST else f"{len(tied)} solvers"
        outcome = (
            f"{who} lead with no clear difference" if len(tied) > 1 else f"{who} {'leads' if untested else 'wins'}"
        )
        outcomes[outcome + (f", and {display.listing(untested, MOST)} solved nothing," if untested else "")].append(n)
    if not outcomes:
        return
    claims = "; ".join(f"{outcome} at {wording.sizes(found, study.sizes)}" for outcome, found in outcomes.items())
    yield f"By expected running time (ERT), {claims}." if unit == "evaluations" else f"By the clock, {claims}."
    yield from too_short[-1:]
    if best_of_each:
        n = focus_size(study) if focus_size(study) in best_of_each else max(best_of_each)
        yield _margins(best_of_each[n], unit)
        yield from _upsets(study, unit)


def _cut_too_short(study: Study, ranking: pd.DataFrame, unit: str) -> list[str]:
    """Where the common cutoff hides every success: whose run set it."""
    indices, samples = study.select(ranking["config"]), study.samples(unit)
    if not samples.totals.solved[indices].any():
        return []
    index = min(indices, key=lambda index: samples.observed[index])
    return [
        f"At n = {study.configurations[index].n}, a run of {study.homes[index].label} was cut short after only "
        f"{display.effort(samples.observed[index], unit)}; leave it out with --where to compare the others."
    ]


def _margins(best: pd.DataFrame, unit: str) -> str:
    leader, *others = best.to_dict("records")
    margins = [
        f"{row['label']} needs {_times(row)} as much"
        if math.isfinite(row["ratio"])
        else f"{row['label']} solved nothing"
        for row in others[: 1 if unit == "seconds" else 2]
    ]
    ert = _estimate(leader, "ert", display.format_of(unit)) + ("" if unit == "seconds" else f" {unit}")
    start = f"At n = {leader['n']}, {wording.cut_at(leader['cutoff'], unit)}, {leader['label']} needs {ert}"
    return "; ".join([start, *margins]) + "."


def _upsets(study: Study, unit: str) -> Iterator[str]:
    upsets = cutoff_upsets(study, unit)
    if not upsets.empty:
        row = upsets.iloc[-1]
        elsewhere = sorted(set(upsets["n"]) - {row["n"]})
        also = f" It changes at {wording.sizes(elsewhere, study.sizes)} too." if elsewhere else ""
        yield (
            f"A smaller cutoff changes the winner: at n = {row['n']}, with every run cut at "
            f"{display.effort(row['cutoff'], unit)}, {row['label']} overtakes {row['overtakes']}.{also}"
        )


def _lone_result(study: Study) -> Iterator[str]:
    """Where there is no contest between solvers, the leading configuration in absolute terms."""
    ranking = ranking_at(study, focus_size(study), "evaluations")
    if solver_names(study, ranking).nunique() > 1:
        return
    row = summarize(study).iloc[study.index[ranking["config"].iloc[0]]]
    yield (
        f"At n = {row['n']}, {row['label']} solved {row['solved']:,} of {display.count(row['runs'], 'run')}, or "
        f"{_estimate(row, 'success_rate', display.percent)}; the budget is {row['budget']}."
    )
    if not math.isnan(row["median_iterations"]):
        yield f"The median run took {_estimate(row, 'median_iterations')} iterations."
    yield (
        f"Its expected running time (ERT) is {_estimate(row, 'ert_evaluations')} evaluations, or "
        f"{_estimate(row, 'ert_seconds', display.duration)}."
    )
    yield from _upsets(study, "evaluations")


def _success(study: Study) -> Iterator[str]:
    summary = summarize(study).iloc[study.active]
    if len(summary) == 1:
        return
    if (summary["solved"] == summary["runs"]).all():
        yield "Every run was solved."
        return
    largest = summary.loc[summary["n"] == study.sizes[-1]].sort_values("success_rate", ascending=False, kind="stable")
    names = solver_names(study, largest)
    best = defaultdict(list)
    for name, rate in zip(names.drop_duplicates(), largest.loc[~names.duplicated(), "success_rate"], strict=True):
        best[display.percent(rate)].append(name)
    rates = "; ".join(f"{rate} for {display.listing(found)}" for rate, found in best.items())
    at_best = "" if names.is_unique else ", at the best setting,"
    yield f"At n = {study.sizes[-1]} the share solved within the budget{at_best} is {rates}."
    if none := int((summary["solved"] == 0).sum()):
        yield f"Of all {len(summary):,} configurations, {none:,} solved nothing."


def _growth(study: Study) -> Iterator[str]:
    """For the leading solvers, each at the best of its settings that the figures show."""
    ranking, fits = ranking_at(study, focus_size(study), "evaluations"), fit_growth(study)
    fits = fits.loc[fits["exponent"].notna() & fits["label"].isin([series.label for series in featured(study)])]
    fits = ranking.loc[:, ["label"]].merge(fits, on="label")
    previous = ""
    for row in fits.drop_duplicates("solver").head(MOST).to_dict("records"):
        power = f"as n to the power {_estimate(row, 'exponent')}"
        law = {
            POWER: f"{power}, rather than exponentially",
            EXPONENTIAL: f"exponentially, {_estimate(row, 'factor', display.factor)} times per queen",
        }
        if row["better"] in law:
            grows = law[row["better"]] + ("" if row["fits"] else ", though neither law is exact")
        else:
            grows = f"roughly {power}; " + (
                "the data cannot tell that from an exponential" if row["fits"] else "neither law fits well"
            )
        scope = f"From n = {row['fitted_n'][0]} to {row['fitted_n'][-1]}, on a budget of {row['budget']}, the ERT"
        unsolved = row["unsolved_n"] and f" It solved nothing at {wording.sizes(row['unsolved_n'], study.sizes)}."
        yield f"{'That' if scope == previous else scope} of {row['label']} grows {grows}.{unsolved or ''}"
        previous = scope


def _parameters(study: Study) -> Iterator[str]:
    effects, best = parameter_effects(study), best_settings(study)
    for name, n in list(tuning_sizes(study).items())[:MOST]:
        here = effects.loc[(effects["label"] == name) & (effects["n"] == n)]
        clear, parts = here.loc[here["p_value"] < ALPHA], []
        if not clear.empty:
            top = clear.iloc[0]
            key, among = escape.terminal(top["parameter"]), " most" * (len(here) > 1)
            parts.append(f"{key} matters{among}: {top['worst']} costs {_times(top)} as much as {top['best']}")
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
            f"At n = {row['n']}, {row['label']} needs {_times(row, 'gain')} as much at its budget as it would if it "
            f"restarted every {display.effort(row['cutoff'], 'evaluations')}."
        )
    elif not table.empty:
        yield "Restarting before the budget is spent brings no clear gain of 5% or more."
