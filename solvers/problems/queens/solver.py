"""`CompiledSolver`: a kernel as a solver of N-Queens, which works on one board unless it says otherwise."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...parameters import Value
from ...runtime.compiled import KernelSolver, Params
from ...runtime.launch import BoundSearch
from .board import Board, new_board


def one_board(n: int, params: Params) -> Any:
    return new_board(n)


def final_board(buffers: Any) -> NDArray[np.integer] | None:
    """The queens of buffers that are a Board, or that have one as `board`."""
    board = getattr(buffers, "board", buffers)
    return board.queens[np.newaxis] if isinstance(board, Board) else None


@dataclass(frozen=True, kw_only=True)
class CompiledSolver(KernelSolver):
    allocate: Callable[[int, Params], Any] = one_board
    boards: Callable[[Any], NDArray[np.integer] | None] = final_board

    def _bind(self, n: int, params: Mapping[str, Value]) -> BoundSearch:
        if n < 1 or n in (2, 3):
            raise ValueError(f"no board of {n} queens is a solution; n must be 1, or 4 or more")
        return super()._bind(n, params)
