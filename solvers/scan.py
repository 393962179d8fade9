"""Finds a row's least attacked columns, 64 at a time, and draws among them without a branch."""

from typing import NamedTuple

import numpy as np

from .board import Board, attackers, move
from .draws import below
from .native import Cells, kernel
from .native.primitives import LANES, count_bits, least_sum, nth_bit, select, sums_equal
from .run import NO_LIMIT, Run


class Ties(NamedTuple):
    """A set of columns, in blocks of LANES."""

    blocks: int
    masks: Cells
    before: Cells
    """How many of the set lie in earlier blocks."""


def new_ties(n: int) -> Ties:
    blocks = -(-n // LANES)
    return Ties(blocks, np.zeros(blocks, np.int64), np.zeros(blocks, np.int64))


@kernel
def _lanes(board: Board, start: int, skipped: int) -> int:
    """The mask of the columns from `start` that are on the board and not `skipped`."""
    on_board = ~(-2 << min(board.n - 1 - start, LANES - 1))
    return on_board & ~(int((skipped & -LANES) == start) << (skipped & (LANES - 1)))


@kernel
def fewest_attacks(board: Board, ties: Ties, row: int, skipped: int) -> int:
    """The fewest attacks on any square of the row but the one in column `skipped`, which may be -1."""
    rising, falling = board.rising[row:], board.falling[board.n - row :]
    fewest = NO_LIMIT
    for block in range(ties.blocks):
        start = block * LANES
        lanes = _lanes(board, start, skipped)
        fewest = min(fewest, least_sum(board.columns[start:], rising[start:], falling[start:], lanes))
    return fewest


@kernel
def gather_ties(board: Board, ties: Ties, row: int, skipped: int, attacks: int) -> int:
    """Make `ties` the row's columns, other than `skipped`, with just so many attacks; return how many they are."""
    rising, falling = board.rising[row:], board.falling[board.n - row :]
    count = 0
    for block in range(ties.blocks):
        start = block * LANES
        mask = sums_equal(board.columns[start:], rising[start:], falling[start:], attacks)
        mask &= _lanes(board, start, skipped)
        ties.masks[block], ties.before[block] = mask, count
        count += count_bits(mask)
    return count


@kernel
def nth_tie(ties: Ties, k: int) -> int:
    """Column number k of the set, from the left; meaningless, but harmless, if it has too few."""
    block = 0
    for later in range(1, ties.blocks):
        block += ties.before[later] <= k
    return block * LANES + nth_bit(ties.masks[block], (k - ties.before[block]) & (LANES - 1))


@kernel
def reseat(run: Run, board: Board, ties: Ties, row: int, own_entries: int) -> int:
    """Lift a queen, put her on a least attacked column, and return what that adds to the cost.

    Her own column, if it is one of those, enters the draw `own_entries` times.
    """
    own, here = board.queens[row], attackers(board, row)
    fewest = min(here, fewest_attacks(board, ties, row, own))
    elsewhere = gather_ties(board, ties, row, own, fewest)
    drawn = below(run, elsewhere + select(here == fewest, own_entries, 0))
    move(board, row, select(drawn < elsewhere, nth_tie(ties, drawn), own))
    run.evaluations += board.n
    return fewest - here
