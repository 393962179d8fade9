"""The folder's record of what was asked of it, when, and on what."""

import json
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from .. import machine
from ..errors import BadInput
from ..planning.plan import Configuration, Plan, Requests
from ..planning.seeds import Seeds

FORMAT = 1
MANIFEST = "manifest.json"


def has_runs(folder: Path) -> bool:
    return any(folder.glob("runs/part-*.parquet"))


def not_results(folder: Path) -> BadInput:
    if has_runs(folder):
        return BadInput(f"{folder} has runs but lost its {MANIFEST}; restore it, or read {folder / 'runs'} with pandas")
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
    requests: list[dict[str, list[Any]]]
    """Each holds `seeds`, as [start, stop) pairs, and the ids of the `configurations` that were asked for them."""
    last_run: str = field(compare=False)

    @property
    def ids(self) -> list[str]:
        return [config for request in self.requests for config in request["configurations"]]


@dataclass
class Manifest:
    sweeps: list[Entry] = field(default_factory=list)
    configurations: dict[str, Configuration] = field(default_factory=dict)

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        """None if the folder is not one of ours."""
        path = folder / MANIFEST
        if not path.is_file():
            return None
        try:
            stored = json.loads(path.read_bytes())
            if not isinstance(stored, dict) or stored.get("application") != "queensweep":
                return None
            if stored["format"] <= FORMAT:
                configurations = {
                    config: Configuration(**fields) for config, fields in stored["configurations"].items()
                }
                return cls([Entry(**entry) for entry in stored["sweeps"]], configurations)
        except (ValueError, KeyError, TypeError) as error:
            raise BadInput(
                f"{path} is damaged, or not queensweep's: {error}\nRestore it, or use another folder."
            ) from None
        raise BadInput(f"{folder} is in format {stored['format']}, newer than format {FORMAT}; upgrade queensweep")

    def to_bytes(self) -> bytes:
        configurations = {
            config: {"solver": c.solver, "version": c.version, "n": c.n, "params": c.params}
            for config, c in self.configurations.items()
        }
        stored = {"application": "queensweep", "format": FORMAT, "sweeps": [asdict(entry) for entry in self.sweeps]}
        return json.dumps(stored | {"configurations": configurations}, indent=1).encode()

    def record(self, plan: Plan, command: str | None) -> None:
        sharing: dict[bytes, tuple[Seeds, list[str]]] = {}
        for configuration, seeds in plan.requests.items():
            self.configurations[configuration.id] = configuration
            sharing.setdefault(seeds.edges.tobytes(), (seeds, []))[1].append(configuration.id)
        entry = Entry(
            name=plan.name,
            solver=[block.as_asked() for block in plan.blocks],
            command=command,
            machine=machine.processor(),
            versions=machine.versions(),
            requests=[{"seeds": seeds.to_json(), "configurations": ids} for seeds, ids in sharing.values()],
            last_run=datetime.now(UTC).isoformat(timespec="microseconds"),
        )
        self.sweeps = [*(earlier for earlier in self.sweeps if earlier != entry), entry]

    def requests(self) -> Requests:
        """The seeds ever asked of each configuration."""
        asked: Requests = {}
        for entry in self.sweeps:
            for request in entry.requests:
                seeds = Seeds(request["seeds"])
                for configuration in map(self.configurations.__getitem__, request["configurations"]):
                    asked[configuration] = seeds | asked.get(configuration, Seeds())
        return asked
