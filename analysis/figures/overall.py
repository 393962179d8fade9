"""Settings side by side, across sizes, instances and problems."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..data.study import Runs, Study
from ..statistics.compare import BEHIND
from ..statistics.focus import MOST_ROWS
from ..statistics.ladder import targets_reached
from ..statistics.overall import rank_overall
from .curves import Curve, colours_of, draw_curves
from .legends import axes_legend
from .row_labels import label_rows, note_rows
from .scales import scale, share_axis
from .style import INK, MUTED, Look, axes, looks

BAR_OVERHANG = 0.02
"""In ranks. Without it, the bar that joins a tie would have no length."""


def _leading(study: Study, unit: str | None) -> pd.DataFrame:
    ranking = rank_overall(study, unit)
    if ranking.empty:
        raise ValueError("an overall ranking needs two or more settings that ran the same instances")
    return ranking.head(MOST_ROWS)


def tied_groups(ranking: pd.DataFrame) -> list[tuple[int, int]]:
    """The first and last row of each longest stretch of an overall ranking that cannot be told apart."""
    if not np.any(ranking["verdict"] == BEHIND):  # the evidence may be too little, however far apart the ranks are
        return [(0, len(ranking) - 1)]
    ranks = ranking["mean_rank"].to_numpy()
    lasts = ranks.searchsorted(ranks + ranking["critical_difference"].iloc[0], side="right") - 1
    return [(first, last) for first, last in enumerate(lasts) if last > max([first, *lasts[:first]])]


def plot_overall(runs: Runs, *, unit: str | None = None, ax: Axes | None = None) -> Axes:
    """A critical-difference diagram: each setting at its mean rank, and a bar along each group that is within the
    critical difference, so cannot be told apart."""
    ax, study = axes(ax), Study.of(runs)
    rows, colours = _leading(study, unit), colours_of(study)
    ranks, critical, count = rows["mean_rank"].to_numpy(), rows["critical_difference"].iloc[0], len(rows)
    worst, groups = max(len(rank_overall(study, unit)), 1 + critical), tied_groups(rows)
    for row, (rank, solver) in enumerate(zip(ranks, rows["solver"], strict=True)):
        ax.vlines(rank, row, count - 0.3 + 0.3 * max(len(groups) - 1, 0), color=colours[solver], linewidth=0.6)
        ax.plot(rank, row, "o", color=colours[solver], markersize=5.5)
    for place, (first, last) in enumerate(groups):
        height = count - 0.3 + 0.3 * place
        ends = ranks[[first, last]] + (-BAR_OVERHANG, BAR_OVERHANG)
        ax.plot(ends, [height, height], color=INK, linewidth=2.4, solid_capstyle="round")
    ax.plot([1, 1 + critical], [-0.9, -0.9], color=MUTED, linewidth=1, marker="|")
    ax.annotate("critical difference", (1, -0.9), (0, 4), textcoords="offset points", color=MUTED, fontsize="small")
    label_rows(ax, rows["label"].tolist())
    note_rows(ax, [f"{rank:.2f}" for rank in ranks])
    ax.set(xlim=(0.8, worst + 0.2), ylim=(count - 0.2 + 0.3 * len(groups), -1.8), xlabel="mean rank; left is better")
    ax.locator_params(axis="x", integer=True)
    return ax


def overall_looks(study: Study) -> dict[str, Look]:
    """For the leading settings of the overall ranking, by label."""
    by_label = {series.label: series for series in study.series}
    labels = _leading(study, None)["label"].tolist()
    return dict(zip(labels, looks([by_label[label] for label in labels], colours_of(study)), strict=True))


def plot_targets(
    runs: Runs, traces: pd.DataFrame | None = None, *, ax: Axes | None = None, legend: bool = True
) -> Axes:
    """The share of (instance, cost) pairs reached against evaluations over n. A cross marks the typical budget."""
    ax, study = axes(ax), Study.of(runs, traces)
    table, curves = targets_reached(study), []
    if table.empty:
        raise ValueError("there are no traces of two settings on the same instances")
    for label, look in overall_looks(study).items():
        rows = table.loc[table["label"] == label]
        effort, share, budget = rows["evaluations_per_n"], rows["share"].to_numpy(), rows["budget_per_n"].iloc[0]
        curves.append(Curve(label, look, effort.to_numpy(), share, share, share))
        ax.plot(budget, np.interp(budget, effort, share), "x", color=look.colour, markersize=6, clip_on=False)
    draw_curves(ax, curves, markers=False)
    scale(ax, "x", table["evaluations_per_n"])
    share_axis(ax, "(instance, cost)\npairs reached")
    ax.set_xlabel("evaluations / n")
    if legend:
        axes_legend(ax, [(curve.label, curve.look) for curve in curves], markers=False)
    return ax
