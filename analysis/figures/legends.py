"""Legends that cover no data."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from .style import LETTER, LINE, Look, breadth, fit, room_in, text_scale

Entries = Sequence[tuple[str, Look]]

HANDLE = 2.8
"""The length of the line beside a label, in font sizes: enough to show its dashes."""
HANDLE_ROOM = 0.62
"""The inches that this line and the gap between two columns take."""
ROOM_FOR_INSIDE = 4.5
"""Axes that are narrower than this many inches have no free corner for a legend."""
UNDER_AXIS_LABEL = 3.6
"""In font sizes."""


def _handles(entries: Entries, markers: bool) -> list[Line2D]:
    return [
        Line2D([], [], color=colour, dashes=dashes, lw=1.4, marker=marker if markers else "", ms=4.5, mew=0)
        for _, (colour, marker, dashes) in entries
    ]


def _wrapped(entries: Entries, room: float) -> list[str]:
    return [fit(label, int((room - HANDLE_ROOM) / LETTER)) for label, _ in entries]


def axes_legend(ax: Axes, entries: Entries, *, markers: bool = True) -> None:
    """Inside the axes. Under narrow ones instead, if the figure has a layout engine that will make room there."""
    handles, room = _handles(entries, markers), ax.bbox.width / ax.figure.dpi / text_scale()
    figure = ax.get_figure(root=True)
    if room < ROOM_FOR_INSIDE and figure and figure.get_layout_engine():
        under = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "borderaxespad": UNDER_AXIS_LABEL}
        ax.legend(handles, _wrapped(entries, room), handlelength=HANDLE, **under)
    else:
        ax.legend(handles, [fit(label) for label, _ in entries], handlelength=HANDLE)


def figure_legend(figure: Figure, entries: Entries, *, markers: bool = True) -> None:
    """Under the whole figure, which grows to make room."""
    labels = _wrapped(entries, room_in(figure) - 0.1)
    columns = int(np.clip(room_in(figure) // (HANDLE_ROOM + LETTER * max(map(breadth, labels))), 1, len(labels)))
    rows = -(-len(labels) // columns)
    lines = rows + sum(label.count("\n") for label in labels)
    figure.set_figheight(figure.get_figheight() + (0.1 + 1.3 * LINE * lines) * text_scale())
    handles = _handles(entries, markers)
    figure.legend(handles, labels, loc="outside lower center", ncols=-(-len(labels) // rows), handlelength=HANDLE)
