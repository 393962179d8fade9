"""A dry run: what a sweep still has to do, and what that will take, judged by a short pilot. It writes nothing."""

import threading
import time
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from ...solvers.contract import STOP, new_live
from .. import machine
from ..planning.plan import Plan
from ..store.files import parquet_bytes
from ..store.folder import Folder
from ..store.schema import runs_table, traces_table
from ..store.traced import TRACED_SEEDS
from ..store.writer import check_writable
from .backlog import Backlog
from .batches import closing_own_workers, execute
from .reuse import reusable
from .runner import backlogs_for

PILOTS = 40
PILOT_SECONDS = 4.0


@dataclass
class Forecast:
    configurations: pd.DataFrame
    """A row each, with the runs `requested` and `to_do`, and the `seconds` of one core if piloted."""
    workers: int
    seconds: float
    bytes: int
    at_least: bool
    """Whether some pilot ended before one run did, so that the time is only a lower bound."""


def forecast(plan: Plan, folder: Folder, workers: int | None = None) -> Forecast:
    manifest, stored = check_writable(folder), folder.stored()
    backlogs = backlogs_for(plan, stored)
    for _ in reusable(folder, [c for c in manifest.configurations.values() if c.id in stored], backlogs):
        pass

    by_solver: dict[str, list[Backlog]] = {}
    for backlog in sorted(backlogs, key=lambda backlog: backlog.configuration.n):
        if backlog.left:
            by_solver.setdefault(backlog.configuration.solver, []).append(backlog)
    seconds, work, size, at_least = {}, 0.0, 0.0, False
    pilots = {name: min(len(group), max(2, PILOTS // len(by_solver))) for name, group in by_solver.items()}
    with closing_own_workers():
        for name, group in by_solver.items():
            # Evenly spaced along n; the others are interpolated, which serves for the total but not for each.
            piloted = np.linspace(0, len(group) - 1, pilots[name]).round().astype(int)
            measured = np.array([_pilot(group[k], PILOT_SECONDS / sum(pilots.values())) for k in piloted])
            pace, per_run, per_trace, unfinished = (np.interp(range(len(group)), piloted, m) for m in measured.T)
            left = np.array([backlog.left for backlog in group])
            seconds |= {backlog.configuration: np.nan for backlog in group}
            seconds |= {group[k].configuration: pace[k] * left[k] for k in piloted}
            work += float(pace @ left)
            size += float(per_run @ left + per_trace @ np.minimum(left, TRACED_SEEDS))
            at_least |= bool(unfinished.any())

    to_do = {backlog.configuration: backlog.left for backlog in backlogs}
    rows = [
        c.describe() | {"requested": len(seeds), "to_do": to_do.get(c, 0), "seconds": seconds.get(c, 0.0)}
        for c, seeds in plan.requests.items()
    ]
    workers = workers or machine.default_workers()
    busy = max(1, min(workers, sum(to_do.values())))
    return Forecast(pd.DataFrame(rows), workers, work / busy, round(size), at_least)


def _pilot(backlog: Backlog, seconds: float) -> tuple[float, float, float, bool]:
    """Seconds per run, bytes per run, bytes per trace, and whether no run finished."""
    seeds = backlog.todo.first(min(20_000, max(1, (1 << 23) // backlog.configuration.n)))
    batch = backlog.next_batch(1)._replace(seeds=seeds, traced=min(len(seeds), TRACED_SEEDS), seconds=seconds / 2)
    batch.solver.prepare(backlog.configuration.n, backlog.configuration.parameters)
    live = new_live()
    timer = threading.Timer(max(2 * seconds, 0.5), live.put, (STOP, 1))
    started = time.perf_counter()
    timer.start()
    try:
        rows = execute([batch], live).rows
    finally:
        timer.cancel()
    runs, traces = runs_table(rows), traces_table(rows)
    if not (count := len(runs)):
        return time.perf_counter() - started, 0, 0, True
    per_trace = _bytes(traces) / min(count, TRACED_SEEDS) if traces else 0
    return runs["seconds"].to_numpy().mean(), _bytes(runs) / count, per_trace, False


def _bytes(table: pa.Table) -> int:
    """On disk, without what every file holds once."""
    return len(parquet_bytes(table)) - len(parquet_bytes(table.slice(0, min(1, len(table) - 1))))
