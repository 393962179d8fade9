"""Configurations side by side, at one size."""

from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib import ticker
from matplotlib.axes import Axes

from .. import display
from ..data.rivals import require_comparable
from ..data.study import Runs, Study
from ..statistics.compare import LEADER, UNCLEAR
from ..statistics.contest import mostly_unsolved
from ..statistics.estimates import ALPHA
from ..statistics.focus import MOST_ROWS, contenders, focus_size, ranking_at
from ..statistics.quality import COST
from ..statistics.ranking import pairwise
from ..text import phrases
from .curves import colours_of
from .row_labels import label_rows, note_rows, row_labels, ticks_that_fit, wrapped
from .scales import cost_axis, cost_name, log_ticks
from .style import INK, MUTED, axes, room_in

SHOWN_INTERVAL = 3
"""An axis of ratios holds each interval up to this factor from its estimate."""
UNSOLVED_AT = 2
"""The least ratio to which the axis runs if some row solved nothing, so that its mark is clear of the leader."""
DARK_FROM = 0.29
"""A chance that is further than this from a half has a cell so dark that it needs white text."""


def _rows(study: Study, n: int | None, unit: str, configs: Sequence[str] | None) -> pd.DataFrame:
    require_comparable(study, unit)
    if n is None:
        n = study.configurations[study.select(configs)[0]].n if configs else focus_size(study)
    ranking = ranking_at(study, n, unit)
    if ranking.empty:
        raise ValueError(f"nothing at n = {n} can be ranked in {unit}")
    if configs is None:
        return contenders(study, ranking)
    if strangers := set(configs) - set(ranking["config"]):
        raise ValueError(f"the ranking at n = {n} does not hold {display.listing(sorted(strangers))}")
    return ranking.set_index("config").loc[list(configs)].reset_index()


def plot_ranking(
    runs: Runs,
    *,
    n: int | None = None,
    unit: str = "evaluations",
    configs: Sequence[str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """ERT as a multiple of the leader's, with joint 95% intervals. An open point cannot be told from the leader.

    One that solved nothing is a triangle at the worse end. With the unit "cost" it shows each mean best cost,
    with its own interval.
    """
    ax, study = axes(ax), Study.of(runs)
    rows = _rows(study, n, unit, configs)
    label_rows(ax, row_labels(study, rows["config"]))
    (_draw_costs if unit == COST else _draw_ratios)(ax, study, rows)
    return ax


def _draw_point(ax: Axes, row: int, value: float, colour: str, verdict: str, unsolved: bool = False) -> None:
    marker = ">" if unsolved else "D" if verdict == LEADER else "o"
    ax.plot(
        value, row, marker, color=colour, markerfacecolor="white" if verdict == UNCLEAR else colour, ms=5, clip_on=False
    )


def _gap(ax: Axes) -> str:
    """What parts the two halves of a row's note: a new line where room is short."""
    return " " if ticks_that_fit(ax) > 4 else "\n"


def _draw_costs(ax: Axes, study: Study, rows: pd.DataFrame) -> None:
    colours = colours_of(study)
    for row, found in enumerate(rows.to_dict("records")):
        ax.hlines(row, found["mean_cost_low"], found["mean_cost_high"], color=colours[found["solver"]], linewidth=1.4)
        _draw_point(ax, row, found["mean_cost"], colours[found["solver"]], found["verdict"])
    cost_axis(ax, "x", rows[["mean_cost", "mean_cost_low", "mean_cost_high"]].to_numpy(float), most=ticks_that_fit(ax))
    ax.set_xlabel(f"mean best {cost_name(study)}")
    notes = zip(rows["mean_cost"], rows["seconds"], strict=True)
    note_rows(ax, [display.cost(cost) + phrases.taking(seconds).replace(" ", _gap(ax), 1) for cost, seconds in notes])


def _draw_ratios(ax: Axes, study: Study, rows: pd.DataFrame) -> None:
    colours, unit = colours_of(study), rows["unit"].iloc[0]
    ratio, low, high = (rows[column].to_numpy(float) for column in ("ratio", "ratio_low", "ratio_high"))
    solved = np.isfinite(ratio)
    near = np.fmax(low, ratio / SHOWN_INTERVAL)[solved], np.fmin(high, ratio * SHOWN_INTERVAL)[solved]
    known = np.concatenate([[1], *near, np.fmax(low[~solved], UNSOLVED_AT)])
    known = known[known > 0]
    margin = max((known.max() / known.min()) ** 0.06, 1.05)
    left, right = known.min() / margin, known.max() * margin

    ax.axvline(1, color=MUTED, linewidth=0.7)
    for row, (solver, verdict) in enumerate(zip(rows["solver"], rows["verdict"], strict=True)):
        if solved[row]:
            ax.hlines(row, max(low[row], left), min(high[row], right), color=colours[solver], linewidth=1.4)
        _draw_point(ax, row, ratio[row] if solved[row] else right, colours[solver], verdict, not solved[row])
    ax.set(xscale="log", xlim=(left, right), xlabel=f"{display.unit_name(unit)} per solution,\nrelative to the leader")
    most = ticks_that_fit(ax)
    if right / left > 3:
        ticks = log_ticks(left, right, most if right < 1000 else most - 1)
    else:
        ticks = ticker.MaxNLocator(most - 1, steps=[1, 2, 5]).tick_values(left, right)
    ticks = [tick for tick in ticks if left <= tick <= right] if solved.sum() > 1 else [1]
    ax.set_xticks(ticks, [f"{display.ratio(tick)}×" for tick in ticks])
    ax.xaxis.set_minor_locator(ticker.NullLocator())
    note_rows(ax, [_ratio_note(row, _gap(ax)) for row in rows.to_dict("records")])


def _ratio_note(row: dict[Any, Any], gap: str) -> str:
    """One that mostly fails can still do well by ERT, so its note says how seldom it solves."""
    if not np.isfinite(row["ratio"]):
        return "unsolved"
    note = LEADER if row["verdict"] == LEADER else f"{display.ratio(row['ratio'])}×"
    return f"{note}{gap}({display.percent(row['success_rate'])} solved)" if row["success_rate"] < 0.5 else note


def plot_pairwise(
    runs: Runs,
    *,
    n: int | None = None,
    unit: str = "evaluations",
    configs: Sequence[str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The chance, in percent, that the row needs less than the column on the same seed. Clear differences are bold.

    A pair of which neither solves on most seeds has a dash: ties would put its chance near 50, whichever is better.
    """
    ax, study = axes(ax), Study.of(runs)
    rows = _rows(study, n, unit, configs)
    if len(rows) > MOST_ROWS:
        raise ValueError(f"a pairwise matrix shows at most {MOST_ROWS} configurations, not {len(rows)}")
    order = rows["config"].tolist()
    table = pairwise(study, order, unit)
    chances, p_values = (
        table.pivot(index="config", columns="rival", values=column).loc[order, order].to_numpy(float)
        for column in ("win_probability", "p_value")
    )
    indices = study.select(order)
    tied = np.array(
        [[first != second and mostly_unsolved(study, first, second, unit) for second in indices] for first in indices]
    )
    chances = np.where(tied, np.nan, chances)
    sns.heatmap(
        chances, vmin=0, vmax=1, cmap="PuOr", linewidths=1, xticklabels=False, yticklabels=False, cbar=False, ax=ax
    )
    centred: Any = {"ha": "center", "va": "center", "size": "small"}
    for (row, column), chance in np.ndenumerate(chances):
        if tied[row, column]:
            ax.text(column + 0.5, row + 0.5, "–", color=MUTED, **centred)
        elif not np.isnan(chance):
            weight = "bold" if p_values[row, column] < ALPHA else "normal"
            colour = "white" if abs(chance - 0.5) > DARK_FROM else INK
            ax.text(column + 0.5, row + 0.5, f"{100 * chance:.0f}", color=colour, weight=weight, **centred)
    places, letters = np.arange(len(order)) + 0.5, ascii_uppercase[: len(order)]
    labels = wrapped(row_labels(study, order), room_in(ax.figure))
    ax.set_xticks(places, list(letters))
    ax.set_yticks(places, [f"{label}  {letter}" for label, letter in zip(labels, letters, strict=True)], rotation=0)
    ax.set_xlabel(f"% of seeds on which the row\nwins by {display.unit_name(unit)}")
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    ax.grid(False)
    return ax
