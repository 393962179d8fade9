"""A user's modules as they were at one moment: finding them without running any, and importing from the copy."""

import ast
import hashlib
import linecache
import os
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from importlib.machinery import ExtensionFileLoader, ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import decode_source, find_spec, spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import NamedTuple, NoReturn

from ...errors import BadInput

# A worker has imported these by the time it meets the user's code, so no file of the user's can stand in for them.
PRELOADED = sys.stdlib_module_names | {"__main__", "cloudpickle", "numpy", "queensweep"}
STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib")).resolve()


class Module(NamedTuple):
    file: str | None
    """None for a namespace package."""
    text: str
    """The source, or for an extension module a hash of its file."""
    folders: list[str] | None
    """Where a package's submodules are."""


class Escaped(BaseException):
    """A module of the user's was imported that the snapshot lacks. `except ImportError` must not hide that."""

    def __init__(self, name: str, file: str) -> None:
        super().__init__(name, file)
        self.name, self.file = name, file

    def __str__(self) -> str:
        return (
            f"{self.file} is imported in a way that cannot be seen in advance, so edits to it would go unnoticed; "
            "import it at the top of your file"
        )


def is_users(name: str, file: str) -> bool:
    """Whether a module is the user's own, rather than part of Python or of an installed package."""
    path = Path(file)
    installed = {"site-packages", "dist-packages"} & set(path.parts) or path.resolve().is_relative_to(STANDARD_LIBRARY)
    return not installed and name.partition(".")[0] not in PRELOADED


@dataclass
class Snapshot:
    path: list[str]
    """Where top-level modules are looked for."""
    modules: dict[str, Module] = field(default_factory=dict)

    def digest(self) -> str:
        """A hash of the code alone: the same in any folder and with any line ends."""
        texts = sorted((name, module.text) for name, module in self.modules.items() if module.file)
        return hashlib.sha256(ascii(texts).encode()).hexdigest()

    def add(self, name: str, even_installed: bool = False) -> bool:
        """Take in a module of the user's, its parents and all that they import; False if it is no such module."""
        parent, _, last = name.rpartition(".")
        if name in self.modules or (parent and not self.add(parent, even_installed)):
            return name in self.modules
        if name in PRELOADED or "" in name.split("."):
            return False
        if parent:
            spec = PathFinder.find_spec(last, self.modules[parent].folders or [])
        else:
            spec = PathFinder.find_spec(name, self.path) or _find_editable(name)
        if spec is None:
            return False
        file = spec.origin if spec.has_location else None
        folders = None if spec.submodule_search_locations is None else list(spec.submodule_search_locations)
        places = [file] if file else folders or []
        if parent or even_installed or any(is_users(name, place) for place in places):
            self._take(name, file, folders)
        return name in self.modules

    def add_file(self, name: str, file: str) -> None:
        """Take in a file as the module of that name, wherever it lies."""
        if parent := name.rpartition(".")[0]:
            self.add(parent)
        self._take(name, file, [str(Path(file).parent)] if Path(file).stem == "__init__" else None)

    def _take(self, name: str, file: str | None, folders: list[str] | None) -> None:
        self.modules[name] = module = Module(file, _read(file) if file else "", folders)
        for imported in _imports(module.text, name if folders is not None else name.rpartition(".")[0]):
            self.add(imported)

    def install(self) -> None:
        """From now on this process imports the user's modules from here, and refuses those that are not here."""
        texts = {os.path.realpath(module.file): module.text for module in self.modules.values() if module.file}
        get_code, create_module = SourceFileLoader.get_code, ExtensionFileLoader.create_module

        def frozen_text(name: str, file: str) -> str | None:
            text = texts.get(os.path.realpath(file))
            if text is None and (name.partition(".")[0] in self.modules or is_users(name, file)):
                raise Escaped(name, file)
            return text

        def frozen_code(self: SourceFileLoader, fullname: str) -> CodeType | None:
            text = frozen_text(fullname, self.path)
            if text is None:
                return get_code(self, fullname)
            remember_source(self.path, text)
            return compile(text, self.path, "exec", dont_inherit=True)

        def unchanged_extension(self: ExtensionFileLoader, spec: ModuleSpec) -> ModuleType:
            text = frozen_text(spec.name, self.path)
            if text is not None and text != _read(self.path):
                raise ImportError(f"{self.path} has been rebuilt since the sweep began")
            return create_module(self, spec)

        # The loaders are replaced, and not only the finder, because a module can be loaded by its file name too.
        SourceFileLoader.get_code = frozen_code
        ExtensionFileLoader.create_module = unchanged_extension
        sys.meta_path.insert(0, self)
        sys.path += [folder for folder in self.path if folder not in sys.path]

    def find_spec(self, fullname: str, path: Sequence[str] | None = None, target: object = None) -> ModuleSpec | None:
        if (module := self.modules.get(fullname)) is None:
            return None
        if module.file:
            return spec_from_file_location(fullname, module.file, submodule_search_locations=module.folders)
        namespace = ModuleSpec(fullname, None)
        namespace.submodule_search_locations = module.folders
        return namespace


def merged(snapshots: Sequence[Snapshot]) -> Snapshot:
    """One snapshot for code that shares a process. They must not `clash`."""
    path = list(dict.fromkeys(folder for snapshot in snapshots for folder in snapshot.path))
    return Snapshot(path, {name: module for snapshot in snapshots for name, module in snapshot.modules.items()})


def clash(snapshots: Sequence[Snapshot]) -> str | None:
    """Why these cannot share a process, where a name stands for only one module; None if they can."""
    whole = merged(snapshots)
    for snapshot in snapshots:
        for name, module in snapshot.modules.items():
            other = whole.modules[name]
            if other.text != module.text and other.file == module.file:
                return f"{module.file} was edited while the sweep was starting; run it again"
            if other.text != module.text:
                return f"{module.file} and {other.file} would both be the module {name!r} of one process; rename one"
    return None


def stand_in(name: str, file: str) -> None:
    """Put an empty module in place of one whose functions were pickled and sent.

    Numba imports a function's module to compile it. Any real use of the module is refused, since it is not frozen.
    """

    def refuse(attribute: str) -> NoReturn:
        raise AttributeError(attribute) if attribute.startswith("__") else Escaped(name, file)

    module = ModuleType(name)
    vars(module)["__getattr__"] = refuse
    sys.modules.setdefault(name, module)


def remember_source(file: str, text: str) -> None:
    """Have tracebacks and `inspect` show this text. `linecache` never compares an entry with no time to the disk."""
    linecache.cache[file] = (len(text), None, [line + "\n" for line in text.split("\n")], file)


def _find_editable(name: str) -> ModuleSpec | None:
    """Find a package that was installed with `pip install -e`, which may be in no folder of the path."""
    return getattr(sys.modules[name], "__spec__", None) if name in sys.modules else find_spec(name)


def _read(file: str) -> str:
    try:
        data = Path(file).read_bytes()
        return decode_source(data) if file.endswith(".py") else f"# {hashlib.sha256(data).hexdigest()}"
    except (OSError, SyntaxError, UnicodeError) as error:
        raise BadInput(f"{file} cannot be read as Python source: {error}") from None


def _imports(text: str, package: str) -> Iterator[str]:
    """Every module that the source may import, at any depth. `from a import b` may mean `a.b`."""
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError):  # reported by the worker, if the module is ever imported
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from imported_names(package, node.level, node.module, [alias.name for alias in node.names])


def imported_names(package: str, level: int, module: str | None, members: Sequence[str]) -> list[str]:
    anchor = package.rsplit(".", level - 1)[0] if level else ""
    origin = ".".join(filter(None, (anchor, module)))
    return [origin, *(f"{origin}.{member}" for member in members)]
