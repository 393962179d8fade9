"""Turns kernels into machine code and calls it. Numba is imported only when that code is not on disk yet."""

from .calling import KernelError, call, prepare
from .digest import Kernel, kernel
from .primitives import Cells

__all__ = ["Cells", "Kernel", "KernelError", "call", "kernel", "prepare"]
