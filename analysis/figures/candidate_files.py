"""The files that show one run: a picture of what it found, and an animation of its search."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray
from PIL import Image

from ..text.candidates import Drawing
from .candidates import BLUE, plot_candidate
from .style import INK, MUTED, fit, new_figure, theme

SMALL_UP_TO = 64
"""The largest n that gets a small picture."""
FRAME_MILLISECONDS, LAST_FRAME_MILLISECONDS = 120, 2500


def _state(drawing: Drawing) -> str:
    cost = f"{fit(drawing.cost_name, 30, 1)} = {drawing.cost:,.10g}"
    return f"solved, {cost}" if drawing.solved else cost


def write_picture(drawings: Mapping[str, Drawing], path: Path, title: str) -> None:
    """Write drawings side by side. If there are several, each is headed by its key."""
    side = 4.5 if all(len(drawing.candidate) <= SMALL_UP_TO for drawing in drawings.values()) else 8
    with theme():
        figure = new_figure(side, side * len(drawings))
        panels = figure.subplots(1, len(drawings), squeeze=False)[0]
        for (name, drawing), ax in zip(drawings.items(), panels, strict=True):
            state = f"{name}: {_state(drawing)}" if len(drawings) > 1 else _state(drawing)
            plot_candidate(drawing, ax).set_title(f"{fit(title, 60, 2)}\n{state}")
        figure.savefig(path, bbox_inches="tight")


def write_animation(frames: Sequence[tuple[int, Drawing]], trace: NDArray[np.number], path: Path, title: str) -> None:
    """`frames` are (iteration, the leading candidate then); `trace` has rows of (iteration, best cost so far)."""
    iterations = [iteration for iteration, _ in frames]
    costs = [drawing.cost for _, drawing in frames]
    cost_name = frames[0][1].cost_name
    images = []
    with theme():
        figure = new_figure(3.6)
        figure.set_dpi(110)
        left, right = figure.subplots(1, 2)
        figure.suptitle(fit(title, 90, 1), x=0.01, ha="left", fontweight="bold")
        (shown,) = right.plot(iterations, costs, color=MUTED, linewidth=0.8, label="the candidate shown")
        (best,) = right.plot(trace[:, 0], trace[:, 1], drawstyle="steps-post", color=BLUE, label="best so far")
        (now,) = right.plot([], [], "o", color=INK, markersize=4, clip_on=False)
        right.set_ylabel("cost" if cost_name == "cost" else f"cost ({fit(cost_name, 40, 1)})")
        right.set(xlabel="iteration", xlim=(0, max(1, iterations[-1])))
        low, high = right.get_ylim()
        right.set_ylim(low, high + (high - low) / 4)  # room for the legend
        right.xaxis.set_major_locator(MaxNLocator(4, integer=True))
        right.yaxis.set_major_locator(MaxNLocator(5, integer=all(cost % 1 == 0 for cost in costs)))
        right.legend(loc="upper right")
        for k, (iteration, drawing) in enumerate(frames):
            left.clear()
            plot_candidate(drawing, left).set_title(f"iteration {iteration:,}: {_state(drawing)}", fontweight="normal")
            reached = trace[trace[:, 0] <= iteration]
            best.set_data(np.append(reached[:, 0], iteration), np.append(reached[:, 1], reached[-1:, 1]))
            shown.set_data(iterations[: k + 1], costs[: k + 1])
            now.set_data([iteration], [drawing.cost])
            pixels, size = figure.canvas.print_to_buffer()  # pyright: ignore[reportAttributeAccessIssue]
            images.append(Image.frombytes("RGBA", size, pixels).convert("RGB").quantize(64, Image.Quantize.FASTOCTREE))
            figure.set_layout_engine(None)  # the first frame's layout serves all
    durations = [FRAME_MILLISECONDS] * (len(images) - 1) + [LAST_FRAME_MILLISECONDS]
    images[0].save(path, "GIF", save_all=True, append_images=images[1:], duration=durations, loop=0)
