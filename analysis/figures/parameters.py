"""Expected running time against a solver's parameters."""

from collections.abc import Sequence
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
from ..statistics.effects import compare_values, parameter_values
from ..statistics.focus import spread_out, tuning_sizes, tuning_unit
from ..statistics.quality import COST
from ..statistics.ranking import measure
from ..statistics.settings_grid import grids
from .curves import Curve, colours_of, draw_curves, extent, mark_unsolved
from .legends import axes_legend
from .scales import cost_axis, log_ticks, measure_name, scale, value_axis
from .style import INK, MARKERS, RULE, Look, axes, fit, shade, text_scale

MOST_SIZES = 4
MOST_ANNOTATED = 10
NUMBER_ROOM = 0.4
"""The width, in inches, from which a cell of a heat map shows its number."""


def _only_solver(names: Sequence[str], solver: str | None, what: str) -> str:
    found = sorted(set(names))
    if solver in found or (solver is None and len(found) == 1):
        return solver or found[0]
    raise ValueError(f"the sweep varies {what} for {display.listing(found) or 'no solver'}; name one as `solver`")


def shown_sizes(table: pd.DataFrame) -> list[int]:
    """A few of the sizes in rows of `parameter_values`, of those with a success if there are any."""
    solved = table.loc[(table["success_rate"] > 0) | (table["unit"] == COST)]
    return spread_out((table if solved.empty else solved)["n"], MOST_SIZES)


def size_looks(sizes: Sequence[int], colour: str) -> dict[int, Look]:
    """Shades of a colour, darker as n grows."""
    lightest, darkest = (0.7, 0.0) if colour == "#000000" else (0.5, -0.4)
    amounts = np.linspace(lightest, darkest, len(sizes)) if len(sizes) > 1 else [0.0]
    return {n: Look(shade(colour, amount), marker) for n, amount, marker in zip(sizes, amounts, MARKERS, strict=False)}


def draw_parameter(ax: Axes, rows: pd.DataFrame, sizes: dict[int, Look]) -> list[Curve]:
    """One parameter's rows of `parameter_values`: lines over numbers, and points side by side over anything else."""
    values = sorted(set(rows["value"]), key=value_order)
    numeric = all(type(value) in (int, float) for value in values)
    offsets = np.linspace(-0.06, 0.06, len(sizes)) * (len(sizes) - 1)
    curves = []
    for (n, look), offset in zip(sizes.items(), offsets, strict=True):
        found = rows.loc[rows["n"] == n]
        x = found["value"] if numeric else [values.index(value) + offset for value in found["value"]]
        curves.append(Curve.of(f"n = {n:,}", look, x, found, measure(rows["unit"].iloc[0])))
    draw_curves(ax, curves, joined=numeric)
    texts = display.distinct_values(values)
    if numeric:
        value_axis(ax, values, lambda value: texts[value] if value < 10_000 else display.number(value), most=6)
    else:
        places = spread_out(range(len(values)), 10)
        labels = [fit(texts[values[place]], 16) for place in places]
        slanted = max(map(len, labels)) * len(labels) > 12 * ax.bbox.width / ax.figure.dpi / text_scale()
        ax.set_xticks(
            places, labels, rotation=45 if slanted else 0, ha="right" if slanted else "center", rotation_mode="anchor"
        )
        ax.set_xlim(-0.5, len(values) - 0.5)
        ax.grid(False, axis="x")
    ax.set(xlabel=fit(rows["parameter"].iloc[0], 26, 2), ylabel=measure_name(rows["unit"].iloc[0]))
    return curves


def scale_measure(ax: Axes, own: Sequence[Curve], sharing: Sequence[Curve], unit: str) -> None:
    """Fit the y axis to all the curves that are `sharing` its scale, of which `own` are drawn on it."""
    if unit == COST:
        cost_axis(ax, "y", extent(sharing))
    else:
        scale(ax, "y", extent(sharing), log_range=4)
        mark_unsolved(ax, own)


def plot_parameter(
    runs: Runs, parameter: str, *, solver: str | None = None, ax: Axes | None = None, legend: bool = True
) -> Axes:
    """ERT in evaluations against one parameter, over all settings of the others, for up to four sizes.

    Where few of the solver's runs solve, it shows the mean best cost.
    """
    ax, study = axes(ax), Study.of(runs)
    study.require_one_problem()
    name = _only_solver(
        [grid.name for grid in grids(study, "evaluations") if parameter in grid.swept], solver, repr(parameter)
    )
    table = parameter_values(study, unit := tuning_unit(study, name))
    rows = table.loc[(table["label"] == name) & (table["parameter"] == parameter)]
    curves = draw_parameter(ax, rows, size_looks(shown_sizes(rows), colours_of(study)[rows["solver"].iloc[0]]))
    scale_measure(ax, curves, curves, unit)
    if legend:
        axes_legend(ax, [(curve.label, curve.look) for curve in curves])
    return ax


def crossed_values(study: Study, x: str, y: str, solver: str | None, n: int | None) -> pd.DataFrame:
    study.require_one_problem()
    found = [grid for grid in grids(study, "evaluations") if x != y and {x, y} <= set(grid.swept)]
    name = _only_solver([grid.name for grid in found], solver, f"{x!r} and {y!r}")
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


def draw_heatmap(ax: Axes, table: pd.DataFrame, x: str, y: str) -> None:
    columns, rows = (sorted({pair[side] for pair in table["value"]}, key=value_order) for side in (0, 1))
    cells = [(len(rows) - 1 - rows.index(second), columns.index(first)) for first, second in table["value"]]
    values_at = np.full((len(rows), len(columns)), np.nan)
    unit = table["unit"].iloc[0]
    name, undrawable = measure(unit), [np.inf] if unit == COST else [np.inf, 0]
    values_at[tuple(zip(*cells, strict=True))] = table[name].replace(undrawable, np.nan)
    norm, bar = _colour_scale(values_at, unit)
    sns.heatmap(
        values_at, norm=norm, cmap="crest", linewidths=0.8, xticklabels=False, yticklabels=False, cbar_kws=bar, ax=ax
    )
    ax.figure.axes[-1].minorticks_off()
    ax.set_facecolor(RULE)
    ax.grid(False)

    for (row, column), found in zip(cells, table.to_dict("records"), strict=True):
        if len(rows) <= MOST_ANNOTATED and ax.bbox.width / ax.figure.dpi / text_scale() / len(columns) >= NUMBER_ROOM:
            colour = "white" if np.isfinite(values_at[row, column]) and norm(values_at[row, column]) > 0.33 else INK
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
    ax.set(xlabel=fit(x), ylabel=fit(y, 30), title=f"{fit(table['label'].iloc[0], 30)}, n = {table['n'].iloc[0]:,}")


def plot_heatmap(
    runs: Runs, x: str, y: str, *, solver: str | None = None, n: int | None = None, ax: Axes | None = None
) -> Axes:
    """ERT in evaluations, or mean best cost, over two parameters. The best cell is framed, and its equals are bold."""
    table = crossed_values(Study.of(runs), x, y, solver, n)
    if not has_estimates(table):
        raise ValueError(f"no combination of {x!r} and {y!r} solved a run, so there is no ERT to show")
    ax = axes(ax)
    draw_heatmap(ax, table, x, y)
    return ax
