"""The one writer of a results folder. The newest part is rewritten, atomically, until it is large."""

import os
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from filelock import FileLock, Timeout

from ..errors import BadInput, SweepError
from ..planning.plan import Plan
from ..planning.seeds import Seeds
from . import schema
from .files import UNFINISHED, parquet_bytes, replace
from .folder import PART, Folder
from .manifest import MANIFEST, Manifest, has_runs, not_results

PART_ROWS = 600_000
PART_BYTES = 96 << 20
FLUSH_SECONDS = 2.5
LOCK, HOLDER = ".queensweep-lock", ".queensweep-writer"
IGNORED = {LOCK, HOLDER, UNFINISHED, ".DS_Store", ".gitkeep", "Thumbs.db"}


def check_writable(folder: Folder) -> Manifest:
    """What the folder holds so far. Refuses, touching nothing, one that is not ours to write in."""
    path = folder.path
    if path.exists() and not path.is_dir():
        raise BadInput(f"{path} is a file; results need a folder")
    others = sorted(entry.name for entry in path.iterdir() if entry.name not in IGNORED) if path.exists() else []
    manifest = Manifest.read(path) if others else Manifest()
    if manifest is None and has_runs(path):
        raise not_results(path)
    if manifest is None:
        raise BadInput(f"{path} holds other things, such as {others[0]!r}; choose a new or empty folder")
    return manifest


@contextmanager
def explaining(folder: Folder) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SweepError(
            f"cannot write in {folder.path}: {error.strerror or error}\n"
            "What was stored is intact; repeat the command once that is mended."
        ) from None


@contextmanager
def locked(folder: Folder) -> Iterator[None]:
    """The system frees the lock when its holder dies, so none is ever stale."""
    lock, holder = FileLock(folder.path / LOCK, blocking=False), folder.path / HOLDER
    with explaining(folder):
        folder.path.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            first = holder.read_text() if holder.exists() else "another process"
            raise BadInput(
                f"{folder.path} is being written by {first}; wait for it, or choose another folder"
            ) from None
    try:
        with explaining(folder):
            holder.write_text(f"process {os.getpid()} on {socket.gethostname()}, since {datetime.now():%Y-%m-%d %X}")
        yield
    finally:
        lock.release()


@contextmanager
def writing(folder: Folder, plan: Plan, command: str | None) -> Iterator["Writer"]:
    check_writable(folder)
    with locked(folder):
        writer = Writer(folder)
        writer.begin(plan, command)
        try:
            yield writer
        finally:
            writer.flush()


def _joined(tables: list[pa.Table]) -> pa.Table:
    """Small chunks are slow to write and large ones costly to copy, so only small ones are combined."""
    table = pa.concat_tables(tables)
    return table.unify_dictionaries() if len(table) > 5000 * table[0].num_chunks else table.combine_chunks()


class Writer:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.manifest = check_writable(folder)
        self.stored = folder.stored()
        """The seeds that were there at the start."""
        self.failures: dict[str, dict[int, dict[str, Any]]] = {}
        for row in folder.failures().to_pylist():
            if not self.stored.get(row["config"], Seeds()).holds(row["seed"]):
                self.failures.setdefault(row["config"], {})[row["seed"]] = row
        numbers = (PART.fullmatch(part.name) for part in folder.parts())
        self.number = max((int(number[1]) for number in numbers if number), default=0)
        self.runs: list[pa.Table] = []
        self.traces: list[pa.Table] = []
        self.rows = self.rows_written = self.bytes = 0
        self.changed: set[str] = set()
        self.flushed = time.monotonic()

    @property
    def part(self) -> Path:
        return self.folder.path / "runs" / f"part-{self.number:05}.parquet"

    def begin(self, plan: Plan, command: str | None) -> None:
        self.manifest.record(plan, command)
        with explaining(self.folder):
            replace(self.folder.path, self.folder.path / MANIFEST, self.manifest.to_bytes())
        if not self.part.exists():
            self._write(self.part, schema.RUNS.empty_table())

    def add(self, runs: pa.Table, traces: pa.Table | None = None) -> None:
        if not self.runs:
            self._open_part()
        self._hold(runs, traces)
        self.changed |= {"runs", "traces"} if traces else {"runs"}
        if self.failures:
            seeds = runs["seed"].to_numpy()
            for config, rows in schema.rows_by_config(runs).items():
                failed = self.failures.get(config, {})
                for seed in failed.keys() & seeds[rows].tolist() if failed else ():
                    del failed[seed]
                    self.changed.add("failures")
        if self._is_full():
            self.flush()

    def add_failures(self, rows: list[dict[str, Any]]) -> None:
        for row in rows:
            self.failures.setdefault(row["config"], {})[row["seed"]] = row
            self.changed.add("failures")

    def flush_if_due(self) -> None:
        if time.monotonic() - self.flushed >= FLUSH_SECONDS:
            self.flush()

    def flush(self) -> None:
        """Traces go first, so that a stored run never lacks its trace; `_open_part` drops any left without a run."""
        self.flushed = time.monotonic()
        if "traces" in self.changed:
            self.traces = [_joined(self.traces)]
            self._write(self.folder.traces_path(self.part), self.traces[0])
        if "runs" in self.changed:
            self.runs = [_joined(self.runs)]
            self._write(self.part, self.runs[0])
        if "failures" in self.changed:
            rows = [row for failed in self.failures.values() for row in failed.values()]
            self._write(self.folder.failures_path, pa.Table.from_pylist(rows, schema.FAILURES))
        self.changed.clear()
        new_rows, self.rows_written = self.rows - self.rows_written, self.rows
        if self._is_full() or self.rows + new_rows >= PART_ROWS:  # so that a fast sweep writes each row only once
            self._next_part()

    def _open_part(self) -> None:
        runs = self.folder.runs(self.part) if self.part.exists() else schema.RUNS.empty_table()
        traces = self.folder.traces(self.part)
        seeds, traced, has_run = runs["seed"].to_numpy(), traces["seed"].to_numpy(), np.zeros(len(traces), bool)
        present = schema.rows_by_config(runs)
        for config, rows in schema.rows_by_config(traces).items():
            has_run[rows] = config in present and np.isin(traced[rows], seeds[present[config]])
        self._hold(runs, traces.filter(has_run))
        self.rows_written = self.rows
        if not has_run.all():
            self._write(self.folder.traces_path(self.part), self.traces[0])
        if self._is_full():
            self._next_part()
            self._open_part()

    def _hold(self, runs: pa.Table, traces: pa.Table | None) -> None:
        self.runs.append(runs)
        self.rows += len(runs)
        self.bytes += runs.get_total_buffer_size()
        if traces is not None:
            self.traces.append(traces)
            self.bytes += traces.get_total_buffer_size()

    def _is_full(self) -> bool:
        return self.rows >= PART_ROWS or self.bytes >= PART_BYTES

    def _next_part(self) -> None:
        self.number += 1
        self.runs, self.traces = [], []
        self.rows = self.rows_written = self.bytes = 0

    def _write(self, path: Path, table: pa.Table) -> None:
        with explaining(self.folder):
            replace(self.folder.path, path, parquet_bytes(table))
