"""A candidate as a picture."""

import math

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from ..text.boards import attacked_rows, attacking_neighbours
from ..text.candidates import Drawing
from .style import INK, MUTED, RULE, axes

BLUE, FAULT, PALE = "#0072b2", "#d55e00", "#f5f7fa"
SQUARES = ListedColormap([PALE, "#d3dae2"])
BITS = ListedColormap([RULE, BLUE])
VERTEX_COLOURS = (BLUE, "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#332288", "#999933", "#777777")
CROWNS_UP_TO = 32
NUMBERS_UP_TO = 60
"""The most vertices that are drawn with their numbers."""
BITS_IN_A_ROW = 64
"""A longer string is folded into rows."""
EDGES_DRAWN = 10_000
"""Of a graph's edges, and of its conflicts. More would only fill the picture."""


def plot_candidate(drawing: Drawing, ax: Axes | None = None) -> Axes:
    """Draw a candidate as its `picture` says: a board, a grid of dots, bits, a tour, a graph or plain values."""
    ax = axes(ax)
    ax.grid(False)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(12, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
    _PAINTERS[drawing.picture](drawing, ax)
    return ax


def _side(ax: Axes) -> float:
    """The shorter side of the axes, in points."""
    return min(ax.bbox.size) * 72 / ax.figure.dpi


def _chequer(ax: Axes, n: int) -> float:
    """Draw n by n squares with row 0 at the top, and return the side of one in points."""
    rows = np.arange(n)
    ax.imshow((rows[:, None] + rows) % 2, cmap=SQUARES, vmin=0, vmax=1, interpolation="none")
    ax.set(xlim=(-0.5, n - 0.5), ylim=(n - 0.5, -0.5))
    ax.tick_params(length=0)
    ax.spines[:].set_visible(True)
    return _side(ax) / n


def _board(drawing: Drawing, ax: Axes) -> None:
    """Queens that attack each other are coloured, and joined by a line."""
    board, n = drawing.candidate, len(drawing.candidate)
    square = _chequer(ax, n)
    pairs = [[(board[row], row) for row in pair] for pair in attacking_neighbours(board)]
    ax.add_collection(LineCollection(pairs, colors=FAULT, linewidths=min(1.6, 40 / n), alpha=0.7))
    marker, side = ("$♛$", 0.7 * square) if n <= CROWNS_UP_TO else ("o", max(0.85 * square, 1.5))
    colours = np.where(attacked_rows(board), FAULT, INK)
    ax.scatter(board, np.arange(n), side**2, colours, marker=marker, linewidths=0, zorder=3)
    ax.set(xlabel="column", ylabel="row")


def _dots(drawing: Drawing, ax: Axes) -> None:
    n = len(drawing.candidate)
    side = max(0.6 * _chequer(ax, n), 1.5)
    ax.scatter(drawing.candidate, np.arange(n), side**2, INK, linewidths=0, zorder=3)
    ax.set(xlabel="value", ylabel="position")


def _bits(drawing: Drawing, ax: Axes) -> None:
    n = len(drawing.candidate)
    columns = n if n <= BITS_IN_A_ROW else 10 * math.ceil(math.sqrt(2 * n) / 10)
    rows = math.ceil(n / columns)
    cells = np.full(rows * columns, np.nan)
    cells[:n] = drawing.candidate
    corners = np.arange(columns + 1) - 0.5, np.arange(rows + 1) - 0.5
    gap = min(1.0, 20 / columns)
    ax.pcolormesh(*corners, cells.reshape(rows, columns), cmap=BITS, vmin=0, vmax=1, edgecolors="white", linewidth=gap)
    labelled = np.arange(0, rows, math.ceil(rows / 10))
    ax.set_yticks(labelled, [f"{row * columns:,} +" if rows > 1 else "" for row in labelled])
    ax.set(aspect="equal", xlabel="position; a one is dark", ylim=(rows - 0.5, -0.5))
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)


def _tour(drawing: Drawing, ax: Axes) -> None:
    x, y = drawing.route.T
    spacing = _side(ax) / math.sqrt(len(x))
    ax.plot(x, y, color=BLUE, linewidth=min(1.2, spacing / 6))
    ax.scatter(x[:-1], y[:-1], min(4, spacing / 4) ** 2, INK, linewidths=0, zorder=3)
    ax.set_aspect("equal", adjustable="datalim")
    ax.set_axis_off()


def _graph(drawing: Drawing, ax: Axes) -> None:
    """Vertices stand on a circle, grouped by colour, so a conflict is an edge that stays within its group."""
    assert drawing.edges is not None
    colouring, n = drawing.candidate, len(drawing.candidate)
    places = _circle_by_colour(colouring)
    edges, conflicts = _sample(drawing.edges), _sample(drawing.conflicts)
    ink = min(0.6, 5 / math.sqrt(len(edges) + 1))
    ax.add_collection(LineCollection(list(places[edges]), colors=MUTED, linewidths=0.5, alpha=ink))
    weight = min(1.6, 12 / math.sqrt(len(conflicts) + 1))
    ax.add_collection(LineCollection(list(_bowed(places[conflicts])), colors=FAULT, linewidths=weight))

    colours = drawing.colours or colouring.max() + 1
    few = colours <= len(VERTEX_COLOURS)
    fills = np.array(VERTEX_COLOURS)[colouring] if few else colormaps["turbo"](colouring / colours)
    side = np.clip(2.2 * _side(ax) / n, 3, 14)
    ax.scatter(places[:, 0], places[:, 1], side**2, fills, linewidths=0, zorder=3)
    if n <= NUMBERS_UP_TO:
        for vertex, (x, y) in enumerate(places):
            ax.text(x, y, str(vertex), color="white", fontsize=0.55 * side, ha="center", va="center_baseline")
    caption = "vertices by colour; thick curves are conflicts" if len(conflicts) else "vertices by colour"
    if len(edges) < len(drawing.edges):
        caption += f"; {len(edges):,} of {len(drawing.edges):,} edges are drawn"
    ax.set(aspect="equal", xlim=(-1.08, 1.08), ylim=(-1.08, 1.08), xticks=[], yticks=[], xlabel=caption)
    ax.spines[:].set_visible(False)


def _circle_by_colour(colouring: NDArray[np.integer]) -> NDArray[np.floating]:
    """A point on the unit circle for each vertex, clockwise from the top, with an empty place between colours."""
    _, group = np.unique(colouring, return_inverse=True)
    slots = np.argsort(np.argsort(colouring, kind="stable")) + group
    angles = 2 * np.pi * (slots + 1) / (slots.max() + 2)
    return np.column_stack([np.sin(angles), np.cos(angles)])


def _sample(edges: NDArray[np.integer]) -> NDArray[np.integer]:
    return edges[:: max(1, math.ceil(len(edges) / EDGES_DRAWN))]


def _bowed(chords: NDArray[np.floating]) -> NDArray[np.floating]:
    """Chords of the circle as curves that bend inwards, so that a short one is not hidden by the vertices."""
    start, end = chords[:, :1], chords[:, 1:]
    along = np.linspace(0, 1, 15)[:, None]
    return (start + along * (end - start)) * (1 - 0.8 * along * (1 - along))


def _values(drawing: Drawing, ax: Axes) -> None:
    n = len(drawing.candidate)
    side = np.clip(_side(ax) / n, 1.5, 6)
    ax.scatter(np.arange(n), drawing.candidate, side**2, BLUE, linewidths=0, zorder=3)
    ax.set(xlabel="position", ylabel="value")
    ax.grid(True)


_PAINTERS = {"board": _board, "dots": _dots, "bits": _bits, "tour": _tour, "graph": _graph, "values": _values}
