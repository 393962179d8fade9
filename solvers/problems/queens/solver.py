"""`CompiledSolver`: a kernel as a solver of N-Queens, which works on one board unless it says otherwise."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...contract import Instance
from ...parameters import Value
from ...runtime.compiled import KernelSolver, Params
from .board import Board, new_board
from .definition import is_queens
from .definition import problem as queens


def one_board(n: int, params: Params) -> Any:
    return new_board(n)


def final_board(buffers: Any) -> NDArray[np.integer] | None:
    """The queens of buffers that are a Board, or that have one as `board`."""
    board = getattr(buffers, "board", buffers)
    return board.queens[np.newaxis] if isinstance(board, Board) else None


@dataclass(frozen=True, kw_only=True)
class CompiledSolver(KernelSolver):
    allocate: Callable[[Any, Params], Any] = one_board
    boards: Callable[[Any], NDArray[np.integer] | None] = final_board

    def objection(self, instance: Instance | None, params: Mapping[str, Value]) -> str | None:
        return None if is_queens(instance) else f"{self.name} takes queens alone"

    def _check(self, n: int, params: Mapping[str, Value], instance: Instance | None) -> None:
        """Kernels check no index, so they are never given what they cannot run."""
        refusal = instance.problem.objection(n, instance.params) if instance else queens.objection(n, {})
        if refusal := refusal or self.objection(instance, params):
            raise ValueError(refusal)
