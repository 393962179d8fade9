import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from queensweep.analysis.text import boards


@given(st.integers(1, 9).flatmap(lambda n: st.lists(st.integers(0, n - 1), min_size=n, max_size=n)))
def test_groups_hold_exactly_the_attacking_pairs(board):
    rows = range(len(board))
    expected = [(i, j) for i, j in itertools.combinations(rows, 2) if abs(board[i] - board[j]) in (0, j - i)]
    groups = boards.attacking_groups(np.array(board))
    assert sorted(pair for group in groups for pair in itertools.combinations(group, 2)) == expected
