"""The processor that code is made for, and the loading of that code into this process."""

import os
from functools import cache
from typing import Any, NamedTuple

import llvmlite
from llvmlite import binding as llvm


class Processor(NamedTuple):
    triple: str
    name: str
    features: str
    llvmlite: str


class MachineCode(NamedTuple):
    symbol: str
    object_file: bytes


@cache
def processor() -> Processor:
    """This machine's, unless Numba's own variables name another."""
    name = os.environ.get("NUMBA_CPU_NAME")
    try:
        detected = "" if name == "generic" else llvm.get_host_cpu_features().flatten()
    except RuntimeError:
        detected = ""
    features = os.environ.get("NUMBA_CPU_FEATURES", detected)
    return Processor(llvm.get_process_triple(), name or llvm.get_host_cpu_name(), features, llvmlite.__version__)


def has_feature(name: str) -> bool:
    return f"+{name}" in processor().features.split(",")


def new_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    triple, name, features, _ = processor()
    relocation = "static" if triple.startswith("x86") else "pic" if triple.startswith("p") else "default"
    return llvm.Target.from_triple(triple).create_target_machine(name, features, opt=3, reloc=relocation, jit=True)


def load(code: MachineCode) -> tuple[int, object]:
    """The code's address, and an object that must live as long as the address is used."""
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), new_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code.object_file))
    engine.finalize_object()
    return engine.get_function_address(code.symbol), engine
