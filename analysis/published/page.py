"""The report of a reproduction: each published figure, drawn on what was measured."""

import math
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from .. import display
from ..figures.scaling import plot_ert, plot_success
from ..figures.style import INK, MUTED, fit, new_figure, theme
from ..reports import document
from ..reports.document import Cell, Page, Picture, Point, Section, Table
from ..statistics.summary import summarize
from .rules import CONTEXT, DIFFERS, INCONCLUSIVE, RANGE_HOLDS, REPRODUCED, values_of
from .verdicts import HEADINGS, Finding, cells, tally, verdicts

COLOURS = {REPRODUCED: "#009e73", DIFFERS: "#d55e00", INCONCLUSIVE: "#e69f00", CONTEXT: MUTED}
PUBLISHED, BARS = "#882255", "#9fb8cc"
MOST_BARS = 60
CAPTION = (
    "Bars are the measured runs; a black dot is their mean (for a single run, their median). The published figure is "
    "in purple. For an estimate, the strip above the bars magnifies its band and our 95% interval."
)
METHOD = [
    Point(
        "Estimate",
        "It stands for a band: its value, plus or minus half its last digit and, where the source gives a sample size, "
        "its 95% sampling error. Reproduced: our 95% interval lies inside the band. Differs: it lies wholly outside. "
        "Otherwise inconclusive.",
    ),
    Point("Single run", "Reproduced if at least 2.5% of our runs lie on each side of it."),
    Point("Range", "Reproduced if 95% of each configuration's runs end solved within it, and 0.1% reach each end."),
    Point("Growth", "Reproduced if the law fits expected running time clearly better than the other law does."),
    Point("Timing", "From other hardware, so shown for context and not judged."),
    Point("Shares", "A share is above or below its threshold only if its whole 95% interval is."),
]


def plot_finding(finding: Finding, ax: Axes) -> None:
    figure, runs = finding.figure, finding.runs
    if figure.kind == "growth":
        plot_ert(runs, unit=figure.quantity, ax=ax, legend=False)
        _exponential_or_power(finding, ax)
    elif figure.quantity == "n":
        plot_success(runs, ax=ax, legend=False)
        ax.plot(figure.ends, [RANGE_HOLDS] * 2, color=PUBLISHED, marker="|", markersize=8)
    else:
        _distribution(finding, ax)
    ax.set_title(fit(f"{figure.name}: {finding.judgement.verdict}", 48, 2), color=COLOURS[finding.judgement.verdict])


def _exponential_or_power(finding: Finding, ax: Axes) -> None:
    """The published law, through the first and the last measured point."""
    rows = summarize(finding.runs).query("solved > 0").sort_values("n")
    sizes, ert = rows["n"].to_numpy(float), rows[f"ert_{finding.figure.quantity}"].to_numpy()
    if len(sizes) > 1 and ert.min() > 0:
        space = np.linspace if finding.figure.text == "exponential" else np.geomspace
        ax.plot(space(sizes[0], sizes[-1]), np.geomspace(ert[0], ert[-1]), color=PUBLISHED, dashes=(4, 2))


def _distribution(finding: Finding, ax: Axes) -> None:
    figure, (_, measured, _, band) = finding.figure, finding.judgement
    values = values_of(finding.runs, figure)
    marks = figure.ends if figure.value is None else (float(figure.value),)
    logarithmic = figure.quantity == "seconds"
    if len(values):
        sns.histplot(ax=ax, stat="proportion", color=BARS, alpha=1, linewidth=0, **_bars(values, marks, logarithmic))
    top = ax.get_ylim()[1]
    ax.vlines(marks, 0, top, color=PUBLISHED, linewidth=1.4)
    if figure.kind == "range":
        ax.fill_betweenx(
            [0, top],
            marks[0],
            ax.get_xlim()[1] if figure.open_ended else marks[-1],
            color=PUBLISHED,
            alpha=0.1,
            linewidth=0,
        )
    else:
        ax.plot(measured.value, top / 2, "o", color=INK, markersize=4)
    ax.set(
        xlabel=fit(figure.quantity + ("" if figure.among == "all" else f", when {figure.among}")),
        ylabel="share of runs",
    )
    ax.set_yticks([tick for tick in MaxNLocator(4, steps=[1, 2, 5]).tick_values(0, top) if tick <= top])
    ax.yaxis.set_major_formatter(PercentFormatter(1, 0 if top > 0.05 else 1))
    ax.grid(False)
    if figure.quantity == "solved":
        ax.set_xticks([0, 1], ["no (0)", "yes (1)"])
    elif not logarithmic:
        ax.xaxis.set_major_locator(MaxNLocator(4, integer=True))
        ax.ticklabel_format(axis="x", style="plain", useOffset=False)
    if figure.kind == "estimate" and all(map(math.isfinite, measured)):
        ax.set_ylim(0, 1.55 * top)
        strip = ax.inset_axes((0.1, 0.84, 0.8, 0.12))
        strip.axvspan(*band, color=PUBLISHED, alpha=0.25, linewidth=0)
        strip.plot([measured.low, measured.high], [0, 0], color=INK, linewidth=1.2)
        strip.plot(measured.value, 0, "o", color=INK, markersize=3)
        strip.set(yticks=[], xmargin=0.15)
        strip.xaxis.set_major_locator(MaxNLocator(3))
        strip.ticklabel_format(axis="x", style="plain", useOffset=False)
        strip.spines["left"].set_visible(False)
        strip.grid(False)


def _bars(values: np.ndarray, marks: Sequence[float], logarithmic: bool) -> dict[str, Any]:
    """Counted here, as seaborn would be slow over a million runs. The far tails are left out."""
    if logarithmic:
        return {"x": values[values > 0][:20_000], "log_scale": True, "bins": 20}
    low, high = np.quantile(values, [0.001, 0.995])
    low, high = min(low, *marks), max(high, *marks)
    if (values == values.round()).all():
        width = max(1, math.ceil((high - low) / MOST_BARS))
        edges = np.arange(math.floor(low) - 0.5, high + width + 0.5, width)
    else:
        edges = np.histogram_bin_edges(values, MOST_BARS, (low, high))
    counts, _ = np.histogram(values, edges)
    return {"x": (edges[1:] + edges[:-1]) / 2, "weights": counts, "bins": edges.tolist(), "shrink": 0.9}


def _section(number: int, findings: list[Finding]) -> Section:
    claim, columns = findings[0].claim, min(2, len(findings))
    rows = -(-len(findings) // columns)
    figure = new_figure(2.2 * rows, 3.6 * columns)
    for place, finding in enumerate(findings, 1):
        plot_finding(finding, figure.add_subplot(rows, columns, place))
    picture = Picture.of(f"{number}-{document.slug(claim)}", "Published and measured", CAPTION, figure)
    notes = [f"{each.figure.name}: {each.judgement.note}" for each in findings if each.judgement.note]
    return Section(claim, [picture], paragraphs=[f"{findings[0].citation}.", *notes])


def write_page(findings: Sequence[Finding], out: Path, command: str, versions: Mapping[str, str]) -> Path:
    table = verdicts(findings)
    rows = [cells(row) for row in table.to_dict("records")]
    columns = {"claim": [Cell(claim) for claim in table["claim"]]}
    columns |= {
        name: [Cell(row[name], colour=COLOURS[row[name]] if name == "verdict" else "") for row in rows]
        for name in HEADINGS
    }
    caption = "The difference is measured less published, over published."
    sections = [Section("Verdicts", tables=[Table("verdicts", "Every figure", caption, columns, table)])]
    with theme():
        claims = groupby(findings, key=lambda finding: finding.claim)
        sections += [_section(number, list(group)) for number, (_, group) in enumerate(claims, 1)]
    subtitle = f"{tally(table)}; from {display.count(len(set(table['claim'])), 'claim')}."
    page = Page(
        "Published figures, rerun", subtitle, sections=sections, method=METHOD, commands=[command], versions=versions
    )
    return document.write_page(page, out)
