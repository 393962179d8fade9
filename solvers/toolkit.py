"""All that a compiled solver of one's own needs. docs/solvers.md shows how it is used."""

from .native import Cells, kernel
from .operators.draws import below, other_than, permute, shuffle, uniform
from .operators.walk import Walk, accept, propose, start
from .parameters import Parameter, PerQueen
from .problems.general import NEIGHBOURHOOD, GeneralSolver
from .problems.landscape import Landscape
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
    "MAX_RESTARTS", "NEIGHBOURHOOD", "NO_LIMIT", "Board", "Cells", "CompiledSolver", "GeneralSolver", "Landscape",
    "Parameter", "Params", "PerQueen", "Run", "Walk", "accept", "attackers", "attacks", "below", "clear", "interrupted",
    "kernel", "move", "move_change", "new_board", "note", "other_than", "permutation_cost", "permute", "place",
    "propose", "record", "restart", "running", "shuffle", "start", "start_permuted", "start_scattered", "swap",
    "swap_change", "uniform",
]  # fmt: skip
