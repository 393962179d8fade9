"""A folder's copies of its instance files, each named by its digest, so that `verify` needs nothing but the folder."""

from collections.abc import Iterable
from pathlib import Path

from ...solvers.contract import Instance
from ...solvers.problems.instances.instance_file import InstanceFile
from . import atomic
from .folder import Folder


def keep_instance_files(folder: Folder, instances: Iterable[Instance]) -> None:
    """Store those that the folder lacks. The caller holds the lock."""
    files = {value for instance in instances for value in instance.params.values() if isinstance(value, InstanceFile)}
    for file in files:
        if not (path := folder.instances_path / file.digest).exists():
            atomic.replace(folder.path, path, file.content)


def read_instance_file(folder: Folder, digest: str, name: str) -> InstanceFile | None:
    """None if the folder's copy is missing or damaged."""
    path = next((path for path in _copies(folder) if path.name == digest), None)
    return None if path is None else _intact(path, name)


def damaged_instance_files(folder: Folder) -> dict[Path, str]:
    return {path: "its content does not match its name" for path in _copies(folder) if not _intact(path, path.name)}


def _copies(folder: Folder) -> list[Path]:
    return sorted(folder.instances_path.glob("[0-9a-f]" * 64))


def _intact(path: Path, name: str) -> InstanceFile | None:
    file = InstanceFile(name, atomic.read(path))
    try:
        return file if file.digest == path.name else None
    except ValueError:  # it is no longer text
        return None
