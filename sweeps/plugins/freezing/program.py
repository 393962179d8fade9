"""A user's code, frozen: all that a worker needs to rebuild it, on any machine, and a hash of that."""

import hashlib
import importlib
import io
import linecache
import marshal
import os
import pickle
import sys
import threading
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce
from pathlib import Path
from types import CodeType
from typing import Any

import cloudpickle

from ...errors import BadInput, suggest
from .object_hash import ObjectHash, is_library, portable
from .signature import name_of, place_of
from .snapshot import PRELOADED, Snapshot, is_users, merged, remember_source, stand_in

DIGEST = "QUEENSWEEP_PROGRAM"
"""The environment variable that is set in a worker, and in no other process of ours."""
BOUNDS_CHECK = "NUMBA_BOUNDSCHECK"
NUMBA_LOCATORS = (
    f"{__package__}.numba_cache.FrozenLocator,UserProvidedCacheLocator,InTreeCacheLocator,UserWideCacheLocator"
)

# cloudpickle keeps one list, for the whole process, of the modules to pickle by value.
_BY_VALUE_LOCK = threading.Lock()


@dataclass
class Program:
    snapshot: Snapshot
    module: str = ""
    attribute: str = ""
    pickled: bytes = b""
    """A function that was given as an object, not by `module` and `attribute`, and the classes made for it."""
    fingerprint: str = ""
    sources: dict[str, str] = field(default_factory=dict)
    """The text of the object's files and notebook cells, for tracebacks."""
    homes: dict[str, str] = field(default_factory=dict)
    """The files of the modules that the object's code came from, and that the snapshot lacks, by name."""
    watches_reads: bool = False
    """Whether a worker that has this program alone notes the data files that it reads."""
    key: str = field(default_factory=lambda: uuid.uuid4().hex)
    """Shared by the copies of one freezing, and by the workers that they may use."""

    def digest(self) -> str:
        parts = self.snapshot.digest(), self.module, self.attribute, self.fingerprint
        return hashlib.sha256(ascii(parts).encode()).hexdigest()

    def files(self) -> set[str]:
        return {*self.sources, *(module.file for module in self.snapshot.modules.values() if module.file)}

    def subject(self) -> Any:
        """The user's function or object. This runs their code, and needs `install` first."""
        if self.pickled:
            return pickle.loads(self.pickled)[0]
        module = importlib.import_module(self.module)
        try:
            return reduce(getattr, self.attribute.split("."), module)
        except AttributeError:
            own = [name for name, value in vars(module).items() if callable(value) and not name.startswith("_")]
            own = [name for name in own if getattr(vars(module)[name], "__module__", None) in self.snapshot.modules]
            raise BadInput(f"{module.__file__} has no {self.attribute!r}; {suggest(self.attribute, own)}") from None


def install(programs: Sequence[Program]) -> None:
    """Take over this process's imports, so that it finds the frozen code: for workers only."""
    digest = hashlib.sha256(" ".join(program.digest() for program in programs).encode()).hexdigest()
    os.environ.update({DIGEST: digest, "NUMBA_CACHE_LOCATOR_CLASSES": NUMBA_LOCATORS})
    snapshot = merged([program.snapshot for program in programs])
    snapshot.install()
    for program in programs:
        for file, text in program.sources.items():
            remember_source(file, text)
        for name in program.homes.keys() - snapshot.modules.keys():
            stand_in(name, program.homes[name])


def freeze(reference: object, base: Path) -> Program:
    """Freeze what is named `file.py:function` or `module:function`, relative to `base`, or is given as an object."""
    if DIGEST in os.environ:
        raise BadInput('importing it starts a sweep; put that under if __name__ == "__main__":')
    importlib.invalidate_caches()
    if not isinstance(reference, str):
        return _from_object(reference, base)
    where, _, attribute = (part.strip() for part in reference.rpartition(":"))
    if not where or not all(part.isidentifier() for part in attribute.split(".")):
        raise BadInput(f"{reference!r} does not name a function; write file.py:function or module:function")
    if where.endswith(".py") or "/" in where or os.sep in where:
        return _from_file((base / Path(where).expanduser()).resolve(), attribute)
    snapshot = Snapshot(_search_path(base))
    if not snapshot.add(where, even_installed=True):
        raise BadInput(f"there is no module {where!r} of yours in {base.resolve()} or on Python's path")
    return Program(snapshot, where, attribute)


def _search_path(*folders: Path) -> list[str]:
    return list(dict.fromkeys(os.path.realpath(folder) for folder in (*folders, *sys.path)))


def _from_file(file: Path, attribute: str) -> Program:
    """The file can import the modules beside it, as a script can, and if it is in a package, that package's too."""
    if file.suffix != ".py" or not file.is_file():
        neighbours = sorted(neighbour.name for neighbour in file.parent.glob("*.py"))
        raise BadInput(
            f"there is no Python file {file}" + (f"; {suggest(file.name, neighbours)}" if neighbours else "")
        )
    root, parts = file.parent, [] if file.stem == "__init__" else [file.stem.replace(".", "_")]
    while (root / "__init__.py").is_file() and root.name.isidentifier() and root.name not in PRELOADED:
        root, parts = root.parent, [root.name, *parts]
    module = ".".join(parts)
    if not module or module in PRELOADED:
        module = f"own_{module}"
    snapshot = Snapshot(_search_path(root, file.parent))
    snapshot.add_file(module, str(file))
    return Program(snapshot, module, attribute)


def _from_object(subject: object, base: Path) -> Program:
    fingerprint = ObjectHash()
    try:
        digest = fingerprint.of(subject)
        classes = fingerprint.made_classes()
        digest += fingerprint.of(classes)
        pickled = _pickle_by_value((subject, classes), fingerprint.modules)
    except Exception as error:
        raise BadInput(
            f"{name_of(subject)}{place_of(subject)} cannot be sent to a worker process: {error}. "
            "Make that object inside the function, or name the function as file.py:function"
        ) from None
    snapshot = Snapshot(_search_path(base))
    for name in sorted(fingerprint.imports):
        snapshot.add(name)
    sources = {file: "".join(linecache.getlines(file)) for file in fingerprint.files}
    files = {name: getattr(sys.modules.get(name), "__file__", None) for name in fingerprint.modules}
    homes = {
        name: file for name, file in files.items() if file and is_users(name, file) and name not in snapshot.modules
    }
    return Program(snapshot, pickled=pickled, fingerprint=digest, sources=sources, homes=homes)


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, CodeType):  # cloudpickle would drop the file name, and tracebacks their source lines
            return marshal.loads, (marshal.dumps(obj),)
        return portable(obj) or super().reducer_override(obj)


def _pickle_by_value(value: object, modules: set[str]) -> bytes:
    with _BY_VALUE_LOCK:
        names = (modules & sys.modules.keys()) - cloudpickle.list_registry_pickle_by_value()
        users = [sys.modules[name] for name in names if not is_library(sys.modules[name])]
        for module in users:
            cloudpickle.register_pickle_by_value(module)
        try:
            _Pickler(pickled := io.BytesIO()).dump(value)
        finally:
            for module in users:
                cloudpickle.unregister_pickle_by_value(module)
    return pickled.getvalue()
