"""Results for other programs: one CSV file of all runs, or the traced runs in IOHprofiler's format."""

import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ...analysis import escape
from ..errors import BadInput, SweepError, suggest
from ..notes import note
from ..planning.plan import Requests
from ..planning.seeds import Seeds
from ..store import schema
from ..store.column_names import WAITING
from ..store.folder import Census, Folder
from ..store.rows import are_counts
from ..store.schema import held_by, keeping
from ..store.unlisted import unlisted_notes
from . import results
from .columns import counting_their_own, metric_names, parameter_columns, spread, with_own_counts, with_traits
from .conditions import Where
from .ioh import write_ioh
from .selection import select
from .waiting import pending_seeds, waiting

FORMATS = ("csv", "ioh")
NOT_CSV = (".xlsx", ".xls", ".ods", ".parquet", ".feather", ".json", ".toml", ".py", ".tsv", ".gz", ".zip")
CSV_ROWS = 50_000
ONE_DECIMAL = pa.decimal128(18, 1)
JSON_COLUMNS = ["problem_params", "params", "traits"]
"""They are for `analysis`, and not for people, so they come last."""


class Survey(NamedTuple):
    """What must be known of all a folder's runs before the first is written."""

    requests: Requests
    metrics: set[str]
    failures: pa.Table
    """Those that no run has replaced."""
    pending: dict[str, Seeds]
    notes: list[str]


def export(
    folder: str | Path, out: str | Path, format: str = "csv", *, where: Where = (), all_versions: bool = False
) -> int:
    """Write a folder's runs to `out`, a file for "csv" and a new folder for "ioh", and return how many they are."""
    if format not in FORMATS:
        raise BadInput(f"format: there is no format {format!r}; {suggest(format, FORMATS)}")
    source, out = Folder(folder), Path(out).expanduser()
    manifest = source.manifest()
    if source.is_stored_file(out):
        raise BadInput(f"out: {out} is where the results themselves are kept; choose another place")
    try:
        if format == "ioh":
            if out.exists() and (out.is_file() or any(out.iterdir())):
                raise BadInput(
                    f"out: {out} is not a new or empty folder; old files would be read as part of the export"
                )
            found = results.read([folder], where, all_versions)
            notes, written = found.notes, write_ioh(found, out)
        else:
            if out.is_dir():
                raise BadInput(f"out: {out} is a folder; name the CSV file, as in {out / 'runs.csv'}")
            if out.suffix.lower() in NOT_CSV:
                raise BadInput(f"out: this writes CSV, not {out.suffix}; name the file {out.with_suffix('.csv')}")
            requests, notes = select([manifest], where, all_versions)
            survey = _survey(source, requests)  # reads first, so that damage leaves `out` alone
            notes += survey.notes
            out.parent.mkdir(parents=True, exist_ok=True)
            with nullcontext(sys.stdout.buffer) if out == Path("-") else out.open("wb") as file:
                written = _write_csv(source, survey, file)
    except OSError as error:
        raise SweepError(f"cannot write {out}: {error.strerror or error}") from None
    for text in notes:
        note(text)
    return written


def _survey(folder: Folder, requests: Requests) -> Survey:
    asked = {configuration.id: seeds for configuration, seeds in requests.items()}
    failures, census, metrics, own_counts = folder.failures(), Census(folder), set(), set()
    for part in folder.parts():
        table = folder.runs(part, ["config", "seed", "metrics"])
        census.add(part, table)
        own_counts |= counting_their_own(table)
        metrics |= metric_names(keeping(table, held_by(table, asked)))
    stored = census.seeds()
    failures = keeping(failures, held_by(failures, asked) & ~held_by(failures, stored))
    pending = pending_seeds(asked, stored, schema.seeds_by_config(failures))
    notes = unlisted_notes(folder, stored)
    if missing := sum(map(len, pending.values())):
        notes.append(f"{missing:,} runs are still missing; short runs finish first, so these may flatter.")
    return Survey(with_own_counts(requests, own_counts), metrics, failures, pending, notes)


def _write_csv(folder: Folder, survey: Survey, file: BinaryIO) -> int:
    requests, metrics, failures, pending, _ = survey
    asked = {configuration.id: seeds for configuration, seeds in requests.items()}
    parameters, failed = parameter_columns(requests), schema.seeds_by_config(failures)

    def tables() -> Iterator[pa.Table]:
        yield schema.failures_as_runs(failures)
        for part in folder.parts():
            table = folder.runs(part)
            table = keeping(table, held_by(table, asked) & ~held_by(table, failed))
            yield from (table.slice(start, CSV_ROWS) for start in range(0, len(table), CSV_ROWS))

    written = 0
    for k, runs in enumerate(tables()):
        table = spread(with_traits(runs, requests), parameters, metrics)
        for name in table.column_names[table.num_columns - len(metrics) :]:
            table = schema.with_column(table, name, _visibly_real(table[name].combine_chunks()))
        table = table.append_column(WAITING, pa.array(waiting(runs, pending)))
        table = table.select([*table.drop_columns(JSON_COLUMNS).column_names, *JSON_COLUMNS])
        names = [escape.csv(name) for name in table.column_names]
        options = pyarrow.csv.WriteOptions(include_header=k == 0)
        pyarrow.csv.write_csv(
            pa.table([_cells(column.combine_chunks()) for column in table.columns], names), file, options
        )
        written += len(table)
    return written


def _visibly_real(metric: pa.Array) -> pa.Array:
    """Arrow writes 3.0 as 3. A column of only those would be read as integers, and so not be taken for a metric."""
    all_whole = are_counts(np.abs(metric.drop_null().to_numpy())).all()
    return metric.cast(ONE_DECIMAL) if all_whole else metric


def _cells(column: pa.Array) -> pa.Array:
    if column.type == schema.LABEL:
        return pa.array(map(escape.csv, column.dictionary.to_pylist()), pa.string()).take(column.indices)
    if column.type == schema.SOLUTION:
        return pc.call_function("binary_join", [column.cast(pa.list_(pa.string())), " "])
    if column.type == pa.float64():  # an empty cell, which spreadsheets do not take for text as they do "nan"
        return pa.array(column.to_numpy(zero_copy_only=False), from_pandas=True)
    return column
