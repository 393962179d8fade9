"""Whether boards are solutions. It shares nothing with the solvers, so that a fault in them cannot hide itself."""

import numpy as np
from numpy.typing import NDArray


def are_solutions(boards: NDArray[np.integer], n: int) -> NDArray[np.bool_]:
    """For each row of `boards`: are its n queens on n different columns, rising diagonals and falling diagonals?"""
    if boards.shape[1] != n:
        return np.zeros(len(boards), bool)
    columns, rows = boards.astype(np.int32), np.arange(n, dtype=np.int32)
    wrong = (boards < 0) | (boards >= n)
    for lines in (columns + rows, columns - rows, columns):
        lines.sort(axis=1)
        wrong[:, 1:] |= lines[:, 1:] == lines[:, :-1]
    right = np.ones(len(boards), bool)
    right[np.flatnonzero(wrong) // n] = False
    return right
