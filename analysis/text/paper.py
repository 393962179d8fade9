"""The table that papers print: solvers against instances, one measure, and the best in bold."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .. import display
from ..data.rivals import rival_groups
from ..data.study import Runs, Study
from ..statistics.compare import LEADER, UNCLEAR
from ..statistics.contest import effort_units
from ..statistics.quality import COST, at_equal_effort, goes_by_cost
from ..statistics.ranking import rank
from ..statistics.summary import summarize
from .typesetting import PaperCell, PaperTable, as_latex, as_markdown


class Measure(NamedTuple):
    column: str
    """Of the summary."""
    unit: str
    meaning: str


MEASURES = {
    "ert": Measure("ert_evaluations", "evaluations", "Expected evaluations per solution"),
    "time": Measure("ert_seconds", "seconds", "Expected time per solution"),
    "median": Measure("median_evaluations", "evaluations", "Median evaluations to a solution"),
    "iterations": Measure("median_iterations", "iterations", "Median iterations to a solution"),
    "success": Measure("success_rate", "evaluations", "Share of runs solved within the budget"),
    "cost": Measure("mean_cost", COST, "Mean best cost at equal evaluations"),
}
SPREADS = {"interval": "95% confidence interval", "deviation": "standard deviation of the runs", "none": ""}
TYPESETTERS = {"latex": as_latex, "markdown": as_markdown}


def paper_table(runs: Runs, format: str = "latex", *, measure: str | None = None, spread: str = "interval") -> str:
    """A row for each setting of a solver and a column for each instance, in as many pieces as a page's width needs.

    The best on an instance is bold, with those that cannot be told from it. `measure` is one of MEASURES, by default
    the one that decides; `spread` is "interval", "deviation" or "none".
    """
    study = Study.of(runs)
    measure = measure or _deciding_measure(study)
    for name, value, allowed in (
        ("format", format, TYPESETTERS),
        ("measure", measure, MEASURES),
        ("spread", spread, SPREADS),
    ):
        if value not in allowed:
            raise ValueError(f"there is no {name} {value!r}; choose from {', '.join(allowed)}")
    found, cells = {row["config"]: row for row in _rows(study, measure)}, {}
    for series in study.series:
        for member in series.members:
            if member.config in found:
                cells[series.label, (series.problem_label, member.n)] = _cell(found[member.config], measure, spread)
    order = {label: place for place, label in enumerate(study.problem_labels)}
    instances = sorted({instance for _, instance in cells}, key=lambda instance: (order[instance[0]], instance[1]))
    headings = [f"{problem}, n = {n}" if len(order) > 1 else f"n = {n}" for problem, n in instances]
    rows = {
        label: [cells.get((label, instance), PaperCell("")) for instance in instances]
        for label in dict.fromkeys(label for label, _ in cells)
    }
    return TYPESETTERS[format](PaperTable(headings, rows, _caption(measure, spread)))


def _deciding_measure(study: Study) -> str:
    has_costs = np.isfinite(study.best_costs).any()
    if has_costs and any(goes_by_cost(study, indices) for indices in rival_groups(study, COST)):
        return "cost"
    return "time" if effort_units(study)[0] == "seconds" else "ert"


def _caption(measure: str, spread: str) -> str:
    with_spread = f", with the {SPREADS[spread]}" if SPREADS[spread] else ""
    bold = "" if measure == "iterations" else " Bold: the best, and those that cannot be told from it."
    return f"{MEASURES[measure].meaning}{with_spread}.{bold}"


def _rows(study: Study, measure: str) -> Iterator[dict[str, Any]]:
    """For each configuration: its `value`, `low`, `high` and `deviation`, and whether it is `bold`."""
    column, unit, _ = MEASURES[measure]
    table = rank(study, COST) if measure == "cost" else summarize(study).iloc[study.active]
    table = table.rename(columns={column: "value", f"{column}_low": "low", f"{column}_high": "high"})
    bold, deviations = _bold(study, table, measure), _deviations(study, measure)
    for row in table.to_dict("records"):
        yield row | {"bold": row["config"] in bold, "deviation": deviations[study.index[row["config"]]], "unit": unit}


def _bold(study: Study, table: pd.DataFrame, measure: str) -> set[str]:
    """By the ranking where there is one; otherwise those whose interval meets the best one's."""
    if measure in ("ert", "time", "cost"):
        ranking = rank(study, MEASURES[measure].unit)
        # An instance may have several rankings, as for times from two machines. Only its largest marks a best.
        sizes = ranking.groupby("ranking")["config"].transform("size")
        largest = sizes.groupby([ranking["problem_label"], ranking["n"]]).transform("idxmax")
        is_main = ranking["ranking"] == ranking["ranking"].reindex(largest).to_numpy()
        has_value = ranking["rank"].notna()
        return set(
            ranking.loc[
                is_main & (np.asarray(sizes) > 1) & has_value & ranking["verdict"].isin([LEADER, UNCLEAR]), "config"
            ]
        )
    if measure == "iterations":  # they mean something else in each solver
        return set()
    bold = set()
    for _, rows in table.dropna(subset="value").groupby(["problem_label", "n"]):
        best = rows.sort_values("value", ascending=measure != "success").iloc[0]
        if len(rows) > 1 and (measure != "success" or best["value"] > 0):
            bold |= set(rows.loc[(rows["low"] <= best["high"]) & (rows["high"] >= best["low"]), "config"])
    return bold


def _deviations(study: Study, measure: str) -> dict[int, float]:
    if measure == "cost":
        groups = (group for indices in rival_groups(study, COST) for group in at_equal_effort(study, indices))
        values = {index: costs.values for group in groups for index, costs in group.costs.items()}
    else:
        samples = study.samples(MEASURES[measure].unit)
        values = {
            index: samples[index].solved if measure == "success" else samples[index].effort for index in study.active
        }
    return {index: float(np.std(runs, ddof=1)) if len(runs) > 1 else math.nan for index, runs in values.items()}


def _cell(row: dict[str, Any], measure: str, spread: str) -> PaperCell:
    show = display.percent if measure == "success" else display.format_of(row["unit"])
    value, detail = row["value"], ""
    if math.isfinite(value) and spread == "interval" and row["low"] < row["high"]:
        detail = f"({display.span(row['low'], row['high'], show)})"
    elif math.isfinite(value) and spread == "deviation" and math.isfinite(row["deviation"]):
        detail = f"± {show(row['deviation'])}"
    return PaperCell(display.point(value, row["low"], show), detail, row["bold"])
