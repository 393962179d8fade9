import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from solver_tools import attacking_pairs

from queensweep.solvers import cost, fitness


@pytest.mark.parametrize(
    ("board", "expected"),
    [
        ([3, 0, 4, 7, 1, 6, 2, 5], 0),
        ([5, 2, 0, 1, 4, 7, 3, 6], 1),
        ([4, 6, 0, 2, 7, 5, 3, 1], 0),
        ([3, 6, 8, 5, 1, 4, 0, 7, 9, 2], 0),
        ([2, 6, 9, 3, 5, 0, 4, 1, 7, 8], 1),
        ([4] * 8, 28),
        (range(8), 28),
        (np.arange(250, dtype=np.uint8), 31_125),
    ],
)
def test_known_boards(board, expected):
    assert cost(board) == expected


@given(st.integers(1, 20).flatmap(lambda n: st.lists(st.integers(0, n - 1), min_size=n, max_size=n)))
def test_cost_counts_attacking_pairs(board):
    assert cost(board) == attacking_pairs(board)


@pytest.mark.parametrize("board", [[], [1], [-1, 0], [0.0, 1.0], [[0]], "01"])
def test_what_is_not_a_board_is_refused(board):
    with pytest.raises(ValueError, match="a board is"):
        cost(board)


def test_fitness_is_the_articles():
    assert [fitness(pairs) for pairs in (0, 1, 2, 5)] == [2, 0.5, 0.25, 0.1]
