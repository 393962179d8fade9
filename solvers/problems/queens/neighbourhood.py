"""Random proposals, each costed in constant time, for the solvers that try one neighbour at a time."""

from ...native import kernel
from ...operators.draws import below, other_than
from ...parameters import Parameter
from ...runtime.run import Run
from .board import Board, move, move_change, start_permuted, start_scattered, swap, swap_change

NEIGHBOURHOOD = Parameter(
    "neighbourhood", str, "move", "move one queen, or swap two rows of a permutation", choices=("move", "swap")
)
MOVE = 0


@kernel
def start(run: Run, board: Board, neighbourhood: int) -> int:
    return start_scattered(run, board) if neighbourhood == MOVE else start_permuted(run, board)


@kernel
def propose(run: Run, board: Board, neighbourhood: int) -> tuple[int, int, int]:
    """Count and return a proposal: a row, its new column or its partner, and what that would add to the cost."""
    run.iterations += 1
    run.evaluations += 1
    row = below(run, board.n)
    if neighbourhood == MOVE:
        column = other_than(run, board.n, board.queens[row])
        return row, column, move_change(board, row, column)
    partner = other_than(run, board.n, row)
    return row, partner, swap_change(board, row, partner)


@kernel
def accept(board: Board, neighbourhood: int, row: int, destination: int) -> None:
    if neighbourhood == MOVE:
        move(board, row, destination)
    else:
        swap(board, row, destination)
