"""The record that makes a solver of a kernel."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..contract import Batch, BatchResult, Traits, new_live
from ..parameters import Budget, Parameter, PerQueen, Value
from ..problems.queens.board import Board, new_board
from .run import Run

Params = Any
"""A named tuple of a solver's parameters, as numbers: a choice is its position, and `none` is beyond any limit."""


def one_board(n: int, params: Params) -> Any:
    return new_board(n)


def the_board(buffers: Any) -> NDArray[np.integer] | None:
    board = getattr(buffers, "board", buffers)
    return board.queens[np.newaxis] if isinstance(board, Board) else None


@dataclass(frozen=True, kw_only=True)
class CompiledSolver:
    name: str
    search: Callable[[Run, Params, Any], None]
    """A kernel that does one run: `search(run, params, buffers)`."""
    version: str = "1"
    source: str = ""
    iteration: str = "one step"
    parameters: tuple[Parameter, ...] = ()
    default_budget: Mapping[str, int | PerQueen] = field(default_factory=lambda: {"max_iterations": 1_000_000})
    allocate: Callable[[int, Params], Any] = one_board
    """Makes a batch's buffers: arrays and numbers in named tuples. Each run finds them as the last one left them."""
    boards: Callable[[Any], NDArray[np.integer] | None] = the_board
    """Reads the final state from the buffers. By default they are a Board, or have one as `board`."""
    metrics: tuple[str, ...] = ()

    def traits(self, n: int, params: Mapping[str, Value], budget: Budget) -> Traits:
        return Traits(compiled=True, most_evaluations=budget.max_evaluations)

    def prepare(self, n: int, params: Mapping[str, Value]) -> None:
        from . import launch

        launch.prepare(self, Batch(n, params, Budget(), np.zeros(0, np.int64)))

    def run(self, batch: Batch, live: NDArray[np.int64] | None = None) -> BatchResult:
        from . import launch

        return launch.run(self, batch, new_live() if live is None else live)
