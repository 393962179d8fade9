"""NumPy, imported when first used: checking a sweep reads each solver's file, and a mistake should be told at once."""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray
else:
    np = ModuleType("numpy")
    np.__getattr__ = lambda name: vars(np).setdefault(name, getattr(import_module("numpy"), name))
    ArrayLike = NDArray = Any  # only for annotations that are not evaluated

__all__ = ["ArrayLike", "NDArray", "np"]
