"""Sizes at which a block of lanes or a width of integer ends, and the largest."""

import numpy as np
import pytest
from solver_tools import CLIMBERS, GAS, outcomes, run

from queensweep import solvers
from queensweep.solvers import native
from queensweep.solvers import toolkit as tk
from queensweep.solvers.contract import SOLVED
from queensweep.solvers.problems.queens import board as board_module
from queensweep.solvers.problems.queens.scan import fewest_attacks, gather_ties, new_ties

SIZES = (4, 31, 32, 33, 63, 64, 65, 127, 128, 129, 253, 254, 255, 256, 257)
WIDE = (32_768, 65_533, 65_534, 65_537)
# Each width is another compilation, and the other solvers handle a board's cells only as one of these does.
SOLVERS = ("steady-ga", "generational-ga", "row-climb", "steepest", "min-conflicts", "swap-search", "annealing")


@pytest.mark.parametrize("name", SOLVERS)
def test_costs_stay_true_at_every_boundary(name):
    settings = {"max_restarts": 0} if name in CLIMBERS else {"population": 6} if name in GAS else {}
    settings |= {"temperature": 0.0, "min_temperature": 0.0} if name == "annealing" else {}
    for n in SIZES + WIDE:
        quadratic = name in ("row-climb", "steepest") and n in WIDE
        budget = 1 if quadratic else 30
        batch = run(name, n, 1, max_iterations=budget, **settings)
        assert batch.best_cost[0] == solvers.cost(batch.boards[0]), n


@pytest.mark.parametrize("name", SOLVERS)
def test_results_do_not_depend_on_the_width_of_integers(name, monkeypatch):
    def results():
        batch = run(name, 70, 5, traced=5, max_iterations=40)
        return batch.boards.dtype, (outcomes(batch).tolist(), batch.traces.tolist(), batch.boards.tolist())

    dtype, expected = results()
    assert dtype == np.uint8
    for wider in (np.uint16, np.uint32):
        monkeypatch.setattr(board_module, "narrowest", lambda n, wider=wider: wider)
        assert results() == (wider, expected)


@tk.kernel
def place_all(board, queens):
    tk.clear(board)
    cost = 0
    for row in range(board.n):
        cost += tk.place(board, row, queens[row])
    return cost


@pytest.mark.parametrize("n", [252, 253, 254, 255, 256, 65_533, 65_534, 65_536, 70_000])
def test_the_worst_boards_overflow_nothing(n):
    board, ties, pairs = tk.new_board(n), new_ties(n), n * (n - 1) // 2
    for queens in (np.arange(n), np.arange(n)[::-1].copy()):
        assert native.call(tk.permutation_cost, board, queens) == pairs == solvers.cost(queens)
    assert native.call(place_all, board, np.zeros(n, np.int64)) == pairs
    assert native.call(tk.attackers, board, 0) == n - 1
    assert native.call(fewest_attacks, board, ties, 0) == 1
    assert native.call(gather_ties, board, ties, 0, 1) == n - 1


@pytest.mark.parametrize("name", ["min-conflicts", "swap-search"])
def test_a_million_queens(name):
    batch = run(name, 10**6, 1)
    assert batch.status[0] == SOLVED
    columns, rows = batch.solutions[0], np.arange(10**6)
    assert np.array_equal(np.sort(columns), rows)
    assert all(np.all(np.diff(np.sort(lines))) for lines in (columns + rows, columns - rows))
