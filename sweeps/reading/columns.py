"""Runs with a column for each parameter and metric, as `load` and the CSV export give them."""

from collections.abc import Container, Iterable
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...solvers.contract import OWN_COUNT
from ..planning.grammar import as_text
from ..planning.plan import Configuration
from ..store import schema
from ..store.column_names import OWN_EVALUATIONS
from ..store.identity import traits_text


def parameter_columns(configurations: Iterable[Configuration]) -> pa.Table:
    """A row per configuration, with `config` first; null where a parameter is `none`, or is not the solver's."""
    rows = [{"config": configuration.id} | configuration.values for configuration in configurations]
    names = sorted(
        {name for row in rows for name in row}, key=lambda name: (name != "config", name.startswith("max_"), name)
    )
    return pa.table({name: _column([row.get(name) for row in rows]) for name in names})


def _column(values: list[object]) -> pa.Array:
    kinds = {type(value) for value in values if value is not None}
    if len(kinds) > 1 and kinds != {int, float}:  # users' solvers may use one name for different kinds
        values = [None if value is None else as_text(value) for value in values]
    column = pa.array(values, None if kinds else pa.int64())
    return column.dictionary_encode() if column.type == pa.string() else column


def metric_names(runs: pa.Table) -> set[str]:
    return {name for chunk in runs["metrics"].chunks for name in chunk.keys.unique().to_pylist()}


def metric_column(runs: pa.Table, name: str) -> pa.ChunkedArray:
    return pc.call_function("map_lookup", [runs["metrics"]], pc.MapLookupOptions(pa.scalar(name), "first"))


def counting_their_own(runs: pa.Table) -> set[str]:
    """The configurations with a run whose solver counted some evaluations for itself."""
    if OWN_EVALUATIONS not in metric_names(runs):
        return set()
    return set(schema.rows_by_config(runs.select(["config"]).filter(metric_column(runs, OWN_EVALUATIONS).is_valid())))


def with_own_counts(c: Configuration) -> Configuration:
    return replace(c, traits=replace(c.traits, counts=OWN_COUNT))


def with_traits(table: pa.Table, configurations: Iterable[Configuration]) -> pa.Table:
    """Give rows their configuration's traits as they are known now, in place of those that they were stored with."""
    if "traits" not in table.column_names:
        return table
    texts = {c.id: traits_text(c.traits) for c in configurations}
    codes, ids = schema.coded(table)
    return schema.with_column(table, "traits", schema.labels(codes, [texts.get(config, "") for config in ids]))


def spread(runs: pa.Table, parameters: pa.Table, metrics: Iterable[str]) -> pa.Table:
    """A parameter or metric that is named like an earlier column gets the prefix `parameter_` or `metric_`."""
    codes, ids = schema.coded(runs)
    row_of = {config: row for row, config in enumerate(parameters["config"].to_pylist())}
    rows = np.array([row_of.get(config, 0) for config in ids], np.int64)[codes]
    columns = {name: runs[name] for name in runs.column_names if name != "metrics"}
    for name in parameters.column_names[1:]:
        columns[_free_name(name, "parameter_", columns)] = parameters[name].take(rows)
    for name in sorted(metrics):
        columns[_free_name(name, "metric_", columns)] = metric_column(runs, name)
    return pa.table(columns)


def _free_name(name: str, prefix: str, taken: Container[str]) -> str:
    while name in taken:
        name = prefix + name
    return name
