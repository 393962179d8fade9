"""The figures that show how runs go as they spend their budget."""

from collections.abc import Iterator, Sequence

import numpy as np

from ... import display
from ...data.study import SOLVED, Study
from ...figures import progress
from ...figures.legends import figure_legend
from ...figures.row_labels import row_labels
from ...figures.spread import plot_spread
from ...figures.style import LETTER, LINE, fit, full_width, new_figure
from ...statistics.contest import deciding_units, effort_units
from ...statistics.focus import contenders, featured, focus_size, ranking_at, spread_out
from ...statistics.quality import COST
from ...statistics.quantiles import quantiles
from ..parts import Picture
from .layout import columns_for, height_of_rows, panel_grid, which_machine, which_rows, which_series

BOXES_PANEL = 3.2
"""The width, in inches, that a panel of boxes needs."""
SHORT_LABEL = 16


def run_lengths(study: Study) -> Iterator[Picture]:
    unit, solved = effort_units(study)[0], study.count(SOLVED)
    sizes = {
        study.configurations[index].n for each in featured(study) for index in study.members(each) if solved[index]
    }
    sizes = [n for n in sizes if any(progress.shown_at(study, n, unit))]
    if not sizes:
        return
    sizes = spread_out([n for n in sizes if n > 1] or sizes, 3)
    figure, panels = panel_grid(len(sizes), 3, 2.3)
    for ax, n in zip(panels, sizes, strict=True):
        progress.plot_run_lengths(study, n=n, unit=unit, ax=ax, legend=False)
        if (place := ax.get_subplotspec()) and not place.is_first_col():
            ax.set(ylabel="", yticklabels=[])
    entries = {label: look for n in sizes for label, look, _ in progress.shown_at(study, n, unit)}
    figure_legend(figure, list(entries.items()), markers=False)
    caption = (
        f"The share of all runs solved within {'a time' if unit == 'seconds' else 'a number of evaluations'}; higher "
        "and further left is better. A curve stops where its runs were cut short. Bands are 95% intervals."
    )
    yield Picture.of("run-lengths", "How soon runs are solved", caption + which_series(study), figure)


def _boxes(study: Study, configs: Sequence[str], unit: str) -> str:
    caption = "The dot is the median of all runs, and the boxes hold the middle 50%, 80% and 95%."
    ends = quantiles(study, unit)
    if np.isnan(ends[max(ends)].value[study.select(configs)]).any():
        caption += " Unsolved runs lie beyond the arrowhead, so whatever would reach them stops there, or is missing."
    return caption


def times(study: Study) -> Iterator[Picture]:
    n = focus_size(study)
    timed = ranking_at(study, n, "seconds")
    if np.any(timed["success_rate"]):
        configs = contenders(study, timed)["config"].tolist()
        figure = new_figure(0.7 + height_of_rows(study, configs))
        plot_spread(study, unit="seconds", configs=configs, ax=figure.add_subplot())
        caption = _boxes(study, configs, "seconds") + which_machine(timed["machine"].iloc[0])
        yield Picture.of(
            "time", f"Time to a solution at n = {n:,}", caption + which_rows(len(configs), len(timed)), figure
        )


def _iteration_panels(study: Study) -> dict[str, list[str]]:
    """By title, for each solver with a success: its best setting across sizes, or else its settings at one size."""
    totals, panels = study.samples("iterations").totals, {}
    for name in dict.fromkeys(series.name for series in featured(study)):
        own = [series for series in featured(study) if series.name == name]
        best = max(own, key=lambda series: np.sum((totals.solved / np.maximum(totals.runs, 1))[study.members(series)]))
        title, indices = best.label, study.members(best)
        if len(indices) == 1:
            title, indices = name, [index for series in own for index in study.members(series)]
        if np.any(totals.xs[indices] > 0):
            panels[title] = [
                study.configurations[indices[place]].config for place in spread_out(range(len(indices)), 6)
            ]
    return panels


def iterations(study: Study) -> Iterator[Picture]:
    """A panel for each solver, since their iterations differ."""
    if not (groups := _iteration_panels(study)):
        return
    short = all(len(label) < SHORT_LABEL for configs in groups.values() for label in row_labels(study, configs))
    columns = columns_for(2, BOXES_PANEL) if short and len(groups) not in (1, 3) else 1
    titles = [fit(title, int(full_width() / columns / LETTER / 2)) for title in groups]
    height = 0.55 + LINE * max(title.count("\n") + 1 for title in titles)
    height += max(height_of_rows(study, configs) for configs in groups.values())
    rows = -(-len(groups) // columns)
    figure = new_figure(height * rows)
    for place, (title, configs) in enumerate(zip(titles, groups.values(), strict=True), 1):
        ax = plot_spread(study, unit="iterations", configs=configs, ax=figure.add_subplot(rows, columns, place))
        if len(configs) > 1:
            ax.set_title(title)
    shown = [config for configs in groups.values() for config in configs]
    caption = _boxes(study, shown, "iterations")
    if len(groups) > 1:
        caption += " An iteration means something else in each solver: do not compare the panels."
    if len(shown) < len(study.active):
        caption += f" These are {len(shown)} of {len(study.active):,} configurations; the summary has them all."
    yield Picture.of("iterations", "Iterations to a solution", caption, figure)


def _traced_sizes(study: Study) -> list[int]:
    return [n for n in spread_out([n for n in study.sizes if n > 1], 2) if progress.convergence_curves(study, n)]


def convergence(study: Study) -> Iterator[Picture]:
    if not (sizes := _traced_sizes(study)):
        return
    figure, panels = panel_grid(len(sizes), 2, 2.6)
    for ax, n in zip(panels, sizes, strict=True):
        progress.plot_convergence(study, n=n, ax=ax, legend=False)
    entries = {label: look for n in sizes for label, look, _ in progress.shown_at(study, n)}
    figure_legend(figure, list(entries.items()), markers=False)
    caption = (
        "The best cost found so far, averaged over the traced runs; lower is better. "
        "A run that has ended keeps its last cost. Bands are 95% intervals."
    )
    if effort_units(study) == ("seconds",):
        caption += (
            " These solvers' evaluations are different things, so the one that is further left may not be faster."
        )
    yield Picture.of("convergence", "How the cost falls", caption + which_series(study), figure)


def ladder(study: Study) -> Iterator[Picture]:
    n = study.sizes[-1]
    if deciding_units(study, n) == (COST,) and progress.ladder_curves(study, n):
        figure = new_figure(2.6)
        progress.plot_ladder(study, n=n, ax=figure.add_subplot(), legend=False)
        figure_legend(figure, [(curve.label, curve.look) for curve in progress.ladder_curves(study, n)])
        caption = (
            "The evaluations that it takes, restarting at the budget, to get down to each cost; lower is better. A "
            "line ends where no traced run got further. Bands are 95% intervals."
        )
        drawn = {curve.label for curve in progress.ladder_curves(study, n)}
        if absent := [label for label, _, _ in progress.shown_at(study, n) if label not in drawn]:
            caption += f" None of these costs was reached by {display.listing(absent)}."
        yield Picture.of("ladder", "Effort to reach each cost", caption + which_series(study), figure)
