"""A results folder, for reading. Readers take no lock, and may read while a sweep is writing."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from ...analysis.data.groups import Stretches
from ..errors import BadInput
from ..planning.seeds import Seeds
from . import schema
from .files import Damaged, read_table
from .manifest import MANIFEST, Manifest, not_results

PART = re.compile(r"part-(\d+)\.parquet")


class Folder:
    """`traces/X` holds the traces of the runs in `runs/X`, so that the two are kept or set aside together."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(os.path.expanduser(path))
        self.failures_path = self.path / "failures.parquet"

    def manifest(self) -> Manifest:
        manifest = Manifest.read(self.path)
        if manifest is None:
            raise not_results(self.path)
        return manifest

    def parts(self) -> list[Path]:
        """Ours first, so that of a part and a stray copy of it, the copy is blamed."""
        runs = self.path / "runs"
        found = [path for path in runs.iterdir() if path.match("[!._]*.parquet")] if runs.exists() else []
        return sorted(found, key=lambda path: (not PART.fullmatch(path.name), path))

    def is_stored_file(self, path: Path) -> bool:
        """Whether writing to `path` would harm the results."""
        kept = [self.path / name for name in ("runs", "traces", MANIFEST)] + [self.failures_path]
        return any(path.resolve().is_relative_to(place.resolve()) for place in kept)

    def traces_path(self, part: Path) -> Path:
        return self.path / "traces" / part.name

    def runs(self, part: Path, columns: Sequence[str] | None = None) -> pa.Table:
        return read_table(self.path, part, schema.RUNS, columns)

    def traces(self, part: Path) -> pa.Table:
        path = self.traces_path(part)
        return read_table(self.path, path, schema.TRACES) if path.exists() else schema.TRACES.empty_table()

    def failures(self) -> pa.Table:
        if not self.failures_path.exists():
            return schema.FAILURES.empty_table()
        return read_table(self.path, self.failures_path, schema.FAILURES)

    def stored(self) -> dict[str, Seeds]:
        """The seeds that each configuration has a row for; reads two columns, a part at a time."""
        census = Census(self)
        for part in self.parts():
            census.add(part, read_table(self.path, part, schema.RUNS, ("config", "seed"), glance=True))
        return census.seeds()


class Census:
    """Which seeds each configuration has, gathered as stretches of consecutive rows, not row by row."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.codes: dict[str, int] = {}
        self.parts: list[Path] = []
        self.stretches = [np.empty((4, 0), np.int64)]

    def add(self, part: Path, table: pa.Table) -> None:
        if not len(table):
            return
        (codes, ids), seeds = schema.coded(table), table["seed"].to_numpy()
        firsts, lengths = Stretches.find(seeds, codes)
        known = np.array([self.codes.setdefault(config, len(self.codes)) for config in ids])
        in_part = np.full(len(firsts), len(self.parts))
        self.stretches.append(np.stack([known[codes[firsts]], seeds[firsts], seeds[firsts] + lengths, in_part]))
        self.parts.append(part)

    def forget(self, part: Path) -> None:
        self.stretches = [some[:, some[3] != self.parts.index(part)] for some in self.stretches]

    def seeds(self) -> dict[str, Seeds]:
        """Raises if a run is stored twice, naming the later part."""
        stretches = np.concatenate(self.stretches, axis=1)
        codes, starts, stops, parts = stretches[:, np.lexsort((stretches[1], stretches[0]))]
        ids, same = list(self.codes), codes[1:] == codes[:-1]
        for k in np.flatnonzero(same & (starts[1:] < stops[:-1]))[:1]:
            why = f"seed {starts[k + 1]} of configuration {ids[codes[k]]} is stored twice"
            raise Damaged(self.folder.path, self.parts[max(parts[k], parts[k + 1])], why)
        joined = same & (starts[1:] == stops[:-1])
        opens, closes = np.append(True, ~joined)[: len(codes)], np.append(~joined, True)[: len(codes)]
        edges = np.column_stack([starts[opens], stops[closes]])
        groups = np.split(edges, np.cumsum(np.bincount(codes[opens], minlength=len(ids))))
        return {config: Seeds(group) for config, group in zip(ids, groups, strict=False)}


def distinct_folders(paths: Iterable[str | Path]) -> list[Folder]:
    named = [one for path in paths for one in (path if isinstance(path, list | tuple) else [path])]
    if not named:
        raise BadInput("name at least one results folder")
    return list({folder.path.resolve(): folder for folder in map(Folder, named)}.values())
