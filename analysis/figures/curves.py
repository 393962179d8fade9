"""Lines that carry their intervals."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.transforms import offset_copy

from ..data.series import Series
from ..data.study import Study
from ..statistics.focus import featured
from .style import WASH, Look, looks, solver_colours

UNSOLVED_STRIP = 0.14
"""The height of the strip that marks where nothing was solved, as a share of the axis below it."""
UNSOLVED_SPREAD = 12
"""The points over which the marks in that strip that have the same x are spread."""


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


def extent(curves: Sequence[Curve]) -> np.ndarray:
    """The values that a y axis must hold: the finite estimates, and their bands from half of them to double."""
    parts = [np.zeros(0)]
    for curve in curves:
        known = np.isfinite(curve.y)
        y, low, high = curve.y[known], curve.low[known], curve.high[known]
        parts += [np.fmax(low, y - abs(y) / 2), np.fmin(high, y + abs(y))]
    return np.concatenate(parts)


def draw_curves(ax: Axes, curves: Sequence[Curve], *, markers: bool = True, joined: bool = True) -> None:
    """Lines with bands, or, if not `joined`, points with bars. An infinite estimate breaks its line."""
    for curve in curves:
        colour, marker, dashes = curve.look
        y = np.where(np.isfinite(curve.y), curve.y, np.nan)
        points = {"marker": marker if markers else "", "ms": 4.5, "mew": 0.5, "mec": "white"}
        ax.plot(curve.x, y, color=colour, dashes=dashes, linewidth=1.4 if joined else 0, **points)
        _draw_interval(ax, curve, joined, opacity=min(0.18, 0.9 / len(curves)))


def _draw_interval(ax: Axes, curve: Curve, joined: bool, opacity: float) -> None:
    """A band needs two neighbouring points, so a point without a neighbour gets a bar."""
    bounded, colour = np.isfinite(curve.y) & np.isfinite(curve.high), curve.look.colour
    if joined:
        ax.fill_between(curve.x, curve.low, np.where(bounded, curve.high, np.nan), color=colour, alpha=opacity, lw=0)
    padded = np.pad(bounded, 1)
    alone = bounded & ~((padded[:-2] | padded[2:]) & joined)
    if alone.any():
        ax.vlines(curve.x[alone], curve.low[alone], curve.high[alone], color=colour, linewidth=1, alpha=0.6)


def mark_unsolved(ax: Axes, curves: Sequence[Curve]) -> None:
    """Mark infinite ERTs in a strip above the y axis, which must be scaled already.

    Such an ERT has a lower bound, but a mark there could lie under a rival's estimate, and would look better than it.
    """
    colours_at = defaultdict(list)
    for curve in curves:
        for x in curve.x[np.isinf(curve.y)]:
            colours_at[x].append(curve.look.colour)
    if not colours_at:
        return
    bottom, top = ax.get_ylim()
    heights = [(0, 1 + UNSOLVED_STRIP / 2), (0, 1 + UNSOLVED_STRIP)]
    middle, end = ax.transData.inverted().transform(ax.transAxes.transform(heights))[:, 1]
    ticks = [tick for tick in ax.get_yticks() if bottom <= tick <= top]
    ax.set_yticks([*ticks, middle], [*ax.yaxis.get_major_formatter().format_ticks(ticks), "unsolved"])
    ax.axhspan(top, end, color=WASH, linewidth=0, zorder=2.5)
    for x, colours in colours_at.items():
        for place, colour in enumerate(colours):
            shift = UNSOLVED_SPREAD * ((place + 0.5) / len(colours) - 0.5)
            beside = offset_copy(ax.transData, ax.get_figure(root=True), shift, units="points")
            ax.plot(x, middle, "^", color=colour, mfc="white", ms=4.5, transform=beside, clip_on=False, zorder=3)
    ax.set_ylim(bottom, end)
