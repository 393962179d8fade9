"""Mending a folder, whose lock the caller holds. Nothing is deleted: what is wrong goes to `damaged/`."""

import time
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..planning.blocks import LABEL, OF_PROBLEM, PROBLEM_KEY, QUEENS
from ..planning.grammar import as_text
from ..planning.plan import Configuration
from ..planning.seeds import Seeds
from . import atomic, schema
from .files import parquet_bytes
from .folder import Folder
from .identity import configuration_of, problem_values, updated
from .locking import explaining
from .manifest import Entry, Manifest, now


def set_aside_file(folder: Folder, path: Path) -> list[Path]:
    """A part takes its traces along; damaged traces leave their runs in place. Returns where the files are now."""
    is_part = path.parent == folder.path / "runs"
    moved = []
    with explaining(folder):
        for file in [path, folder.traces_path(path)] if is_part else [path]:
            if file.exists():
                moved.append(_place_aside(folder, file))
                atomic.move(file, moved[-1])
    return moved


def set_aside_rows(folder: Folder, part: Path, rows: NDArray[np.intp]) -> list[Path]:
    """Move some rows of a part to a file of their own. The others stay, with the columns that they had."""
    file = folder.open(part)
    if len(rows) == file.rows:
        return set_aside_file(folder, part)
    runs = file.read([name for name in file.column_names if name in schema.RUNS.names])
    aside = _place_aside(folder, part)
    with explaining(folder):
        atomic.replace(folder.path, aside, parquet_bytes(runs.take(rows)))
        atomic.replace(folder.path, part, parquet_bytes(runs.take(np.delete(np.arange(len(runs)), rows))))
    return [aside]


def _place_aside(folder: Folder, file: Path) -> Path:
    name = "-".join(file.relative_to(folder.path).parts)
    return folder.path / "damaged" / f"{time.time_ns()}-{name}"


def add_traces(folder: Folder, part: Path, traces: list[pa.Table]) -> None:
    content = parquet_bytes(pa.concat_tables([folder.traces(part), *traces]).combine_chunks())
    with explaining(folder):
        atomic.replace(folder.path, folder.traces_path(part), content)


def rebuild_manifest(folder: Folder) -> None:
    """Write a manifest that asks for just the runs and failures that the folder holds.

    It has a sweep for each version of a solver on each version of a problem. They are in the order of their last
    rows, so that the last versions stay last.
    """
    manifest, sweeps = Manifest(), {}
    for path in [folder.failures_path, *folder.parts()]:
        table = folder.failures() if path == folder.failures_path else folder.runs(path)
        seeds = table["seed"].to_numpy()
        for config, rows in sorted(schema.rows_by_config(table).items(), key=lambda pair: pair[1][-1]):
            row = table.slice(rows[-1], 1).to_pylist()[0]
            c = manifest.configurations[config] = updated(manifest.configurations.get(config), configuration_of(row))
            key = c.solver, c.version, c.problem, c.problem_version
            _, asked = sweeps.pop(key, (None, {}))
            asked[config] = Seeds.of(seeds[rows]) | asked.get(config, Seeds())
            sweeps[key] = row, asked
    for row, asked in sweeps.values():
        blocks = [_block(manifest.configurations[config], seeds) for config, seeds in asked.items()]
        name = folder.path.resolve().name
        entry = Entry(name, blocks, None, row["machine"], {"queensweep": row["release"]}, [], now())
        entry.ask(asked)
        manifest.sweeps.append(entry)
    with explaining(folder):
        manifest.write(folder.path)


def _block(c: Configuration, seeds: Seeds) -> dict[str, Any]:
    """The record of a block that asks for these runs, as `Block.as_asked` gives it."""
    ranges = [f"{start}..{stop - 1}" for start, stop in seeds.to_json()]
    values = c.values | {OF_PROBLEM + key: value for key, value in problem_values(c).items()}
    block = {"name": c.solver, "n": str(c.n), "seeds": ranges} | {key: [as_text(v)] for key, v in values.items()}
    if c.problem != QUEENS:
        block[PROBLEM_KEY] = c.problem
    if c.traits.label:
        block[LABEL] = c.traits.label
    return block
