"""A Numba pipeline that stops at LLVM's intermediate code.

Numba's own pipeline optimises each function, with all that it calls, and makes machine code of it. A solver has some
seventy kernels, nested several deep, and only the outermost is ever called. So here they are optimised once, together.
"""

from typing import Any

from llvmlite import binding as llvm
from numba import _dynfunc  # pyright: ignore[reportAttributeAccessIssue]
from numba.core.codegen import CPUCodeLibrary
from numba.core.compiler import Compiler


class KernelLibrary(CPUCodeLibrary):
    """One kernel's intermediate code, as it was lowered, and the libraries of the functions that it calls."""

    def _optimize_functions(self, ll_module: Any) -> None:
        pass

    def finalize(self) -> None:
        self._finalized = True

    def linked(self) -> llvm.ModuleRef:
        """A new module with this kernel and all that it calls."""
        libraries: list[Any] = [self]
        module = self._final_module.clone()
        for library in libraries:  # the list grows as callees are found
            callees = library._linking_libraries if isinstance(library, KernelLibrary) else ()
            for callee in callees:
                if callee not in libraries:
                    libraries.append(callee)
                    module.link_in(CPUCodeLibrary._get_module_for_linking(callee), preserve=True)
        return module

    def _get_module_for_linking(self) -> Any:
        """What an ordinary Numba function links with, if it calls this kernel."""
        module = self.linked()
        for function in module.functions:
            if not function.is_declaration and function.linkage == llvm.Linkage.external:
                function.linkage = "linkonce_odr"
        return module


class KernelPipeline(Compiler):
    def define_pipelines(self) -> Any:
        state: Any = self.state
        state.library = KernelLibrary(state.targetctx.codegen(), state.func_id.func_qualname)
        state.targetctx = state.targetctx.subtarget(get_executable=_placeholder)
        return super().define_pipelines()


def _placeholder(library: KernelLibrary, description: Any, environment: Any) -> Any:
    """Numba knows a compiled function by its entry point from Python. This one has no code, and is never called."""
    return _dynfunc.make_function(description.lookup_module(), description.qualname, "", 0, environment, (library,))
