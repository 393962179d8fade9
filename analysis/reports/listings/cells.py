"""The columns that many tables have."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from ... import display, escape
from ...data.series import Series, value_order
from ...data.study import Study
from ...data.timing import Source
from ...figures.curves import colours_of
from ...statistics.compare import BEHIND, LEADER, UNCLEAR, UNSOLVED
from ..parts import Cell, number_cell

Columns = dict[str, list[Cell]]

MOST_ROWS = 400
VERDICT_ORDER = (LEADER, UNCLEAR, BEHIND, UNSOLVED)


def texts(values: Iterable[object]) -> list[Cell]:
    return [Cell(str(value)) for value in values]


def numbers(values: Iterable[float], show: display.Format = "{:,}".format) -> list[Cell]:
    """What is not known is blank."""
    return [number_cell(value, "" if math.isnan(value) else show(value)) for value in values]


def cutoffs(values: Iterable[float]) -> list[Cell]:
    return numbers(values, lambda value: "none" if np.isinf(value) else display.number(value))


def estimates(table: pd.DataFrame, column: str, show: display.Format = display.number) -> list[Cell]:
    """Each estimate above its interval. A row with neither is blank."""
    cells = []
    for value, low, high in zip(table[column], table[f"{column}_low"], table[f"{column}_high"], strict=True):
        text = "" if math.isnan(value) and math.isnan(low) else display.point(value, low, show)
        interval = display.span(low, high, show) if math.isfinite(value) and low < high else ""
        cells.append(number_cell(value, text, interval, low))
    return cells


def verdicts(rows: pd.DataFrame) -> list[Cell]:
    return [Cell(verdict, (VERDICT_ORDER.index(verdict),)) for verdict in rows["verdict"]]


def budgets(study: Study, rows: pd.DataFrame) -> list[Cell]:
    """They sort by evaluations, then iterations, then time."""
    units = ("evaluations", "iterations", "seconds")
    limits = (
        [study.configurations[index].params.get(f"max_{unit}") for unit in units]
        for index in study.select(rows["config"])
    )
    keys = (tuple(part for limit in each for part in (limit is None, limit or 0)) for each in limits)
    return [Cell(text, key) for text, key in zip(rows["budget"], keys, strict=True)]


def sources(rows: pd.DataFrame) -> Columns:
    """The machine and the release that timed each row, where they differ."""
    return {name: texts(rows[name]) for name in Source._fields if len(set(rows[name])) > 1}


def costs(rows: pd.DataFrame) -> Columns:
    columns = {"mean best cost": estimates(rows, "mean_cost", display.cost)}
    if np.any(rows["gap"].notna() & (rows["gap"] != rows["mean_cost"])):
        columns["gap to target"] = numbers(rows["gap"], display.cost)
    return columns


def names(study: Study, rows: pd.DataFrame) -> Columns:
    """What tells the rows apart: the solver, the problem, n, and each parameter in which settings differ."""
    colours, by_label = colours_of(study), {series.label: series for series in study.series}
    found = [by_label.get(label) for label in rows["label"]]
    others: Columns = {}
    if "problem_label" in rows and len(study.problem_labels) > 1:
        others["problem"] = texts(rows["problem_label"])
    if "n" in rows:
        others["n"] = numbers(rows["n"])
    solvers = []
    for place, (solver, label, series) in enumerate(zip(rows["solver"], rows["label"], found, strict=True)):
        parts = [f"{'n=' if heading == 'n' else ''}{cells[place].text}" for heading, cells in others.items()]
        reminder = ", ".join(filter(None, [*parts, series.setting if series else ""]))
        solvers.append(Cell(series.name if series else label, colour=colours[solver], reminder=reminder))
    return {"solver": solvers} | others | _parameters(study, found)


def _parameters(study: Study, found: list[Series | None]) -> Columns:
    """Headings end in a space, so that a parameter named like another column cannot replace it."""
    values: dict[tuple[str, str], set[Any]] = {}
    for series in study.series:
        for key, value in series.settings.items():
            values.setdefault((series.name, key), set()).add(value)
    present = {series.name for series in found if series}
    shown = {
        pair: display.distinct_values(each) for pair, each in values.items() if len(each) > 1 and pair[0] in present
    }

    def cell(series: Series | None, key: str) -> Cell:
        if series is None or key not in series.settings or (series.name, key) not in shown:
            return number_cell(math.nan, "")
        kind, size, _ = value_order(value := series.settings[key])
        return Cell(shown[series.name, key][value], (kind / 4, size), is_number=True)

    return {f"{escape.terminal(key)} ": [cell(series, key) for series in found] for _, key in shown}


def how_many_shown(rows: pd.DataFrame, whole: pd.DataFrame) -> str:
    return f" Shown here: {len(rows):,} of {len(whole):,} rows; the CSV has all." if len(rows) < len(whole) else ""
