import itertools

import numpy as np
import pytest

from queensweep.solvers.problems.queens.checker import _by_sorting, are_solutions


@pytest.mark.parametrize(("n", "count"), [(1, 1), (2, 0), (3, 0), (4, 2), (5, 10), (6, 4)])
@pytest.mark.parametrize("check", [are_solutions, _by_sorting])
def test_it_finds_the_known_number_of_solutions_among_all_boards(n, count, check):
    assert check(np.array(list(itertools.product(range(-1, n + 1), repeat=n))), n).sum() == count


@pytest.mark.parametrize("n", [10, 22, 28, 34, 64, 130, 256, 40_000])
def test_large_boards_in_the_narrowest_integers(n):
    board = np.concatenate([np.arange(1, n, 2), np.arange(0, n, 2)])  # a solution unless n % 6 is 2 or 3
    clashing = np.sort(board)
    boards = np.array([board, clashing, board[::-1]], np.min_scalar_type(n - 1))
    assert are_solutions(boards, n).tolist() == [True, False, True]
    assert not are_solutions(boards[:, 1:], n).any()
