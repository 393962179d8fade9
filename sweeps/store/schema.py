"""Every stored table's schema, and how runs become one."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...solvers.contract import SOLVED, STATUSES
from ..planning.plan import Configuration
from ..planning.seeds import Seeds
from . import column_names
from .column_names import COUNTERS
from .identity import identity_of
from .rows import Rows, with_candidate

LABEL = pa.dictionary(pa.int32(), pa.string())
"""Text that repeats. It is a dictionary in memory, and plain text to any reader of the files."""
SOLUTION = pa.list_(pa.field("element", pa.int32()))
METRICS = pa.map_(pa.string(), pa.float64())
TYPES = {
    "text": LABEL,
    "whole": pa.int64(),
    "real": pa.float64(),
    "boolean": pa.bool_(),
    "solution": SOLUTION,
    "metrics": METRICS,
}

RUNS = pa.schema([(name, TYPES[kind]) for name, kind in column_names.RUNS.items()])
TRACES = pa.schema([(name, TYPES[kind]) for name, kind in column_names.TRACES.items()])
FAILURES = pa.schema([(name, TYPES[kind]) for name, kind in column_names.FAILURES.items()])


def labels(codes: NDArray[np.integer], texts: Sequence[str]) -> pa.DictionaryArray:
    """A text column whose row k is `texts[codes[k]]`. The texts may repeat."""
    distinct: dict[str, int] = {}
    places = np.array([distinct.setdefault(text, len(distinct)) for text in texts], np.int32)
    indices = places.take(codes) if len(distinct) > 1 else np.zeros(len(codes), np.int32)
    return pa.DictionaryArray.from_arrays(indices, pa.array(list(distinct), pa.string()), safe=False)


def same_label(text: str, count: int) -> pa.DictionaryArray:
    return labels(np.zeros(count, np.int32), [text])


def identity(configurations: Sequence[Configuration], sizes: Sequence[int]) -> dict[str, pa.Array]:
    """The text columns that say which configuration a row belongs to, with `sizes[k]` rows for configuration k."""
    described, codes = [identity_of(c) for c in configurations], np.repeat(np.arange(len(sizes)), sizes)
    return {name: labels(codes, [texts[name] for texts in described]) for name in described[0]}


def runs_table(rows: Rows) -> pa.Table:
    numbers = rows.numbers
    batch = np.repeat(np.arange(len(rows.sizes)), rows.sizes)
    n, solved = np.array([c.n for c in rows.configurations])[batch], numbers["status"] == SOLVED
    costs = numbers["best_cost"].astype(np.float64, copy=False)
    kept = with_candidate(rows.configurations, batch, solved, costs)
    cells = pa.array(rows.solutions.astype(np.int32, copy=False))
    columns = identity(rows.configurations, rows.sizes) | {
        "n": n,
        "seed": numbers["seeds"].astype(np.int64, copy=False),
        "machine": same_label(rows.machine, len(n)),
        "release": same_label(rows.release, len(n)),
        "status": labels(numbers["status"], STATUSES),
        "solved": solved,
        **{name: numbers[name].astype(np.int64, copy=False) for name in COUNTERS},
        "best_cost": costs,
        "seconds": numbers["seconds"],
        "cpu_seconds": pa.array(numbers["cpu_seconds"], mask=np.isnan(numbers["cpu_seconds"])),
        "solution": pa.ListArray.from_arrays(_offsets(n * kept), cells, SOLUTION, mask=pa.array(~kept)),
        "metrics": _metrics(rows.metrics, len(n)),
    }
    return pa.table(columns, schema=RUNS)


def traces_table(rows: Rows) -> pa.Table | None:
    if not len(rows.traces):
        return None
    points = rows.traces.T.astype(np.int64, order="C")
    batch = np.repeat(np.arange(len(rows.trace_sizes)), rows.trace_sizes)
    configs = labels(batch, [c.id for c in rows.configurations])
    return pa.table([configs, *points, rows.trace_costs.astype(np.float64, copy=False)], schema=TRACES)


def failures_as_runs(failures: pa.Table) -> pa.Table:
    """Statistics count a run that raised as unsolved, so readers are given it among the others."""
    count = len(failures)
    columns = {name: failures[name] for name in failures.column_names} | {
        "status": same_label("failed", count),
        "solved": np.zeros(count, bool),
        "restarts": np.zeros(count, np.int64),
        "best_cost": np.full(count, np.nan),
        "cpu_seconds": pa.nulls(count, pa.float64()),
        "solution": pa.nulls(count, SOLUTION),
        "metrics": _metrics({}, count),
    }
    return pa.table(columns, schema=RUNS)


def _offsets(sizes: NDArray[np.integer]) -> pa.Array:
    return pa.array(np.append(0, np.cumsum(sizes)).astype(np.int32))


def _metrics(metrics: Mapping[str, NDArray[np.float64]], count: int) -> pa.Array:
    values = np.array(list(metrics.values())).reshape(len(metrics), count).T
    recorded = ~np.isnan(values)
    keys = pa.array(list(metrics), pa.string()).take(np.nonzero(recorded)[1])
    return pa.MapArray.from_arrays(_offsets(recorded.sum(axis=1)), keys, pa.array(values[recorded]), METRICS)


def coded(table: pa.Table, column: str = "config") -> tuple[NDArray[np.int32], list[str]]:
    """A text column as a code per row, and the texts that the codes index."""
    array = table[column].chunk(0) if table[column].num_chunks == 1 else table[column].combine_chunks()
    return array.indices.to_numpy(), array.dictionary.to_pylist()


def has_status(runs: pa.Table, *statuses: str) -> NDArray[np.bool_]:
    codes, texts = coded(runs, "status")
    return np.array([text in statuses for text in texts], bool)[codes]


def rows_by_code(codes: NDArray[np.integer], count: int) -> list[NDArray[np.intp]]:
    """For each code from 0 to `count` - 1, the rows that have it."""
    order, ends = np.argsort(codes, kind="stable"), np.bincount(codes, minlength=count).cumsum()
    return [order[first:end] for first, end in pairwise([0, *ends.tolist()])]


def rows_by_config(table: pa.Table) -> dict[str, NDArray[np.intp]]:
    codes, ids = coded(table)
    return {config: rows for config, rows in zip(ids, rows_by_code(codes, len(ids)), strict=True) if len(rows)}


def seeds_by_config(table: pa.Table) -> dict[str, Seeds]:
    if not len(table):
        return {}
    (codes, ids), seeds = coded(table), table["seed"].to_numpy()
    order = np.lexsort((seeds, codes))
    found = Seeds.by_group(codes[order], seeds[order], seeds[order] + 1)
    return {config: some for config, some in zip(ids, found, strict=False) if some}


def held_by(table: pa.Table, seeds_of: Mapping[str, Seeds]) -> NDArray[np.bool_]:
    """For each row, whether its seed is among those that `seeds_of` has for its configuration."""
    held = np.zeros(len(table), bool)
    if seeds_of:
        seeds = table["seed"].to_numpy()
        for config, rows in rows_by_config(table).items():
            if config in seeds_of:
                held[rows] = seeds_of[config].holds(seeds[rows])
    return held


def keeping(table: pa.Table, keep: NDArray[np.bool_]) -> pa.Table:
    """As `table.filter`, but with no copy when every row is kept."""
    return table if keep.all() else table.filter(keep)


def with_column(table: pa.Table, name: str, values: pa.Array) -> pa.Table:
    return table.set_column(table.column_names.index(name), name, values)
