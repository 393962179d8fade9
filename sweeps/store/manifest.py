"""The folder's record of what was asked of it, when, and on what."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from .. import machine
from ..errors import BadInput
from ..planning.plan import Configuration, Plan, Requests
from ..planning.seeds import Seeds
from . import atomic
from .identity import fields_of, from_fields, updated
from .old_traits import with_old_traits

FORMAT = 2
MANIFEST = "manifest.json"
MOST_INDENTED = 100
"""A manifest of more sweeps and configurations is not indented, since that makes writing it several times slower."""


class LostManifest(BadInput):
    """A folder has runs, but its manifest is gone or cannot be read."""

    def __init__(self, folder: Path, why: str) -> None:
        super().__init__(
            f"{folder} has runs but lost its {MANIFEST}: {why}\n"
            f"Restore it, or rebuild it from the rows with `{repair_command(folder)}`."
        )
        self.why = why


def repair_command(folder: Path) -> str:
    return machine.command_line(["queensweep", "verify", "--repair", str(folder)])


def has_runs(folder: Path) -> bool:
    return any(folder.glob("runs/part-*.parquet"))


def not_results(folder: Path) -> BadInput:
    why = f"it has no {MANIFEST} of queensweep's" if folder.exists() else "it does not exist"
    return BadInput(f"{folder} is not a results folder: {why}")


@dataclass
class Entry:
    """One sweep, as it was asked for."""

    name: str
    solver: list[dict[str, Any]]
    command: str | None
    """The command line, where that alone describes the sweep."""
    machine: str
    versions: dict[str, str]
    requests: list[dict[str, list[Any]]] = field(compare=False)
    """Each holds `seeds`, as [start, stop) pairs, and the ids of the `configurations` that were asked for them."""
    last_run: str = field(compare=False)
    search: bool = False
    """Whether it is a tuning's search, whose runs stay out of rankings."""
    searches: list[dict[str, Any]] = field(default_factory=list)
    """If it confirms a tuning's winners, a record of each solver's search."""

    @property
    def ids(self) -> list[str]:
        return [config for request in self.requests for config in request["configurations"]]

    def asked(self) -> dict[str, Seeds]:
        return {config: Seeds(request["seeds"]) for request in self.requests for config in request["configurations"]}

    def ask(self, more: dict[str, Seeds]) -> None:
        """Add seeds to the requests. Configurations that have the same seeds share one request."""
        asked = self.asked()
        for config, seeds in more.items():
            asked[config] = seeds | asked.get(config, Seeds())
        sharing: dict[bytes, tuple[Seeds, list[str]]] = {}
        for config, seeds in asked.items():
            sharing.setdefault(seeds.edges.tobytes(), (seeds, []))[1].append(config)
        self.requests = [{"seeds": seeds.to_json(), "configurations": ids} for seeds, ids in sharing.values()]


def asked_by(sweeps: Iterable[Entry]) -> dict[str, Seeds]:
    intervals = defaultdict(list)
    for request in (request for entry in sweeps for request in entry.requests):
        for config in request["configurations"]:
            intervals[config] += request["seeds"]
    return {config: Seeds.spanning(some) for config, some in intervals.items()}


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


@dataclass
class Manifest:
    sweeps: list[Entry] = field(default_factory=list)
    configurations: dict[str, Configuration] = field(default_factory=dict)

    @classmethod
    def read(cls, folder: Path) -> "Manifest | None":
        """None if the folder is not one of ours."""
        path = folder / MANIFEST
        try:
            manifest = _parsed(folder, atomic.read(path)) if path.is_file() else None
        except BadInput:
            raise
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            if has_runs(folder):
                raise LostManifest(folder, f"the file is damaged ({error})") from None
            raise BadInput(
                f"{path} is damaged, or not queensweep's: {error}\nRestore it, or use another folder."
            ) from None
        if manifest is None and has_runs(folder):
            raise LostManifest(folder, "the file is not queensweep's" if path.exists() else "there is no such file")
        return manifest and manifest.copy()

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        sweeps = [Entry(**entry) for entry in stored["sweeps"]]
        if stored["format"] == 1:
            bare = {config: Configuration(**fields) for config, fields in stored["configurations"].items()}
            configurations = with_old_traits(bare, [(entry.solver, entry.ids) for entry in sweeps])
        else:
            configurations = {config: from_fields(c, c["traits"]) for config, c in stored["configurations"].items()}
        if any(config not in configurations for entry in sweeps for config in entry.ids):
            raise ValueError("a sweep asks for a configuration that is not described")
        if any(config != c.id for config, c in configurations.items()):
            raise ValueError("a configuration does not match its id")
        return cls(sweeps, configurations)

    def write(self, folder: Path) -> None:
        configurations = {c.id: fields_of(c) | {"traits": vars(c.traits)} for c in self.configurations.values()}
        stored = {
            "application": "queensweep",
            "format": FORMAT,
            "sweeps": [vars(entry) for entry in self.sweeps],
            "configurations": configurations,
        }
        indent = 1 if len(configurations) + len(self.sweeps) <= MOST_INDENTED else None
        content = json.dumps(stored, indent=indent).encode()
        atomic.replace(folder, folder / MANIFEST, content)
        _remember(content, self.copy())

    def copy(self) -> Self:
        return replace(self, sweeps=list(self.sweeps), configurations=dict(self.configurations))

    def record(self, plan: Plan, command: str | None, last_round: Entry | None = None) -> Entry:
        """Make the plan the last entry, and return that.

        The entry takes over the seeds and the place of `last_round`, and of any earlier run of the same sweep.
        """
        if last_round and last_round.search != plan.search:
            last_round = None  # a search and its confirmation are two entries
        for c in plan.requests:
            if not (plan.search and c.id in self.configurations):  # it would lose the label that a sweep gave it
                self.configurations[c.id] = updated(self.configurations.get(c.id), c)
        entry = Entry(
            name=plan.name,
            solver=[block.as_asked() for block in plan.blocks],
            command=command,
            machine=machine.processor(),
            versions=machine.versions(),
            requests=last_round.requests if last_round else [],
            last_run=now(),
            search=plan.search,
            searches=[dict(record) for record in plan.searches],
        )
        entry.ask({c.id: seeds for c, seeds in plan.requests.items()})
        others, ids = [], set(entry.ids)
        for earlier in self.sweeps:
            # After an edit of a user's code, the same command asks for other configurations: that is another sweep.
            if earlier == entry and ids.issuperset(earlier.ids):
                entry.ask(earlier.asked())
            elif earlier is not last_round:
                others.append(earlier)
        self.sweeps = [*others, entry]
        return entry

    def asked(self) -> dict[str, Seeds]:
        """The seeds ever asked of each configuration, by its id."""
        return asked_by(self.sweeps)

    def requests(self) -> Requests:
        return {self.configurations[config]: seeds for config, seeds in self.asked().items()}


_latest: list[tuple[bytes, Manifest]] = []
"""The manifest that was last read or written. It is read several times, and has seldom changed in between."""


def _remember(content: bytes, manifest: Manifest) -> Manifest:
    _latest[:] = [(content, manifest)]
    return manifest


def _parsed(folder: Path, content: bytes) -> Manifest | None:
    for known, manifest in _latest:
        if known == content:
            return manifest
    stored = json.loads(content)
    if not isinstance(stored, dict) or stored.get("application") != "queensweep":
        return None
    if stored["format"] > FORMAT:
        raise BadInput(f"{folder} is in format {stored['format']}, newer than format {FORMAT}; upgrade queensweep")
    return _remember(content, Manifest.from_json(stored))
