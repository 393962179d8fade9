"""A board as a picture, and a search as an animation."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray
from PIL import Image

from ..text.boards import Board, attacked_rows, attacking_neighbours
from .style import INK, MUTED, SOLVER_COLOURS, axes, fit, new_figure, theme

SQUARES = ListedColormap(["#f5f7fa", "#d3dae2"])
ATTACK, CURVE = SOLVER_COLOURS["generational-ga"], SOLVER_COLOURS["steady-ga"]
CROWNS_UP_TO = 32
FRAME_MILLISECONDS, LAST_FRAME_MILLISECONDS = 120, 2500


def plot_board(board: Board, *, ax: Axes | None = None) -> Axes:
    """Row 0 is at the top. Queens that attack each other are coloured, and joined by a line."""
    ax, board = axes(ax), np.asarray(board)
    n, rows = len(board), np.arange(len(board))
    ax.imshow((rows[:, None] + rows) % 2, cmap=SQUARES, vmin=0, vmax=1, interpolation="none")
    pairs = [[(board[row], row) for row in pair] for pair in attacking_neighbours(board)]
    ax.add_collection(LineCollection(pairs, colors=ATTACK, linewidths=min(1.6, 40 / n), alpha=0.7))
    square = min(ax.bbox.size) * 72 / ax.figure.dpi / n
    marker, side = ("$♛$", 0.7 * square) if n <= CROWNS_UP_TO else ("o", max(0.85 * square, 1.5))
    ax.scatter(board, rows, side**2, np.where(attacked_rows(board), ATTACK, INK), marker=marker, linewidths=0, zorder=3)
    ax.set(xlabel="column", ylabel="row", xlim=(-0.5, n - 0.5), ylim=(n - 0.5, -0.5))
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(12, integer=True, min_n_ticks=1))
    ax.grid(False)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(True)
    return ax


def _state(cost: int) -> str:
    return f"{cost:,} attacking {'pair' if cost == 1 else 'pairs'}" if cost else "solved"


def write_picture(board: Board, cost: int, path: Path, title: str) -> None:
    side = 4.5 if len(board) <= 64 else 8
    with theme():
        figure = new_figure(side, side)
        plot_board(board, ax=figure.add_subplot()).set_title(f"{fit(title, 60, 1)}: {_state(cost)}")
        figure.savefig(path)


def write_animation(
    frames: Sequence[tuple[int, Board, int]], trace: NDArray[np.integer], path: Path, title: str
) -> None:
    """`frames` are (iteration, board, its cost); `trace` has rows of (iteration, best cost so far)."""
    iterations, _, costs = zip(*frames, strict=True)
    images = []
    with theme():
        figure = new_figure(3.6)
        figure.set_dpi(110)
        left, right = figure.subplots(1, 2)
        figure.suptitle(fit(title, 90, 1), x=0.01, ha="left", fontweight="bold")
        (shown,) = right.plot(iterations, costs, color=MUTED, linewidth=0.8, label="the board shown")
        (best,) = right.plot(trace[:, 0], trace[:, 1], drawstyle="steps-post", color=CURVE, label="best so far")
        (now,) = right.plot([], [], "o", color=INK, markersize=4, clip_on=False)
        right.set(xlabel="iteration", ylabel="cost (attacking pairs)", xlim=(0, max(1, iterations[-1])))
        right.set_ylim(0, 1.25 * max(1, *costs, trace[:, 1].max()))
        for axis in (right.xaxis, right.yaxis):
            axis.set_major_locator(MaxNLocator(5, integer=True))
        right.legend(loc="upper right")
        for k, (iteration, board, cost) in enumerate(frames):
            left.clear()
            plot_board(board, ax=left).set_title(f"iteration {iteration:,}: {_state(cost)}", fontweight="normal")
            reached = trace[trace[:, 0] <= iteration]
            best.set_data(np.append(reached[:, 0], iteration), np.append(reached[:, 1], reached[-1:, 1]))
            shown.set_data(iterations[: k + 1], costs[: k + 1])
            now.set_data([iteration], [cost])
            pixels, size = figure.canvas.print_to_buffer()  # pyright: ignore[reportAttributeAccessIssue]
            images.append(Image.frombytes("RGBA", size, pixels).convert("RGB").quantize(64, Image.Quantize.FASTOCTREE))
            figure.set_layout_engine(None)  # the first frame's layout serves all
    durations = [FRAME_MILLISECONDS] * (len(images) - 1) + [LAST_FRAME_MILLISECONDS]
    images[0].save(path, "GIF", save_all=True, append_images=images[1:], duration=durations, loop=0)
