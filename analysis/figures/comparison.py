"""Configurations side by side, at one size."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib import ticker
from matplotlib.axes import Axes

from .. import display
from ..data.rivals import require_comparable
from ..data.study import Runs, Study
from ..statistics.compare import BEHIND, LEADER, UNCLEAR
from ..statistics.estimates import ALPHA
from ..statistics.focus import MOST_ROWS, contenders, focus_size, ranking_at
from ..statistics.quality import COST
from ..statistics.ranking import pairwise
from .lines import colours_of, cost_axis, cost_name, log_ticks
from .row_labels import label_rows, note_rows, row_labels
from .style import INK, MUTED, axes, fit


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

    With the unit "cost" it shows each mean best cost, with its own interval.
    """
    ax, study = axes(ax), Study.of(runs)
    rows = _rows(study, n, unit, configs)
    label_rows(ax, row_labels(study, rows["config"]))
    (_draw_costs if unit == COST else _draw_ratios)(ax, study, rows)
    return ax


def _draw_point(ax: Axes, row: int, value: float, colour: str, verdict: str, is_bound: bool = False) -> None:
    marker = ">" if is_bound else "D" if verdict == LEADER else "o"
    ax.plot(value, row, marker, color=colour, markerfacecolor="white" if verdict == UNCLEAR else colour, ms=5)


def _draw_costs(ax: Axes, study: Study, rows: pd.DataFrame) -> None:
    colours = colours_of(study)
    for row, found in enumerate(rows.to_dict("records")):
        ax.hlines(row, found["mean_cost_low"], found["mean_cost_high"], color=colours[found["solver"]], linewidth=1.4)
        _draw_point(ax, row, found["mean_cost"], colours[found["solver"]], found["verdict"])
    cost_axis(ax, "x", rows[["mean_cost", "mean_cost_high"]].to_numpy(float))
    ax.set_xlabel(f"mean best {cost_name(study)}")
    notes = zip(rows["mean_cost"], rows["seconds"], strict=True)
    note_rows(ax, [f"{display.cost(cost)} in {display.duration(seconds)}" for cost, seconds in notes])


def _draw_ratios(ax: Axes, study: Study, rows: pd.DataFrame) -> None:
    colours, unit = colours_of(study), rows["unit"].iloc[0]
    ratio, low, high = (rows[column].to_numpy(float) for column in ("ratio", "ratio_low", "ratio_high"))
    shown = np.where(np.isinf(ratio), low, ratio)
    known = np.concatenate([[1], shown, np.maximum(low, shown / 3), np.minimum(high, shown * 3)])
    known = known[known > 0]
    margin = max((known.max() / known.min()) ** 0.06, 1.05)
    left, right = known.min() / margin, known.max() * margin

    ax.axvline(1, color=MUTED, linewidth=0.7)
    for row, (solver, verdict) in enumerate(zip(rows["solver"], rows["verdict"], strict=True)):
        colour = colours[solver]
        ax.hlines(row, max(low[row], left), min(high[row], right), color=colour, linewidth=1.4)
        _draw_point(ax, row, shown[row], colour, verdict, np.isinf(ratio[row]))
    ax.set(xscale="log", xlim=(left, right), xlabel=f"ERT ratio ({display.unit_name(unit)})")
    ticks = (
        log_ticks(left, right, 5 if right < 1000 else 3)
        if right / left > 3
        else ticker.MaxNLocator(4, steps=[1, 2, 5]).tick_values(left, right)
    )
    ticks = [tick for tick in ticks if left <= tick <= right]
    ax.set_xticks(ticks, [f"{display.ratio(tick)}×" for tick in ticks])
    ax.xaxis.set_minor_locator(ticker.NullLocator())
    multiples = (f"{display.point(value, bound, display.ratio)}×" for value, bound in zip(ratio, low, strict=True))
    notes = zip(multiples, rows["verdict"], strict=True)
    note_rows(ax, [multiple if verdict in (BEHIND, UNCLEAR) else verdict for multiple, verdict in notes])


def plot_pairwise(
    runs: Runs,
    *,
    n: int | None = None,
    unit: str = "evaluations",
    configs: Sequence[str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The chance, in percent, that the row needs less than the column on the same seed. Clear differences are bold."""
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
    bar = {
        "label": f"chance that the row wins ({display.unit_name(unit)})",
        "format": ticker.PercentFormatter(1),
        "aspect": 28,
    }
    bar["ticks"] = np.linspace(0, 1, 5)
    sns.heatmap(
        chances, vmin=0, vmax=1, cmap="PuOr", linewidths=1, xticklabels=False, yticklabels=False, cbar_kws=bar, ax=ax
    )
    for (row, column), chance in np.ndenumerate(chances):
        if not np.isnan(chance):
            weight = "bold" if p_values[row, column] < ALPHA else "normal"
            colour = "white" if abs(chance - 0.5) > 0.29 else INK
            ax.text(
                column + 0.5,
                row + 0.5,
                f"{100 * chance:.0f}",
                ha="center",
                va="center",
                color=colour,
                weight=weight,
                size="small",
            )
    places = np.arange(len(order))
    ax.set_xticks(places + 0.5, [chr(ord("A") + place) for place in places])
    labels = [f"{fit(label)}  {chr(ord('A') + place)}" for place, label in enumerate(row_labels(study, rows["config"]))]
    ax.set_yticks(places + 0.5, labels, rotation=0)
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    ax.grid(False)
    return ax
