"""What a worker has done so far, kept in files that it shares with its supervisor and that outlive it."""

import io
import math
import mmap
import os
import pickle
from collections.abc import Iterator
from contextlib import suppress
from time import perf_counter_ns
from typing import Any, NamedTuple

import numpy as np

from ....solvers.contract import (
    BEST_COST,
    EVALUATIONS,
    ITERATIONS,
    LIVE_CELLS,
    RESTARTS,
    SEED,
    SOLVED,
    STARTED,
    BatchResult,
    Failure,
)
from ....solvers.problems.queens.scoring import Columns
from ..freezing.names import OWN_EVALUATIONS

# These cells follow those of the contract.
COUNTED = LIVE_CELLS
"""The sum of the current run's `search.count`, or -1 if it made none."""
COMPILING = LIVE_CELLS + 1
"""Above 0 while Numba compiles, which is no part of a run's time."""
STRANDED = LIVE_CELLS + 2
"""When a thread other than the main one ended the current run, or 0."""
FORKED = LIVE_CELLS + 3
"""1 once a child process has used the current run's `search`."""
BLOATED = LIVE_CELLS + 4
"""1 once the worker has grown so much that it should be replaced."""
UNWRITABLE = LIVE_CELLS + 5
"""1 if the worker exited because its journal could not be written."""
CELL_BYTES = 8 * (UNWRITABLE + 1)
MOST_BEST_BYTES = 2**20
FILES = ("cells", "journal", "best", "crash")


class EndedRun(NamedTuple):
    seed: int
    status: int
    iterations: int
    evaluations: int
    restarts: int
    best_cost: float
    seconds: float
    cpu_seconds: float
    metrics: dict[str, float]
    candidate: Columns | None
    """Its best."""
    kept: bool
    """Whether that candidate is stored with the run."""
    history: list[dict[str, float]] | None = None


TracePoint = tuple[int, int, int, float]
"""A row of a trace: seed, iteration, evaluations and best cost."""


class Ledger:
    """The live cells, a journal of trace points and ended runs, the best candidate, and a report of any crash."""

    def __init__(self, prefix: str) -> None:
        """Both processes open the files whose paths begin with `prefix`; the first to do so makes them."""
        cells, self._journal, self._best, self.crash_report = (_open(prefix + name) for name in FILES)
        with cells:
            cells.write(bytes(CELL_BYTES - cells.seek(0, io.SEEK_END)))
            self._map = mmap.mmap(cells.fileno(), CELL_BYTES)
        self.cells = memoryview(self._map).cast("q")
        self.real_cells = memoryview(self._map).cast("d")
        """The same cells as floats, for BEST_COST."""
        self.live = np.frombuffer(self.cells, np.int64, LIVE_CELLS)

    def clear(self) -> None:
        self._map[:] = bytes(CELL_BYTES)
        self.cells[COUNTED] = -1
        self.real_cells[BEST_COST] = math.nan
        self._journal.truncate(0)
        self._best.truncate(0)

    def start_clock(self) -> None:
        self.cells[STARTED] = perf_counter_ns()

    def write(self, entry: EndedRun | TracePoint) -> None:
        self._append(self._journal, tuple(entry))

    def write_best(self, seed: int, cost: float, candidate: Columns) -> None:
        """Keep the current run's best candidate, in case the worker has to be killed."""
        if self._best.tell() > MOST_BEST_BYTES:
            self._best.truncate(0)
        self._append(self._best, (seed, cost, candidate))

    def _append(self, file: io.FileIO, entry: tuple[object, ...]) -> None:
        data = pickle.dumps(entry)
        try:
            while data:
                data = data[file.write(data) :]
        except OSError:  # raised through the user's code, this would look like its fault
            self.cells[UNWRITABLE] = 1
            os._exit(1)

    def read(self) -> tuple[dict[int, EndedRun], list[TracePoint]]:
        """The ended runs by seed, each as it was last written, and the trace points."""
        runs, points = {}, []
        for entry in _entries(self._journal):
            if len(entry) == len(EndedRun._fields):
                runs[entry[0]] = EndedRun(*entry)
            else:
                points.append(entry)
        return runs, points

    def read_best(self, seed: int) -> tuple[float, Columns | None]:
        """The cost and the candidate that were last written for this seed; NaN and None if there are none."""
        written = [(cost, candidate) for owner, cost, candidate in _entries(self._best) if owner == seed]
        return written[-1] if written else (math.nan, None)

    def run(
        self, status: int, seconds: float, cpu_seconds: float, metrics: dict[str, float], candidate: Columns | None
    ) -> EndedRun:
        """The current run, as the cells have it."""
        cells = self.cells
        if cells[COUNTED] >= 0:
            metrics = metrics | {OWN_EVALUATIONS: cells[COUNTED]}
        counts = cells[ITERATIONS], cells[EVALUATIONS], cells[RESTARTS], self.real_cells[BEST_COST]
        return EndedRun(cells[SEED], status, *counts, seconds, cpu_seconds, metrics, candidate, kept=status == SOLVED)

    def close(self) -> None:
        self._journal.close()
        self._best.close()
        self.crash_report.close()


def _entries(file: io.FileIO) -> Iterator[Any]:
    file.seek(0)
    written = io.BytesIO(file.readall())
    with suppress(EOFError, pickle.UnpicklingError):  # a killed worker may leave half an entry
        while True:
            yield pickle.load(written)


def _open(path: str) -> io.FileIO:
    """Windows cannot unlink an open file, but deletes one that is opened as temporary when its last user ends."""
    temporary = getattr(os, "O_TEMPORARY", 0)
    return io.FileIO(path, "a+", opener=lambda name, flags: os.open(name, flags | temporary, 0o600))


def as_result(n: int, runs: list[EndedRun], points: list[TracePoint], failure: Failure | None) -> BatchResult:
    traces: dict[int, list[TracePoint]] = {}
    for point in points:
        traces.setdefault(point[0], []).append(point)
    rows = []
    for run in runs:
        if run.seed in traces and not math.isnan(run.best_cost):
            trace = traces[run.seed]
            end = (run.seed, run.iterations, run.evaluations, run.best_cost)
            rows += trace if trace[-1] == end else [*trace, end]

    def column(field: str, kind: type[np.number] = np.int64) -> np.ndarray:
        return np.array([getattr(run, field) for run in runs], kind)

    def candidates(chosen: list[EndedRun]) -> np.ndarray:
        return np.array([memoryview(run.candidate or b"") for run in chosen], np.int32).reshape(len(chosen), n)

    names = sorted({name for run in runs for name in run.metrics})
    return BatchResult(
        seeds=column("seed"),
        status=column("status", np.int8),
        iterations=column("iterations"),
        evaluations=column("evaluations"),
        restarts=column("restarts"),
        best_cost=column("best_cost", np.float64),
        seconds=column("seconds", np.float64),
        cpu_seconds=column("cpu_seconds", np.float64),
        solutions=candidates([run for run in runs if run.kept]),
        traces=np.array([row[:3] for row in rows], np.int64).reshape(len(rows), 3),
        trace_costs=np.array([row[3] for row in rows], np.float64),
        metrics={name: np.array([run.metrics.get(name, np.nan) for run in runs], np.float64) for name in names},
        failure=failure,
        boards=candidates(runs[-1:]) if runs and runs[-1].candidate else None,
        history=runs[-1].history if runs else None,
    )
