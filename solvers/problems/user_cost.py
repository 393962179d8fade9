"""Lets a kernel call a user's cost function. It is one C function pointer, so a new cost needs no new kernel."""

import ctypes
import math
import sys
from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from ..native import Cells, kernel
from ..native.primitives import call_cost, cells_at
from ..operators.cells import copy, same
from ..runtime.run import WORK_PER_POLL, Run, publish

COMPILED_CALLS_PER_POLL = 16
"""Nothing says how long a user's cost takes, so the clock is read after this many calls, or after each in Python."""
ALTERED = "the cost function altered the candidate that it was given; let it work on a copy"
_USUAL_TYPES = frozenset((float, int, np.float64, np.int64))


class Callback(NamedTuple):
    function: int
    """The address of `double cost(int64_t *candidate, int64_t n)`, which returns NaN if it fails."""
    argument: Cells
    """One cell: the address of the array to pass."""


@kernel
def call_back(run: Run, callback: Callback, genes: Cells) -> float:
    argument = cells_at(callback.argument[0], np.int64)
    copy(genes, argument, run.n)
    cost = call_cost(callback.function, argument, run.n)
    if not abs(cost) < math.inf:
        publish(run)
        raise FloatingPointError
    if not same(genes, argument, run.n):
        publish(run)
        raise ValueError(ALTERED)
    return cost


class UserCost:
    """A cost function, ready to be called from one batch's kernel. It must live as long as that kernel runs."""

    def __init__(self, cost: Callable[..., Any], n: int) -> None:
        self._cost, self._n = cost, n
        self._error: BaseException | None = None
        self._address = np.zeros(1, np.int64)
        self._argument = self._kept = self._new_argument()
        compiled = _compile(cost)
        # The Python function has no use for the two arguments, and converting them would take time.
        self._function = compiled or ctypes.CFUNCTYPE(ctypes.c_double)(self._call)
        self.callback = Callback(ctypes.cast(self._function, ctypes.c_void_p).value or 0, self._address)
        self.work = WORK_PER_POLL // COMPILED_CALLS_PER_POLL if compiled else WORK_PER_POLL

    def explain(self, raised: BaseException) -> BaseException:
        """The cause behind an exception that a kernel raised."""
        if not isinstance(raised, FloatingPointError):
            return raised
        if self._error is None:  # compiled code cannot pass an exception on, so the same call is made from Python
            self._call()
        return self._error or ValueError("the cost function failed on a candidate, but not when given it again")

    def _new_argument(self) -> np.ndarray:
        argument = np.zeros(self._n, np.int64)
        self._address[0] = argument.ctypes.data
        return argument

    def _call(self) -> float:
        argument = self._argument
        holders = sys.getrefcount(argument)
        try:
            cost = float(_finite_number(self._cost(argument)))
        except BaseException as error:  # nothing can be raised through the kernel
            self._error = error
            return math.nan
        if sys.getrefcount(argument) > holders:
            # The function has kept the array, which must therefore never be written again. The kernel still reads it.
            self._kept, self._argument = argument, self._new_argument()
        return cost


def as_cost(returned: Any) -> float:
    """What a cost function returned, as a plain int or float. Raises if it is no finite number."""
    cost = _finite_number(returned)
    return int(cost) if isinstance(cost, (int, np.integer)) else float(cost)


def _finite_number(returned: Any) -> Any:
    cost = returned
    if type(cost) not in _USUAL_TYPES:
        cost = cost.item() if getattr(cost, "shape", None) == () else cost
        if not isinstance(cost, Real | Decimal):
            kind = type(returned).__name__
            raise TypeError(f"the cost function returned {returned!r:.60}, of type {kind}, which is no number")
    if not math.isfinite(cost):
        raise ValueError(f"the cost function returned {cost}, but a cost must be a finite number")
    return cost


def is_jitted(function: object) -> bool:
    """Whether it is under `numba.njit`. Asking Numba would mean importing it."""
    return type(function).__name__ == "CPUDispatcher"


@lru_cache(maxsize=16)
def _compile_once(cost: Any) -> Any:
    import numba
    from numba.np.numpy_support import carray

    def call(candidate: Any, n: int) -> float:
        try:
            return cost(carray(candidate, n))
        except Exception:
            return math.nan

    try:
        compiled: Any = numba.cfunc(numba.float64(numba.types.CPointer(numba.int64), numba.int64))(call)
    except numba.NumbaError:  # called from Python, the function will show what is wrong with it
        return None
    compiled.ctypes.owner = compiled
    return compiled.ctypes


def _compile(cost: Callable[..., Any]) -> Any:
    """A C function that calls a `numba.njit` cost, or None for any other cost."""
    return _compile_once(cost) if is_jitted(cost) else None
