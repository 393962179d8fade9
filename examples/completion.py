"""N-Queens completion: some queens are placed already, and a solution must keep them.

queensweep run --problem examples/completion.py:completion --solver annealing,steepest --n 16 \
    --set placed=0.25,0.5 --set instance=0..9 --max-evaluations 1e5
"""

from typing import Annotated

import numba
import numpy as np

from queensweep.solvers import Permutation, Problem


def completion(n, placed: Annotated[float, (0, 1), "the share of queens that are given"] = 0.25, instance: int = 0):
    """A board costs its attacking pairs, and 1 for each given queen that it lacks."""
    if n < 4:
        raise ValueError("there is no board to complete below n = 4")
    rng = np.random.default_rng((instance, n))
    hidden = random_solution(n, rng)  # the given queens come from a solution, so every instance can be solved
    rows = rng.permutation(n)[: int(placed * n)]
    columns = hidden[rows]

    @numba.njit
    def cost(board):
        return attacking_pairs(board) + np.sum(board[rows] != columns)

    return Problem(Permutation(n), cost)


@numba.njit
def attacking_pairs(board):
    """In a permutation no two queens share a column, so only the diagonals count."""
    n, pairs = len(board), 0
    down, up = np.zeros(2 * n, np.int64), np.zeros(2 * n, np.int64)
    for row, column in enumerate(board):
        pairs += down[row - column + n] + up[row + column]
        down[row - column + n] += 1
        up[row + column] += 1
    return pairs


def random_solution(n, rng):
    """Swap rows unless that adds attacks, and start again whenever that takes too long."""
    while True:
        board = rng.permutation(n)
        pairs = attacking_pairs(board)
        for a, b in rng.integers(n, size=(200 * n, 2)):
            if pairs == 0:
                return board
            trial = board.copy()
            trial[a], trial[b] = board[b], board[a]
            if (trial_pairs := attacking_pairs(trial)) <= pairs:
                board, pairs = trial, trial_pairs
