"""Large instance files are left out of the batches that go to workers, and sent only after a worker has lacked one."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from ...solvers.contract import Instance
from ...solvers.problems.instances.instance_file import InstanceFile

LARGE_BYTES = 1 << 16

_held: dict[str, InstanceFile] = {}
"""The large files that this process has seen, by digest."""


class Withheld(NamedTuple):
    """Stands for a file among an instance's parameters."""

    digest: str


class Courier:
    """A worker that lacks a file hands its batch back, and the next batch that needs the file brings it."""

    def __init__(self) -> None:
        self.wanted: set[str] = set()

    def packed(self, instance: Instance) -> Instance:
        withheld = {}
        for name, file in _large_files(instance.params):
            _held[file.digest] = file  # threads share this process, and so never lack a file
            if file.digest in self.wanted:
                self.wanted.remove(file.digest)
            else:
                withheld[name] = Withheld(file.digest)
        return _with(instance, withheld)


def lacking(instance: Instance) -> tuple[str, ...]:
    """The digests of the instance's files that were withheld, and that this process does not hold."""
    _held.update({file.digest: file for _, file in _large_files(instance.params)})
    return tuple(
        one.digest for one in instance.params.values() if isinstance(one, Withheld) and one.digest not in _held
    )


def unpacked(instance: Instance) -> Instance:
    files = {name: _held[one.digest] for name, one in instance.params.items() if isinstance(one, Withheld)}
    return _with(instance, files)


def forget_files() -> None:
    _held.clear()


def _large_files(params: Mapping[str, Any]) -> Iterator[tuple[str, InstanceFile]]:
    for name, value in params.items():
        if isinstance(value, InstanceFile) and len(value.content) >= LARGE_BYTES:
            yield name, value


def _with(instance: Instance, changes: Mapping[str, Any]) -> Instance:
    return replace(instance, params={**instance.params, **changes}) if changes else instance
