"""Charts with a row for each configuration."""

from collections.abc import Iterable, Sequence

from matplotlib.axes import Axes

from ..data.study import Study
from .style import MUTED, fit


def label_rows(ax: Axes, labels: Sequence[str]) -> None:
    """A row for each label, from the top."""
    ax.set_yticks(range(len(labels)), [fit(label) for label in labels])
    ax.set_ylim(len(labels) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    ax.grid(False, axis="y")


def note_rows(ax: Axes, notes: Sequence[str]) -> None:
    for row, note in enumerate(notes):
        place = ("axes fraction", "data")
        ax.annotate(note, (1, row), (5, 0), place, "offset points", va="center", color=MUTED, fontsize="small")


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
