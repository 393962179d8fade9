"""Results over two parameters at once."""

from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize
from matplotlib.patches import Rectangle

from .. import display
from ..data.series import value_order
from ..data.study import Runs, Study
from ..statistics.compare import LEADER, UNCLEAR
from ..statistics.effects import compare_values, study_of_settings
from ..statistics.focus import spread_out, tuning_sizes, tuning_unit
from ..statistics.quality import COST
from ..statistics.ranking import measure
from ..statistics.settings_grid import grids
from .parameters import only_solver
from .scales import log_ticks, measure_name
from .style import INK, MUTED, RULE, axes, fit, text_scale

MOST_ANNOTATED = 10
NUMBER_ROOM = 0.4
"""The width, in inches, from which a cell shows its number."""
DARK_FROM = 0.33
"""Past this share of the colour scale, a cell needs white text."""


def crossed_values(study: Study, x: str, y: str, solver: str | None, n: int | None) -> pd.DataFrame:
    study.require_one_problem()
    found = [grid for grid in grids(study, "evaluations") if x != y and {x, y} <= set(grid.swept)]
    name = only_solver([grid.name for grid in found], solver, f"{x!r} and {y!r}")
    sizes = {grid.n: grid for grid in found if grid.name == name}
    n = tuning_sizes(study).get(name, max(sizes)) if n is None else n
    if n not in sizes:
        raise ValueError(f"{name} has these parameters swept at n = {display.listing(sizes)}, not at {n}")
    return compare_values(study, sizes[n], [x, y], tuning_unit(study, name))


def has_estimates(table: pd.DataFrame) -> bool:
    return not table.empty and bool(np.isfinite(table[measure(table["unit"].iloc[0])]).any())


def _colour_scale(values: np.ndarray, unit: str) -> tuple[Normalize, dict[str, Any]]:
    """How values become colours, and the options of the colour bar."""
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    bar = {"label": measure_name(unit), "aspect": 24, "format": lambda value, _: display.format_of(unit)(value)}
    if unit == COST:
        return Normalize(low, high), bar
    ticks = log_ticks(low, high, 6) if high / low > 3 else np.geomspace(low, max(high, low * 1.5), 4)
    return LogNorm(low, max(high, low * 1.5)), bar | {"ticks": ticks}


def is_sampled(table: pd.DataFrame) -> bool:
    """Whether the pairs of values are numbers, and would leave most cells of a grid empty."""
    xs, ys = ({pair[side] for pair in table["value"]} for side in (0, 1))
    return all(type(value) in (int, float) for value in xs | ys) and len(table) < len(xs) * len(ys) / 2


def draw_heatmap(ax: Axes, table: pd.DataFrame, x: str, y: str) -> None:
    (_draw_dots if is_sampled(table) else _draw_cells)(ax, table)
    ax.set(xlabel=fit(x), ylabel=fit(y, 30), title=f"{fit(table['label'].iloc[0], 30)}, n = {table['n'].iloc[0]:,}")


def _drawable(table: pd.DataFrame) -> np.ndarray:
    """The estimates, with NaN for those that the colour scale cannot hold."""
    unit = table["unit"].iloc[0]
    return table[measure(unit)].replace([np.inf] if unit == COST else [np.inf, 0], np.nan).to_numpy(float)


def _draw_dots(ax: Axes, table: pd.DataFrame) -> None:
    points, values = np.array(table["value"].tolist(), float), _drawable(table)
    norm, bar = _colour_scale(values, table["unit"].iloc[0])
    known = ~np.isnan(values)
    ax.scatter(*points[~known].T, s=14, color=MUTED, marker="x", linewidths=0.7)
    dots = ax.scatter(*points[known].T, s=40, c=values[known], norm=norm, cmap="crest", linewidths=0, zorder=2)
    ax.scatter(*points[table["verdict"] == LEADER].T, s=130, marker="s", facecolor="none", edgecolor=INK, zorder=3)
    ax.figure.colorbar(dots, **bar).minorticks_off()
    for set_scale, axis, sampled in zip((ax.set_xscale, ax.set_yscale), (ax.xaxis, ax.yaxis), points.T, strict=True):
        if sampled.min() > 0 and np.median(sampled) < sampled.max() / 4:  # as on a logarithmic scale
            set_scale("log")
            axis.set_ticks(log_ticks(sampled.min(), sampled.max(), 5))
            axis.set_ticks([], minor=True)
        axis.set_major_formatter("{x:g}")


def _draw_cells(ax: Axes, table: pd.DataFrame) -> None:
    columns, rows = (sorted({pair[side] for pair in table["value"]}, key=value_order) for side in (0, 1))
    cells = [(len(rows) - 1 - rows.index(second), columns.index(first)) for first, second in table["value"]]
    values_at = np.full((len(rows), len(columns)), np.nan)
    unit = table["unit"].iloc[0]
    name = measure(unit)
    values_at[tuple(zip(*cells, strict=True))] = _drawable(table)
    norm, bar = _colour_scale(values_at, unit)
    sns.heatmap(
        values_at, norm=norm, cmap="crest", linewidths=0.8, xticklabels=False, yticklabels=False, cbar_kws=bar, ax=ax
    )
    ax.figure.axes[-1].minorticks_off()
    ax.set_facecolor(RULE)
    ax.grid(False)

    for (row, column), found in zip(cells, table.to_dict("records"), strict=True):
        if len(rows) <= MOST_ANNOTATED and ax.bbox.width / ax.figure.dpi / text_scale() / len(columns) >= NUMBER_ROOM:
            colour = (
                "white" if np.isfinite(values_at[row, column]) and norm(values_at[row, column]) > DARK_FROM else INK
            )
            text = display.format_of(unit)(found[name]) if np.isfinite(found[name]) else "–"
            weight = "bold" if found["verdict"] in (LEADER, UNCLEAR) and np.isfinite(found[name]) else "normal"
            ax.text(column + 0.5, row + 0.5, text, ha="center", va="center", color=colour, weight=weight, size="small")
        if found["verdict"] == LEADER:
            ax.add_patch(Rectangle((column, row), 1, 1, fill=False, edgecolor=INK, lw=1.2, clip_on=False, zorder=3))
    for set_ticks, values in ((ax.set_xticks, columns), (ax.set_yticks, rows[::-1])):
        places = spread_out(range(len(values)), MOST_ANNOTATED)
        texts = display.distinct_values(values)
        set_ticks(np.add(places, 0.5), [fit(texts[values[place]], 16) for place in places], rotation=0)
    labels = ax.get_xticklabels()
    if max(len(label.get_text()) for label in labels) * len(labels) > 11 * ax.bbox.width / ax.figure.dpi / text_scale():
        ax.tick_params(axis="x", labelrotation=90)
    ax.tick_params(length=0)


def plot_heatmap(
    runs: Runs, x: str, y: str, *, solver: str | None = None, n: int | None = None, ax: Axes | None = None
) -> Axes:
    """ERT in evaluations, or mean best cost, over two parameters. The best is framed, and its equals are bold.

    Sampled settings are drawn as dots.
    """
    table = crossed_values(study_of_settings(runs, solver), x, y, solver, n)
    if not has_estimates(table):
        raise ValueError(f"no combination of {x!r} and {y!r} solved a run, so there is no ERT to show")
    ax = axes(ax)
    draw_heatmap(ax, table, x, y)
    return ax
