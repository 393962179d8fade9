"""N-Queens as a problem: `candidate[row]` is the column of that row's queen."""

from ...contract import Instance, Integers, ProblemParams, Space
from ...native import Cells, kernel
from ...native.primitives import HALF_LANES, diagonal_pairs
from ...operators.draws import other_than
from ...operators.walk import LocalMoves, Walk
from ...runtime.run import Run
from ..built_in import BuiltInProblem, Checker, CostKernel
from .board import Board, clear, move, move_change, new_board, permutation_cost, place, swap, swap_change
from .checker import attacking_pairs

UNSOLVABLE = (2, 3)


@kernel
def cost_permuted(run: Run, board: Board, queens: Cells) -> int:
    return permutation_cost(board, queens)


@kernel
def cost_unmoving(run: Run, board: Board, queens: Cells) -> int:
    """For a candidate that makes no moves, such as a population's member, the board's counts need not be kept."""
    return diagonal_pairs(queens, board.n) if board.n <= HALF_LANES else permutation_cost(board, queens)


@kernel
def cost_scattered(run: Run, board: Board, queens: Cells) -> int:
    clear(board)
    cost = 0
    for row in range(board.n):
        cost += place(board, row, queens[row])
    return cost


@kernel
def other_column(run: Run, walk: Walk, row: int) -> int:
    return other_than(run, run.n, walk.data.queens[row])


@kernel
def after_move(run: Run, walk: Walk, cost: int, row: int, column: int) -> int:
    return cost + move_change(walk.data, row, column)


@kernel
def make_move(run: Run, walk: Walk, row: int, column: int) -> None:
    move(walk.data, row, column)


@kernel
def after_swap(run: Run, walk: Walk, cost: int, row: int, other: int) -> int:
    return cost + swap_change(walk.data, row, other)


@kernel
def make_swap(run: Run, walk: Walk, row: int, other: int) -> None:
    swap(walk.data, row, other)


class Queens(BuiltInProblem):
    name = "queens"
    source = "Place n queens on an n by n board so that no two attack each other"
    cost_name = "attacking pairs"
    picture = "board"
    version = ""
    parameters = ()
    local_moves = (
        LocalMoves("move", after_move, make_move, cost_scattered, other_column),
        LocalMoves("swap", after_swap, make_swap),
    )

    def space(self, n: int, params: ProblemParams) -> Space:
        return Integers(n, n)

    def objection(self, n: int, params: ProblemParams) -> str | None:
        if n < 1 or n in UNSOLVABLE:
            return f"no board of {n} queens is a solution; n must be 1, or 4 or more"
        return None

    def checker(self, n: int, params: ProblemParams) -> Checker:
        return attacking_pairs

    def cost_kernel(self, n: int, params: ProblemParams) -> CostKernel:
        return cost_permuted, new_board(n)


problem = Queens()


def is_queens(instance: Instance | None) -> bool:
    return instance is None or isinstance(instance.problem, Queens)
