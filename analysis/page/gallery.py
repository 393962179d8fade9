"""The figures that a sweep can support, each laid out and captioned."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .. import display
from ..compare import LEADER
from ..effects import parameter_effects, parameter_values
from ..figures import parameters, progress
from ..figures.comparison import plot_pairwise, plot_ranking
from ..figures.lines import add_legend, extent, scale, shown_series
from ..figures.rows import row_labels
from ..figures.scaling import plot_ert, plot_success
from ..figures.spread import plot_spread
from ..figures.style import WIDTH, fit, new_figure
from ..focus import contenders, featured, focus_size, main_machine, ranking_at, spread_out, tuning_sizes
from ..study import Study
from ..summary import summarize
from . import wording
from .document import Picture, slug

MOST_TUNED_SOLVERS = 3
MOST_PARAMETERS = 6
BOXES = (
    "The dot is the median of all runs, and the boxes hold the middle 50%, 80% and 95%. Unsolved runs lie beyond the "
    "right end: a box that would reach them stops at an arrowhead."
)


def _panels(count: int, columns: int, height: float) -> tuple[Figure, list[Axes]]:
    columns = min(columns, count)
    rows = -(-count // columns)
    figure = new_figure(height * rows, WIDTH if columns > 1 else WIDTH * 0.75)
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def _row_height(study: Study, configs: Sequence[str]) -> float:
    lines = max(fit(label).count("\n") + 1 for label in row_labels(study, configs))
    return len(configs) * (0.11 + 0.13 * lines)


def _which_series(study: Study) -> str:
    shown, total = len(featured(study)), sum(bool(study.members(series)) for series in study.series)
    return f" Of {total:,} settings, only each solver's best by mean rank are drawn." if shown < total else ""


def _which_machine(machine: str) -> str:
    return f" Times are from {machine}." if machine else ""


def _solved_sizes(study: Study) -> list[int]:
    shown = summarize(study).iloc[[index for series in featured(study) for index in study.members(series)]]
    return sorted(set(shown.loc[shown["solved"] > 0, "n"]))


def scaling(study: Study) -> Iterator[Picture]:
    series = featured(study)
    if not _solved_sizes(study) or max(len(study.members(each)) for each in series) < 2:
        return
    entries = [(each.label, look) for each, look in shown_series(study)]
    shown = summarize(study).iloc[[index for each in series for index in study.members(each)]]
    units = ["evaluations", *(["seconds"] if (shown["machine"] == main_machine(study)).any() else [])]
    figure, panels = _panels(len(units), 2, 2.9)
    for ax, unit in zip(panels, units, strict=True):
        plot_ert(study, unit=unit, ax=ax, legend=False)
    add_legend(figure, entries)
    caption = "The mean cost of a solution when restarting at the budget; lower is better. Bands are 95% intervals. "
    if not shown["solved"].all():
        caption += "An open triangle is a lower bound, where no run was solved. "
    caption += wording.budgets(series) + _which_machine(main_machine(study)) + _which_series(study)
    yield Picture.of("ert", "Expected running time against board size", caption, figure)

    figure = new_figure(2.3)
    plot_success(study, ax=figure.add_subplot(), legend=False)
    add_legend(figure, entries)
    caption = (
        f"Higher is better; bands are 95% intervals, and lines may hide each other at 100%. {wording.budgets(series)}"
    )
    yield Picture.of("success", "Success rate against board size", caption + _which_series(study), figure)


def comparison(study: Study) -> Iterator[Picture]:
    n = focus_size(study)
    ranking, timed = ranking_at(study, n, "evaluations"), ranking_at(study, n, "seconds")
    if len(ranking) < 2 or ranking["verdict"].iloc[0] != LEADER:
        return
    configs = contenders(study, ranking)["config"].tolist()
    chosen = f" These are {len(configs)} of {len(ranking):,}: the best of each solver." * (len(configs) < len(ranking))
    cut = wording.cut_at(ranking["cutoff"].iloc[0], "evaluations")
    with_time = set(configs) <= set(timed["config"]) and timed["verdict"].iloc[0] == LEADER

    figure = new_figure(0.65 + _row_height(study, configs))
    panels = figure.subplots(1, 1 + with_time, sharey=True, squeeze=False)[0]
    for ax, unit in zip(panels, ("evaluations", "seconds"), strict=False):
        plot_ranking(study, n=n, unit=unit, configs=configs, ax=ax)
    caption = (
        "Each ERT as a multiple of the leader's (the diamond), with intervals that hold jointly at 95%. An open point "
        f"cannot be told from the leader, and a triangle is a lower bound. Evaluations are compared {cut}"
        + (f", and times {wording.cut_at(timed['cutoff'].iloc[0], 'seconds')}." if with_time else ".")
    )
    yield Picture.of("ranking", f"Ranking at n = {n:,}", caption + chosen, figure)

    if len(configs) > 2:
        widest = max(len(line) for label in row_labels(study, configs) for line in fit(label).split("\n"))
        width = min(WIDTH, 1.5 + 0.065 * widest + 0.42 * len(configs))
        figure = new_figure(max(2.5, 0.4 + max(_row_height(study, configs), 0.32 * len(configs))), width)
        plot_pairwise(study, n=n, configs=configs, ax=figure.add_subplot())
        caption = (
            "The chance, in percent, that the row needs fewer evaluations than the column on the same seed, "
            f"{cut}. Ties count half. Bold numbers differ clearly from 50, by a sign test corrected for all pairs."
        )
        yield Picture.of("pairwise", f"Head to head at n = {n:,}", caption + chosen, figure)


def distributions(study: Study) -> Iterator[Picture]:
    if not (sizes := _solved_sizes(study)):
        return
    sizes = spread_out([n for n in sizes if n > 1] or sizes, 3)
    figure, panels = _panels(len(sizes), 3, 2.5)
    for ax, n in zip(panels, sizes, strict=True):
        progress.plot_run_lengths(study, n=n, ax=ax, legend=False)
        ax.label_outer()
    entries = {label: look for n in sizes for label, look, _ in progress.shown_at(study, n)}
    add_legend(figure, list(entries.items()), markers=False)
    caption = (
        "The share of all runs solved within a number of evaluations; higher and further left is better. A curve stops "
        "where its first run was cut short, and where two cross, the budget decides the winner. Bands are 95% intervals."
    )
    yield Picture.of("run-lengths", "Run-length distributions", caption + _which_series(study), figure)
    yield from _iterations(study)

    n = focus_size(study)
    timed = ranking_at(study, n, "seconds")
    if timed["success_rate"].any():
        configs = contenders(study, timed)["config"].tolist()
        figure = new_figure(0.7 + _row_height(study, configs))
        plot_spread(study, unit="seconds", configs=configs, ax=figure.add_subplot())
        caption = BOXES + _which_machine(timed["machine"].iloc[0])
        caption += f" These are the {len(configs)} leading of {len(timed):,}." * (len(configs) < len(timed))
        yield Picture.of("time", f"Time to a solution at n = {n:,}", caption, figure)


def _iterations(study: Study) -> Iterator[Picture]:
    """A panel for each solver, since their iterations differ: across sizes, or else across settings."""
    solved, groups = study.samples("iterations").totals.solved, {}
    for name in dict.fromkeys(series.name for series in featured(study)):
        own = [series for series in featured(study) if series.name == name]
        best = max(own, key=lambda series: solved[study.members(series)].sum())
        title, indices = best.label, study.members(best)
        if len(indices) == 1:
            title, indices = name, [index for series in own for index in study.members(series)]
        if solved[indices].any():
            groups[title] = [
                study.configurations[indices[place]].config for place in spread_out(range(len(indices)), 6)
            ]
    if not groups:
        return
    short = all(len(label) < 16 for configs in groups.values() for label in row_labels(study, configs))
    columns = 2 if short and len(groups) > 1 else 1
    height = 0.8 + max(_row_height(study, configs) for configs in groups.values()) * 0.85
    figure, panels = _panels(len(groups), columns, height)
    figure.set_figwidth(WIDTH)
    for ax, (title, configs) in zip(panels, groups.items(), strict=True):
        plot_spread(study, unit="iterations", configs=configs, ax=ax)
        if row_labels(study, configs) != [title]:
            ax.set_title(fit(title, 34 if columns > 1 else 50, 2))
    caption = BOXES + " An iteration means something else in each solver: do not compare the panels." * (
        len(groups) > 1
    )
    yield Picture.of("iterations", "Iterations to a solution", caption, figure)


def convergence(study: Study, traces: pd.DataFrame | None) -> Iterator[Picture]:
    if traces is None or traces.empty:
        return
    sizes = spread_out([n for n in study.sizes if n > 1], 2)
    found = {n: curves for n in sizes if (curves := progress.convergence_curves(study, traces, n))}
    if not found:
        return
    figure, panels = _panels(len(found), 2, 2.6)
    for ax, (n, curves) in zip(panels, found.items(), strict=True):
        progress.draw_convergence(ax, curves, n)
    entries = {curve.label: curve.look for curves in found.values() for curve in curves}
    add_legend(figure, list(entries.items()), markers=False)
    caption = (
        "The best cost found so far, averaged over the traced runs (each configuration's first seeds); 0 is a solution. "
        "A run that has ended keeps its last cost. Bands are 95% intervals of the mean."
    )
    yield Picture.of("convergence", "Convergence", caption + _which_series(study), figure)


def tuning(study: Study) -> Iterator[Picture]:
    values, effects = parameter_values(study), parameter_effects(study)
    for place, (name, n) in enumerate(list(tuning_sizes(study).items())[:MOST_TUNED_SOLVERS], 1):
        swept = effects.loc[(effects["label"] == name) & (effects["n"] == n), "parameter"].tolist()[:MOST_PARAMETERS]
        if not swept:
            continue
        rows = values.loc[(values["label"] == name) & values["parameter"].isin(swept)]
        sizes = parameters.size_looks(study, rows)
        rows = rows.loc[rows["n"].isin(list(sizes))]
        if not (drawn := [key for key in swept if (rows["parameter"] == key).any()]):
            continue
        figure, panels = _panels(len(drawn), 2 if len(drawn) == 4 else 3, 2.4 if len(drawn) < 4 else 2.0)
        curves = []
        for ax, key in zip(panels, drawn, strict=True):
            curves += parameters.draw_parameter(ax, rows.loc[rows["parameter"] == key], sizes)
        for ax in panels:
            scale(ax, "y", extent(curves))
            if not ax.get_subplotspec().is_first_col():
                ax.set_ylabel("")
        add_legend(figure, list({curve.label: curve.look for curve in curves}.items()))
        cutoffs = [
            f"{display.number(cutoff)} evaluations at n = {size}"
            for size, cutoff in rows.groupby("n")["cutoff"].min().items()
            if cutoff < np.inf
        ]
        caption = (
            "ERT at each value"
            + ", over all settings of the other parameters" * (len(swept) > 1)
            + "; lower is better, and flat "
            "means no effect. Bands and bars are 95% intervals; an open triangle is a lower bound."
            + f" Runs are cut at {display.listing(cutoffs)}."
            * bool(cutoffs)
        )
        stem = f"{place}-{slug(name)}".rstrip("-")
        yield Picture.of(f"parameters-{stem}", f"Parameters of {name}", caption, figure)
        yield from _heatmap(study, name, n, swept, f"heatmap-{stem}")


def _heatmap(study: Study, name: str, n: int, swept: list[str], stem: str) -> Iterator[Picture]:
    if len(swept) < 2:
        return
    x, y = swept[:2]
    table = parameters.crossed_values(study, x, y, name, n)
    if len(table) < 4 or not np.isfinite(table["ert"]).any():
        return
    columns, rows = (len({pair[side] for pair in table["value"]}) for side in (0, 1))
    if min(columns, rows) < 2:
        return
    figure = new_figure(np.clip(1.1 + 0.36 * rows, 2.3, 4.4), np.clip(2.2 + 0.6 * columns, 4.6, WIDTH))
    parameters.draw_heatmap(figure.add_subplot(), table, x, y)
    caption = (
        "ERT over the two parameters that matter most" + ", pooled over the others" * (len(swept) > 2) + f", "
        f"{wording.cut_at(table['cutoff'].iloc[0], 'evaluations')}; lighter is better. The best cell is framed, bold "
        "ones cannot be told from it, and a grey one has no success."
    )
    yield Picture.of(stem, f"{x} and {y} in {name}", caption, figure)
