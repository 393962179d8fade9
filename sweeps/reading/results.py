"""From folders to the plain frames that `analysis` takes."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from ...analysis import display
from ...analysis.data import series
from ...analysis.data.study import RUN_COLUMNS, Study
from ..errors import SweepError
from ..planning.plan import Configuration, Requests
from ..planning.seeds import Seeds
from ..store import schema
from ..store.folder import Census, Folder, distinct_folders
from ..store.manifest import Entry, Manifest
from ..store.run_hashes import run_hashes
from .frames import joined, narrowed, to_frame
from .selection import select

NOTHING_PENDING = np.iinfo(np.int64).max


@dataclass
class Results:
    """Some configurations' runs, as they stood in some folders when read."""

    folders: list[Folder]
    sweeps: list[Entry]
    requests: Requests
    notes: list[str]
    whole: bool = False
    """Whether to read solutions and metrics too."""

    def __post_init__(self) -> None:
        self.asked = {configuration.id: seeds for configuration, seeds in self.requests.items()}
        failures = [self._asked_rows(folder.failures()) for folder in self.folders]  # first: a retry may replace one
        self.origins: pd.DataFrame | None = None
        """For each run that several folders hold, the folder that it is taken from."""
        self._table, self.stored = self._read_runs()
        self.rows = len(self._table)
        failed = pa.concat_tables(failures)
        failed = keeping(failed, ~held_by(failed, self.stored))
        self.failed = keeping(failed, ~to_frame(failed.select(["config", "seed"])).duplicated().to_numpy())
        self.failed_seeds = schema.seeds_by_config(self.failed)
        self.pending = {
            config: seeds - self.stored.get(config, Seeds()) - self.failed_seeds.get(config, Seeds())
            for config, seeds in self.asked.items()
        }

    @property
    def missing(self) -> int:
        return sum(map(len, self.pending.values()))

    def take_rows(self) -> pa.Table:
        """Stored runs and failed ones, with `waiting` for those past their configuration's first pending seed.

        They can be taken once only, so that ten million of them are never held twice.
        """
        table = self.__dict__.pop("_table")
        if len(self.failed):
            table = joined([table, narrowed(schema.failures_as_runs(self.failed).select(table.column_names))])
        return table.append_column("waiting", schema.booleans(self._waiting(table)))

    @cached_property
    def study(self) -> Study:
        described = (
            series.ConfigurationInfo(c.id, c.solver, c.version, c.n, c.values, asdict(c.traits)) for c in self.requests
        )
        return Study(to_frame(self.take_rows()), described)

    def failures(self) -> pd.DataFrame:
        return to_frame(self.failed)

    def traces(self) -> pd.DataFrame:
        """The traces of the runs that statistics use."""
        frames = []
        for k, folder in enumerate(self.folders):
            table = pa.concat_tables([schema.TRACES.empty_table(), *map(folder.traces, folder.parts())])
            table = keeping(table, held_by(table, self.stored, self.asked) & ~self._waiting(table))
            if self.origins is not None:
                elsewhere = pd.MultiIndex.from_frame(self.origins.loc[self.origins["folder"] != k, ["config", "seed"]])
                keys = pd.MultiIndex.from_frame(to_frame(table.select(["config", "seed"])))
                table = keeping(table, ~keys.isin(elsewhere))
            frames.append(table)
        return to_frame(pa.concat_tables(frames))

    def status(self) -> pd.DataFrame:
        def row(c: Configuration) -> dict[str, object]:
            asked, missing = len(self.asked[c.id]), len(self.pending[c.id])
            failed = len(self.failed_seeds.get(c.id, ()))
            counts = {"requested": asked, "done": asked - missing - failed, "missing": missing, "failed": failed}
            return c.describe() | counts

        return pd.DataFrame(map(row, self.requests))

    def _waiting(self, table: pa.Table) -> np.ndarray:
        if not any(self.pending.values()):
            return np.zeros(len(table), bool)
        codes, ids = schema.coded(table)
        firsts = [seeds.least if (seeds := self.pending.get(config)) else NOTHING_PENDING for config in ids]
        return table["seed"].to_numpy() > np.array(firsts, np.int64)[codes]

    def _read_runs(self) -> tuple[pa.Table, dict[str, Seeds]]:
        several = len(self.folders) > 1
        columns = schema.RUNS.names if self.whole else list(RUN_COLUMNS)
        tables, stored, shared = [], {}, set()
        for k, folder in enumerate(self.folders):
            census = Census(folder)
            for part in folder.parts():
                table = folder.runs(part, None if several else columns)
                census.add(part, table)
                if several:
                    extra = {"hash": run_hashes(table), "folder": np.full(len(table), k, np.int16)}
                    table = pa.table({name: table[name] for name in columns} | extra)
                table = table if self.whole else narrowed(table)
                codes, ids = schema.coded(table)
                wanted = np.array([config in self.asked for config in ids], bool)
                tables.append(table if wanted.all() else table.filter(wanted[codes]))
            for config, seeds in census.seeds().items():
                if config in stored and stored[config] & seeds:
                    shared.add(config)
                stored[config] = seeds | stored.get(config, Seeds())
        table = joined(tables) if tables else schema.RUNS.empty_table().select(columns)
        if any(stored[config] - seeds for config, seeds in self.asked.items() if config in stored):
            table = self._asked_rows(table)
        if shared:
            table = self._each_once(table, shared)
        return table.select(columns), stored

    def _asked_rows(self, table: pa.Table) -> pa.Table:
        return keeping(table, held_by(table, self.asked))

    def _each_once(self, table: pa.Table, shared: set[str]) -> pa.Table:
        """A finished run outranks a timeout, and a longer timeout a shorter one; finished runs must agree."""
        keys = to_frame(table.select(["config", "seed", "status", "evaluations", "hash", "folder"]))
        keys = keys.loc[keys["config"].isin(list(shared))]
        keys = keys.assign(timeout=keys["status"] == "timeout")
        keys = keys.sort_values(["timeout", "evaluations", "folder"], ascending=[True, False, True])
        finished = keys.loc[~keys["timeout"]].drop_duplicates(["config", "seed", "hash"])
        for clash in finished.loc[finished.duplicated(["config", "seed"])].head(1).to_dict("records"):
            both = finished.loc[(finished["config"] == clash["config"]) & (finished["seed"] == clash["seed"]), "folder"]
            configuration = next(c for c in self.requests if c.id == clash["config"])
            names = " and ".join(str(self.folders[k].path) for k in sorted(both))
            raise SweepError(f"{names} disagree on seed {clash['seed']} of {configuration}; `verify` each of them")
        again = keys.duplicated(["config", "seed"])
        self.origins = keys.loc[~again, ["config", "seed", "folder"]]
        keep = np.ones(len(table), bool)
        keep[keys.index[again]] = False
        return table.filter(keep)


def read(
    paths: Sequence[str | Path], where: Sequence[str] = (), all_versions: bool = False, whole: bool = False
) -> Results:
    folders = distinct_folders(paths)
    manifests = [folder.manifest() for folder in folders]
    requests, notes = select(manifests, where, all_versions)
    sweeps = _sweeps_behind(requests, manifests)
    return Results(folders, sweeps, requests, notes + _release_notes(sweeps), whole)


def read_just(folder: Folder, requests: Requests, whole: bool = False) -> Results:
    """The sweep last run in a folder, without whatever else the folder holds."""
    manifest = folder.manifest()
    notes = _release_notes(_sweeps_behind(requests, [manifest]))
    return Results([folder], manifest.sweeps[-1:], requests, notes, whole)


def _sweeps_behind(requests: Requests, manifests: Sequence[Manifest]) -> list[Entry]:
    chosen = {configuration.id for configuration in requests}
    return [entry for manifest in manifests for entry in manifest.sweeps if not chosen.isdisjoint(entry.ids)]


def _release_notes(sweeps: Sequence[Entry]) -> list[str]:
    releases = sorted({entry.versions["queensweep"] for entry in sweeps})
    text = f"queensweep {display.listing(releases)} ran this, and may differ in speed; compare times in a new folder."
    return [text] if len(releases) > 1 else []


def held_by(table: pa.Table, *sets: dict[str, Seeds]) -> np.ndarray:
    """Which rows' seeds are in their configuration's set, in each of `sets`."""
    if not all(sets):
        return np.zeros(len(table), bool)
    seeds, held = table["seed"].to_numpy(), np.zeros(len(table), bool)
    for config, rows in schema.rows_by_config(table).items():
        held[rows] = np.logical_and.reduce([one.get(config, Seeds()).holds(seeds[rows]) for one in sets])
    return held


def keeping(table: pa.Table, keep: np.ndarray) -> pa.Table:
    return table if keep.all() else table.filter(keep)
