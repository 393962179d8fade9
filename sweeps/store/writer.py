"""The one writer of a results folder. The newest part is rewritten, atomically, until it is large."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pyarrow as pa

from .. import machine
from ..planning.plan import Plan
from ..planning.seeds import Seeds
from . import atomic, schema
from .files import parquet_bytes
from .folder import PART, Folder
from .identity import identity_of
from .instance_files import keep_instance_files
from .locking import check_writable, explaining, locked
from .manifest import Entry
from .migration import migrate

PART_ROWS = 600_000
PART_BYTES = 96 << 20
TRACE_ROW_BYTES = 36
FLUSH_SECONDS = 2.5
READER_SECONDS = 0.5
"""How long a running sweep waits, on Windows, for a reader to close a file."""
SMALL_CHUNK_ROWS = 1000


@contextmanager
def writing(folder: Folder, plan: Plan, command: str | None) -> Iterator["Writer"]:
    check_writable(folder)
    with locked(folder):
        writer = Writer(folder)
        writer.record(plan, command)
        try:
            yield writer
        finally:
            writer.flush()


def _joined(tables: list[pa.Table]) -> pa.Table:
    """Small chunks are slow to write and large ones costly to copy, so only small ones are combined."""
    table = pa.concat_tables(tables)
    is_in_small_chunks = len(table) <= SMALL_CHUNK_ROWS * table[0].num_chunks
    return table.combine_chunks() if is_in_small_chunks else table.unify_dictionaries()


class _Rows:
    """The rows of one file of the newest part, of which the first `written` are on disk."""

    def __init__(self, table: pa.Table, written: int) -> None:
        self.tables, self.count, self.bytes, self.written = [table], len(table), table.nbytes, written

    def add(self, table: pa.Table) -> None:
        self.tables.append(table)
        self.count += len(table)
        self.bytes += table.get_total_buffer_size()

    def whole(self) -> pa.Table:
        self.tables = [_joined(self.tables)]
        return self.tables[0]

    def unwritten(self) -> "_Rows":
        if self.written == self.count:
            return _Rows(self.tables[0].schema.empty_table(), 0)
        return _Rows(self.whole().slice(self.written), 0)


class Writer:
    """The caller holds the folder's lock. One writer serves all the rounds of a sweep."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.manifest = check_writable(folder)
        migrate(folder)
        self.stored = folder.stored()
        """The seeds that were there at the start."""
        self.failures: dict[str, dict[int, dict[str, Any]]] = {}
        for row in folder.failures().to_pylist():
            if not self.stored.get(row["config"], Seeds()).holds(row["seed"]):
                self.failures.setdefault(row["config"], {})[row["seed"]] = row
        self._failures_changed = False
        numbers = (PART.fullmatch(part.name) for part in folder.parts())
        self._number = max((int(number[1]) for number in numbers if number), default=0)
        self._runs, self._traces = _Rows(schema.RUNS.empty_table(), 0), _Rows(schema.TRACES.empty_table(), 0)
        self._is_open = False
        self._entry: Entry | None = None
        self._flushed = time.monotonic()

    @property
    def part(self) -> Path:
        return self.folder.path / "runs" / f"part-{self._number:05}.parquet"

    def record(self, plan: Plan, command: str | None) -> None:
        """Put what the plan asks for in the manifest. A later call adds to the same entry, and renews its command."""
        self._entry = self.manifest.record(plan, command, self._entry)
        with explaining(self.folder):
            self.manifest.write(self.folder.path)
            keep_instance_files(self.folder, plan.instances.values())
            if not self.folder.parts():
                self._write(self.part, schema.RUNS.empty_table())

    def add(self, runs: pa.Table, traces: pa.Table | None = None) -> None:
        if not self._is_open:
            with explaining(self.folder):
                self._open_part()
        self._runs.add(runs)
        if traces is not None:
            self._traces.add(traces)
        if self.failures:
            self._forget_failures_of(runs)
        if self._is_full():
            self._flush_in_passing()

    def add_failures(self, rows: list[dict[str, Any]]) -> None:
        for row in rows:
            known = identity_of(self.manifest.configurations[row["config"]])
            whole_row = known | {"release": machine.versions()["queensweep"]} | row
            self.failures.setdefault(row["config"], {})[row["seed"]] = whole_row
            self._failures_changed = True

    def flush_if_due(self) -> None:
        if time.monotonic() - self._flushed >= FLUSH_SECONDS:
            self._flush_in_passing()

    def flush(self) -> None:
        """Write all that was added, so that the folder's readers see it."""
        with explaining(self.folder):
            self._flush_part()
            self._flush_failures(atomic.PATIENCE_SECONDS)

    def _flush_in_passing(self) -> None:
        """As `flush`, but failures wait for the next time if a reader has their file open."""
        with explaining(self.folder):
            self._flush_part()
            with suppress(atomic.InUse):
                self._flush_failures(READER_SECONDS)

    def _flush_part(self) -> None:
        self._flushed = time.monotonic()
        new_rows = self._runs.count - self._runs.written
        try:
            self._write_part(READER_SECONDS)
        except atomic.InUse:  # the part stays as its reader has it, and the new rows begin another
            self._next_part()
            self._write_part(atomic.PATIENCE_SECONDS)
        # If as many rows again would fill the part, leave it now, so that a fast sweep writes each row only once.
        if self._is_full() or self._runs.count + new_rows >= PART_ROWS:
            self._next_part()

    def _write_part(self, patience: float) -> None:
        """Traces go first, so that a stored run never lacks its trace. Readers ignore traces that have no run."""
        for path, rows in ((self.folder.traces_path(self.part), self._traces), (self.part, self._runs)):
            if rows.count > rows.written:
                self._write(path, rows.whole(), patience)
        self._runs.written, self._traces.written = self._runs.count, self._traces.count

    def _flush_failures(self, patience: float) -> None:
        if self._failures_changed:
            rows = [row for failed in self.failures.values() for row in failed.values()]
            self._write(self.folder.failures_path, pa.Table.from_pylist(rows, schema.FAILURES), patience)
            self._failures_changed = False

    def _forget_failures_of(self, runs: pa.Table) -> None:
        seeds = runs["seed"].to_numpy()
        for config, rows in schema.rows_by_config(runs).items():
            if failed := self.failures.get(config):
                for seed in failed.keys() & seeds[rows].tolist():
                    del failed[seed]
                    self._failures_changed = True

    def _open_part(self) -> None:
        """Take up the newest part's rows, without any traces that a crash left with no run."""
        self._is_open = True
        runs = self.folder.runs(self.part) if self.part.exists() else schema.RUNS.empty_table()
        traces, traces_path = schema.TRACES.empty_table(), self.folder.traces_path(self.part)
        if traces_path.exists():
            file = self.folder.open(traces_path)
            if len(runs) and file.rows * TRACE_ROW_BYTES >= PART_BYTES:  # full, and perhaps too large to read
                self._next_part()
                return
            if len(runs):
                traces = file.read()
                traces = schema.keeping(traces, schema.held_by(traces, schema.seeds_by_config(runs)))
            if len(traces) < file.rows:
                self._write(traces_path, traces)
        self._runs, self._traces = _Rows(runs, len(runs)), _Rows(traces, len(traces))
        if self._is_full():
            self._next_part()

    def _is_full(self) -> bool:
        return self._runs.count >= PART_ROWS or self._runs.bytes + self._traces.bytes >= PART_BYTES

    def _next_part(self) -> None:
        self._number += 1
        self._runs, self._traces = self._runs.unwritten(), self._traces.unwritten()
        self.folder.traces_path(self.part).unlink(missing_ok=True)  # a crash may have left traces with no part

    def _write(self, path: Path, table: pa.Table, patience: float = atomic.PATIENCE_SECONDS) -> None:
        atomic.replace(self.folder.path, path, parquet_bytes(table), patience)
