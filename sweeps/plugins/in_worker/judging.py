"""Checking and costing one candidate of any problem, as `search.cost` does."""

from array import array
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....solvers.contract import PERMUTATIONS, Instance, Problem, Space
from ....solvers.problems.candidates import as_list, whole_values
from ....solvers.problems.queens.scoring import Columns, judge_for
from ....solvers.problems.user_cost import ALTERED, as_cost
from ...planning.blocks import QUEENS

Judge = Callable[[Any], tuple[float, Columns]]
"""From a candidate to its cost and a copy of its values. What is outside the space raises an error that says why."""


def judge_of(instance: Instance) -> Judge:
    if instance.problem.name == QUEENS:
        return judge_for(instance.n)
    problem = instance.built
    holds = _quick_test(problem.space)

    def judge(candidate: Any) -> tuple[float, Columns]:
        values = _as_integers(candidate)
        if values.shape != (problem.space.n,) or not holds(values):
            values = _read_slowly(candidate, problem.space)
        return checked_cost(problem, values), array("q", values.tobytes())

    return judge


def checked_cost(problem: Problem, candidate: NDArray[np.int64]) -> float:
    """The cost as a plain number. Raises if it is no finite number, or if the cost function alters the candidate."""
    before = candidate.tobytes()
    cost = problem.cost(candidate)
    if candidate.tobytes() != before:
        raise ValueError(ALTERED)
    return as_cost(cost)


def _as_integers(candidate: Any) -> NDArray[np.int64]:
    """A copy of the candidate, or an empty array if it is not plainly made of integers."""
    if isinstance(candidate, np.ndarray) and candidate.dtype.kind in "biu":
        return np.array(candidate, np.int64)
    try:
        return np.frombuffer(array("q", as_list(candidate)), np.int64)
    except (TypeError, OverflowError):
        return np.zeros(0, np.int64)


def _quick_test(space: Space) -> Callable[[NDArray[np.int64]], bool]:
    """`space.holds` for one candidate of the right length, in a fraction of the time."""
    in_order = np.arange(space.n, dtype=np.int64).tobytes()

    def is_permutation(values: NDArray[np.int64]) -> bool:
        return np.sort(values).tobytes() == in_order

    def is_in_range(values: NDArray[np.int64]) -> bool:
        return values.item(values.argmin()) >= 0 and values.item(values.argmax()) < space.k

    return is_permutation if space.kind == PERMUTATIONS else is_in_range


def _read_slowly(candidate: Any, space: Space) -> NDArray[np.int64]:
    """Accepts whole-valued floats, and names the fault in anything else."""
    values = whole_values(as_list(candidate), space.n, space.k)
    value, times = Counter(values).most_common(1)[0]
    if space.kind == PERMUTATIONS and times > 1:
        raise ValueError(f"the candidate holds {value} more than once, but this problem takes permutations")
    return np.array(values, np.int64)
