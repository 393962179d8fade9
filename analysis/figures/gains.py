"""What tuning gained: each solver's default and its winner, joined by a line."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..data.study import Runs, Study
from ..statistics.focus import MOST_ROWS
from ..statistics.gains import tuning_gains
from ..statistics.quality import COST
from .curves import colours_of
from .row_labels import label_rows, ticks_that_fit
from .scales import cost_axis, measure_name, scale
from .style import RULE, axes

APART = 0.12
"""How far a row's two marks lie above and below its middle, so that their intervals do not cover each other."""


def shown_gains(study: Study) -> pd.DataFrame:
    """The rows of `tuning_gains` that share an axis: those in the commonest unit, and for costs on one instance."""
    gains = tuning_gains(study)
    gains = gains.loc[gains["unit"].isin(gains["unit"].mode().head(1))]
    if len(gains) and gains["unit"].iloc[0] == COST:
        last = gains.iloc[-1]
        gains = gains.loc[(gains["problem_label"] == last["problem_label"]) & (gains["n"] == last["n"])]
    turn = gains.groupby("name").cumcount(ascending=False)
    return gains.loc[gains.index.isin(turn.sort_values(kind="stable").index[:MOST_ROWS])]


def gain_labels(rows: pd.DataFrame) -> list[str]:
    """The solver, and the problem and n where those differ."""
    labels = rows["name"].astype(str)
    if len(set(rows["problem_label"])) > 1:
        labels += ", " + rows["problem_label"].astype(str)
    if len(set(rows["n"])) > 1:
        labels += rows["n"].map(", n = {:,}".format)
    return labels.tolist()


def plot_gains(runs: Runs, *, ax: Axes | None = None) -> Axes:
    """ERT or mean best cost on fresh seeds, with 95% intervals: the default's mark is open, and the winner's full.

    One that solved nothing is a triangle at the worse end.
    """
    study = Study.of(runs)
    rows = shown_gains(study)
    if rows.empty:
        raise ValueError("these runs hold no tuned setting beside its default")
    ax, colours, unit = axes(ax), colours_of(study), rows["unit"].iloc[0]
    label_rows(ax, gain_labels(rows))
    values = rows[[name + end for name in ("default", "tuned") for end in ("", "_low")]].to_numpy(float).ravel()
    highs = np.minimum(
        rows[["default_high", "tuned_high"]].to_numpy(), 3 * np.abs(rows[["default", "tuned"]].to_numpy())
    )
    if unit == COST:
        cost_axis(ax, "x", [*values, *highs.ravel()], ticks_that_fit(ax))
    else:
        beyond = 2 * values[np.isfinite(values)].max() if np.isinf(values).any() else np.nan
        scale(ax, "x", [*values, *highs.ravel(), beyond], most=ticks_that_fit(ax), log_range=4)
    end = ax.get_xlim()[1]
    for place, row in enumerate(rows.to_dict("records")):
        colour = colours[row["solver"]]
        ax.plot(
            [min(row["default"], end), min(row["tuned"], end)], [place - APART, place + APART], color=RULE, zorder=1
        )
        for name, y, face in (("default", place - APART, "white"), ("tuned", place + APART, colour)):
            marker = "o" if np.isfinite(row[name]) else ">"
            ax.hlines(y, row[f"{name}_low"], min(row[f"{name}_high"], end), color=colour, linewidth=1.4)
            ax.plot(min(row[name], end), y, marker, color=colour, markerfacecolor=face, ms=5, clip_on=False)
    ax.set_xlabel(f"{measure_name(unit)}; open marks are defaults")
    return ax
