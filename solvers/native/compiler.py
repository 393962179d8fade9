"""Compiles a kernel with Numba, into an object file that runs without it."""

import math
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

from . import target, vector_lowering  # noqa: F401 (importing it registers the vector primitives)
from .lowering import CellsType
from .pipeline import KernelPipeline

OPTIONS: dict[str, Any] = {
    "_nrt": False,  # without Numba's runtime a kernel can neither allocate nor count references
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "no_cpython_wrapper": True,
    "forceinline": True,
    "pipeline_class": KernelPipeline,
}

_registered: WeakSet[FunctionType] = WeakSet()


def compile_kernel(
    function: Any, arguments: Sequence[object], callees: Iterable[FunctionType]
) -> tuple[target.MachineCode, bool]:
    """The machine code for arguments like these, and whether it could run in a process that has not loaded Numba."""
    if getattr(config, "DISABLE_JIT", False):
        raise RuntimeError("solvers cannot be compiled while NUMBA_DISABLE_JIT is set")
    for callee in callees:
        if callee not in _registered:
            register_jitable(**OPTIONS)(callee)
            _registered.add(callee)
    signature: Any = tuple(_type_of(argument) for argument in arguments)
    dispatcher: Any = numba.njit(signature, **OPTIONS)(function)
    compiled = dispatcher.overloads[signature]
    symbol, machine = compiled.fndesc.llvm_func_name, target.new_machine()
    module = compiled.library.linked()
    holds_addresses = any(value.name.startswith("numba.dynamic.globals") for value in module.global_variables)
    _optimise(module, symbol, machine)
    needed = [value.name for value in (*module.functions, *module.global_variables) if value.is_declaration]
    standalone = not holds_addresses and all(name.startswith("llvm.") or _in_c_maths(name) for name in needed)
    return target.MachineCode(symbol, machine.emit_object(module)), standalone


def _optimise(module: llvm.ModuleRef, symbol: str, machine: Any) -> None:
    # Only the entry is called from outside, so LLVM may drop each other function once it has inlined it.
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name != symbol:
            value.linkage = "internal"
    options = llvm.create_pipeline_tuning_options(speed_level=3)
    options.loop_vectorization = options.loop_unrolling = True
    # Interleaved, a vector loop takes four vectors a step, and leaves most of a short array to its scalar remainder.
    options.loop_interleaving = options.slp_vectorization = False
    builder = llvm.create_pass_builder(machine, options)
    builder.getModulePassManager().run(module, builder)


def _in_c_maths(name: str) -> bool:
    """Python's `math` has the names of C's functions for doubles. C adds an f for those that take floats."""
    return hasattr(math, name) or hasattr(math, name.removesuffix("f"))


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
