"""A results folder, for reading. Readers take no lock, and may read while a sweep is writing."""

import os
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa

from ..errors import BadInput
from ..planning.seeds import Seeds
from . import schema
from .column_names import NEW_IN_FORMAT_2
from .files import Damaged, StoredFile
from .format_1 import Upgrade, is_format_1
from .manifest import MANIFEST, LostManifest, Manifest, not_results
from .thinning import thinned

PART = re.compile(r"part-(\d+)\.parquet")
KEYS = ("config", "seed")


class Folder:
    """`traces/X` holds the traces of the runs in `runs/X`."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(os.path.expanduser(path))
        self.failures_path = self.path / "failures.parquet"
        self.instances_path = self.path / "instances"

    def manifest(self) -> Manifest:
        manifest = Manifest.read(self.path)
        if manifest is None:
            raise not_results(self.path)
        return manifest

    def parts(self) -> list[Path]:
        """Parts with our own names come first, so that of a part and a stray copy of it, the copy is blamed."""
        runs = self.path / "runs"
        found = [path for path in runs.iterdir() if path.match("[!._]*.parquet")] if runs.exists() else []
        return sorted(found, key=lambda path: (not PART.fullmatch(path.name), path))

    def is_stored_file(self, path: Path) -> bool:
        """Whether writing to `path` would harm the results."""
        kept = [self.path / name for name in ("runs", "traces", "instances", MANIFEST)] + [self.failures_path]
        return any(path.resolve().is_relative_to(place.resolve()) for place in kept)

    def traces_path(self, part: Path) -> Path:
        return self.path / "traces" / part.name

    def open(self, path: Path) -> StoredFile:
        """Any of the folder's parquet files."""
        if path == self.failures_path:
            return StoredFile(self.path, path, schema.FAILURES)
        return StoredFile(self.path, path, schema.TRACES if path == self.traces_path(path) else schema.RUNS)

    def read(self, file: StoredFile, columns: Sequence[str] | None = None) -> pa.Table:
        """Runs or failures, in the present format whichever they were stored in."""
        names = list(columns or file.schema.names)
        if is_format_1(file) and any(name in NEW_IN_FORMAT_2 for name in names):
            return self._upgrade.read(file, names)
        return file.read(names)

    @cached_property
    def _upgrade(self) -> Upgrade:
        try:
            return Upgrade(self.manifest())
        except LostManifest:  # a repair reads the rows in order to rebuild it
            return Upgrade(Manifest())

    def runs(self, part: Path, columns: Sequence[str] | None = None) -> pa.Table:
        return self.read(self.open(part), columns)

    def traces(self, part: Path) -> pa.Table:
        """A part's traces, the very long ones of old releases thinned. A crash may have left some that have no run."""
        path = self.traces_path(part)
        return thinned(self.open(path).pieces()) if path.exists() else schema.TRACES.empty_table()

    def failures(self) -> pa.Table:
        if not self.failures_path.exists():
            return schema.FAILURES.empty_table()
        return self.read(self.open(self.failures_path))

    def stored(self) -> dict[str, Seeds]:
        """The seeds that each configuration has a row for."""
        census = Census(self)
        for part in self.parts():
            census.add(part, self.runs(part, KEYS))
        return census.seeds()


class Census:
    """Which seeds each configuration has. It keeps ranges of consecutive seeds, which are far fewer than rows."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.codes: dict[str, int] = {}
        self.parts: list[Path] = []
        self.ranges = [np.empty((4, 0), np.int64)]
        """A column for each range: its configuration's code, its first seed, one past its last, and its part."""

    def add(self, part: Path, table: pa.Table) -> None:
        if not len(table):
            return
        (codes, ids), seeds = schema.coded(table), table["seed"].to_numpy()
        firsts = np.flatnonzero(np.append(True, (np.diff(codes) != 0) | (np.diff(seeds) != 1)))
        lengths = np.diff(firsts, append=len(table))
        known = np.array([self.codes.setdefault(config, len(self.codes)) for config in ids])
        in_part = np.full(len(firsts), len(self.parts))
        self.ranges.append(np.stack([known[codes[firsts]], seeds[firsts], seeds[firsts] + lengths, in_part]))
        self.parts.append(part)

    def seeds(self) -> dict[str, Seeds]:
        """Raises if a run is stored twice, naming the later part."""
        ranges, ids = np.concatenate(self.ranges, axis=1), list(self.codes)
        codes, starts, stops, parts = ranges[:, np.lexsort((ranges[1], ranges[0]))]
        overlapping = (codes[1:] == codes[:-1]) & (starts[1:] < stops[:-1])
        if overlapping.any():
            k = overlapping.argmax()
            why = f"seed {starts[k + 1]} of configuration {ids[codes[k]]} is stored twice"
            raise Damaged(self.folder.path, self.parts[max(parts[k], parts[k + 1])], why)
        return dict(zip(ids, Seeds.by_group(codes, starts, stops), strict=False)) if ids else {}


def distinct_folders(paths: Iterable[str | Path]) -> list[Folder]:
    named = [one for path in paths for one in (path if isinstance(path, list | tuple) else [path])]
    if not named:
        raise BadInput("name at least one results folder")
    return list({folder.path.resolve(): folder for folder in map(Folder, named)}.values())
