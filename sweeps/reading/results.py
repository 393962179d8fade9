"""From folders to the plain frames that `analysis` takes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from ...analysis.data.configurations import ConfigurationInfo
from ...analysis.data.searches import SEARCH
from ...analysis.data.study import RUN_COLUMNS, Study
from ..planning.plan import Configuration, Requests
from ..planning.seeds import Seeds
from ..store import schema
from ..store.column_names import WAITING
from ..store.folder import KEYS, Census, Folder, distinct_folders
from ..store.manifest import Entry, asked_by
from ..store.run_hashes import run_hashes
from ..store.schema import held_by, keeping
from ..store.unlisted import unlisted_notes
from . import columns
from .conditions import Where
from .frames import compacted, to_frame
from .joining import surplus_rows
from .searches import search_records, searched_seeds, unfinished_searches
from .selection import select
from .trace_budget import within_memory
from .waiting import pending_seeds, waiting

STUDIED: list[str] = list(
    dict.fromkeys((*RUN_COLUMNS, "release", "cpu_seconds", "best_cost", "problem_params", "metrics"))
)
"""The columns that statistics need. By `problem_params` they tell a cost of -1 from format 1's mark for no cost."""


class Results:
    """Some configurations' runs, as they stood in some folders when read.

    With `whole` every column is read, and otherwise only those that statistics need.
    """

    def __init__(
        self, folders: list[Folder], sweeps: list[Entry], requests: Requests, notes: list[str], whole: bool = False
    ) -> None:
        self.folders, self.sweeps, self.requests, self.notes = folders, sweeps, requests, list(notes)
        self.asked = {c.id: seeds for c, seeds in requests.items()}
        self.searched = searched_seeds(sweeps)
        """Of the seeds `asked`, those that only a tuning's search asked for."""
        self.stored: dict[str, Seeds] = {}
        self._taken_elsewhere: list[dict[str, Seeds]] = [{} for _ in folders]
        """For each folder, its runs that are taken from another folder instead."""

        # Failures are read first. A run that replaces one meanwhile is then seen twice, rather than not at all.
        failed = pa.concat_tables([folder.failures() for folder in folders])
        runs = self._read_runs(schema.RUNS.names if whole else STUDIED)
        self.rows = len(runs)
        failed = keeping(failed, held_by(failed, self.asked) & ~held_by(failed, self.stored))
        failed = keeping(failed, ~to_frame(failed.select(KEYS)).duplicated().to_numpy())
        self.failed = columns.with_traits(failed, self.requests)
        self.failed_seeds = schema.seeds_by_config(self.failed)
        self.pending = pending_seeds(self.asked, self.stored, self.failed_seeds)

        runs = pa.concat_tables([runs, schema.failures_as_runs(self.failed).select(runs.column_names)])
        chunked = dict(zip(runs.column_names, runs.columns, strict=True))
        del runs  # each column's chunks are now freed as soon as they are joined
        runs = pa.table({name: compacted(chunked.pop(name)) for name in list(chunked)})
        runs = columns.with_traits(runs, self.requests)
        self.table = runs.append_column(WAITING, pa.array(waiting(runs, self.pending)))
        """Stored runs and failed ones, with `waiting` true past their configuration's first pending seed."""
        if self.searched:
            self.table = self.table.append_column(SEARCH, pa.array(held_by(runs, self.searched)))
        pa.default_memory_pool().release_unused()

    @property
    def missing(self) -> int:
        return sum(map(len, self.pending.values()))

    @cached_property
    def study(self) -> Study:
        described = [
            ConfigurationInfo(
                c.id,
                c.solver,
                c.version,
                c.n,
                c.values,
                asdict(c.traits),
                c.problem,
                c.problem_version,
                c.problem_values,
            )
            for c in self.requests
        ]
        table = self.table.select([*STUDIED, WAITING, *([SEARCH] if self.searched else [])])
        metrics = columns.metric_columns(table, columns.metric_names(table), columns.parameter_columns(self.requests))
        stored = {name: table[name] for name in table.column_names if name != "metrics"}
        return Study(to_frame(pa.table(stored | metrics)), described, self.studied_traces, search_records(self.sweeps))

    def failures(self) -> pd.DataFrame:
        return to_frame(self.failed).copy()

    def traces(self) -> pd.DataFrame:
        """Every point of the traces of the runs that statistics use, with their problem, solver and n."""
        table = pa.concat_tables([schema.TRACES.empty_table(), *self.trace_tables()])
        described = columns.per_row(table, columns.identity_columns(self.requests))
        return to_frame(pa.table({name: table[name] for name in table.column_names} | described))

    def studied_traces(self) -> pd.DataFrame:
        """The same traces for statistics, thinned if they are very many."""
        return to_frame(within_memory(self.trace_tables(), self.requests))

    def trace_tables(self) -> Iterator[pa.Table]:
        """The same traces, a part at a time."""
        for folder, elsewhere in zip(self.folders, self._taken_elsewhere, strict=True):
            for part in folder.parts():
                if folder.traces_path(part).exists():
                    in_part = schema.seeds_by_config(folder.runs(part, KEYS))
                    traces = folder.traces(part)
                    counted = held_by(traces, in_part) & held_by(traces, self.stored) & held_by(traces, self.asked)
                    counted &= ~held_by(traces, self.searched)
                    yield keeping(traces, counted & ~held_by(traces, elsewhere) & ~waiting(traces, self.pending))

    def status(self) -> pd.DataFrame:
        """A row for each configuration, and for a tuning's search one for each solver and n."""
        rows, searches = [], {}
        for c, asked in self.requests.items():
            described = c.describe() | {"problem_version": c.problem_version}
            searched = asked & self.searched[c.id] if c.id in self.searched else Seeds()
            if asked - searched:
                rows.append(described | self._progress(c, asked - searched))
            if searched:
                key = tuple((described | {"config": "", "settings": "the tuning's search"}).items())
                searches.setdefault(key, Counter()).update(self._progress(c, searched))
        return pd.DataFrame([*rows, *(dict(key) | counts for key, counts in searches.items())])

    def _progress(self, c: Configuration, seeds: Seeds) -> dict[str, int]:
        missing = len(self.pending[c.id] & seeds) if self.pending[c.id] else 0
        failed = len(self.failed_seeds[c.id] & seeds) if c.id in self.failed_seeds else 0
        return {"requested": len(seeds), "done": len(seeds) - missing - failed, "missing": missing, "failed": failed}

    def _read_runs(self, names: list[str]) -> pa.Table:
        """The rows that were asked for, each once. Fills `stored`, and completes the traits in `requests`."""
        several = len(self.folders) > 1
        tables, shared, own_counts = [], set(), set()
        for k, folder in enumerate(self.folders):
            census = Census(folder)
            for part in folder.parts():
                runs = folder.runs(part, None if several else names)
                census.add(part, runs)
                own_counts |= columns.counting_their_own(runs)
                runs = keeping(runs, held_by(runs, self.asked))
                table = runs.select(names)
                if several:
                    table = table.append_column("hash", pa.array(run_hashes(runs)))
                    table = table.append_column("folder", pa.array(np.full(len(runs), k, np.int16)))
                tables.append(table)
            in_folder = census.seeds()
            self.notes += unlisted_notes(folder, in_folder)
            for config, seeds in in_folder.items():
                if config in self.stored and self.stored[config] & seeds:
                    shared.add(config)
                self.stored[config] = seeds | self.stored.get(config, Seeds())
        self.requests = columns.with_own_counts(self.requests, own_counts)
        if not tables:
            return schema.RUNS.empty_table().select(names)
        table = pa.concat_tables(tables)
        if shared:
            surplus = surplus_rows(table, [c for c in self.requests if c.id in shared], self.folders)
            left_out = table.select([*KEYS, "folder"]).filter(surplus)
            self._taken_elsewhere = [
                schema.seeds_by_config(left_out.filter(left_out["folder"].to_numpy() == k))
                for k in range(len(self.folders))
            ]
            table = table.filter(~surplus)
        return table.select(names)


def read(paths: Sequence[str | Path], where: Where = (), all_versions: bool = False, whole: bool = False) -> Results:
    folders = distinct_folders(paths)
    manifests = [folder.manifest() for folder in folders]
    requests, notes = select(manifests, where, all_versions, searches=True)
    notes += unfinished_searches(manifests)
    chosen = {c.id for c in requests}
    sweeps = [entry for manifest in manifests for entry in manifest.sweeps if not chosen.isdisjoint(entry.ids)]
    return Results(folders, sweeps, requests, notes, whole)


def read_just(folder: Folder, requests: Requests, whole: bool = False) -> Results:
    """The sweep last run in a folder, without whatever else the folder holds."""
    manifest = folder.manifest()
    is_tuning = manifest.sweeps[-1].searches and len(manifest.sweeps) > 1 and manifest.sweeps[-2].search
    sweeps = manifest.sweeps[-2:] if is_tuning else manifest.sweeps[-1:]
    asked = asked_by(sweeps[:-1])
    asked |= {c.id: seeds | asked.get(c.id, Seeds()) for c, seeds in requests.items()}
    return Results(
        [folder], sweeps, {manifest.configurations[config]: seeds for config, seeds in asked.items()}, [], whole
    )
