"""What the figures of a report share: their panels, and the ends of their captions."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...data.study import Study
from ...figures.row_labels import row_labels, rows_height
from ...figures.style import full_width, new_figure
from ...statistics.focus import featured

LEAST_PANEL = 2.2
"""The width, in inches, that a panel needs."""
LONE_PANEL = 5.8
"""A figure of one panel is no wider than this."""


def columns_for(wanted: int, least: float = LEAST_PANEL) -> int:
    return max(1, min(wanted, int(full_width() / least)))


def panel_grid(count: int, columns: int, height: float) -> tuple[Figure, list[Axes]]:
    """In as many of `columns` as there is room for."""
    columns = columns_for(min(columns, count))
    rows = -(-count // columns)
    figure = new_figure(height * rows, full_width() if columns > 1 else min(full_width(), LONE_PANEL))
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def height_of_rows(study: Study, configs: Sequence[str]) -> float:
    return rows_height(row_labels(study, configs), full_width())


def which_series(study: Study) -> str:
    shown, total = len(featured(study)), sum(bool(study.members(series)) for series in study.series)
    return f" Of {total:,} settings, only each solver's best are drawn." if shown < total else ""


def which_machine(machine: str) -> str:
    return f" Times are from {machine}." if machine else ""


def which_rows(shown: int, total: int) -> str:
    return (
        f" These are {shown} of {total:,} configurations: the best, taken from each solver in turn."
        if shown < total
        else ""
    )
