"""Raising a budget: a run that ended by itself under the old one ends the same way under the new one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..planning.plan import Configuration
from ..planning.seeds import Seeds
from ..store import schema
from ..store.folder import Folder
from ..store.writer import Writer
from .backlog import Job

Picks = list[tuple[Job, NDArray[np.intp]]]
"""Rows of a table, each group with the job that can use them."""


def reusable(
    folder: Folder, known: Iterable[Configuration], jobs: list[Job]
) -> Iterator[tuple[pa.Table, pa.Table, Picks]]:
    """For each part that has such runs: its runs, its traces and the picks, which leave their jobs' `todo`."""
    heirs = _heirs(known, jobs)
    for part in folder.parts() if heirs else ():
        if heirs.keys().isdisjoint(schema.coded(folder.runs(part, ["config"]))[1]):
            continue
        runs, traces, picks = folder.runs(part), folder.traces(part), []
        (codes, statuses), seeds = schema.coded(runs, "status"), runs["seed"].to_numpy()
        ended, traced = np.isin(statuses, ["solved", "stuck"])[codes], schema.seeds_by_config(traces)
        for config, rows in schema.rows_by_config(runs).items():
            for job in heirs.get(config, ()):
                needing_traces = Seeds([0, job.last_traced + 1]) - traced.get(config, Seeds())
                if len(picked := rows[ended[rows] & (job.todo - needing_traces).holds(seeds[rows])]):
                    job.set_todo(job.todo - Seeds.of(seeds[picked]))
                    picks.append((job, picked))
        if picks:
            yield runs, traces, picks


def reuse(writer: Writer, known: Iterable[Configuration], jobs: list[Job]) -> Iterator[int]:
    """Copy those runs to the configurations with the larger budget, yielding a count after each part.

    The runs that remain to do are the old failures. Statistics stop at the first pending seed, so until one of them is
    redone they would see nothing but old successes. The first missing seed is therefore held back until then.
    """
    first_missing = {job.configuration: job.todo.least for job in jobs}
    for runs, traces, picks in reusable(writer.folder, known, jobs):
        seeds, now, traced = runs["seed"].to_numpy(), [], schema.rows_by_config(traces)
        for job, rows in picks:
            job.stored += len(rows)
            is_first = seeds[rows] == first_missing[job.configuration]
            now.append((job, rows[~is_first]))
            if is_first.any():
                job.held = _copies(runs, traces, traced, [(job, rows[is_first])])
        writer.add(*_copies(runs, traces, traced, now))
        yield sum(len(rows) for _, rows in picks)
    for job in jobs:
        if job.held and not job.todo:
            writer.add(*job.held)
            job.held = None


def _heirs(known: Iterable[Configuration], jobs: list[Job]) -> dict[str, list[Job]]:
    """For each stored configuration, the jobs that differ from it only by a larger budget."""

    def search(c: Configuration) -> object:
        return c.solver, c.version, c.n, tuple(c.parameters.items())

    stored = defaultdict(list)
    for configuration in known:
        stored[search(configuration)].append(configuration)
    heirs = defaultdict(list)
    for job in jobs:
        for old in stored.get(search(job.configuration), ()) if job.todo else ():
            pairs = zip(old.budget, job.configuration.budget, strict=True)
            if old != job.configuration and all(new is None or (was is not None and was <= new) for was, new in pairs):
                heirs[old.id].append(job)
    return heirs


def _copies(
    runs: pa.Table, traces: pa.Table, traced: dict[str, NDArray[np.intp]], picks: Picks
) -> tuple[pa.Table, pa.Table]:
    seeds, trace_seeds, points = runs["seed"].to_numpy(), traces["seed"].to_numpy(), []
    for job, rows in picks:
        theirs = traced.get(runs["config"][rows[0]].as_py(), rows[:0]) if len(rows) else rows
        wanted = seeds[rows][seeds[rows] <= job.last_traced]
        points.append((job, theirs[np.isin(trace_seeds[theirs], wanted)]))
    return _relabelled(runs, picks), _relabelled(traces, points)


def _relabelled(table: pa.Table, picks: Picks) -> pa.Table:
    labels = schema.identity([job.configuration for job, _ in picks], [len(rows) for _, rows in picks])
    copies = table.take(np.concatenate([rows for _, rows in picks]))
    return pa.table([labels.get(name, copies[name]) for name in table.column_names], schema=table.schema)
