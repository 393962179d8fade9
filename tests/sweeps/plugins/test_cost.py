from array import array
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from queensweep.sweeps.plugins.cost import LARGEST_PACKED, judge_for

SIZES = [8, LARGEST_PACKED, LARGEST_PACKED + 1, 300]


class Individual(list):
    pass


def plain_cost(board):
    return sum(a == b or abs(a - b) == j - i for (i, a), (j, b) in combinations(enumerate(board), 2))


@given(st.integers(1, 80).flatmap(lambda n: st.lists(st.integers(0, n - 1), min_size=n, max_size=n)))
def test_cost_is_the_number_of_attacking_pairs(board):
    assert judge_for(len(board))(board)[0] == plain_cost(board)


@pytest.mark.parametrize("n", SIZES)
def test_every_queen_on_one_line(n):
    for board in ([0] * n, [n - 1] * n, range(n), range(n - 1, -1, -1)):
        assert judge_for(n)(board)[0] == n * (n - 1) // 2


@pytest.mark.parametrize("n", SIZES)
def test_every_form_of_a_board_is_the_same_board(n):
    board = np.random.default_rng(n).integers(n, size=n)
    cells = board.tolist()
    forms = [cells, tuple(cells), Individual(cells), list(board), array("h", cells), np.repeat(board, 2)[::2]]
    for form in [*forms, *(board.astype(kind) for kind in (np.int16, np.uint64, ">i4", object))]:
        cost, columns = judge_for(n)(form)
        assert (cost, type(cost), list(columns)) == (plain_cost(cells), int, cells)


@pytest.mark.parametrize("n", SIZES)
@pytest.mark.parametrize(
    ("make", "kind", "message"),
    [
        (lambda n: [0] * (n - 1), ValueError, r"has length \d+, but n is"),
        (lambda n: np.zeros(n + 1, int), ValueError, r"has length \d+, but n is"),
        (lambda n: [], ValueError, "has length 0"),
        (lambda n: list(range(1, n + 1)), ValueError, "out of range: columns run from 0"),
        (lambda n: [0, -1] + [0] * (n - 2), ValueError, r"board\[1\] is -1, out of range"),
        (lambda n: np.arange(n) - 1, ValueError, r"board\[0\] is -1, out of range"),
        (lambda n: [2**70] * n, ValueError, "out of range"),
        (lambda n: [1.0] * n, TypeError, r"board\[0\] is 1.0, of type float"),
        (lambda n: np.zeros(n), TypeError, "of type float"),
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
