"""A dry run: what a sweep still has to do, and what that will take, judged by a short pilot. It writes nothing."""

import threading
import time
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from ...solvers.contract import STOP, new_live
from .. import machine
from ..planning.plan import Configuration, Plan
from ..planning.seeds import Seeds
from ..store.files import parquet_bytes
from ..store.folder import Folder
from ..store.locking import check_writable
from ..store.schema import runs_table, traces_table
from ..store.traced import TRACED_SEEDS
from .backlog import BATCH_CELLS, Backlog, backlogs_for
from .batches import closing_own_workers, execute
from .planners import seed_planner
from .reuse import reusable
from .rounds import Ending, Round

PILOTS = 40
PILOT_SECONDS = 4.0
MOST_PILOT_SEEDS = 20_000
LEAST_PATIENCE_SECONDS = 0.5


@dataclass
class Forecast:
    configurations: pd.DataFrame
    """A row each, with the runs `requested` and `to_do`, and the `seconds` of one core if piloted."""
    workers: int
    seconds: float
    bytes: int
    at_least: bool
    """Whether some pilot ended before one run did, so that the time is only a lower bound."""
    seconds_after: float | None
    """The time for the seeds that later rounds add: the most under `auto`, and an estimate under a precision.

    None if no round follows.
    """


class Pilot(NamedTuple):
    seconds_per_run: float
    bytes_per_run: float = 0.0
    bytes_per_trace: float = 0.0
    seeds_for_precision: float = 0.0
    unfinished: bool = False
    """Whether it was stopped before any run ended."""


def forecast(plan: Plan, folder: Folder, workers: int | None = None) -> Forecast:
    manifest, stored = check_writable(folder), folder.stored()
    step = _first_unfinished(plan, folder, stored)
    backlogs = backlogs_for(step.plan, stored)
    for _ in reusable(folder, [c for c in manifest.configurations.values() if c.id in stored], backlogs):
        pass  # each step takes the reusable runs out of the backlogs

    by_pair: dict[tuple[str, str], list[Backlog]] = {}
    for backlog in sorted(backlogs, key=lambda backlog: backlog.configuration.n):
        if backlog.left:
            by_pair.setdefault((backlog.configuration.solver, backlog.configuration.problem), []).append(backlog)
    seconds, work, for_precision, size, at_least = {}, 0.0, 0.0, 0.0, False
    pilots = {pair: min(len(group), max(2, PILOTS // len(by_pair))) for pair, group in by_pair.items()}
    with closing_own_workers():
        for pair, group in by_pair.items():
            # The pilots are evenly spaced along n. The rest are interpolated, which is good enough only for the total.
            piloted = np.linspace(0, len(group) - 1, pilots[pair]).round().astype(int)
            share = PILOT_SECONDS / sum(pilots.values())
            measured = np.array([_pilot(group[k], share, plan.precision) for k in piloted])
            pace, per_run, per_trace, needed, unfinished = (
                np.interp(range(len(group)), piloted, column) for column in measured.T
            )
            left = np.array([backlog.left for backlog in group])
            seconds |= {backlog.configuration: np.nan for backlog in group}
            seconds |= {group[k].configuration: pace[k] * left[k] for k in piloted}
            work += float(pace @ left)
            for_precision += float(pace @ np.maximum(needed - [len(backlog.requested) for backlog in group], 0))
            size += float(per_run @ left + per_trace @ np.minimum(left, TRACED_SEEDS))
            at_least |= bool(unfinished.any())

    to_do = {backlog.configuration: backlog.left for backlog in backlogs}
    rows = [
        c.describe() | {"requested": len(seeds), "to_do": to_do.get(c, 0), "seconds": seconds.get(c, 0.0)}
        for c, seeds in step.plan.requests.items()
    ]
    workers = workers or machine.default_workers()
    busy = max(1, min(workers, sum(to_do.values())))
    after = None
    if isinstance(step, Round) and plan.auto:
        from .stopping import allowance_left

        after = (for_precision if plan.precision else allowance_left(work, 0, 0).seconds) / workers
    return Forecast(pd.DataFrame(rows), workers, work / busy, round(size), at_least, after)


def _first_unfinished(plan: Plan, folder: Folder, stored: dict[str, Seeds]) -> Round | Ending:
    """Replay the rounds that the folder holds whole."""
    planner = seed_planner(plan)
    if planner.columns:
        for part in folder.parts():
            planner.observe(folder.runs(part, planner.columns))
    step = planner.first_round()
    while isinstance(step, Round) and not backlogs_for(step.plan, stored):
        step = planner.after_round()
    return step


def _pilot(backlog: Backlog, seconds: float, precision: float | None) -> Pilot:
    c = backlog.configuration
    seeds = backlog.todo.first(min(MOST_PILOT_SEEDS, max(1, BATCH_CELLS // c.n)))
    batch = backlog.next_batch(1)._replace(seeds=seeds, traced=min(len(seeds), TRACED_SEEDS), seconds=seconds / 2)
    batch.solver.prepare(c.n, c.parameters, batch.instance)
    live = new_live()
    timer = threading.Timer(max(2 * seconds, LEAST_PATIENCE_SECONDS), live.put, (STOP, 1))
    started = time.perf_counter()
    timer.start()
    try:
        rows = execute([batch], live).rows
    finally:
        timer.cancel()
    runs, traces = runs_table(rows), traces_table(rows)
    if not len(runs):
        return Pilot(time.perf_counter() - started, unfinished=True)
    per_trace = _bytes(traces) / min(len(runs), TRACED_SEEDS) if traces else 0
    needed = _seeds_for(precision, c, runs) if precision else 0
    return Pilot(runs["seconds"].to_numpy().mean(), _bytes(runs) / len(runs), per_trace, needed)


def _seeds_for(precision: float, configuration: Configuration, runs: pa.Table) -> int:
    """How many seeds the precision would take, to judge by these runs; 0 if it cannot be reached."""
    from .more_seeds import outlooks_of, standing_of
    from .stopping import doublings_to

    outlook = outlooks_of({configuration: standing_of(configuration, runs)}).get(configuration)
    if outlook is None:
        return 0
    doublings = doublings_to(precision, outlook)
    return 0 if doublings is None else int(outlook.seeds[doublings])


def _bytes(table: pa.Table) -> int:
    """What the rows take on disk, not counting the header and footer of their file."""
    return len(parquet_bytes(table)) - len(parquet_bytes(table.slice(0, min(1, len(table) - 1))))
