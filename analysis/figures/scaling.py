"""Results against the size."""

from matplotlib.axes import Axes

from .. import display
from ..data.rivals import require_comparable
from ..data.study import Runs, Study
from ..statistics.focus import main_source
from ..statistics.summary import summarize
from .curves import Curve, draw_curves, extent, mark_unsolved, shown_series
from .legends import axes_legend
from .scales import cost_axis, cost_name, scale, share_axis, value_axis
from .style import axes


def _against_n(study: Study, column: str, ax: Axes, legend: bool) -> list[Curve]:
    summary, curves = summarize(study), []
    for series, label, look in shown_series(study):
        indices = study.members(series)
        if column == "ert_seconds":
            indices = [index for index in indices if study.timing.sources[index] == main_source(study)]
        rows = summary.iloc[indices]
        curves.append(Curve.of(label, look, rows["n"], rows, column))
    if not curves:
        raise ValueError("there are no runs to show")
    draw_curves(ax, curves)
    value_axis(ax, study.sizes, lambda n: display.number(n) if n >= 10_000 else f"{n:.0f}")
    ax.set_xlabel("size n")
    if legend:
        axes_legend(ax, [(curve.label, curve.look) for curve in curves])
    return curves


def plot_ert(runs: Runs, *, unit: str = "evaluations", ax: Axes | None = None, legend: bool = True) -> Axes:
    """Expected running time against n, each configuration at its own budget, with 95% bands.

    Sizes at which no run was solved are marked in a strip at the top.
    """
    ax, study = axes(ax), Study.of(runs)
    require_comparable(study, unit)
    curves = _against_n(study, f"ert_{unit}", ax, legend)
    scale(ax, "y", extent(curves), display.format_of(unit), most=8)
    mark_unsolved(ax, curves)
    ax.set_ylabel(f"ERT ({display.unit_name(unit)})")
    return ax


def plot_cost(runs: Runs, *, ax: Axes | None = None, legend: bool = True) -> Axes:
    """The mean best cost against n, each configuration at its own budget, with 95% bands."""
    ax, study = axes(ax), Study.of(runs)
    cost_axis(ax, "y", extent(_against_n(study, "mean_cost", ax, legend)))
    ax.set_ylabel(f"mean best {cost_name(study)}")
    return ax


def plot_success(runs: Runs, *, ax: Axes | None = None, legend: bool = True) -> Axes:
    """The share of runs solved within the budget against n, with 95% bands."""
    ax = axes(ax)
    _against_n(Study.of(runs), "success_rate", ax, legend)
    share_axis(ax, "runs solved within the budget")
    return ax
