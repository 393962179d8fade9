"""Results against effort, at one board size."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from .. import display
from ..data.study import Runs, Study
from ..statistics.curves import convergence, solved_within
from ..statistics.focus import focus_size, ranking_at
from .lines import Curve, add_legend, draw_curves, scale, share_axis, shown_series, unit_name
from .style import Look, axes

POINTS = 300


def shown_at(study: Study, n: int, unit: str = "evaluations") -> Iterator[tuple[str, Look, str]]:
    """The label, look and config of each shown series that has runs at n."""
    ranked = set(ranking_at(study, n, unit)["config"])
    for series, label, look in shown_series(study):
        for member in series.members:
            if member.config in ranked:
                yield label, look, member.config


def _effort_grid(study: Study, configs: list[str], unit: str) -> np.ndarray:
    """From just before the first success to the last effort that anything spent."""
    samples = [study.samples(unit)[index] for index in study.select(configs)]
    last = max((sample.effort.max() for sample in samples), default=0) or 1.0
    ends = [sample.observed for sample in samples if 0 < sample.observed < np.inf]
    first = min([last, *ends, *(sample.first_success for sample in samples)])
    return np.unique([*np.geomspace(first / 1.5, last, POINTS), *ends])


def plot_run_lengths(
    runs: Runs, *, n: int | None = None, unit: str = "evaluations", ax: Axes | None = None, legend: bool = True
) -> Axes:
    """The share of runs solved against effort, with 95% bands. A curve stops where it was observed to."""
    ax, study = axes(ax), Study.of(runs)
    study.require_comparable(unit)
    n = focus_size(study) if n is None else n
    shown = list(shown_at(study, n, unit))
    grid = _effort_grid(study, [config for _, _, config in shown], unit)
    curves = [
        Curve.of(label, look, grid, solved_within(study, grid, unit, configs=[config]), "share")
        for label, look, config in shown
    ]
    draw_curves(ax, curves, markers=False)
    scale(ax, "x", grid, display.format_of(unit), most=6)
    share_axis(ax, "runs solved")
    ax.set(xlabel=unit_name(unit), title=f"n = {n:,}")
    if legend:
        add_legend(ax, [(curve.label, curve.look) for curve in curves], markers=False)
    return ax


def convergence_curves(study: Study, traces: pd.DataFrame, n: int) -> list[Curve]:
    shown = list(shown_at(study, n))
    table = convergence(study, traces, configs=[config for _, _, config in shown])
    found = [(label, look, table.loc[table["config"] == config]) for label, look, config in shown]
    return [Curve.of(label, look, rows["evaluations"], rows, "cost") for label, look, rows in found if len(rows) > 1]


def draw_convergence(ax: Axes, curves: list[Curve], n: int) -> None:
    draw_curves(ax, curves, markers=False)
    efforts = np.concatenate([curve.x for curve in curves])
    first_change = min(curve.x[np.argmax(curve.y < curve.y[0])] for curve in curves)
    scale(ax, "x", np.maximum(efforts, first_change / 3))
    top = max(curve.y.max() for curve in curves)
    scale(ax, "y", [0, 1, top * 1.05], log_range=5)
    ax.set_ylim(bottom=-0.04)
    ax.set(xlabel="evaluations", ylabel="best cost so far (attacking pairs)", title=f"n = {n:,}")


def plot_convergence(
    runs: Runs, traces: pd.DataFrame, *, n: int | None = None, ax: Axes | None = None, legend: bool = True
) -> Axes:
    """The mean best cost of the traced runs against evaluations, with 95% bands."""
    ax, study = axes(ax), Study.of(runs)
    n = focus_size(study) if n is None else n
    curves = convergence_curves(study, traces, n)
    if not curves:
        raise ValueError(f"there are no traces to show at n = {n}")
    draw_convergence(ax, curves, n)
    if legend:
        add_legend(ax, [(curve.label, curve.look) for curve in curves], markers=False)
    return ax
