"""Kernels that call a user's crossover, mutation or selection, each in the place of a built-in one.

Where a built-in operator is given its kind, these are given an `OperatorCallback`.
"""

from typing import Any, NamedTuple

import numpy as np

from ..native import Cells, kernel
from ..native.primitives import call_cost
from ..runtime.run import Run, interrupted, publish
from .cells import copy, fill
from .draws import exponential
from .gene_mutation import Mutator
from .selection import Selector

FAILED = -1.0
"""What a callback returns if the user's function raised, or returned something of the wrong form."""
GENERATOR_CELLS = 4
OPERATOR_FAILED = "a compiled operator raised an exception, or returned something of the wrong form"
"""What a kernel raises if any operator fails. The Python side of the callback puts the cause in its place."""


class OperatorCallback(NamedTuple):
    function: int
    """The address of `double call(int64_t *cells, int64_t length)`, which returns a member's index, 0 or FAILED."""
    cells: Cells
    """GENERATOR_CELLS addresses that make up the run's generator, and then the three arrays below."""
    child: Cells
    first: Cells
    second: Cells
    costs: Cells
    """For a selection: the same memory as `child`, as floats."""
    values: int
    permuted: bool
    seen: Cells
    """Scratch for checking a permutation."""
    work: int


def new_callback(function: int, length: int, values: int, permuted: bool, work: int) -> OperatorCallback:
    """`length` is that of the arrays which the operator is given."""
    cells = np.zeros(GENERATOR_CELLS + 3 * length, np.int64)
    child, first, second = cells[GENERATOR_CELLS:].reshape(3, length)
    seen = np.zeros(length, np.uint8)
    return OperatorCallback(function, cells, child, first, second, child.view(float), values, permuted, seen, work)


@kernel
def no_cuts(run: Run, callback: OperatorCallback) -> tuple[int, int]:
    return 0, 0


@kernel
def call_crossover(
    run: Run, callback: OperatorCallback, cuts: Any, first: Cells, second: Cells, child: Cells, marks: Cells
) -> None:
    copy(first, callback.first, run.n)
    copy(second, callback.second, run.n)
    _call(run, callback, run.n)
    _take_child(run, callback, child)


@kernel
def call_crossover_twice(
    run: Run, callback: OperatorCallback, parents: tuple[Cells, Cells], children: tuple[Cells, Cells], marks: Cells
) -> None:
    for child in range(2):
        call_crossover(run, callback, 0, parents[child], parents[1 - child], children[child], marks)


@kernel
def call_mutation(run: Run, callback: OperatorCallback, genes: Cells) -> None:
    copy(genes, callback.child, run.n)
    _call(run, callback, run.n)
    _take_child(run, callback, genes)


@kernel
def call_mutations(run: Run, callback: OperatorCallback, mutator: Mutator, genes: Cells, values: int) -> bool:
    """Mutate a number of times that has the Poisson distribution, and return whether that was at least once."""
    waited = first_wait = exponential(run)
    while waited < mutator.mutations and not interrupted(run, run.n):
        call_mutation(run, callback, genes)
        waited += exponential(run)
    return first_wait < mutator.mutations


@kernel
def call_selection(run: Run, callback: OperatorCallback, selector: Selector, costs: Cells) -> int:
    copy(costs, callback.costs, selector.ranks.size)
    return int(_call(run, callback, selector.ranks.size))


@kernel
def _call(run: Run, callback: OperatorCallback, length: int) -> float:
    run.work_left -= callback.work
    result = call_cost(callback.function, callback.cells, length)
    if result == FAILED:
        publish(run)
        raise ValueError(OPERATOR_FAILED)
    return result


@kernel
def _take_child(run: Run, callback: OperatorCallback, genes: Cells) -> None:
    """Kernels index by genes without checking them, so a child outside the space must go no further."""
    fill(callback.seen, run.n, 0)
    for position in range(run.n):
        value = callback.child[position]
        if not 0 <= value < callback.values or (callback.permuted and callback.seen[value]):
            publish(run)
            raise ValueError(OPERATOR_FAILED)
        if callback.permuted:
            callback.seen[value] = 1
        genes[position] = value
