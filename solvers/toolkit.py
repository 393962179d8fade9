"""All that a compiled solver of one's own needs. docs/solvers.md shows how it is used."""

from .native import Cells, kernel
from .operators.draws import below, other_than, permute, shuffle, uniform
from .parameters import Parameter, PerQueen
from .problems.queens.board import (
    Board,
    attackers,
    attacks,
    clear,
    move,
    move_change,
    new_board,
    permutation_cost,
    place,
    start_permuted,
    start_scattered,
    swap,
    swap_change,
)
from .problems.queens.solver import CompiledSolver
from .runtime.compiled import Params
from .runtime.run import NO_LIMIT, Run, interrupted, note, record, restart, running
from .runtime.spending import MAX_RESTARTS

__all__ = [
    "MAX_RESTARTS", "NO_LIMIT", "Board", "Cells", "CompiledSolver", "Parameter", "Params", "PerQueen", "Run",
    "attackers", "attacks", "below", "clear", "interrupted", "kernel", "move", "move_change", "new_board", "note",
    "other_than", "permutation_cost", "permute", "place", "record", "restart", "running", "shuffle",
    "start_permuted", "start_scattered", "swap", "swap_change", "uniform",
]  # fmt: skip
