"""Compiles a kernel with Numba, into an object file that runs without it."""

from collections.abc import Iterable, Sequence
from types import FunctionType
from typing import Any
from weakref import WeakSet

import numba
import numpy as np
from llvmlite import binding as llvm
from numba.core import config, types
from numba.core.registry import cpu_target
from numba.extending import register_jitable

from . import target
from .lowering import CellsType

# Without Numba's runtime a kernel can neither allocate nor count references.
OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True, "no_cpython_wrapper": True}

_registered: WeakSet[FunctionType] = WeakSet()


def compile_kernel(
    function: Any, arguments: Sequence[object], callees: Iterable[FunctionType]
) -> tuple[target.MachineCode, bool]:
    """The machine code for arguments like these, and whether it could run in a process that has not loaded Numba."""
    if getattr(config, "DISABLE_JIT", False):
        raise RuntimeError("solvers cannot be compiled while NUMBA_DISABLE_JIT is set")
    for callee in callees:
        if callee not in _registered:
            register_jitable(forceinline=True, **OPTIONS)(callee)
            _registered.add(callee)
    signature: Any = tuple(_type_of(argument) for argument in arguments)
    dispatcher: Any = numba.njit(signature, **OPTIONS)(function)
    module = llvm.parse_assembly(dispatcher.inspect_llvm(signature))
    needed = [value.name for value in (*module.functions, *module.global_variables) if value.is_declaration]
    standalone = all(name.startswith("llvm.") for name in needed)
    standalone &= not dispatcher.overloads[signature].library.has_dynamic_globals
    symbol = dispatcher.overloads[signature].fndesc.llvm_func_name
    return target.MachineCode(symbol, target.new_machine().emit_object(module)), standalone


def _type_of(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return CellsType(numba.from_dtype(value.dtype))
    if isinstance(value, tuple):
        return types.BaseTuple.from_types([_type_of(item) for item in value], type(value))
    if isinstance(value, FunctionType):
        context: Any = cpu_target.typing_context
        context.refresh()
        return context.resolve_value_type(value)
    return types.float64 if isinstance(value, float | np.floating) else types.int64
