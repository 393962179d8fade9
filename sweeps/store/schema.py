"""Every stored table's schema, and how runs become one."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...solvers.contract import COUNTS, SOLVED, STATUSES
from ..planning.plan import Configuration
from ..planning.seeds import Seeds
from .rows import LARGEST_STORED_BOARD, Rows

LABEL = pa.dictionary(pa.int32(), pa.string())
"""Text that repeats. It is a dictionary in memory, and plain text to any reader of the files."""
SOLUTION = pa.list_(pa.field("element", pa.int16()))
METRICS = pa.map_(pa.string(), pa.float64())

RUNS = pa.schema(
    [
        *[(name, LABEL) for name in ("config", "solver", "version")],
        *[(name, pa.int64()) for name in ("n", "seed")],
        *[(name, LABEL) for name in ("machine", "params", "status")],
        ("solved", pa.bool_()),
        *[(name, pa.int64()) for name in COUNTS],
        ("seconds", pa.float64()),
        ("solution", SOLUTION),
        ("metrics", METRICS),
    ]
)
TRACES = pa.schema(
    [("config", LABEL), *[(name, pa.int64()) for name in ("seed", "iteration", "evaluations", "best_cost")]]
)
FAILURES = pa.schema(
    [
        *[RUNS.field(name) for name in ("config", "solver", "version", "n", "seed", "machine", "params")],
        *[RUNS.field(name) for name in ("iterations", "evaluations", "seconds")],
        *[(name, LABEL) for name in ("error", "traceback")],
    ]
)


def labels(codes: NDArray[np.integer], texts: Sequence[str]) -> pa.DictionaryArray:
    indices = pa.array(codes.astype(np.int32, copy=False))
    return pa.DictionaryArray.from_arrays(indices, pa.array(texts, pa.string()), safe=False)


def identity(configurations: Sequence[Configuration], sizes: Sequence[int]) -> dict[str, pa.Array]:
    """The columns that say which configuration each row is of; each configuration has its size of rows, in turn."""
    columns = {}
    for name, field in {"config": "id", "solver": "solver", "version": "version", "params": "params"}.items():
        distinct: dict[str, int] = {}
        codes = np.array([distinct.setdefault(getattr(c, field), len(distinct)) for c in configurations], np.int32)
        indices = np.repeat(codes, sizes) if len(distinct) > 1 else np.zeros(sum(sizes), np.int32)
        columns[name] = labels(indices, list(distinct))
    return columns


def runs_table(rows: Rows) -> pa.Table:
    numbers = rows.numbers
    n, solved = np.repeat([c.n for c in rows.configurations], rows.sizes), numbers["status"] == SOLVED
    has_board = solved & (n <= LARGEST_STORED_BOARD)
    queens = pa.array(rows.queens.astype(np.int16, copy=False))
    columns = identity(rows.configurations, rows.sizes) | {
        "n": n,
        "seed": numbers["seeds"].astype(np.int64, copy=False),
        "machine": labels(np.zeros(len(n), np.int32), [rows.machine]),
        "status": labels(numbers["status"], STATUSES),
        "solved": booleans(solved),
        **{name: numbers[name].astype(np.int64, copy=False) for name in COUNTS},
        "seconds": numbers["seconds"],
        "solution": pa.ListArray.from_arrays(_offsets(n * has_board), queens, SOLUTION, mask=booleans(~has_board)),
        "metrics": _metrics(rows.metrics, len(n)),
    }
    return pa.table(columns, schema=RUNS)


def traces_table(rows: Rows) -> pa.Table | None:
    if not len(rows.traces):
        return None
    points = rows.traces.T.astype(np.int64, order="C")
    return pa.table([identity(rows.configurations, rows.trace_sizes)["config"], *points], schema=TRACES)


def failures_as_runs(failures: pa.Table) -> pa.Table:
    """Statistics count a run that raised as unsolved, so readers are given it among the others."""
    count = len(failures)
    columns = {name: failures[name] for name in failures.column_names} | {
        "status": labels(np.zeros(count, np.int32), ["failed"]),
        "solved": np.zeros(count, bool),
        "restarts": np.zeros(count, np.int64),
        "best_cost": np.full(count, -1),
        "solution": pa.nulls(count, SOLUTION),
        "metrics": _metrics({}, count),
    }
    return pa.table(columns, schema=RUNS)


def booleans(values: NDArray[np.bool_]) -> pa.Array:
    """Ten times quicker than `pa.array`, which sets one bit at a time."""
    return pa.Array.from_buffers(pa.bool_(), len(values), [None, pa.py_buffer(np.packbits(values, bitorder="little"))])


def _offsets(sizes: NDArray[np.integer]) -> pa.Array:
    offsets = np.zeros(len(sizes) + 1, np.int32)
    np.cumsum(sizes.astype(np.int32, copy=False), out=offsets[1:], dtype=np.int32)
    return pa.array(offsets)


def _metrics(metrics: Mapping[str, NDArray[np.float64]], count: int) -> pa.Array:
    values = np.array(list(metrics.values())).reshape(len(metrics), count).T
    recorded = ~np.isnan(values)
    keys = pa.array(list(metrics), pa.string()).take(np.nonzero(recorded)[1])
    offsets = _offsets(recorded.sum(axis=1)) if metrics else pa.array(np.zeros(count + 1, np.int32))
    return pa.MapArray.from_arrays(offsets, keys, pa.array(values[recorded]), METRICS)


def coded(table: pa.Table, column: str = "config") -> tuple[NDArray[np.int32], list[str]]:
    """A label column as a code per row, and the texts that the codes index."""
    array = table[column].chunk(0) if table[column].num_chunks == 1 else table[column].combine_chunks()
    return array.indices.to_numpy(), array.dictionary.to_pylist()


def rows_by_config(table: pa.Table) -> dict[str, NDArray[np.intp]]:
    codes, ids = coded(table)
    groups = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes, minlength=len(ids))))
    return {config: rows for config, rows in zip(ids, groups, strict=False) if len(rows)}


def seeds_by_config(table: pa.Table) -> dict[str, Seeds]:
    seeds = table["seed"].to_numpy()
    return {config: Seeds.of(seeds[rows]) for config, rows in rows_by_config(table).items()}
