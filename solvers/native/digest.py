"""Finds all that a kernel's machine code depends on, so that code on disk can never be stale.

The digest is of the functions as they were imported and of the values that they read, not of files: it holds for a
kernel that has no file, and for a file that is edited while a sweep runs.
"""

import hashlib
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from . import primitives

Kernel = Callable[..., Any]
F = TypeVar("F", bound=Kernel)

LIBRARIES = ("builtins", "math", "numpy", "_operator", primitives.__name__)
"""Modules whose functions the compiler replaces with its own, so that a function's name is enough to identify it."""

_first_digests: WeakKeyDictionary[FunctionType, str] = WeakKeyDictionary()


def kernel(function: F) -> F:
    """Mark a function as a kernel. Numba compiles it when a solver first needs it, inlined into its callers."""
    function.__dict__["is_kernel"] = True
    return function


def is_kernel(value: object) -> bool:
    return isinstance(value, FunctionType) and "is_kernel" in value.__dict__


class KernelDigest:
    """The kernels that some values lead to, and a digest that changes whenever their behaviour could."""

    def __init__(self, *values: object) -> None:
        self.kernels: dict[FunctionType, str] = {}
        self.complete = True
        """False if a kernel reads something whose changes the digest would miss. Its code is then not kept on disk."""
        self.digest = _hash(self._describe(values, ()))

    def _describe(self, value: Any, names: tuple[str, ...]) -> str:
        if value is None or isinstance(value, int | float | str | bytes | np.generic | np.dtype):
            return repr(value)
        if isinstance(value, tuple):
            return f"{getattr(value, '_fields', '')}({','.join(self._describe(item, names) for item in value)})"
        if isinstance(value, frozenset):
            return repr(sorted(self._describe(item, names) for item in value))
        if isinstance(value, np.ndarray):
            return f"{value.dtype}{value.shape}{value.tobytes().hex()}"
        if isinstance(value, CodeType):
            parts = value.co_code, value.co_consts, value.co_names, value.co_varnames, value.co_argcount
            return self._describe(parts, names)
        if isinstance(value, ModuleType) and value.__name__ in LIBRARIES:
            return value.__name__
        if isinstance(value, ModuleType):
            # Any name in the code may be an attribute of this module. Each name is followed only once, so that
            # modules which import each other cannot cause an endless recursion.
            members = [(name, vars(value)[name]) for name in names if name in vars(value)]
            return str([(name, self._describe(item, tuple(n for n in names if n != name))) for name, item in members])
        if is_kernel(value):
            return self._describe_kernel(value)
        if getattr(value, "__module__", None) in LIBRARIES and hasattr(value, "__name__"):
            return f"{value.__module__}.{value.__name__}"
        self.complete = False
        return "?"

    def _describe_kernel(self, function: FunctionType) -> str:
        if function not in self.kernels:
            self.kernels[function] = function.__name__
            names = tuple(dict.fromkeys(_names(function.__code__)))
            read = tuple((name, function.__globals__[name]) for name in names if name in function.__globals__)
            enclosed = tuple(cell.cell_contents for cell in function.__closure__ or ())
            defaults = function.__defaults__, tuple((function.__kwdefaults__ or {}).items())
            digest = self.kernels[function] = _hash(
                self._describe((function.__code__, read, enclosed, defaults), names)
            )
            # Numba goes on using the globals that it first saw. If one has changed since, the code that it makes may
            # not match this digest, and must not be kept.
            self.complete &= _first_digests.setdefault(function, digest) == digest
        return self.kernels[function]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
