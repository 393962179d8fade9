"""Results for other programs: one CSV file of all runs, or the traced runs in IOHprofiler's format."""

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ...analysis import escape
from ..errors import BadInput, SweepError, suggest
from ..notes import note
from ..planning.plan import Requests
from ..planning.sweep import folder_name
from ..store import schema
from ..store.folder import Census, Folder
from ..store.traced import check_traces, traced_up_to
from . import results
from .columns import metric_names, parameter_columns, spread
from .results import held_by, keeping
from .selection import select

FORMATS = ("csv", "ioh")
NOT_CSV = (".xlsx", ".xls", ".ods", ".parquet", ".feather", ".json", ".toml", ".py", ".tsv", ".gz", ".zip")
CSV_ROWS = 100_000
IOH_LARGEST_N = 65_535


def export(
    folder: str | Path, out: str | Path, format: str = "csv", *, where: Sequence[str] = (), all_versions: bool = False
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
            notes, written = found.notes, _write_ioh(found, out)
        else:
            if out.is_dir():
                raise BadInput(f"out: {out} is a folder; name the CSV file, as in {out / 'runs.csv'}")
            if out.suffix.lower() in NOT_CSV:
                raise BadInput(f"out: this writes CSV, not {out.suffix}; name the file {out.with_suffix('.csv')}")
            requests, notes = select([manifest], where, all_versions)
            metrics, left, missing = _survey(source, requests)  # reads first, so that damage leaves `out` alone
            if missing:
                notes.append(f"{missing:,} runs are still missing; short runs finish first, so these may flatter.")
            out.parent.mkdir(parents=True, exist_ok=True)
            with nullcontext(sys.stdout.buffer) if out == Path("-") else out.open("wb") as file:
                written = _write_csv(source, requests, metrics, left, file)
    except OSError as error:
        raise SweepError(f"cannot write {out}: {error.strerror or error}") from None
    for text in notes:
        note(text)
    return written


def _survey(folder: Folder, requests: Requests) -> tuple[set[str], pa.Table, int]:
    """The metrics' names, the failures that no run has replaced, and how many runs are missing."""
    asked = {configuration.id: seeds for configuration, seeds in requests.items()}
    failures, census, metrics, present = folder.failures(), Census(folder), set(), 0
    for part in folder.parts():
        table = folder.runs(part, ["config", "seed", "metrics"])
        census.add(part, table)
        table = keeping(table, held_by(table, asked))
        metrics |= metric_names(table)
        present += len(table)
    failures = keeping(failures, held_by(failures, asked) & ~held_by(failures, census.seeds()))
    return metrics, failures, sum(map(len, asked.values())) - present - len(failures)


def _write_csv(folder: Folder, requests: Requests, metrics: set[str], failures: pa.Table, file: BinaryIO) -> int:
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
        table = spread(runs, parameters, metrics).drop_columns("params")
        names = [escape.csv(name) for name in table.column_names]
        options = pyarrow.csv.WriteOptions(include_header=k == 0)
        pyarrow.csv.write_csv(
            pa.table([_cells(column.combine_chunks()) for column in table.columns], names), file, options
        )
        written += len(table)
    return written


def _cells(column: pa.Array) -> pa.Array:
    if column.type == schema.LABEL:
        return pa.array(map(escape.csv, column.dictionary.to_pylist()), pa.string()).take(column.indices)
    if column.type == schema.SOLUTION:
        return pc.call_function("binary_join", [column.cast(pa.list_(pa.string())), " "])
    return column


def _write_ioh(found: results.Results, out: Path) -> int:
    """A folder per solver setting, with a JSON index and a .dat file per n."""
    traces = _first_seeds(found).sort_values(
        ["config", "seed", "evaluations", "best_cost"], ascending=[True] * 3 + [False]
    )
    rows_of, written, taken = traces.groupby("config", observed=True).indices, set(), set()
    out.mkdir(parents=True, exist_ok=True)
    if any(configuration.n > IOH_LARGEST_N for configuration in found.requests):
        note(f"Left out boards larger than {IOH_LARGEST_N:,}, the largest dimension that IOHprofiler's readers hold.")
    for series in found.study.series:
        members = [member for member in series.members if member.config in rows_of and member.n <= IOH_LARGEST_N]
        if not members:
            continue
        stem = (
            folder_name(series.label).replace(" ", "").replace(".", "_")
        )  # readers look for ".dat" anywhere in a path
        name = next(name for k in count(1) if (name := f"{stem}-{k}".removesuffix("-1")).casefold() not in taken)
        taken.add(name.casefold())
        (out / name / "data_f1_NQueens").mkdir(parents=True)
        scenarios = []
        for member in members:
            path = f"data_f1_NQueens/IOHprofiler_f1_DIM{member.n}.dat"
            runs = _write_dat(traces.iloc[rows_of[member.config]], member.n, out / name / path)
            scenarios.append({"dimension": member.n, "path": path, "runs": runs})
            written |= {(member.config, run["seed"]) for run in runs}
        index = {
            "version": "0.3.18",
            "suite": "queensweep",
            "function_id": 1,
            "function_name": "NQueens",
            "maximization": False,
            "algorithm": {"name": series.label, "info": json.dumps(dict(series.settings), default=str)},
            "attributes": ["evaluations", "raw_y"],
            "run_attributes": ["seed"],
            "scenarios": scenarios,
        }
        (out / name / "IOHprofiler_f1_NQueens.json").write_text(json.dumps(index))
    return len(written)


def _first_seeds(found: results.Results) -> pd.DataFrame:
    """Their traces. A run that failed, or costed no board, has none; leaving it out would flatter its solver."""
    (folder,), last, keys = found.folders, traced_up_to(found.requests), ["config", "seed"]
    for part in folder.parts():
        check_traces(folder, part, folder.runs(part, [*keys, "best_cost"]), last)
    traces, runs = (
        rows.loc[rows["seed"] <= rows["config"].map(last.__getitem__).astype("int64")]
        for rows in (found.traces(), found.study.runs)
    )
    runs = runs.loc[
        ~runs["waiting"] & ~pd.MultiIndex.from_frame(runs[keys]).isin(pd.MultiIndex.from_frame(traces.loc[:, keys]))
    ]
    return pd.concat([traces, runs[[*keys, "evaluations"]].assign(best_cost=-1)], ignore_index=True)


def _write_dat(traces: pd.DataFrame, n: int, path: Path) -> list[dict[str, Any]]:
    """Readers take evaluation 1 as the start of a run, so each run has exactly one such line.

    Where a start takes more evaluations than one, that line holds the worst possible cost: nothing is known yet.
    """
    seeds, runs, lines = traces["seed"].to_numpy(), [], []
    points = traces[["evaluations", "best_cost"]].to_numpy()
    firsts = np.flatnonzero(np.diff(seeds, prepend=-1))
    for seed, own in zip(seeds[firsts].tolist(), np.split(points, firsts[1:]), strict=True):
        costs = {1: max(1, n * (n - 1) // 2)}
        for evaluations, cost in own.tolist():
            costs[max(1, evaluations)] = cost if cost >= 0 else costs[1]
        lines += ["evaluations raw_y", *(f"{evaluations} {cost}" for evaluations, cost in costs.items())]
        reached, best = min(costs.items(), key=lambda point: point[1])
        runs.append({"instance": 1, "seed": seed, "evals": max(costs), "best": {"evals": reached, "y": best, "x": []}})
    path.write_text("\n".join(lines) + "\n")
    return runs
