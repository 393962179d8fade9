"""Charts with a row for each configuration."""

from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib.axes import Axes

from ..data.study import Study
from .style import LETTER, LINE, MUTED, fit, room_in, text_scale

LABEL_SHARE = 0.4
"""The most of a figure's width that the labels of its rows may take."""


def wrapped(labels: Iterable[str], room: float) -> list[str]:
    return [fit(label, int(room * LABEL_SHARE / LETTER)) for label in labels]


def rows_height(labels: Sequence[str], room: float) -> float:
    """In inches, in a figure that is `room` wide."""
    return len(labels) * (0.11 + LINE * max(label.count("\n") + 1 for label in wrapped(labels, room)))


def label_rows(ax: Axes, labels: Sequence[str]) -> None:
    """A row for each label, from the top."""
    ax.set_yticks(range(len(labels)), wrapped(labels, room_in(ax.figure)))
    ax.set_ylim(len(labels) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    ax.grid(False, axis="y")


def ticks_that_fit(ax: Axes) -> int:
    """Along the x axis, once the labels and notes of the rows have taken their room."""
    return int(np.clip(ax.bbox.width / ax.figure.dpi / text_scale() + 0.5, 3, 7))


def note_rows(ax: Axes, notes: Sequence[str], heading: str = "") -> None:
    """A column of text to the right of the axes."""
    for row, note in enumerate(notes):
        ax.annotate(note, (1, row), (5, 0), ("axes fraction", "data"), "offset points", va="center", color=MUTED)
    if heading:
        ax.annotate(heading, (1, 1), (5, 0), "axes fraction", "offset points", va="bottom", color=MUTED)


def row_labels(study: Study, configs: Iterable[str]) -> list[str]:
    """Only what differs among the rows."""
    indices = study.select(configs)
    homes = [study.homes[index] for index in indices]
    sizes = [f"n = {study.configurations[index].n:,}" for index in indices]
    if len(homes) > 1 and len({series.label for series in homes}) == 1:
        return sizes
    names = [
        series.label if len({each.name for each in homes}) > 1 else series.setting or series.name for series in homes
    ]
    return names if len(set(sizes)) == 1 else [f"{name}, {size}" for name, size in zip(names, sizes, strict=True)]
