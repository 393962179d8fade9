"""The summary for a reader: in a terminal, a README or a paper."""

import math
from collections.abc import Sequence
from itertools import chain
from typing import Any

import pandas as pd
from rich.cells import cell_len
from rich.text import Text

from .. import display, escape
from ..data.timing import Source
from ..statistics.quality import FEW_SOLVED
from .tables import format_table

GAP = "  "
HEADINGS = {
    "problem_label": "problem",
    "label": "solver",
    "success_rate": "solved",
    "ert_evaluations": "ERT, evaluations",
    "ert_seconds": "ERT, time",
    "mean_cost": "mean best cost",
}

Heading = tuple[str, str]
_INTERVAL, _MEDIAN, _BUDGET = ("95%", "interval"), ("median", "iterations"), ("", "budget")


def format_summary(summary: pd.DataFrame, format: str, columns: Sequence[str] = ()) -> str:
    """A row for each configuration: exact as "csv" or "json", and rounded for a reader as "markdown" or "latex".

    `columns` names some of the summary's. By default the exact formats have all, and the others a few.
    """
    if format in ("csv", "json"):
        return format_table(summary.loc[:, list(columns)] if columns else summary, format)
    columns = columns or _usual_columns(summary, narrow=format == "latex")
    estimated = [_heading(name) for name in columns if f"{name}_low" in summary]
    return format_table(readable_columns(summary, columns), format, right=estimated)


def readable_columns(summary: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """Those columns under plain headings, with each estimate rounded and followed by its interval."""
    shown = {}
    for name in columns:
        shown[_heading(name)] = summary[name]
        if f"{name}_low" in summary:
            rows = zip(summary["runs"], *(summary[name + end] for end in ("", "_low", "_high")), strict=True)
            shown[_heading(name)] = [
                display.estimate(value, low, high, _format_of(name)) if runs else "" for runs, value, low, high in rows
            ]
        elif name in ("mean_seconds", "least_cost") or name.startswith("observed_"):
            shown[_heading(name)] = summary[name].map(_format_of(name), "ignore")
    return pd.DataFrame(shown)


def _heading(column: str) -> str:
    return HEADINGS.get(column, column.replace("_", " "))


def _usual_columns(summary: pd.DataFrame, narrow: bool) -> list[str]:
    by_ert, by_cost = _measures(summary)
    problem, *sources = ([name] if len(set(summary[name])) > 1 else [] for name in ("problem_label", *Source._fields))
    if narrow:
        return [*problem, "label", "n", "mean_cost" if by_cost else "ert_evaluations"]
    results = ["median_iterations", "ert_evaluations", "ert_seconds"] if by_ert else []
    if by_cost:
        results.append("mean_cost")
    return [*problem, "label", "n", "runs", "success_rate", *results, "budget", *chain(*sources)]


def _format_of(column: str) -> display.Format:
    if column == "success_rate":
        return display.percent
    return display.format_of(column.rpartition("_")[2])


def _cells(row: Any, by_ert: bool, by_cost: bool) -> dict[Heading, str]:
    results = {}
    if by_ert:
        results |= {
            ("", "solved"): display.percent(row.success_rate),
            _MEDIAN: display.number(row.median_iterations),
            ("ERT", "evals"): display.point(row.ert_evaluations, row.ert_evaluations_low),
            _INTERVAL: display.span(row.ert_evaluations_low, row.ert_evaluations_high),
            ("ERT", "time"): display.point(row.ert_seconds, row.ert_seconds_low, display.duration),
        }
    if by_cost:
        results[("mean", "cost")] = display.cost(row.mean_cost)
    if by_cost and not by_ert:
        results |= {
            _INTERVAL: display.span(row.mean_cost_low, row.mean_cost_high, display.cost),
            ("least", "cost"): display.cost(row.least_cost),
            ("mean", "gap"): "" if math.isnan(row.gap) or row.gap == row.mean_cost else display.cost(row.gap),
            ("", "solved"): "" if math.isnan(row.gap) else display.percent(row.success_rate),
            ("time", "a run"): display.duration(row.mean_seconds),
        }
    return {
        ("", "n"): str(row.n),
        ("", "runs"): f"{row.runs:,}",
        **(results if row.runs else dict.fromkeys(results, "")),
        _BUDGET: row.budget.replace("iteration", "iter").replace("evaluation", "eval"),
    }


def _measures(summary: pd.DataFrame) -> tuple[bool, bool]:
    """Whether some instance goes by expected running time, and whether some goes by cost, as few of its runs solve."""
    best: Any = summary.groupby(["problem_label", "n"])[["success_rate", "mean_cost"]].max()
    by_cost = (best["success_rate"] < FEW_SOLVED) & best["mean_cost"].notna()
    return not by_cost.all(), bool(by_cost.any())


def summary_table(summary: pd.DataFrame, width: int) -> Text:
    """The summary for a terminal `width` columns wide.

    Nothing is truncated: names that do not fit beside their rows stand above them, and then the interval and the median
    give way.
    """
    if summary.empty:
        return Text("No runs yet.")
    problems = summary.groupby("problem_label", sort=False)
    if len(problems) == 1:
        return _table_of_one_problem(summary, width)
    headed = (
        Text.assemble((f"{label}\n", "bold underline"), _table_of_one_problem(rows, width)) for label, rows in problems
    )
    return Text("\n\n", overflow="fold").join(headed)


def _table_of_one_problem(summary: pd.DataFrame, width: int) -> Text:
    labels = summary["label"].tolist()
    for column, word in zip(Source._fields, ("on", "in release"), strict=True):
        if len(set(summary[column])) > 1:
            labels = [f"{label} {word} {name}" for label, name in zip(labels, summary[column], strict=True)]
    labels = [escape.terminal(label) for label in labels]
    shown = summary.filter(regex=r"^(n|runs|budget|success_rate|median_iterations|ert_.*|.*_cost.*|gap|mean_seconds)$")
    measures = _measures(summary)
    rows = [_cells(row, *measures) for row in shown.itertuples()]
    widths = {
        heading: max(*map(len, heading), *(len(row[heading]) for row in rows))
        for heading in rows[0]
        if any(row[heading] for row in rows)
    }

    def needed() -> int:
        return sum(len(GAP) + size for size in widths.values())

    for optional in (_INTERVAL, _MEDIAN):
        if needed() > width:
            widths.pop(optional, None)
    margin = max(map(cell_len, labels))
    if margin + needed() > width:
        margin = 0

    def line(cells: dict[Heading, str]) -> str:
        padded = (cells[key] if key == _BUDGET else cells[key].rjust(size) for key, size in widths.items())
        return (GAP + GAP.join(padded)).rstrip()

    table = Text(overflow="fold")
    for level in (0, 1):
        table.append(" " * margin + line({heading: heading[level] for heading in widths}) + "\n", "bold")
    table.append("─" * min(width, margin + needed()), "dim")
    for label, previous, row in zip(labels, [None, *labels], rows, strict=False):
        name = "" if label == previous else label
        table.append("\n")
        table.append(name, "bold cyan")
        table.append(" " * (margin - cell_len(name)) if margin else "\n" if name else "")
        table.append(line(row))
    return table
