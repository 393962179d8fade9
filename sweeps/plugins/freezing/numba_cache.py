"""Keys Numba's cache of a user's `cache=True` functions by the frozen program. Numba imports this module by name.

Left to itself, Numba would check one file on disk, which may have been edited or be on another machine, and would
miss edits to the modules that the file imports.
"""

import os
from typing import Any, Self

from numba.core.caching import UserWideCacheLocator

from .program import BOUNDS_CHECK, DIGEST
from .snapshot import is_users


class FrozenLocator(UserWideCacheLocator):
    def get_source_stamp(self) -> Any:
        return os.environ[DIGEST]

    def get_cache_path(self) -> str:
        checked = "-checked" if BOUNDS_CHECK in os.environ else ""
        return os.path.join(super().get_cache_path(), os.environ[DIGEST][:16] + checked)

    @classmethod
    def from_function(cls, py_func: Any, py_file: str) -> Self | None:
        return cls(py_func, py_file) if is_users("", py_file) else None
