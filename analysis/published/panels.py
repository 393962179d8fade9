"""Drawing a published value on what was measured. Each drawing returns the caption of the marks that it made."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ..figures.scaling import plot_ert, plot_success
from ..figures.style import INK, fit
from ..statistics.summary import summarize
from .observed import Observed
from .spread_rules import RANGE_HOLDS
from .verdicts import JudgedValue

PURPLE, BARS = "#882255", "#9fb8cc"
MOST_BARS = 60
MOST_TIMES = 20_000
"""More runs than this would not change the look of a histogram of times."""


def draw(judged: JudgedValue, ax: Axes) -> list[str]:
    """Returns a sentence for each kind of mark that was drawn."""
    if judged.published.kind == "growth":
        return _growth(judged, ax)
    if judged.published.kind == "range" and judged.published.quantity == "n":
        return _sizes_solved(judged, ax)
    return _distribution(judged, ax)


def _growth(judged: JudgedValue, ax: Axes) -> list[str]:
    published = judged.published
    plot_ert(judged.runs, unit=published.quantity, ax=ax, legend=False)
    caption = ["Against n is the expected running time (ERT): the effort of all runs over the number solved."]
    rows = summarize(judged.runs).query("solved > 0").sort_values("n")
    sizes, ert = rows["n"].to_numpy(float), rows[f"ert_{published.quantity}"].to_numpy()
    if len(sizes) > 1 and ert.min() > 0:
        space = np.linspace if published.text == "exponential" else np.geomspace
        ax.plot(space(sizes[0], sizes[-1]), np.geomspace(ert[0], ert[-1]), color=PURPLE, dashes=(4, 2))
        caption.append("The dashed purple curve is the published law, through our first and last points.")
    return caption


def _sizes_solved(judged: JudgedValue, ax: Axes) -> list[str]:
    plot_success(judged.runs, ax=ax, legend=False)
    ax.plot([float(end) for end in judged.published.numbers], [RANGE_HOLDS] * 2, color=PURPLE, marker="|", markersize=8)
    return [
        "Points are the share of our runs solved at each size.",
        f"The level purple line spans the published sizes, at the {RANGE_HOLDS:.0%} that would reproduce them.",
    ]


def _distribution(judged: JudgedValue, ax: Axes) -> list[str]:
    published, measured = judged.published, judged.judgement.measured
    values, marks = Observed.of(judged.runs, published).values, [float(number) for number in published.numbers]
    logarithmic, caption = published.quantity == "seconds", []
    if len(values):
        sns.histplot(ax=ax, stat="proportion", color=BARS, alpha=1, linewidth=0, **_bars(values, marks, logarithmic))
        caption.append("Bars are our runs.")
    top = ax.get_ylim()[1]
    ax.vlines(marks, 0, top, color=PURPLE, linewidth=1.4)
    if published.kind == "range":
        end = ax.get_xlim()[1] if published.open_ended else marks[-1]
        ax.fill_betweenx([0, top], marks[0], end, color=PURPLE, alpha=0.1, linewidth=0)
        caption.append("The published range is shaded purple.")
    else:
        caption.append("An upright purple line is the published value.")
    if published.kind != "range" and math.isfinite(measured.value):
        ax.plot(measured.value, top / 2, "o", color=INK, markersize=4)
        caption.append(f"A black dot is our {'median' if published.kind == 'single-run' else published.statistic}.")

    among = "" if published.among == "all" else f", when {published.among}"
    ax.set(xlabel=fit(published.quantity + among), ylabel="share of runs")
    ax.set_yticks([tick for tick in MaxNLocator(4, steps=[1, 2, 5]).tick_values(0, top) if tick <= top])
    ax.yaxis.set_major_formatter(PercentFormatter(1, 0 if top > 0.05 else 1))
    ax.grid(False)
    if published.quantity == "solved":
        ax.set_xticks([0, 1], ["no (0)", "yes (1)"])
    elif not logarithmic:
        ax.xaxis.set_major_locator(MaxNLocator(4, integer=True))
        ax.ticklabel_format(axis="x", style="plain", useOffset=False)
    if published.kind == "estimate" and all(map(math.isfinite, (*measured, *judged.judgement.band))):
        ax.set_ylim(0, 1.55 * top)
        _magnify(judged, ax.inset_axes((0.1, 0.84, 0.8, 0.12)))
        caption.append("The strip above the bars magnifies the band, in purple, and our 95% interval, in black.")
    return caption


def _magnify(judged: JudgedValue, strip: Axes) -> None:
    measured = judged.judgement.measured
    strip.axvspan(*judged.judgement.band, color=PURPLE, alpha=0.25, linewidth=0)
    strip.plot([measured.low, measured.high], [0, 0], color=INK, linewidth=1.2)
    strip.plot(measured.value, 0, "o", color=INK, markersize=3)
    strip.set(yticks=[], xmargin=0.15)
    strip.xaxis.set_major_locator(MaxNLocator(3))
    strip.ticklabel_format(axis="x", style="plain", useOffset=False)
    strip.spines["left"].set_visible(False)
    strip.grid(False)


def _bars(values: np.ndarray, marks: Sequence[float], logarithmic: bool) -> dict[str, Any]:
    """The arguments of a histogram without the far tails. Seaborn would be slow to count a million runs itself."""
    if logarithmic:
        return {"x": values[values > 0][:MOST_TIMES], "log_scale": True, "bins": 20}
    low, high = np.quantile(values, [0.001, 0.995])
    low, high = min(low, *marks), max(high, *marks)
    if (values == values.round()).all():
        width = max(1, math.ceil((high - low) / MOST_BARS))
        edges = np.arange(math.floor(low) - 0.5, high + width + 0.5, width)
    else:
        edges = np.histogram_bin_edges(values, MOST_BARS, (low, high))
    counts, _ = np.histogram(values, edges)
    return {"x": (edges[1:] + edges[:-1]) / 2, "weights": counts, "bins": edges.tolist(), "shrink": 0.9}
