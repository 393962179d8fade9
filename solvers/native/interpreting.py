"""Runs a kernel as plain Python, with every index checked. Machine code checks none.

Compiling a checked copy would take seconds. Interpreting starts at once, and gives a real traceback.
"""

import ctypes
import sys
import traceback
from collections.abc import Callable
from types import FrameType, FunctionType
from typing import Any

import numpy as np

from .digest import is_kernel


class CannotInterpretError(Exception):
    """Interpretation ended with no verdict: it used up its lines, or met something that Python does differently."""


class CheckedCells:
    """`Cells` that raise IndexError where machine code would touch memory outside the array."""

    def __init__(self, array: np.ndarray) -> None:
        self.array, self.size, self.dtype = array, len(array), array.dtype

    def __getitem__(self, index: Any) -> Any:
        if type(index) is slice:
            if index.start is not None and index.start < 0:
                raise IndexError(f"a slice cannot start at {index.start}")
            return CheckedCells(self.array[index.start :])
        if not 0 <= index < self.size:
            raise self._outside(index)
        return self.array.item(index)

    def __setitem__(self, index: Any, value: Any) -> None:
        if not 0 <= index < self.size:
            raise self._outside(index)
        try:
            self.array[index] = value
        except OverflowError:  # machine code keeps the bits that fit
            self.array[index] = np.int64(ctypes.c_int64(value).value).astype(self.dtype)

    def _outside(self, index: Any) -> IndexError:
        return IndexError(f"index {index} is outside an array of length {self.size}")


class Interpreter:
    """Calls kernels until, between them, they have executed `lines` lines. A count ends alike on every machine."""

    def __init__(self, lines: int) -> None:
        self._lines_left = lines
        self._copies: dict[FunctionType, FunctionType] = {}

    def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        """The kernel's result. Raises IndexError for an index outside an array, and otherwise CannotInterpretError."""
        checked, earlier_tracer = self._convert(arguments), sys.gettrace()
        try:
            with np.errstate(all="ignore"):
                sys.settrace(self._enter)
                return function(*checked)
        except Exception as error:
            if isinstance(error, IndexError) and not _overflowed(error):
                raise
            raise CannotInterpretError from error
        finally:
            sys.settrace(earlier_tracer)

    def _enter(self, frame: FrameType, event: str, argument: object) -> Any:
        return None if frame.f_globals is globals() else self._count_line

    def _count_line(self, frame: FrameType, event: str, argument: object) -> Any:
        self._lines_left -= 1
        if self._lines_left < 0:
            raise CannotInterpretError
        return self._count_line

    def _convert(self, value: Any) -> Any:
        """An argument as a kernel would see it."""
        if isinstance(value, tuple):
            return tuple.__new__(type(value), map(self._convert, value))
        if isinstance(value, np.ndarray):
            return CheckedCells(value.reshape(-1).view(np.int64) if value.dtype == np.uint64 else value.reshape(-1))
        if isinstance(value, np.generic):
            return value.item()
        return self._without_numba(value) if is_kernel(value) else value

    def _without_numba(self, function: Any) -> FunctionType:
        """A copy of a kernel that calls the Python originals of the `numba.njit` functions in its module."""
        function = getattr(function, "py_func", function)
        if function not in self._copies:
            names = dict(function.__globals__)
            copy = FunctionType(function.__code__, names, None, function.__defaults__, function.__closure__)
            copy.__kwdefaults__ = function.__kwdefaults__
            self._copies[function] = copy
            for name, value in function.__globals__.items():
                if is_kernel(value) or type(value).__name__ == "CPUDispatcher":
                    names[name] = self._without_numba(value)
        return self._copies[function]


def _overflowed(error: Exception) -> bool:
    """Whether some variable has outgrown 64 bits. Machine code would have wrapped it, and found another index."""
    values = [value for frame, _ in traceback.walk_tb(error.__traceback__) for value in frame.f_locals.values()]
    return any(isinstance(value, int) and not -(2**63) <= value < 2**63 for value in values)
