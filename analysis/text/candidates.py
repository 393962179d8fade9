"""A candidate as text, and how large a candidate each kind of file can show."""

import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .boards import attacked_rows, attacking_groups

_STILL_SIZES = {"board": 256, "dots": 256, "bits": 10_000, "tour": 100_000, "graph": 2_000, "values": 10_000}
_MOVIE_SIZES = {"board": 128, "dots": 128, "bits": 2_000, "tour": 2_000, "graph": 500, "values": 2_000}
STILLS = {".txt": {}, ".png": _STILL_SIZES, ".svg": _STILL_SIZES}
MOVIES = {".gif": _MOVIE_SIZES}
"""For each file type, the largest n of each picture. Text has no limit."""

FILE_WIDTH = 512
"""In characters: enough for a grid of 256 columns."""
FAULTS_LISTED = 20
MAP_CITIES, MAP_WIDTH, MAP_HEIGHT = 150, 100, 36
"""The most cities that a map in characters can tell apart, and its greatest size."""


@dataclass(frozen=True, eq=False)
class Drawing:
    """All that is needed to draw a candidate."""

    picture: str
    """One of "board", "dots", "bits", "tour", "graph" and "values"."""
    candidate: NDArray[np.integer]
    cost: float
    coordinates: NDArray[np.floating] | None = None
    """For a tour: an (x, y) for each city."""
    edges: NDArray[np.integer] | None = None
    """For a graph: the two vertices of each edge."""
    colours: int | None = None
    """For a graph: how many colours a vertex may take."""
    cost_name: str = "cost"
    solved: bool = False

    @property
    def route(self) -> NDArray[np.floating]:
        """A tour's coordinates in the order of travel, ending where it began."""
        assert self.coordinates is not None
        return self.coordinates[np.append(self.candidate, self.candidate[0])]

    @property
    def conflicts(self) -> NDArray[np.integer]:
        """A graph's edges whose ends have one colour."""
        assert self.edges is not None
        return self.edges[self.candidate[self.edges[:, 0]] == self.candidate[self.edges[:, 1]]]


def cannot_write(path: Path, picture: str, n: int, formats: dict[str, dict[str, int]]) -> str | None:
    """Why a picture of this size cannot be written to this path, if it cannot."""
    suffix = path.suffix.lower()
    if suffix not in formats:
        return f"{path} has no ending that names a format; allowed: {', '.join(formats)}"
    limit = formats[suffix].get(picture, n)
    if n > limit:
        return f"n = {n:,} is too large to draw; {suffix} allows n up to {limit:,}, and .txt any n"
    return f"{path} is a folder" if path.is_dir() else None


def candidate_text(drawing: Drawing, width: int, most_faults: int | None = FAULTS_LISTED) -> str:
    """The candidate drawn in characters if that fits `width`, and otherwise listed.

    Up to `most_faults` groups of attacking queens, or edges in conflict, are named below it.
    """
    candidate = drawing.candidate
    grid_fits = 2 * len(candidate) - 1 <= width
    match drawing.picture:
        case "board":
            marks = np.where(attacked_rows(candidate), "X", "Q")
            lines = _grid(candidate, marks) if grid_fits else [f"columns: {spaced(candidate)}"]
            lines += _faults("attacking rows", attacking_groups(candidate), most_faults)
        case "dots" if grid_fits:
            lines = [*_grid(candidate, "O"), f"values: {spaced(candidate)}"]
        case "bits":
            bits = "".join(map(str, candidate.tolist()))
            lines = [bits[start : start + width] for start in range(0, len(bits), width)]
        case "tour":
            lines = _map(drawing.route, min(width, MAP_WIDTH)) if len(candidate) <= MAP_CITIES else []
            lines.append(f"cities, from 0: {spaced(candidate)}")
        case "graph":
            lines = _colour_classes(candidate, width)
            lines += _faults("vertices in conflict", drawing.conflicts, most_faults)
        case _:
            lines = [f"values: {spaced(candidate)}"]
    return "\n".join(lines)


def spaced(values: NDArray[np.integer]) -> str:
    return " ".join(map(str, values.tolist()))


def _grid(columns: NDArray[np.integer], marks: NDArray[np.str_] | str) -> list[str]:
    n = len(columns)
    squares = np.full((n, n), ".")
    squares[np.arange(n), columns] = marks
    return [" ".join(row) for row in squares]


def _faults(name: str, groups: Iterable[Sequence[int]], most: int | None) -> list[str]:
    """A line that names the first `most` groups, or no line if there are none."""
    remaining = iter(groups)
    listed = [" and ".join(map(str, group)) for group in islice(remaining, most)]
    if next(remaining, None) is not None:
        listed.append("and more")
    return [f"{name}, from 0: {'; '.join(listed)}"] if listed else []


def _colour_classes(colouring: NDArray[np.integer], width: int) -> list[str]:
    order = np.argsort(colouring, kind="stable")
    colours, starts = np.unique(colouring[order], return_index=True)
    return [
        textwrap.fill(f"colour {colour}: {spaced(vertices)}", width, subsequent_indent="  ", break_long_words=False)
        for colour, vertices in zip(colours, np.split(order, starts[1:]), strict=True)
    ]


def _map(route: NDArray[np.floating], width: int) -> list[str]:
    """The route to scale, with an O for each city. A character is taken to be twice as tall as it is wide."""
    points = (route - (route[:, 0].min(), route[:, 1].max())) * (2, -1)
    extent = (points.max(axis=0) / (max(width - 1, 1), MAP_HEIGHT - 1)).max()
    cells = np.rint(points / (extent or 1)).astype(int)
    columns, rows = cells.max(axis=0) + 1
    canvas = np.full((rows, columns), " ")
    for start, end in pairwise(cells):
        x, y = np.rint(np.linspace(start, end, np.abs(end - start).max() + 1)).astype(int).T
        canvas[y, x] = "."
    canvas[cells[:, 1], cells[:, 0]] = "O"
    return ["".join(row).rstrip() for row in canvas]
