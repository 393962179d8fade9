from array import array

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from solver_tools import attacking_pairs

from queensweep.solvers import cost, fitness
from queensweep.solvers.problems.queens.scoring import LARGEST_PACKED, judge_for

SIZES = [8, LARGEST_PACKED, LARGEST_PACKED + 1, 300]


class Individual(list):
    pass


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


@given(st.integers(1, 80).flatmap(lambda n: st.lists(st.integers(0, n - 1), min_size=n, max_size=n)))
def test_cost_counts_attacking_pairs(board):
    assert cost(board) == attacking_pairs(board)


@pytest.mark.parametrize("board", [[], [1], [-1, 0], [0.5, 1.0], [[0]], "01"])
def test_what_is_not_a_board_is_refused(board):
    with pytest.raises(ValueError, match=r"board|candidate\[0\]"):
        cost(board)


def test_fitness_is_the_articles():
    assert [fitness(pairs) for pairs in (0, 1, 2, 5)] == [2, 0.5, 0.25, 0.1]


@pytest.mark.parametrize("n", SIZES)
def test_every_queen_on_one_line(n):
    for board in ([0] * n, [n - 1] * n, range(n), range(n - 1, -1, -1)):
        assert judge_for(n)(board)[0] == n * (n - 1) // 2


@pytest.mark.parametrize("n", SIZES)
def test_every_form_of_a_board_is_the_same_board(n):
    board = np.random.default_rng(n).integers(n, size=n)
    cells = board.tolist()
    forms = [cells, tuple(cells), Individual(cells), list(board), array("h", cells), np.repeat(board, 2)[::2]]
    for form in [*forms, *(board.astype(kind) for kind in (np.int16, np.uint64, ">i4", object, float, np.float32))]:
        pairs, columns = judge_for(n)(form)
        assert (pairs, type(pairs), list(columns)) == (attacking_pairs(cells), int, cells)


@pytest.mark.parametrize("n", SIZES)
@pytest.mark.parametrize(
    ("make", "kind", "message"),
    [
        (lambda n: [0] * (n - 1), ValueError, r"has length \d+, but n is"),
        (lambda n: np.zeros(n + 1, int), ValueError, r"has length \d+, but n is"),
        (lambda n: [], ValueError, "has length 0"),
        (lambda n: list(range(1, n + 1)), ValueError, "out of range: values run from 0"),
        (lambda n: [0, -1] + [0] * (n - 2), ValueError, r"candidate\[1\] is -1, out of range"),
        (lambda n: np.arange(n) - 1, ValueError, r"candidate\[0\] is -1, out of range"),
        (lambda n: [2**70] * n, ValueError, "out of range"),
        (lambda n: [1.5] * n, ValueError, r"candidate\[0\] is 1.5, which is not a whole"),
        (lambda n: np.full(n, np.nan), ValueError, "is nan, out of range"),
        (lambda n: np.eye(n, dtype=int), TypeError, "of type list"),
        (lambda n: "0" * n, TypeError, "of type str"),
        (lambda n: set(range(n)), TypeError, "not of type set"),
        (lambda n: dict.fromkeys(range(n), 0), TypeError, "not of type dict"),
        (lambda n: None, TypeError, "not of type NoneType"),
        (lambda n: n, TypeError, "not of type int"),
        (np.array, TypeError, "not of type ndarray"),
    ],
)
def test_a_wrong_board_is_refused_by_its_cause(n, make, kind, message):
    with pytest.raises(kind, match=message):
        judge_for(n)(make(n))
