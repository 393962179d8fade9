"""What NumPy would do in one call, for the bare arrays of a kernel."""

from ..native import Cells, kernel


@kernel
def fill(cells: Cells, count: int, value: int) -> None:
    for index in range(count):
        cells[index] = value


@kernel
def enumerate_into(cells: Cells, count: int) -> None:
    for index in range(count):
        cells[index] = index


@kernel
def copy(source: Cells, destination: Cells, count: int) -> None:
    for index in range(count):
        destination[index] = source[index]


@kernel
def same(one: Cells, other: Cells, count: int) -> bool:
    differences = 0
    for index in range(count):  # with no early exit, this runs on vectors
        differences |= one[index] ^ other[index]
    return differences == 0


@kernel
def tally(counts: Cells, value: int, change: int) -> int:
    """Add 1 or -1 to the count of a value, and return what that adds to the number of values that are repeats."""
    before = counts[value]
    counts[value] = before + change
    return change * (min(before, before + change) > 0)
