"""Finds a row's least attacked columns, 64 at a time, and draws among them without a branch.

The row's queen stays on the board during a scan. That changes no other square of her row, but her own square shows
three attacks too many, since she is counted on its column and both diagonals.
"""

from typing import NamedTuple

import numpy as np

from ...native import Cells, kernel
from ...native.primitives import LANES, count_bits, least_sum, nth_bit, select, sums_equal
from ...operators.draws import below
from ...runtime.run import Run
from .board import Board, attackers, move


class Ties(NamedTuple):
    """A set of columns, in blocks of LANES."""

    last: int
    """The number of the last block, the only one that may overhang the board."""
    last_lanes: int
    """How many of its lanes are on the board."""
    masks: Cells
    """For each block, a bit for each of its columns that is in the set."""
    before: Cells
    """For each block, how many of the set lie in earlier blocks."""


def new_ties(n: int) -> Ties:
    last, lane = divmod(n - 1, LANES)
    return Ties(last, lane + 1, *np.zeros((2, last + 1), np.int64))


@kernel
def _lines(board: Board, row: int, block: int) -> tuple[Cells, Cells, Cells]:
    start = block * LANES
    return board.columns[start:], board.rising[row + start :], board.falling[board.n - row + start :]


@kernel
def fewest_attacks(board: Board, ties: Ties, row: int) -> int:
    columns, rising, falling = _lines(board, row, ties.last)
    fewest = least_sum(columns, rising, falling, ties.last_lanes)
    for block in range(ties.last):
        columns, rising, falling = _lines(board, row, block)
        fewest = min(fewest, least_sum(columns, rising, falling, LANES))
    return fewest


@kernel
def gather_ties(board: Board, ties: Ties, row: int, attacks: int) -> int:
    """Make `ties` the row's columns that have exactly this many attacks, and return how many they are."""
    columns, rising, falling = _lines(board, row, ties.last)
    last_mask = sums_equal(columns, rising, falling, ties.last_lanes, attacks)
    if ties.last == 0:
        ties.masks[0] = last_mask
        return count_bits(last_mask)
    count = 0
    for block in range(ties.last):
        columns, rising, falling = _lines(board, row, block)
        mask = sums_equal(columns, rising, falling, LANES, attacks)
        ties.masks[block], ties.before[block] = mask, count
        count += count_bits(mask)
    ties.before[ties.last], ties.masks[ties.last] = count, last_mask
    return count + count_bits(last_mask)


@kernel
def nth_tie(ties: Ties, k: int) -> int:
    """Column number k of the set, from the left. If the set has too few, the result is arbitrary."""
    if ties.last == 0:
        return nth_bit(ties.masks[0], k & (LANES - 1))
    block = 0
    for earlier in range(ties.last):
        block += ties.before[earlier + 1] <= k
    return block * LANES + nth_bit(ties.masks[block], (k - ties.before[block]) & (LANES - 1))


@kernel
def reseat(run: Run, board: Board, ties: Ties, row: int, own_entries: int) -> int:
    """Lift a queen, put her on a least attacked column, and return what that adds to the cost.

    Her own column, if it is one of those, enters the draw `own_entries` times.
    """
    own, here = board.queens[row], attackers(board, row)
    fewest = min(here, fewest_attacks(board, ties, row))
    elsewhere = gather_ties(board, ties, row, fewest)
    drawn = below(run, elsewhere + select(here == fewest, own_entries, 0))
    move(board, row, select(drawn < elsewhere, nth_tie(ties, drawn), own))
    run.evaluations += board.n
    return fewest - here
