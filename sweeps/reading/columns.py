"""Runs with a column for each parameter and metric, as `load` and the CSV export give them."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...solvers.contract import OWN_COUNT
from ...solvers.parameters import Value
from ..planning.grammar import as_text
from ..planning.plan import Configuration, Requests
from ..store import schema
from ..store.column_names import OWN_EVALUATIONS, RUNS, WAITING
from ..store.identity import problem_values, traits_text

STORED = {*RUNS, WAITING}


def parameter_columns(configurations: Iterable[Configuration]) -> pa.Table:
    """A row per configuration, with `config` first; null where a parameter is `none`, or does not apply.

    Where its name is taken, a solver's parameter gets the prefix `param_`, and a problem's `problem_`.
    """
    listed = list(configurations)
    columns = {"config": _column([c.id for c in listed])}
    for prefix, rows in (("param_", [c.values for c in listed]), ("problem_", list(map(problem_values, listed)))):
        for name in _names(rows):
            columns[_free_name(name, prefix, STORED | columns.keys())] = _column([row.get(name) for row in rows])
    return pa.table(columns)


def _names(rows: Sequence[Mapping[str, Value]]) -> list[str]:
    """In alphabetical order, with limits last."""
    return sorted({name for row in rows for name in row}, key=lambda name: (name.startswith("max_"), name))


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


def with_own_counts(requests: Requests, ids: Container[str]) -> Requests:
    """The requests, in which the traits of these configurations say that their solver counts for itself."""
    return {
        replace(c, traits=replace(c.traits, counts=OWN_COUNT)) if c.id in ids else c: seeds
        for c, seeds in requests.items()
    }


def with_traits(table: pa.Table, configurations: Iterable[Configuration]) -> pa.Table:
    """Give rows their configuration's traits as they are known now, in place of those that they were stored with."""
    if "traits" not in table.column_names:
        return table
    texts = {c.id: traits_text(c.traits) for c in configurations}
    codes, ids = schema.coded(table)
    return schema.with_column(table, "traits", schema.labels(codes, [texts.get(config, "") for config in ids]))


def metric_columns(runs: pa.Table, metrics: Iterable[str], parameters: pa.Table) -> dict[str, pa.ChunkedArray]:
    """A metric gets the prefix `metric_` if a column or a parameter has its name."""
    taken, columns = STORED | set(parameters.column_names), {}
    for name in sorted(metrics):
        columns[_free_name(name, "metric_", taken | columns.keys())] = metric_column(runs, name)
    return columns


def identity_columns(configurations: Iterable[Configuration]) -> pa.Table:
    rows = [{"config": c.id, "problem": c.problem, "solver": c.solver, "n": c.n} for c in configurations]
    return pa.Table.from_pylist(rows, pa.schema(map(schema.RUNS.field, ("config", "problem", "solver", "n"))))


def per_row(table: pa.Table, described: pa.Table) -> dict[str, pa.ChunkedArray]:
    """The other columns of `described`, which has a row for each `config`, repeated for each row of `table`."""
    codes, ids = schema.coded(table)
    row_of = {config: row for row, config in enumerate(described["config"].to_pylist())}
    rows = np.array([row_of.get(config, 0) for config in ids], np.int32)[codes]
    return {name: described[name].take(rows) for name in described.column_names if name != "config"}


def spread(runs: pa.Table, parameters: pa.Table, metrics: Iterable[str]) -> pa.Table:
    """The runs with a column for each parameter, and for each metric in place of `metrics`."""
    stored = {name: runs[name] for name in runs.column_names if name != "metrics"}
    return pa.table(stored | per_row(runs, parameters) | metric_columns(runs, metrics, parameters))


def _free_name(name: str, prefix: str, taken: Container[str]) -> str:
    while name in taken:
        name = prefix + name
    return name
