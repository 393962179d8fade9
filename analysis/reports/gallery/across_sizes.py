"""The figures that follow the solvers as the problem grows."""

from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure

from ...data.rivals import is_ranked
from ...data.study import SOLVED, Study
from ...figures.curves import shown_series
from ...figures.legends import figure_legend
from ...figures.scaling import plot_cost, plot_ert, plot_success
from ...figures.style import new_figure
from ...statistics.contest import deciding_units, effort_units
from ...statistics.focus import featured, main_source
from ...statistics.quality import COST
from ...text import phrases
from ..parts import Picture
from .layout import panel_grid, which_machine, which_series


def _shown(study: Study) -> list[int]:
    """The configurations on the lines; none if no line has two sizes."""
    lines = [study.members(series) for series in featured(study)]
    return [index for line in lines for index in line] if max(map(len, lines)) > 1 else []


def _picture(study: Study, name: str, title: str, caption: str, figure: Figure) -> Picture:
    figure_legend(figure, [(label, look) for _, label, look in shown_series(study)])
    return Picture.of(name, title, f"{caption} {phrases.budgets(featured(study))}{which_series(study)}", figure)


def cost(study: Study) -> Iterator[Picture]:
    if _shown(study) and any(deciding_units(study, n) == (COST,) for n in study.sizes):
        figure = new_figure(2.6)
        plot_cost(study, ax=figure.add_subplot(), legend=False)
        yield _picture(
            study, "cost", "Mean best cost against size", "Lower is better; bands are 95% intervals.", figure
        )


def ert(study: Study) -> Iterator[Picture]:
    indices = _shown(study)
    solved = study.count(SOLVED)[indices]
    if not solved.any():
        return
    source = main_source(study)
    timed = any(study.timing.sources[index] == source and is_ranked(study, index, "seconds") for index in indices)
    units = ["evaluations", "seconds"] if timed else ["evaluations"]
    figure, panels = panel_grid(len(units), 2, 2.7)
    for ax, unit in zip(panels, units, strict=True):
        plot_ert(study, unit=unit, ax=ax, legend=False)
    caption = "The effort that a solution takes (ERT); lower is better. Bands are 95% intervals."
    if effort_units(study) == ("seconds",):
        caption += " Compare solvers by time: their evaluations are different things."
    if not solved.all():
        caption += " A triangle at the top marks a size at which no run was solved."
    yield _picture(study, "ert", "Expected running time against size", caption + which_machine(source.machine), figure)


def success(study: Study) -> Iterator[Picture]:
    indices = _shown(study)
    solved, runs = study.count(SOLVED)[indices], np.diff(study.edges)[indices]
    if solved.any() and (solved < runs).any():
        figure = new_figure(2.4)
        plot_success(study, ax=figure.add_subplot(), legend=False)
        caption = "Higher is better; bands are 95% intervals, and lines may hide each other."
        yield _picture(study, "success", "Success rate against size", caption, figure)
