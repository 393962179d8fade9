"""Results against one of a solver's parameters."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from .. import display
from ..data.series import value_order
from ..data.study import Runs
from ..statistics.effects import parameter_values, study_of_settings
from ..statistics.focus import spread_out, tuning_unit
from ..statistics.quality import COST
from ..statistics.ranking import measure
from ..statistics.settings_grid import grids
from .curves import Curve, colours_of, draw_curves, extent, mark_unsolved
from .legends import axes_legend
from .scales import cost_axis, measure_name, scale, value_axis
from .style import MARKERS, Look, axes, fit, shade, text_scale

MOST_SIZES = 4


def only_solver(names: Sequence[str], solver: str | None, what: str) -> str:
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
    ax, study = axes(ax), study_of_settings(runs, solver)
    study.require_one_problem()
    name = only_solver(
        [grid.name for grid in grids(study, "evaluations") if parameter in grid.swept], solver, repr(parameter)
    )
    table = parameter_values(study, unit := tuning_unit(study, name))
    rows = table.loc[(table["label"] == name) & (table["parameter"] == parameter)]
    curves = draw_parameter(ax, rows, size_looks(shown_sizes(rows), colours_of(study)[rows["solver"].iloc[0]]))
    scale_measure(ax, curves, curves, unit)
    if legend:
        axes_legend(ax, [(curve.label, curve.look) for curve in curves])
    return ax
