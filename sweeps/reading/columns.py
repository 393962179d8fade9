"""Runs with a column for each parameter and metric, as `load` and the CSV export give them."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..planning.grammar import as_text
from ..planning.plan import Configuration
from ..store import schema


def parameter_columns(configurations: Iterable[Configuration]) -> pa.Table:
    """A row per configuration, with `config` first; null where a parameter is `none`, or is not the solver's."""
    rows = [{"config": configuration.id} | configuration.values for configuration in configurations]
    names = sorted(
        {name for row in rows for name in row}, key=lambda name: (name != "config", name.startswith("max_"), name)
    )
    return pa.table({name: _column([row.get(name) for row in rows]) for name in names})


def _column(values: list[object]) -> pa.Array:
    kinds = {type(value) for value in values if value is not None}
    if len(kinds) > 1 and kinds != {int, float}:  # own solvers may use one name for different kinds
        values = [None if value is None else as_text(value) for value in values]
    column = pa.array(values, None if kinds else pa.int64())
    return column.dictionary_encode() if column.type == pa.string() else column


def metric_names(runs: pa.Table) -> set[str]:
    return {name for chunk in runs["metrics"].chunks for name in chunk.keys.unique().to_pylist()}


def metric_column(runs: pa.Table, name: str) -> pa.ChunkedArray:
    return pc.call_function("map_lookup", [runs["metrics"]], pc.MapLookupOptions(pa.scalar(name), "first"))


def spread(runs: pa.Table, parameters: pa.Table, metrics: Iterable[str]) -> pa.Table:
    """A metric that is named like a parameter gets the prefix `metric_`."""
    codes, ids = schema.coded(runs)
    row_of = {config: row for row, config in enumerate(parameters["config"].to_pylist())}
    rows = np.array([row_of.get(config, 0) for config in ids], np.int64)[codes]
    columns = {name: runs[name] for name in runs.column_names if name != "metrics"}
    columns |= {name: parameters[name].take(rows) for name in parameters.column_names[1:]}
    for name in sorted(metrics):
        columns[f"metric_{name}" if name in columns else name] = metric_column(runs, name)
    return pa.table(columns)
