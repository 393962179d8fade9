"""The Python side of a user's crossover, mutation or selection: calling it, and saying why it failed."""

import ctypes
from collections import Counter
from collections.abc import Callable
from numbers import Integral
from typing import Any

import numpy as np

from ..operators.callbacks import FAILED, GENERATOR_CELLS, new_callback
from ..runtime.run import WORK_PER_POLL
from .candidates import as_list, whole_values
from .landscape import Landscape
from .user_cost import COMPILED_CALLS_PER_POLL, is_jitted

CROSSOVER, MUTATION, SELECTION = "crossover", "mutation", "selection"
ARGUMENTS = {CROSSOVER: ("first", "second", "rng"), MUTATION: ("child", "rng"), SELECTION: ("costs", "rng")}


class UserOperator:
    """An operator, ready to be called from one batch's kernel. It must live as long as that kernel runs."""

    def __init__(
        self, role: str, function: Callable[..., Any], landscape: Landscape, population: int, rng: np.random.Generator
    ) -> None:
        self._role, self._function, self._rng = role, function, rng
        self._error: BaseException | None = None
        self._step = {CROSSOVER: self._cross, MUTATION: self._mutate, SELECTION: self._select}[role]
        compiled = None
        if is_jitted(function):
            from .jitted_operator import compile_operator

            compiled = compile_operator(role, function)
        self._compiled = compiled is not None
        self._entry = compiled.ctypes if compiled else ctypes.CFUNCTYPE(ctypes.c_double)(self._call)
        self.callback = new_callback(
            _address(self._entry),
            length=population if role == SELECTION else landscape.n,
            values=landscape.space.k,
            permuted=landscape.permuted,
            work=WORK_PER_POLL // COMPILED_CALLS_PER_POLL if compiled else WORK_PER_POLL,
        )
        if landscape.permuted:  # so that `fault` finds none before the first call
            self.callback.child[:] = range(len(self.callback.child))
        bits = rng.bit_generator.ctypes
        parts = bits.state, bits.next_uint64, bits.next_uint32, bits.next_double
        self.callback.cells[:GENERATOR_CELLS] = [_address(part) for part in parts]

    def fault(self) -> BaseException | None:
        """What went wrong in its last call, if anything did. Nothing is known of a compiled call."""
        if self._error or self._compiled or self._role == SELECTION:
            return self._error
        try:
            self._read(self.callback.child)
        except ValueError as error:
            return error
        return None

    def _call(self) -> float:
        try:
            return self._step()
        except BaseException as error:  # nothing can be raised through the kernel
            self._error = error
            return FAILED

    # The function is given copies, which it may alter or keep.

    def _cross(self) -> int:
        callback = self.callback
        child = self._function(callback.first.copy(), callback.second.copy(), self._rng)
        is_plain = isinstance(child, np.ndarray) and child.dtype.kind in "bi" and child.shape == callback.child.shape
        callback.child[:] = child if is_plain else self._read(child)
        return 0

    def _mutate(self) -> int:
        child = self.callback.child.copy()
        returned = self._function(child, self._rng)
        if returned is not None and not np.array_equal(returned, child):
            raise TypeError(f"the mutation returned {returned!r:.40}; it must change the child in place")
        self.callback.child[:] = child
        return 0

    def _select(self) -> int:
        size = len(self.callback.costs)
        index = self._function(self.callback.costs.copy(), self._rng)
        if not isinstance(index, Integral) or isinstance(index, bool) or not 0 <= int(index) < size:
            raise ValueError(f"the selection returned {index!r:.40}, but a member's index is from 0 to {size - 1}")
        return int(index)

    def _read(self, child: Any) -> list[int]:
        """The child's values. Raises if it is outside the space."""
        try:
            values = whole_values(as_list(child), len(self.callback.child), self.callback.values)
            value, times = Counter(values).most_common(1)[0]
            if self.callback.permuted and times > 1:
                raise ValueError(f"it holds {value} more than once, and must be a permutation")
        except (TypeError, ValueError) as error:
            raise ValueError(f"the {self._role} made a child outside the space: {error}") from None
        return values


def _address(pointer: Any) -> int:
    return ctypes.cast(pointer, ctypes.c_void_p).value or 0
