"""Results against effort, at one size."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from .. import display
from ..data.rivals import require_comparable
from ..data.study import Runs, Study
from ..statistics.curves import convergence, solved_within
from ..statistics.focus import focus_size, ladder_efforts, ranking_at
from .curves import Curve, draw_curves, extent, shown_series
from .legends import axes_legend
from .scales import cost_axis, cost_name, scale, share_axis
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
    require_comparable(study, unit)
    n = focus_size(study) if n is None else n
    shown = list(shown_at(study, n, unit))
    grid = _effort_grid(study, [config for _, _, config in shown], unit)
    curves = [
        Curve.of(label, look, grid, solved_within(study, grid, unit, configs=[config]), "share")
        for label, look, config in shown
    ]
    draw_curves(ax, curves, markers=False)
    scale(ax, "x", grid, display.format_of(unit), most=4 if unit == "seconds" else 6)
    share_axis(ax, "runs solved")
    ax.set(xlabel=display.unit_name(unit), title=f"n = {n:,}")
    if legend:
        axes_legend(ax, [(curve.label, curve.look) for curve in curves], markers=False)
    return ax


def convergence_curves(study: Study, n: int) -> list[Curve]:
    shown = list(shown_at(study, n))
    table = convergence(study, configs=[config for _, _, config in shown])
    found = [(label, look, table.loc[table["config"] == config]) for label, look, config in shown]
    return [Curve.of(label, look, rows["evaluations"], rows, "cost") for label, look, rows in found if len(rows) > 1]


def plot_convergence(
    runs: Runs, traces: pd.DataFrame | None = None, *, n: int | None = None, ax: Axes | None = None, legend: bool = True
) -> Axes:
    """The mean best cost of the traced runs against evaluations, with 95% bands."""
    ax, study = axes(ax), Study.of(runs, traces)
    n = focus_size(study) if n is None else n
    curves = convergence_curves(study, n)
    if not curves:
        raise ValueError(f"there are no traces to show at n = {n}")
    draw_curves(ax, curves, markers=False)
    efforts, costs = np.concatenate([curve.x for curve in curves]), np.concatenate([curve.y for curve in curves])
    start = min(curve.x[np.argmax(curve.y < curve.y[0])] for curve in curves) / 3
    if costs.min() < 0:  # a penalty can make the first costs huge, and no logarithm tames them here, so begin later
        start = max(start, np.sqrt(min(curve.x[-1] for curve in curves)))
        costs = costs[efforts >= start]
    elif costs.min() < 1 <= costs.max():  # so that a mean near 0 does not stretch a logarithmic axis
        costs = [0, 1, costs.max()]
    scale(ax, "x", np.maximum(efforts, start))
    cost_axis(ax, "y", costs)
    ax.set(xlabel="evaluations", ylabel=f"best {cost_name(study)}", title=f"n = {n:,}")
    if legend:
        axes_legend(ax, [(curve.label, curve.look) for curve in curves], markers=False)
    return ax


def ladder_curves(study: Study, n: int) -> list[Curve]:
    table = ladder_efforts(study).query("share > 0")
    found = [(label, look, table.loc[table["config"] == config]) for label, look, config in shown_at(study, n)]
    return [Curve.of(label, look, rows["cost"], rows, "ert") for label, look, rows in found if len(rows)]


def plot_ladder(
    runs: Runs, traces: pd.DataFrame | None = None, *, n: int | None = None, ax: Axes | None = None, legend: bool = True
) -> Axes:
    """The expected evaluations to reach each of a ladder of costs, with 95% bands, as far as any run got."""
    ax, study = axes(ax), Study.of(runs, traces)
    n = focus_size(study) if n is None else n
    curves = ladder_curves(study, n)
    if not curves:
        raise ValueError(f"there are no traces to show at n = {n}")
    draw_curves(ax, curves)
    cost_axis(ax, "x", np.concatenate([curve.x for curve in curves]))
    ax.invert_xaxis()
    scale(ax, "y", extent(curves))
    ax.set(xlabel="cost to reach; harder to the right", ylabel="ERT (evaluations)", title=f"n = {n:,}")
    if legend:
        axes_legend(ax, [(curve.label, curve.look) for curve in curves])
    return ax
