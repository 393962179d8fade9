"""Every stored table's schema, and how a batch becomes one."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...solvers.contract import SOLVED, STATUSES, Batch, Failure
from ..plan import Configuration
from ..seeds import Seeds

LARGEST_STORED_BOARD = 1000
TRACED_SEEDS = 100

LABEL = pa.dictionary(pa.int32(), pa.string())
"""Text that repeats. It is a dictionary in memory, and plain text to any reader of the files."""
SOLUTION = pa.list_(pa.field("element", pa.int16()))
METRICS = pa.map_(pa.string(), pa.float64())
COUNTS = ("iterations", "evaluations", "restarts", "best_cost")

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


def identity(configurations: Sequence[Configuration], codes: NDArray[np.integer]) -> dict[str, pa.Array]:
    """The columns that say which configuration each row is of; `codes` index `configurations`."""
    columns = {}
    for name, field in {"config": "id", "solver": "solver", "version": "version", "params": "params"}.items():
        distinct: dict[str, int] = {}
        index = np.array([distinct.setdefault(getattr(c, field), len(distinct)) for c in configurations], np.int32)
        columns[name] = labels(index[codes] if len(distinct) > 1 else np.zeros(len(codes), np.int32), list(distinct))
    return columns


def runs_table(configurations: Sequence[Configuration], batches: Sequence[Batch], machine: str) -> pa.Table:
    def joined(field: str) -> NDArray[Any]:
        return np.concatenate([getattr(batch, field) for batch in batches])

    sizes, status = [len(batch.seeds) for batch in batches], joined("status")
    n, solved = np.repeat([c.n for c in configurations], sizes), status == SOLVED
    columns = identity(configurations, _codes(sizes)) | {
        "n": n,
        "seed": joined("seeds"),
        "machine": labels(np.zeros(len(n), np.int32), [machine]),
        "status": labels(status, STATUSES),
        "solved": solved,
        **{name: joined(name) for name in (*COUNTS, "seconds")},
        "solution": _solutions(batches, n * (solved & (n <= LARGEST_STORED_BOARD))),
        "metrics": _metrics(batches, len(n)),
    }
    return pa.table(columns, schema=RUNS)


def traces_table(configurations: Sequence[Configuration], batches: Sequence[Batch]) -> pa.Table | None:
    if not any(sizes := [len(batch.traces) for batch in batches]):
        return None
    points = np.concatenate([batch.traces.T for batch in batches], axis=1)
    return pa.table([identity(configurations, _codes(sizes))["config"], *points], schema=TRACES)


def failure_rows(configuration: Configuration, machine: str, failures: Iterable[Failure]) -> list[dict[str, object]]:
    shared = {name: getattr(configuration, name) for name in ("solver", "version", "n", "params")}
    return [{"config": configuration.id, "machine": machine, **shared, **failure._asdict()} for failure in failures]


def failures_as_runs(failures: pa.Table) -> pa.Table:
    """Statistics count a run that raised as unsolved, so readers are given it among the others."""
    count = len(failures)
    columns = {name: failures[name] for name in failures.column_names} | {
        "status": labels(np.zeros(count, np.int32), ["failed"]),
        "solved": np.zeros(count, bool),
        "restarts": np.zeros(count, np.int64),
        "best_cost": np.full(count, -1),
        "solution": pa.nulls(count, SOLUTION),
        "metrics": _metrics([], count),
    }
    return pa.table(columns, schema=RUNS)


def _offsets(sizes: NDArray[np.integer]) -> pa.Array:
    offsets = np.zeros(len(sizes) + 1, np.int32)
    np.cumsum(sizes, out=offsets[1:])
    return pa.array(offsets)


def _codes(sizes: Sequence[int]) -> NDArray[np.int32]:
    return np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)


def _solutions(batches: Sequence[Batch], lengths: NDArray[np.int64]) -> pa.Array:
    boards = [batch.solutions.ravel() for batch in batches if batch.solutions.shape[1] <= LARGEST_STORED_BOARD]
    cells = pa.array(np.concatenate([np.zeros(0, np.int16), *boards], dtype=np.int16))
    return pa.ListArray.from_arrays(_offsets(lengths), cells, SOLUTION, mask=pa.array(lengths == 0))


def _metrics(batches: Sequence[Batch], rows: int) -> pa.Array:
    names = sorted({name for batch in batches for name in batch.metrics})
    values, start = np.full((rows, len(names)), np.nan), 0
    for batch in batches:
        for name, column in batch.metrics.items():
            values[start : start + len(column), names.index(name)] = column
        start += len(batch.seeds)
    recorded = ~np.isnan(values)
    keys = pa.array(names, pa.string()).take(np.nonzero(recorded)[1])
    return pa.MapArray.from_arrays(_offsets(recorded.sum(axis=1)), keys, pa.array(values[recorded]), METRICS)


def coded(table: pa.Table, column: str = "config") -> tuple[NDArray[np.int32], list[str]]:
    """A label column as a code per row, and the texts that the codes index."""
    array = table[column].combine_chunks()
    return array.indices.to_numpy(), array.dictionary.to_pylist()


def rows_by_config(table: pa.Table) -> dict[str, NDArray[np.intp]]:
    codes, ids = coded(table)
    groups = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes, minlength=len(ids))))
    return {config: rows for config, rows in zip(ids, groups, strict=False) if len(rows)}


def seeds_by_config(table: pa.Table) -> dict[str, Seeds]:
    seeds = table["seed"].to_numpy()
    return {config: Seeds.of(seeds[rows]) for config, rows in rows_by_config(table).items()}
