"""The picture of one run from inside: its costs, its diversity and any series of the solver's own."""

from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import StrMethodFormatter

from .candidates import BLUE
from .style import INK, MUTED, fit, new_figure, theme

COUNTS = ("iteration", "evaluations")
COSTS = ("last_cost", "mean_cost", "cost", "best_cost")
ORANGE = "#d55e00"
MOST_SERIES = 8
LINEAR_UP_TO = 200
"""A longer run gets a log scale, since most of what happens does so early."""


def write_history(history: pd.DataFrame, path: Path, title: str, cost_name: str) -> None:
    """`history` has one run's rows of `sweeps.history`. The costs share a panel, and each other series has its own."""
    x = "iteration" if history["iteration"].iloc[-1] > 0 else "evaluations"
    series = [name for name in history.dropna(axis=1, how="all") if name not in (*COUNTS, *COSTS)][:MOST_SERIES]
    marker = "o" if len(history) == 1 else ""
    with theme():
        figure = new_figure(2.9 + 1.3 * len(series))
        heights = [2] + [1] * len(series)
        panels = figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
        figure.suptitle(fit(title, 90, 2), x=0.01, ha="left", fontweight="bold")
        _plot_costs(history, x, marker, panels[0])
        panels[0].set_ylabel("cost" if cost_name == "cost" else f"cost ({fit(cost_name, 30, 1)})")
        for name, ax in zip(series, panels[1:], strict=True):
            ax.plot(history[x], history[name], color=BLUE, linewidth=1, marker=marker)
            ax.set_ylabel(fit(name, 18, 2))
            if name == "diversity" and "mean_cost" in history:
                ax.set(ylim=(0, 1), title="The share of positions at which two members differ")
        last = history[x].iloc[-1]
        if last > LINEAR_UP_TO:
            panels[-1].set_xscale("symlog", linthresh=1, linscale=0.3)
        else:
            panels[-1].locator_params(axis="x", integer=True)
        panels[-1].xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        panels[-1].set(xlabel=x, xlim=(0, max(1, last)))
        figure.align_ylabels()
        figure.savefig(path)


def _plot_costs(history: pd.DataFrame, x: str, marker: str, ax: Axes) -> None:
    lines = {
        "last_cost": ("the last candidate costed", MUTED),
        "mean_cost": ("the population's mean", ORANGE),
        "cost": ("the population's best" if "mean_cost" in history else "the current candidate", BLUE),
    }
    for name, (label, colour) in lines.items():
        if name in history:
            ax.plot(history[x], history[name], label=label, color=colour, linewidth=1, marker=marker)
    best = history["best_cost"]
    ax.plot(history[x], best, "--", label="best so far", color=INK, linewidth=1, drawstyle="steps-post", marker=marker)
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3)
