"""A board as text, and which boards can be drawn at all."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Board = NDArray[np.integer]

STILLS = {".txt": None, ".png": 256, ".svg": 256}
MOVIES = {".gif": 128}
"""File types, and the largest board that each can show."""
GRID_IN_FILES = 256
"""The largest board that a text file shows as a grid."""
LINES_LISTED = 20


def cannot_write(path: Path, n: int, formats: Mapping[str, int | None]) -> str | None:
    """Why a board of this size cannot be written to this path, if it cannot."""
    suffix = path.suffix.lower()
    if suffix not in formats:
        return f"{path} has no ending that names a format; allowed: {', '.join(formats)}"
    if n > (formats[suffix] or n):
        return f"n = {n:,} is too large to draw; {suffix} allows n up to {formats[suffix]}, and .txt any n"
    return f"{path} is a folder" if path.is_dir() else None


def attacked_rows(board: Board) -> NDArray[np.bool_]:
    attacked = np.zeros(len(board), bool)
    for lines in _lines(board):
        attacked |= np.bincount(lines)[lines] > 1
    return attacked


def attacking_groups(board: Board) -> Iterator[list[int]]:
    """The rows of the queens on each column or diagonal that holds several; every pair in a group attacks."""
    for lines in _lines(board):
        groups = defaultdict(list)
        for row in np.flatnonzero(np.bincount(lines)[lines] > 1).tolist():
            groups[lines[row]].append(row)
        yield from groups.values()


def attacking_neighbours(board: Board) -> list[tuple[int, int]]:
    """Enough pairs of rows that lines drawn between them join every attacking pair."""
    return [pair for group in attacking_groups(board) for pair in pairwise(group)]


def _lines(board: Board) -> tuple[NDArray[np.int64], ...]:
    columns, rows = board.astype(np.int64), np.arange(len(board))
    return columns, columns + rows, columns - rows + len(board)


def board_text(board: Board, width: int, most_lines: int | None = LINES_LISTED) -> str:
    """A grid if it fits `width`, with X for an attacked queen; or else the column of each row's queen."""
    n, attacked = len(board), attacked_rows(board)
    if 2 * n - 1 <= width:
        squares = np.full((n, n), ".")
        squares[np.arange(n), board] = np.where(attacked, "X", "Q")
        lines = [" ".join(row) for row in squares]
    else:
        lines = ["columns: " + " ".join(map(str, board.tolist()))]
    if attacked.any():
        groups = attacking_groups(board)
        listed = "; ".join(" and ".join(map(str, group)) for group in islice(groups, most_lines))
        lines.append(f"attacking rows, from 0: {listed}{'; and more' if next(groups, None) else ''}")
    return "\n".join(lines)


def write_text(board: Board, path: Path) -> None:
    path.write_text(board_text(board, 2 * GRID_IN_FILES, None) + "\n")
