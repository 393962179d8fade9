"""Axes that carry units: their scales, ticks and names."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes

from .. import display
from ..data.study import Study
from ..statistics.quality import COST
from .style import fit

Side = Literal["x", "y"]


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
    return f"cost\n({fit(name, 30, 1)})" if name and name != "cost" else "cost"


def measure_name(unit: str) -> str:
    return "mean best cost" if unit == COST else f"ERT ({display.unit_name(unit)})"


def cost_axis(ax: Axes, side: Side, values: Any, most: int = 6) -> None:
    """Costs may be negative, or far from 0. The axis is logarithmic only for positive ones that span a wide range."""
    values = np.asarray(values, float)
    values = values[np.isfinite(values)]
    if not len(values) or (values.min() >= 0 and values.max() > 5 * values.min()):
        scale(ax, side, values, display.number, most=most + 1, log_range=5)
        return
    margin = np.ptp(values) * 0.06 or abs(values[0]) * 0.05 or 1
    ax.set(**{f"{side}scale": "linear", f"{side}lim": (values.min() - margin, values.max() + margin)})
    axis = ax.xaxis if side == "x" else ax.yaxis
    axis.set_major_locator(ticker.MaxNLocator(most - 1, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(lambda value, _: f"{value:,.9g}")


def value_axis(ax: Axes, values: Sequence[float], show: display.Format, most: int = 8) -> None:
    """An x axis with ticks at the swept values, or as many of them as have room."""
    swept = np.unique(values)
    gaps = np.diff(swept)
    logarithmic = len(swept) > 2 and swept[0] > 0 and swept[-1] / swept[0] >= 8 and gaps.max() > 3 * gaps.min()
    ax.set_xscale("log" if logarithmic else "linear")
    places = np.log(swept) if logarithmic else swept
    room = (places[-1] - places[0]) / most * max(1, max(len(show(value)) for value in swept) / 3)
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
