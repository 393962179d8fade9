"""What a worker has done so far, kept in files that it shares with its supervisor and that outlive it."""

import io
import mmap
import os
import pickle
from typing import NamedTuple

import numpy as np

from ...solvers.contract import (
    BEST_COST,
    EVALUATIONS,
    ITERATIONS,
    LIVE_CELLS,
    RESTARTS,
    SEED,
    SOLVED,
    BatchResult,
    Failure,
)
from ...solvers.problems.queens.scoring import Columns
from .names import OWN_EVALUATIONS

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
FILES = ("cells", "journal", "crash")


class EndedRun(NamedTuple):
    seed: int
    status: int
    iterations: int
    evaluations: int
    restarts: int
    best_cost: int
    seconds: float
    cpu_seconds: float
    metrics: dict[str, float]
    board: Columns | None


Point = tuple[int, int, int, int]
"""A row of a trace."""


class Ledger:
    """The live cells, a journal of the batch's trace points and ended runs, and what Python said as it crashed."""

    def __init__(self, prefix: str) -> None:
        """Both processes open the files whose paths begin with `prefix`; the first to do so makes them."""
        cells, self._journal, self.crash_report = (_open(prefix + name) for name in FILES)
        with cells:
            cells.write(bytes(CELL_BYTES - cells.seek(0, io.SEEK_END)))
            self._map = mmap.mmap(cells.fileno(), CELL_BYTES)
        self.cells = memoryview(self._map).cast("q")
        self.live = np.frombuffer(self.cells, np.int64, LIVE_CELLS)

    def clear(self) -> None:
        self._map[:] = bytes(CELL_BYTES)
        self.cells[COUNTED] = -1
        self._journal.truncate(0)

    def write(self, entry: EndedRun | Point) -> None:
        data = pickle.dumps(tuple(entry))
        try:
            while data:
                data = data[self._journal.write(data) :]
        except OSError:  # raised through the user's code, this would look like its fault
            self.cells[UNWRITABLE] = 1
            os._exit(1)

    def read(self) -> tuple[dict[int, EndedRun], list[Point]]:
        """The ended runs by seed, each as it was last written, and the trace points."""
        self._journal.seek(0)
        journal = io.BytesIO(self._journal.readall())
        runs, points = {}, []
        while True:
            try:
                entry = pickle.load(journal)
            except (EOFError, pickle.UnpicklingError):  # a killed worker may leave half an entry
                return runs, points
            if len(entry) == len(EndedRun._fields):
                runs[entry[0]] = EndedRun(*entry)
            else:
                points.append(entry)

    def run(
        self, status: int, seconds: float, cpu_seconds: float, metrics: dict[str, float], board: Columns | None
    ) -> EndedRun:
        """The current run, as the cells have it."""
        cells = self.cells
        if cells[COUNTED] >= 0:
            metrics = metrics | {OWN_EVALUATIONS: cells[COUNTED]}
        counts = cells[ITERATIONS], cells[EVALUATIONS], cells[RESTARTS], cells[BEST_COST]
        return EndedRun(cells[SEED], status, *counts, seconds, cpu_seconds, metrics, board)

    def close(self) -> None:
        self._journal.close()
        self.crash_report.close()


def _open(path: str) -> io.FileIO:
    """Windows cannot unlink an open file, but deletes one that is opened as temporary when its last user ends."""
    temporary = getattr(os, "O_TEMPORARY", 0)
    return io.FileIO(path, "a+", opener=lambda name, flags: os.open(name, flags | temporary, 0o600))


def as_result(n: int, runs: list[EndedRun], points: list[Point], failure: Failure | None) -> BatchResult:
    traces: dict[int, list[Point]] = {}
    for point in points:
        traces.setdefault(point[0], []).append(point)
    rows = []
    for run in runs:
        if trace := traces.get(run.seed):
            end = (run.seed, run.iterations, run.evaluations, run.best_cost)
            rows += trace if trace[-1] == end else [*trace, end]

    def column(field: str, kind: type[np.number] = np.int64) -> np.ndarray:
        return np.array([getattr(run, field) for run in runs], kind)

    def boards(chosen: list[EndedRun]) -> np.ndarray:
        return np.array([memoryview(run.board or b"") for run in chosen], np.int32).reshape(len(chosen), n)

    names = sorted({name for run in runs for name in run.metrics})
    return BatchResult(
        seeds=column("seed"),
        status=column("status", np.int8),
        iterations=column("iterations"),
        evaluations=column("evaluations"),
        restarts=column("restarts"),
        best_cost=column("best_cost"),
        seconds=column("seconds", np.float64),
        cpu_seconds=column("cpu_seconds", np.float64),
        solutions=boards([run for run in runs if run.status == SOLVED]),
        traces=np.array(rows, np.int64).reshape(len(rows), 4),
        metrics={name: np.array([run.metrics.get(name, np.nan) for run in runs], np.float64) for name in names},
        failure=failure,
        boards=boards(runs[-1:]) if runs and runs[-1].board else None,
    )
