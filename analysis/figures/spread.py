"""How widely the effort to a solution varies from run to run."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.markers import CARETRIGHTBASE

from .. import display
from ..data.rivals import require_comparable
from ..data.study import Runs, Study
from ..statistics.focus import contenders, focus_size, ranking_at
from ..statistics.quantiles import quantiles
from .curves import colours_of
from .row_labels import label_rows, note_rows, row_labels, ticks_that_fit
from .scales import scale
from .style import INK, axes, shade

# The quantiles at the ends of each nested box, its height and its lightness.
BOXES = ((0.025, 0.975, 0.16, 0.65), (0.1, 0.9, 0.38, 0.4), (0.25, 0.75, 0.62, 0.0))
ARROWHEAD: dict[str, Any] = {"marker": CARETRIGHTBASE, "ms": 5, "color": INK, "mew": 0, "clip_on": False}


def plot_spread(
    runs: Runs,
    *,
    unit: str = "evaluations",
    configs: Sequence[str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Letter-value boxes of the effort to a solution, over all runs: the middle 50%, 80% and 95%, and the median.

    A box whose upper end was not reached stops at an arrowhead, and the share unsolved stands beside its row. The
    default `configs` are the leading ones at one n.
    """
    ax, study = axes(ax), Study.of(runs)
    if configs is None:
        require_comparable(study, unit)
        configs = [*contenders(study, ranking_at(study, focus_size(study), unit))["config"]]
    indices, samples, colours = study.select(configs), study.samples(unit), colours_of(study)
    drawn = []
    for row, index in enumerate(indices):
        colour, sample = colours[study.homes[index].solver], samples[index]
        efforts = {share: found.value[index] for share, found in quantiles(study, unit).items()}
        end = sample.observed if sample.observed < np.inf else sample.effort.max(initial=0)
        for lower, upper, height, lightness in BOXES:
            left, right = efforts[lower], np.nan_to_num(efforts[upper], nan=end)
            if not np.isnan(left):
                ax.barh(row, right - left, height, left, color=shade(colour, lightness), linewidth=0, zorder=2)
                drawn += [left, right]
        if not np.isnan(median := efforts[0.5]):
            ax.plot(
                median, row, "o", markersize=4, color="white", markeredgecolor=INK, markeredgewidth=0.7, clip_on=False
            )
        if not sample.solved.any():  # where its runs ended would look like a result, and maybe a good one
            ax.plot(1, row, transform=ax.get_yaxis_transform(), **ARROWHEAD)
        elif np.isnan(efforts[max(efforts)]):
            ax.plot(end, row, **ARROWHEAD)
            drawn.append(end)
    scale(ax, "x", drawn, display.format_of(unit), most=ticks_that_fit(ax))
    ax.set_xlabel(f"{display.unit_name(unit)} to a solution")
    label_rows(ax, row_labels(study, configs))
    totals = samples.totals.take(indices)
    shares = (totals.runs - totals.solved) / np.maximum(totals.runs, 1)
    if shares.any():
        note_rows(ax, [display.percent(share) if share else "" for share in shares], heading="unsolved")
    return ax
