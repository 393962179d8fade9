"""A hash of what a Python object does, which is the same in any process and under any hash seed.

A pickle will not serve: it holds file names, line numbers, random ids, and sets in the order of their hashes.
"""

import copyreg
import dis
import functools
import hashlib
import pkgutil
import random
import sys
from collections.abc import Iterator
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

from .snapshot import imported_names, is_users

ATOMS = (type(None), type(...), type(NotImplemented), bool, int, float, complex, str, bytes)
CODE_FIELDS = ("co_code", "co_consts", "co_names", "co_varnames", "co_freevars", "co_exceptiontable")
CODE_COUNTS = ("co_argcount", "co_posonlyargcount", "co_kwonlyargcount")
# What Python notes in a class or a module about where it was written and how it has been used.
BOOKKEEPING = {
    *("__module__", "__doc__", "__dict__", "__weakref__", "__firstlineno__", "__slotnames__", "_abc_impl"),
    *("__builtins__", "__cached__", "__file__", "__loader__", "__path__", "__spec__", "__warningregistry__"),
    "__static_attributes__",
}
# Every run seeds these two, so a function such as `random.shuffle` must reach the worker's, and not carry a copy.
GLOBAL_GENERATORS = {id(random.seed.__self__): "random:seed", id(np.random.rand.__self__): "numpy.random:rand"}  # pyright: ignore
WRITTEN_IN_C = 1 << 8  # Py_TPFLAGS_IMMUTABLETYPE
LRU_CACHE = type(functools.cache(len))


def is_library(module: ModuleType | None) -> bool:
    """Whether a worker can import this module for itself."""
    if module is None or module.__name__ == "__main__" or sys.modules.get(module.__name__) is not module:
        return False
    places = [module.__file__] if getattr(module, "__file__", None) else list(getattr(module, "__path__", []))
    return not any(is_users(module.__name__, str(place)) for place in places)


def portable(value: Any) -> tuple[Any, ...] | None:
    """A recipe, as `__reduce__` gives, for what cloudpickle would send wrongly; None for anything else.

    Global generators and libraries' callables must be found by name in the worker. A cached function is rebuilt empty.
    """
    if id(value) in GLOBAL_GENERATORS:
        return pkgutil.resolve_name, (GLOBAL_GENERATORS[id(value)] + ".__self__",)
    if isinstance(value, type | FunctionType):
        return None
    if name := _library_name(value):
        return pkgutil.resolve_name, (name,)
    if type(value) is LRU_CACHE:
        return _cached, (value.__wrapped__, *value.cache_parameters().values())
    return None


def _cached(function: Any, maxsize: int | None, typed: bool) -> Any:
    return functools.lru_cache(maxsize, typed)(function)


def _library_name(value: Any) -> str | None:
    if not callable(value):
        return None
    module, name = getattr(value, "__module__", None), getattr(value, "__qualname__", None)
    if not (isinstance(module, str) and isinstance(name, str) and is_library(sys.modules.get(module))):
        return None
    found = functools.reduce(lambda owner, part: getattr(owner, part, None), name.split("."), sys.modules[module])
    return f"{module}:{name}" if found is value else None


class ObjectHash:
    """Walks all that an object can reach, noting on the way what a worker will need to run it."""

    def __init__(self) -> None:
        self.modules: set[str] = set()
        """The modules whose functions and classes were met."""
        self.imports: set[str] = set()
        """What those functions import when they run."""
        self.files: set[str] = set()
        self._names: set[str] = set()
        self._seen: dict[int, tuple[int, object]] = {}

    def of(self, value: Any) -> str:
        kind = type(value)
        if kind in ATOMS:
            return hex(value) if kind is int else ascii(value)
        # Equal immutable values are shared by one process and not by the next, so only the rest have an identity.
        if not isinstance(value, tuple | frozenset | CodeType):
            if id(value) in self._seen:
                return f"@{self._seen[id(value)][0]}"
            self._seen[id(value)] = len(self._seen), value
        if isinstance(value, set | frozenset):
            parts = sorted(map(self._apart, value))
        else:
            parts = [self.of(part) for part in self._parts(value)]
        return hashlib.sha256(" ".join([kind.__name__, *parts]).encode()).hexdigest()

    def made_classes(self) -> list[type]:
        """The classes named so far that a library made at run time for the user, as DEAP's `creator` does."""
        makers = [kind for kind in copyreg.dispatch_table if isinstance(kind, type) and issubclass(kind, type)]
        kept = [(maker, vars(sys.modules[maker.__module__])) for maker in makers]
        return [home[name] for name in sorted(self._names) for maker, home in kept if type(home.get(name)) is maker]

    def _apart(self, member: object) -> str:
        """The hash of a set's member, which must not depend on the members met before it."""
        known = len(self._seen)
        digest = self.of(member)
        while len(self._seen) > known:
            self._seen.popitem()
        return digest

    def _parts(self, value: Any) -> list[Any]:
        kind = type(value)
        if kind in (list, tuple):
            return list(value)
        if kind is dict:
            return [part for pair in value.items() for part in pair]
        if kind is CodeType:
            self._names.update(value.co_names)
            return [getattr(value, name) for name in CODE_FIELDS + CODE_COUNTS]
        if isinstance(value, ModuleType):
            return [value.__name__] if is_library(value) else self._namespace(value.__name__, value)
        if reduced := portable(value):
            return list(reduced[1])
        if reducer := cloudpickle.Pickler.dispatch_table.get(kind):
            return self._cell(value) if kind is CellType else _contents(reducer(value))
        if isinstance(value, type | FunctionType):
            if name := _library_name(value):
                return [name]
            if isinstance(value, type) and value.__flags__ & WRITTEN_IN_C:
                return [value.__module__, value.__name__]
            if isinstance(value, type):
                return [value.__name__, value.__bases__, *self._namespace(value.__module__, value)]
            return self._function(value)
        if kind.__module__.startswith("numba.") and hasattr(value, "py_func"):
            return [value.py_func, value.targetoptions]
        return _contents(value.__reduce_ex__(4))

    def _namespace(self, module: str, owner: object) -> list[Any]:
        self.modules.add(module)
        return [(name, member) for name, member in sorted(vars(owner).items()) if name not in BOOKKEEPING]

    def _cell(self, cell: CellType) -> list[Any]:
        return [] if cell == CellType() else [cell.cell_contents]

    def _function(self, function: FunctionType) -> list[Any]:
        self.modules.add(function.__module__)
        self.files.add(function.__code__.co_filename)
        used, constants = set(), [None, None]
        for instruction in _instructions(function.__code__):
            if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                used.add(instruction.argval)
            elif instruction.opname == "IMPORT_NAME":
                level, members = constants[-2:]
                package = function.__globals__.get("__package__") or ""
                self.imports.update(imported_names(package, level or 0, instruction.argval, members or ()))
            elif instruction.opname in ("LOAD_CONST", "LOAD_SMALL_INT"):
                constants.append(instruction.argval)
        used_globals = {
            name: function.__globals__[name] for name in sorted(used - BOOKKEEPING) if name in function.__globals__
        }
        defaults = function.__defaults__, function.__kwdefaults__
        return [function.__code__, defaults, function.__closure__, used_globals, vars(function)]


def _contents(reduced: Any) -> list[Any]:
    """What `__reduce__` returned, with its iterators turned into lists."""
    if isinstance(reduced, str):
        return [reduced]
    return [list(part) if isinstance(part, Iterator) else part for part in reduced]


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)
