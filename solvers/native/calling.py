"""Calls a kernel's machine code, without the GIL, on numbers, arrays, other kernels and tuples of those."""

import ctypes
import pickle
import sys
import threading
from collections.abc import Callable, Hashable
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np

from .digest import KernelDigest

_COMPILER_SOURCE = tuple(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_RAISED = 1
"""The least status by which Numba's calling convention reports an exception."""

_loaded: dict[Hashable, Any] = {}
_lock = threading.Lock()


class KernelError(Exception):
    """A kernel was compiled and ran, but raised."""

    def __init__(self, raised: BaseException) -> None:
        super().__init__(raised)
        self.raised = raised


class _Raised(ctypes.Structure):
    _fields_ = (("pickled", ctypes.c_void_p), ("size", ctypes.c_int))


def prepare(function: Callable[..., Any], *arguments: object) -> None:
    """Load or compile the kernel for arguments of these types."""
    _entry(function, arguments)


def call(function: Callable[..., Any], *arguments: object) -> int:
    """Run the kernel, and return its result if that is an integer."""
    entry, values = _entry(function, arguments)
    result, raised = ctypes.c_int64(), ctypes.POINTER(_Raised)()
    if entry(ctypes.byref(result), ctypes.byref(raised), *values) >= _RAISED:
        kind, details, place = pickle.loads(ctypes.string_at(raised.contents.pickled, raised.contents.size))
        error = (kind or RuntimeError)(*details or ())
        if place:
            error.add_note("in {}, {}, line {}".format(*place))
        raise KernelError(error)
    return result.value


def _entry(function: Callable[..., Any], arguments: tuple[object, ...]) -> tuple[Any, list[Any]]:
    values: list[Any] = []
    key = function, _flatten(arguments, values)
    if key not in _loaded:
        with _lock:
            if key not in _loaded:
                address, owner = _load(function, arguments, KernelDigest(*key))
                kinds = [ctypes.c_double if isinstance(value, float) else ctypes.c_int64 for value in values]
                entry: Any = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p, *kinds)(address)
                entry.owner = owner
                _loaded[key] = entry
    return _loaded[key], values


def _flatten(items: tuple[Any, ...], values: list[Any]) -> tuple[Hashable, ...]:
    """Append the words that Numba's calling convention passes for `items`, and return a description of their types."""
    layout: list[Hashable] = [getattr(items, "_fields", None)]
    for item in items:
        if isinstance(item, tuple):
            layout.append(_flatten(item, values))
            continue
        if isinstance(item, np.ndarray):
            if not item.flags.c_contiguous:
                raise TypeError("a kernel takes only contiguous arrays")
            kind, value = item.dtype, item.ctypes.data
        elif isinstance(item, int | np.integer):
            kind, value = "int", int(item)
        elif isinstance(item, float | np.floating):
            kind, value = "float", float(item)
        elif isinstance(item, FunctionType):
            kind, value = item, 0
        else:
            raise TypeError(f"a kernel takes numbers, arrays and tuples of them, not {item!r}")
        layout.append(kind)
        values.append(value)
    return tuple(layout)


def _load(function: Callable[..., Any], arguments: tuple[object, ...], source: KernelDigest) -> tuple[int, object]:
    # LLVM and Numba are slow to import, and listing the solvers needs neither.
    from importlib.metadata import version

    from . import cache, target

    tools = _COMPILER_SOURCE, sys.version, np.__version__, version("numba")
    digest = KernelDigest(source.digest, tools, target.processor()).digest
    code = cache.read(digest) if source.complete else None
    if code is None:
        from .compiler import compile_kernel

        code, standalone = compile_kernel(function, arguments, source.kernels)
        if standalone and source.complete:
            cache.write(digest, code)
    return target.load(code)
