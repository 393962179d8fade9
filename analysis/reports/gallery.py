"""The figures that a sweep can support, each laid out and captioned."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..data.study import SOLVED, Study
from ..figures import progress
from ..figures.comparison import plot_pairwise, plot_ranking
from ..figures.lines import add_legend, shown_series
from ..figures.row_labels import row_labels
from ..figures.scaling import plot_cost, plot_ert, plot_success
from ..figures.spread import plot_spread
from ..figures.style import WIDTH, breadth, fit, new_figure
from ..statistics.compare import LEADER
from ..statistics.contest import deciding_units, effort_units
from ..statistics.focus import contenders, featured, focus_size, main_source, ranking_at, spread_out
from ..statistics.quality import COST
from ..statistics.summary import summarize
from ..text import phrases
from .document import Picture

BOXES = (
    "The dot is the median of all runs, and the boxes hold the middle 50%, 80% and 95%. Unsolved runs lie beyond the "
    "right end: a box that would reach them stops at an arrowhead."
)


def panel_grid(count: int, columns: int, height: float) -> tuple[Figure, list[Axes]]:
    columns = min(columns, count)
    rows = -(-count // columns)
    figure = new_figure(height * rows, WIDTH if columns > 1 else WIDTH * 0.8)
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def _row_height(study: Study, configs: Sequence[str]) -> float:
    lines = max(fit(label).count("\n") + 1 for label in row_labels(study, configs))
    return len(configs) * (0.11 + 0.13 * lines)


def _which_series(study: Study) -> str:
    shown, total = len(featured(study)), sum(bool(study.members(series)) for series in study.series)
    return f" Of {total:,} settings, only each solver's best by mean rank are drawn." if shown < total else ""


def _which_machine(machine: str) -> str:
    return f" Times are from {machine}." if machine else ""


def _of_how_many(shown: int, total: int, which: str) -> str:
    return f" These are {shown} of {total:,}: {which}." if shown < total else ""


def _solved_sizes(study: Study) -> list[int]:
    shown = summarize(study).iloc[[index for series in featured(study) for index in study.members(series)]]
    return sorted(set(shown.loc[shown["solved"] > 0, "n"]))


def scaling(study: Study) -> Iterator[Picture]:
    series = featured(study)
    if max(len(study.members(each)) for each in series) < 2:
        return
    entries = [(label, look) for _, label, look in shown_series(study)]
    if any(deciding_units(study, n) == (COST,) for n in study.sizes):
        figure = new_figure(2.6)
        plot_cost(study, ax=figure.add_subplot(), legend=False)
        add_legend(figure, entries)
        caption = f"Lower is better; bands are 95% intervals. {phrases.budgets(series)}{_which_series(study)}"
        yield Picture.of("cost", "Mean best cost against size", caption, figure)
    if not _solved_sizes(study):
        return
    indices = [index for each in series for index in study.members(each)]
    units = ["evaluations"]
    if any(study.timing.sources[index] == main_source(study) for index in indices):
        units.append("seconds")
    figure, panels = panel_grid(len(units), 2, 2.9)
    for ax, unit in zip(panels, units, strict=True):
        plot_ert(study, unit=unit, ax=ax, legend=False)
    add_legend(figure, entries)
    caption = "The mean cost of a solution when restarting at the budget; lower is better. Bands are 95% intervals. "
    if effort_units(study) == ("seconds",):
        caption += "Compare solvers by time: their evaluations are different things. "
    if not study.count(SOLVED)[indices].all():
        caption += "An open triangle is a lower bound, where no run was solved. "
    caption += phrases.budgets(series) + _which_machine(main_source(study).machine) + _which_series(study)
    yield Picture.of("ert", "Expected running time against size", caption, figure)

    figure = new_figure(2.4)
    plot_success(study, ax=figure.add_subplot(), legend=False)
    add_legend(figure, entries)
    caption = (
        f"Higher is better; bands are 95% intervals, and lines may hide each other at 100%. {phrases.budgets(series)}"
    )
    yield Picture.of("success", "Success rate against size", caption + _which_series(study), figure)


def comparison(study: Study) -> Iterator[Picture]:
    n = focus_size(study)
    deciding = deciding_units(study, n)
    ranking = ranking_at(study, n, deciding[0])
    if len(ranking) < 2 or ranking["verdict"].iloc[0] != LEADER:
        return
    configs = contenders(study, ranking)["config"].tolist()
    chosen = _of_how_many(len(configs), len(ranking), "the best of each solver")
    timed = set(configs) <= set(ranking_at(study, n, "seconds")["config"])
    units = ["evaluations", "seconds"] if deciding[0] == "evaluations" and timed else deciding[:1]

    figure = new_figure(0.65 + _row_height(study, configs))
    panels = figure.subplots(1, len(units), sharey=True, squeeze=False)[0]
    for ax, unit in zip(panels, units, strict=True):
        plot_ranking(study, n=n, unit=unit, configs=configs, ax=ax)
    caption = (
        "Each ERT as a multiple of the leader's (the diamond), with intervals that hold jointly at 95%. An open point "
        "cannot be told from the leader, and a triangle is a lower bound."
    )
    if units[0] == COST:
        caption = (
            f"The mean best cost {phrases.within(ranking['evaluations'].iloc[0])}, with its 95% interval and the time "
            "that a run took; lower is better. An open point cannot be told from the leader (the diamond)."
        )
    yield Picture.of("ranking", f"Ranking at n = {n:,}", caption + chosen, figure)

    if len(configs) > 2 and units[0] != COST:
        widest = max(breadth(fit(label)) for label in row_labels(study, configs))
        width = min(WIDTH, 1.5 + 0.065 * widest + 0.42 * len(configs))
        figure = new_figure(max(2.5, 0.4 + max(_row_height(study, configs), 0.32 * len(configs))), width)
        plot_pairwise(study, n=n, unit=units[0], configs=configs, ax=figure.add_subplot())
        less = "less time" if units[0] == "seconds" else "fewer evaluations"
        caption = (
            f"The chance, in percent, that the row needs {less} than the column on the same seed. Ties count half. "
            "Bold numbers differ clearly from 50. A pair with no seed in common is blank. The leader by ERT can lose "
            "here: a rival may be quicker on most seeds, and far slower on the rest."
        )
        yield Picture.of("pairwise", f"Head to head at n = {n:,}", caption + chosen, figure)


def distributions(study: Study) -> Iterator[Picture]:
    unit = effort_units(study)[0]
    sizes = [n for n in _solved_sizes(study) if any(progress.shown_at(study, n, unit))]
    if not sizes:
        return
    sizes = spread_out([n for n in sizes if n > 1] or sizes, 3)
    figure, panels = panel_grid(len(sizes), 3, 2.5)
    for ax, n in zip(panels, sizes, strict=True):
        progress.plot_run_lengths(study, n=n, unit=unit, ax=ax, legend=False)
        ax.label_outer()
    entries = {label: look for n in sizes for label, look, _ in progress.shown_at(study, n, unit)}
    add_legend(figure, list(entries.items()), markers=False)
    caption = (
        f"The share of all runs solved within {'a time' if unit == 'seconds' else 'a number of evaluations'}; higher "
        "and further left is better. A curve stops where its runs were cut short, and where two cross, the budget "
        "picks the winner. Bands are 95% intervals."
    )
    yield Picture.of("run-lengths", "Run-length distributions", caption + _which_series(study), figure)
    yield from _iterations(study)

    n = focus_size(study)
    timed = ranking_at(study, n, "seconds")
    if np.any(timed["success_rate"]):
        configs = contenders(study, timed)["config"].tolist()
        figure = new_figure(0.7 + _row_height(study, configs))
        plot_spread(study, unit="seconds", configs=configs, ax=figure.add_subplot())
        caption = BOXES + _which_machine(timed["machine"].iloc[0])
        caption += _of_how_many(len(configs), len(timed), "the best of each solver")
        yield Picture.of("time", f"Time to a solution at n = {n:,}", caption, figure)


def _iterations(study: Study) -> Iterator[Picture]:
    """A panel for each solver, since their iterations differ: across sizes, or else across settings."""
    totals, groups = study.samples("iterations").totals, {}
    for name in dict.fromkeys(series.name for series in featured(study)):
        own = [series for series in featured(study) if series.name == name]
        best = max(own, key=lambda series: totals.solved[study.members(series)].sum())
        title, indices = best.label, study.members(best)
        if len(indices) == 1:
            title, indices = name, [index for series in own for index in study.members(series)]
        if totals.xs[indices].any():
            groups[title] = [
                study.configurations[indices[place]].config for place in spread_out(range(len(indices)), 6)
            ]
    if not groups:
        return
    short = all(len(label) < 16 for configs in groups.values() for label in row_labels(study, configs))
    columns = 2 if short and len(groups) not in (1, 3) else 1
    height = (0.8 if len(groups) < 3 else 0.6) + max(_row_height(study, configs) for configs in groups.values()) * 0.85
    figure, panels = panel_grid(len(groups), columns, height)
    figure.set_figwidth(WIDTH)
    for ax, (title, configs) in zip(panels, groups.items(), strict=True):
        plot_spread(study, unit="iterations", configs=configs, ax=ax)
        if ax not in panels[-columns:]:
            ax.set_xlabel("")
        if row_labels(study, configs) != [title]:
            ax.set_title(fit(title, 28 if columns > 1 else 75 if short else 50, 3))
    caption = BOXES
    if len(groups) > 1:
        caption += " An iteration means something else in each solver: do not compare the panels."
    if (shown := sum(map(len, groups.values()))) < len(study.active):
        caption += f" These are {shown} of {len(study.active):,} configurations; the summary has them all."
    yield Picture.of("iterations", "Iterations to a solution", caption, figure)


def convergence(study: Study) -> Iterator[Picture]:
    sizes = [n for n in spread_out([n for n in study.sizes if n > 1], 2) if progress.convergence_curves(study, n)]
    if not sizes:
        return
    entries = {label: look for n in sizes for label, look, _ in progress.shown_at(study, n)}
    figure, panels = panel_grid(len(sizes), 2, 2.6)
    for ax, n in zip(panels, sizes, strict=True):
        progress.plot_convergence(study, n=n, ax=ax, legend=False)
    add_legend(figure, list(entries.items()), markers=False)
    caption = (
        "The best cost found so far, averaged over the traced runs (the first seeds); lower is better. "
        "A run that has ended keeps its last cost. Bands are 95% intervals of the mean."
    )
    yield Picture.of("convergence", "Convergence", caption + _which_series(study), figure)

    if deciding_units(study, sizes[-1]) == (COST,):
        figure = new_figure(2.6)
        progress.plot_ladder(study, n=sizes[-1], ax=figure.add_subplot(), legend=False)
        add_legend(figure, list(entries.items()))
        caption = (
            "The evaluations that it takes, restarting at the budget, to get down to each cost; lower is better. A "
            "line ends where no traced run got further. Bands are 95% intervals."
        )
        yield Picture.of("ladder", "Effort to reach each cost", caption + _which_series(study), figure)
