"""Axes that carry units, and lines that carry intervals."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from .. import display
from ..data.series import Series
from ..data.study import Study
from ..statistics.focus import featured
from ..statistics.quality import COST
from .style import Look, breadth, fit, looks, solver_colours

Side = Literal["x", "y"]


class Curve(NamedTuple):
    label: str
    look: Look
    x: np.ndarray
    y: np.ndarray
    low: np.ndarray
    high: np.ndarray

    @staticmethod
    def of(label: str, look: Look, x: Any, table: pd.DataFrame, column: str) -> "Curve":
        estimates = (table[column + end].to_numpy(float) for end in ("", "_low", "_high"))
        return Curve(label, look, np.asarray(x, float), *estimates)


def colours_of(study: Study) -> dict[str, str]:
    return solver_colours(series.solver for series in study.series)


def shown_series(study: Study) -> list[tuple[Series, str, Look]]:
    """The series of the line charts, each with its look and a label that names only what differs."""
    series = featured(study)
    one_solver = len({each.name for each in series}) == 1
    labels = [(one_solver and each.setting) or each.label for each in series]
    return list(zip(series, labels, looks(series, colours_of(study)), strict=True))


def log_ticks(low: float, high: float, most: int = 7) -> np.ndarray:
    """Round values between two positive limits."""
    powers = np.arange(np.floor(np.log10(low)), np.ceil(np.log10(high)) + 1)
    ladders = [np.outer(10**powers, digits).ravel() for digits in ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,))]
    ladders += [10 ** powers[powers % step == 0] for step in (2, 3, 6, 30)]
    within = [ladder[(ladder >= low) & (ladder <= high)] for ladder in ladders]
    return next((ticks for ticks in within if len(ticks) <= most), within[-1])


def scale(
    ax: Axes, side: Side, values: Any, show: display.Format = display.number, *, most: int = 7, log_range: float = 12
) -> None:
    """Fit an axis to the finite `values`: logarithmic, with room for 0, if they span over `log_range` times."""
    values = np.asarray(values, float)
    values = values[np.isfinite(values)]
    positive = values[values > 0]
    axis = ax.xaxis if side == "x" else ax.yaxis
    top = positive.max() if len(positive) else 1.0
    if not len(positive) or top / positive.min() <= log_range:
        ax.set(**{f"{side}scale": "linear", f"{side}lim": (0, top * 1.06)})
        axis.set_major_locator(ticker.MaxNLocator(most - 1, steps=[1, 2, 5, 10]))
    elif len(positive) == len(values):
        margin = (top / positive.min()) ** 0.04
        ax.set(**{f"{side}scale": "log", f"{side}lim": (positive.min() / margin, top * margin)})
        axis.set_major_locator(ticker.FixedLocator(log_ticks(positive.min() / margin, top * margin, most).tolist()))
    else:
        linear = 10 ** np.floor(np.log10(positive.min()))
        (ax.set_xscale if side == "x" else ax.set_yscale)("symlog", linthresh=linear, linscale=0.6)
        ax.set(**{f"{side}lim": (0, top * 1.3)})
        axis.set_major_locator(ticker.FixedLocator([0, *log_ticks(linear, top * 1.3, most - 1)]))
    axis.set_minor_locator(ticker.NullLocator())
    axis.set_major_formatter(lambda value, _: show(value))


def cost_name(study: Study) -> str:
    name = study.configurations[study.active[0]].traits.get("cost_name")
    return f"cost ({fit(name, 24, 1)})" if name else "cost"


def measure_name(unit: str) -> str:
    return "mean best cost" if unit == COST else f"ERT ({display.unit_name(unit)})"


def cost_axis(ax: Axes, side: Side, values: Any) -> None:
    """Costs may be negative, or far from 0. The axis is logarithmic only for positive ones that span a wide range."""
    values = np.asarray(values, float)
    values = values[np.isfinite(values)]
    if not len(values) or (values.min() >= 0 and values.max() > 5 * values.min()):
        scale(ax, side, values, display.number, log_range=5)
        return
    margin = np.ptp(values) * 0.06 or abs(values[0]) * 0.05 or 1
    ax.set(**{f"{side}scale": "linear", f"{side}lim": (values.min() - margin, values.max() + margin)})
    axis = ax.xaxis if side == "x" else ax.yaxis
    axis.set_major_locator(ticker.MaxNLocator(5, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(lambda value, _: f"{value:,.9g}")


def value_axis(ax: Axes, values: Sequence[float], show: display.Format, most: int = 8) -> None:
    """An x axis with ticks at the swept values, or as many of them as have room."""
    swept = np.unique(values)
    gaps = np.diff(swept)
    logarithmic = len(swept) > 2 and swept[0] > 0 and swept[-1] / swept[0] >= 8 and gaps.max() > 3 * gaps.min()
    ax.set_xscale("log" if logarithmic else "linear")
    places = np.log(swept) if logarithmic else swept
    room = (places[-1] - places[0]) / most * max(1, max(len(show(value)) for value in swept) / 4)
    kept = [0]
    for index, place in enumerate(places):
        if index and place - places[kept[-1]] >= room * 0.999:
            kept.append(index)
    ax.set_xticks(swept[kept], [show(value) for value in swept[kept]])
    ax.xaxis.set_minor_locator(ticker.NullLocator())
    margin = (places[-1] - places[0]) * 0.05 or 1
    limits = np.array([places[0] - margin, places[-1] + margin])
    ax.set_xlim(*(np.exp(limits) if logarithmic else limits))


def share_axis(ax: Axes, label: str) -> None:
    ax.set(ylim=(-0.03, 1.03), ylabel=label)
    ax.set_yticks(np.linspace(0, 1, 5), [display.percent(share) for share in np.linspace(0, 1, 5)])


def extent(curves: Sequence[Curve]) -> np.ndarray:
    """The values that a y axis must hold: estimates, bounds that stand in for them, and bands within reason."""
    parts = [np.zeros(0)]
    for curve in curves:
        known = np.isfinite(curve.y)
        y, low, high = curve.y[known], curve.low[known], curve.high[known]
        parts += [np.maximum(low, y - abs(y) / 2), np.minimum(high, y + abs(y)), curve.low[np.isinf(curve.y)] * 1.2]
    return np.concatenate(parts)


def draw_curves(ax: Axes, curves: Sequence[Curve], *, markers: bool = True, joined: bool = True) -> None:
    """Lines with bands, or, if not `joined`, points with bars. An infinite estimate breaks its line, and is drawn as an
    open triangle at its lower bound."""
    points = [
        pd.DataFrame({"x": each.x, "y": each.y, "curve": str(place), "piece": np.cumsum(~np.isfinite(each.y))})
        for place, each in enumerate(curves)
    ]
    data = pd.concat(points, ignore_index=True).query("y < inf") if points else pd.DataFrame()
    if not data.empty:
        options: Any = {
            "palette": {str(place): each.look.colour for place, each in enumerate(curves)},
            "dashes": {str(place): each.look.dashes or "" for place, each in enumerate(curves)},
            "markers": markers and {str(place): each.look.marker for place, each in enumerate(curves)},
            "linewidth": 1.4 if joined else 0,
            "markersize": 4.5,
            "markeredgewidth": 0.5,
        }
        sns.lineplot(
            data,
            x="x",
            y="y",
            hue="curve",
            style="curve",
            units="piece",
            estimator=None,
            legend=False,
            ax=ax,
            **options,
        )
    for curve in curves:
        _draw_interval(ax, curve, joined, opacity=min(0.18, 0.9 / len(curves)))


def _draw_interval(ax: Axes, curve: Curve, joined: bool, opacity: float) -> None:
    known, colour = np.isfinite(curve.y), curve.look.colour
    bounded = known & np.isfinite(curve.high)
    if joined:
        ax.fill_between(curve.x, curve.low, np.where(bounded, curve.high, np.nan), color=colour, alpha=opacity, lw=0)
    padded = np.pad(bounded, 1)
    alone = bounded & ~((padded[:-2] | padded[2:]) & joined)
    if alone.any():
        ax.vlines(curve.x[alone], curve.low[alone], curve.high[alone], color=colour, linewidth=1, alpha=0.6)
    if (above := np.isinf(curve.y)).any():
        ax.scatter(
            curve.x[above], curve.low[above], 22, marker="^", facecolor="white", edgecolor=colour, lw=0.9, zorder=3
        )


def add_legend(target: Axes | Figure, entries: Sequence[tuple[str, Look]], *, markers: bool = True) -> None:
    """Inside the axes, or under a whole figure, which grows to make room."""
    handles = [
        Line2D(
            [], [], color=look.colour, dashes=look.dashes, lw=1.4, marker=look.marker if markers else "", ms=4.5, mew=0
        )
        for _, look in entries
    ]
    if isinstance(target, Axes):
        target.legend(handles, [fit(label) for label, _ in entries], handlelength=2.8)
        return
    width, height = target.get_size_inches()
    labels = [fit(label, int(width * 14 - 10), 2) for label, _ in entries]
    columns = int(np.clip(width // (0.62 + 0.063 * max(map(breadth, labels))), 1, len(labels)))
    rows = -(-len(labels) // columns)
    target.set_size_inches(width, height + 0.1 + 0.17 * (rows + sum("\n" in label for label in labels)))
    target.legend(handles, labels, loc="outside lower center", ncols=-(-len(labels) // rows), handlelength=2.8)
