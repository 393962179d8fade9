"""The tables that say how each configuration did, with no comparison."""

import json
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ... import display
from ...data.study import IDENTITY, Study
from ...statistics.focus import focus_problem, ladder_efforts, some_go_by_cost
from ...statistics.summary import metric_names, summarize
from ..parts import Section, Table
from . import cells
from .cells import MOST_ROWS, how_many_shown

MOST_SUMMARY_ROWS = 2000
MOST_ERRORS = 10
LONGEST_ERROR, LONGEST_TRACEBACK = 200, 10_000


def _best_rows(whole: pd.DataFrame) -> pd.DataFrame:
    """As many as fit the page: each solver's best on each instance, then its second, and so on."""
    by_merit = whole.sort_values(["ert_evaluations", "mean_cost"], kind="stable")
    turns = by_merit.groupby(["problem_label", "solver", "n"]).cumcount()
    return whole.loc[whole.index.isin(turns.sort_values(kind="stable").index[:MOST_SUMMARY_ROWS])]


def summary(study: Study) -> Iterator[Table]:
    whole = summarize(study)
    if whole.empty:
        return
    rows = _best_rows(whole)
    columns = cells.names(study, rows) | {"runs": cells.numbers(rows["runs"])}
    if any(each.target is not None for each in study.configurations):
        columns["solved"] = cells.estimates(rows, "success_rate", display.percent)
    for status in ("stuck", "capped", "timeout", "failed", "waiting"):
        if np.any(whole[status]):
            columns["out of budget" if status == "capped" else status] = cells.numbers(rows[status])
    if np.any(whole["solved"]):
        efforts = {
            "median iterations": ("median_iterations", display.number),
            "ERT, evaluations": ("ert_evaluations", display.number),
            "ERT, time": ("ert_seconds", display.duration),
        }
        columns |= {
            name: cells.estimates(rows, *how) for name, how in efforts.items() if np.isfinite(rows[how[0]]).any()
        }
    if some_go_by_cost(study):
        columns |= cells.costs(rows) | {"time a run": cells.numbers(rows["mean_seconds"], display.duration)}
    columns |= {"budget": cells.budgets(study, rows)} | cells.sources(rows)
    caption = "Small print is the 95% interval. The CSV adds quartiles, means and all three units."
    yield Table(
        "summary", "Every configuration, at its own budget", caption + how_many_shown(rows, whole), columns, whole
    )


def metrics(study: Study) -> Iterator[Table]:
    if names := metric_names(study):
        whole = summarize(study).dropna(subset=[f"mean_metric_{name}" for name in names], how="all")
        rows = whole.head(MOST_ROWS)
        columns = cells.names(study, rows)
        columns |= {f"mean {name}": cells.estimates(rows, f"mean_metric_{name}", display.cost) for name in names}
        caption = "Means of the numbers that solvers recorded, over the runs that have them."
        frame = whole.filter(regex=f"^({'|'.join(IDENTITY)}|mean_metric_.*)$")
        yield Table("metrics", "Recorded metrics", caption + how_many_shown(rows, whole), columns, frame, folded=True)


def ladder(study: Study) -> Iterator[Table]:
    """Of one instance, if all of them would be more than the page can show: ladders are slow to work out."""
    caption = "From the traced runs."
    if len(study.active) > MOST_ROWS and len(study.problem_labels) > 1:
        study = focus_problem(study, study.problems[0])
        caption = f"From the traced runs of {study.problem_labels[0]}."
    whole = ladder_efforts(study) if some_go_by_cost(study) else pd.DataFrame()
    if not whole.empty:
        rows = whole.loc[whole["share"] > 0].head(MOST_ROWS)
        columns = cells.names(study, rows) | {
            "cost": cells.numbers(rows["cost"], display.cost),
            "reached by": cells.numbers(rows["share"], display.percent),
            "ERT, evaluations": cells.estimates(rows, "ert"),
        }
        caption += how_many_shown(rows, whole)
        yield Table("ladder", "Effort to reach each cost", caption, columns, whole, folded=True)


def failures(table: pd.DataFrame | None) -> Section:
    """The commonest errors, each with the traceback of its first run."""
    if table is None or table.empty:
        return Section("Failures")
    groups = sorted(table.groupby(["solver", "error"], observed=True, dropna=False), key=lambda pair: -len(pair[1]))
    listings = []
    for _, rows in groups[:MOST_ERRORS]:
        first = rows.sort_values(["n", "seed"]).iloc[0]
        settings = ", ".join(f"{key}={display.value(value)}" for key, value in json.loads(first["params"]).items())
        heading = f"{first['solver']}, {display.count(len(rows), 'run')}: {str(first['error'])[:LONGEST_ERROR]}"
        traceback = str(first["traceback"])[-LONGEST_TRACEBACK:]
        listings.append((heading, f"n={first['n']}, seed={first['seed']}, {settings}\n\n{traceback}"))
    text = f"{display.count(len(table), 'run')} failed, with {display.count(len(groups), 'distinct error')}."
    if len(groups) > MOST_ERRORS:
        text += f" The {MOST_ERRORS} commonest follow."
    return Section("Failures", paragraphs=[text], listings=listings)
