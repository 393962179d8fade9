"""The data that a user's problem reads: freezing the files that it declares, and noticing any others."""

import hashlib
import os
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ....solvers.problems.instances.instance_file import MAX_MEGABYTES
from ...errors import BadInput
from .snapshot import is_users

Data = dict[str, bytes]
"""Frozen files by their paths, each of which begins with the keyword that declared it."""

CODE_SUFFIXES = (".py", ".pyc", ".so", ".pyd", ".dll", ".nbi", ".nbc", ".kernel")
SYSTEM_FOLDERS = ("/dev", "/etc", "/proc", "/sys", "/usr/lib", "/usr/share", "/System", sys.prefix, sys.base_prefix)
SETTINGS_FOLDERS = {".cache", ".config", ".local", ".matplotlib", "Caches", "Preferences"}


def freeze_data(paths: Mapping[str, Path]) -> Data:
    """The content of each keyword's file, or of the files in its folder that are not hidden."""
    files: dict[str, Path] = {}
    for keyword, path in paths.items():
        if not path.exists():
            raise BadInput(f"there is no file or folder {path}, which is the default of {keyword!r}")
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            inside = file.relative_to(path)
            if file.is_file() and not any(part.startswith((".", "__pycache__")) for part in inside.parts):
                files[Path(keyword, path.name, inside).as_posix()] = file
    try:
        if sum(file.stat().st_size for file in files.values()) > MAX_MEGABYTES * 10**6:
            raise BadInput(
                f"{', '.join(map(str, paths.values()))} is more than the {MAX_MEGABYTES} MB that can travel with a "
                "problem; read it at the top level of your file instead, and give every node a copy"
            )
        return {name: file.read_bytes() for name, file in files.items()}
    except OSError as error:
        raise BadInput(f"{error.filename} cannot be read: {error.strerror}") from None


def write_data(data: Data, folder: Path) -> None:
    for name, content in data.items():
        if not (file := folder / name).exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)


def digests(contents: Iterable[bytes]) -> list[str]:
    return [hashlib.sha256(content).hexdigest() for content in contents]


class ReadWatcher:
    """Notes the user's data files that this process opens to read. It cannot see what C code opens for itself."""

    def __init__(self) -> None:
        self._read: set[str] = set()
        self._written: set[str] = set()
        sys.addaudithook(self._notice)

    def take(self) -> list[Path]:
        """The files read since the last call, without those that this process wrote."""
        paths, self._read = sorted(map(Path, self._read - self._written)), set()
        return [path for path in paths if _is_data(path)]

    def _notice(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int):
            path, _, flags = arguments
            opened = self._written if flags & (os.O_WRONLY | os.O_CREAT) else self._read
            opened.add(os.path.abspath(os.fsdecode(path)))


def _is_data(path: Path) -> bool:
    if not path.is_file() or path.suffix in CODE_SUFFIXES or SETTINGS_FOLDERS & set(path.parts):
        return False
    return is_users("", str(path)) and not any(path.is_relative_to(folder) for folder in SYSTEM_FOLDERS)
