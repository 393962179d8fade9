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
from ..store.identity import search_of, within_budget
from .backlog import Backlog
from .keeper import Keeper

Picks = list[tuple[Backlog, NDArray[np.intp]]]
"""Rows of a table, each group with the backlog that can use them."""


def reusable(
    folder: Folder, known: Iterable[Configuration], backlogs: list[Backlog]
) -> Iterator[tuple[pa.Table, pa.Table, Picks]]:
    """For each part with reusable runs: its runs, its traces and the picks. Picked seeds are taken out of `todo`."""
    heirs = _heirs(known, backlogs)
    if not heirs:
        return
    for part in folder.parts():
        if heirs.keys().isdisjoint(schema.coded(folder.runs(part, ["config"]))[1]):
            continue
        runs, traces, picks = folder.runs(part), folder.traces(part), []
        seeds, traced = runs["seed"].to_numpy(), schema.seeds_by_config(traces)
        ended = schema.has_status(runs, "solved", "stuck")
        for config, rows in schema.rows_by_config(runs).items():
            for backlog in heirs.get(config, ()):
                needing_traces = Seeds([0, backlog.last_traced + 1]) - traced.get(config, Seeds())
                picked = rows[ended[rows] & (backlog.todo - needing_traces).holds(seeds[rows])]
                if len(picked):
                    backlog.set_todo(backlog.todo - Seeds.of(seeds[picked]))
                    picks.append((backlog, picked))
        if picks:
            yield runs, traces, picks


def reuse(keeper: Keeper, known: Iterable[Configuration], backlogs: list[Backlog]) -> Iterator[int]:
    """Copy those runs to the configurations with the larger budget, yielding a count after each part.

    The runs that remain to do are the old failures. Statistics stop at the first pending seed, so until one of them is
    redone they would see nothing but old successes. The first missing seed is therefore held back until then.
    """
    first_missing = {backlog.configuration: backlog.todo.least for backlog in backlogs}
    for runs, traces, picks in reusable(keeper.writer.folder, known, backlogs):
        seeds, now, traced = runs["seed"].to_numpy(), [], schema.rows_by_config(traces)
        for backlog, rows in picks:
            backlog.stored += len(rows)
            is_first = seeds[rows] == first_missing[backlog.configuration]
            now.append((backlog, rows[~is_first]))
            if is_first.any():
                backlog.held = _copies(runs, traces, traced, [(backlog, rows[is_first])])
        keeper.add(*_copies(runs, traces, traced, now))
        yield sum(len(rows) for _, rows in picks)
    for backlog in backlogs:
        if backlog.held and not backlog.todo:
            keeper.add(*backlog.held)
            backlog.held = None


def _heirs(known: Iterable[Configuration], backlogs: list[Backlog]) -> dict[str, list[Backlog]]:
    """For each stored configuration, the backlogs that differ from it only by a larger budget."""
    stored = defaultdict(list)
    for configuration in known:
        stored[search_of(configuration)].append(configuration)
    heirs = defaultdict(list)
    for backlog in backlogs:
        new = backlog.configuration
        for old in stored.get(search_of(new), ()):
            if backlog.todo and old != new and within_budget(old, new):
                heirs[old.id].append(backlog)
    return heirs


def _copies(
    runs: pa.Table, traces: pa.Table, traced: dict[str, NDArray[np.intp]], picks: Picks
) -> tuple[pa.Table, pa.Table]:
    """The picked runs and their traces, as rows of the configurations that reuse them."""
    seeds, trace_seeds, points = runs["seed"].to_numpy(), traces["seed"].to_numpy(), []
    for backlog, rows in picks:
        theirs = traced.get(runs["config"][rows[0]].as_py(), rows[:0]) if len(rows) else rows
        wanted = seeds[rows][seeds[rows] <= backlog.last_traced]
        points.append((backlog, theirs[np.isin(trace_seeds[theirs], wanted)]))
    return _relabelled(runs, picks), _relabelled(traces, points)


def _relabelled(table: pa.Table, picks: Picks) -> pa.Table:
    labels = schema.identity([backlog.configuration for backlog, _ in picks], [len(rows) for _, rows in picks])
    copies = table.take(np.concatenate([rows for _, rows in picks]))
    return pa.table([labels.get(name, copies[name]) for name in table.column_names], schema=table.schema)
