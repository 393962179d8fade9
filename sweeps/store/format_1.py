"""Rows of format 1, given the columns that format 2 added. Readers do this in memory, and the migration on disk."""

import numpy as np
import pyarrow as pa

from ..planning.blocks import QUEENS
from ..planning.plan import Configuration
from ..planning.seeds import Seeds
from . import schema
from .column_names import NEW_IN_FORMAT_2
from .files import StoredFile
from .identity import search_of, traits_text, within_budget
from .manifest import Manifest
from .old_traits import with_old_traits

RELEASES = ("0.1.0", "0.1.1")
"""Those that wrote format 1."""
UNKNOWN_RELEASE = "unknown"
CONFIGURATION_COLUMNS = ("config", "solver", "version", "n", "params")


def is_format_1(file: StoredFile) -> bool:
    return not any(name in file.column_names for name in NEW_IN_FORMAT_2)


class Upgrade:
    """What one folder's manifest tells about its old rows."""

    def __init__(self, manifest: Manifest) -> None:
        self.configurations = manifest.configurations
        self.asked: dict[tuple[object, ...], list[tuple[Configuration, Seeds, str]]] = {}
        """For each search, what was asked of it and by which release."""
        for entry in manifest.sweeps:
            for config, seeds in entry.asked().items():
                c = manifest.configurations[config]
                self.asked.setdefault(search_of(c), []).append((c, seeds, entry.versions["queensweep"]))

    def read(self, file: StoredFile, columns: list[str]) -> pa.Table:
        old = [name for name in columns if name not in NEW_IN_FORMAT_2]
        table = file.read(list(dict.fromkeys([*old, *CONFIGURATION_COLUMNS, "seed"])))
        seeds = table["seed"].to_numpy()
        traits, traits_codes, askers = [], np.zeros(len(table), np.int32), np.zeros(len(table), np.int32)
        for config, rows in schema.rows_by_config(table).items():
            c = self.configurations.get(config) or _unlisted(table, rows[0])
            traits_codes[rows] = len(traits)
            traits.append(traits_text(c.traits))
            for bit, release in enumerate(RELEASES):
                askers[rows] |= self._may_have_run(release, c).holds(seeds[rows]).astype(np.int32) << bit
        # Where both releases asked for a seed, either may have run it. That gets a label of its own.
        releases = [UNKNOWN_RELEASE, *RELEASES, " or ".join(RELEASES)]
        added = {
            "problem": schema.same_label(QUEENS, len(table)),
            "problem_version": schema.same_label(Configuration.problem_version, len(table)),
            "problem_params": schema.same_label(Configuration.problem_params, len(table)),
            "release": schema.labels(askers, releases),
            "traits": schema.labels(traits_codes, traits),
            "cpu_seconds": pa.nulls(len(table), pa.float64()),
        }
        return pa.table({name: added[name] if name in added else table[name] for name in columns})

    def _may_have_run(self, release: str, c: Configuration) -> Seeds:
        """The seeds that a release asked of `c`, or of a smaller budget whose runs `c` may have reused."""
        possible = Seeds()
        for other, seeds, asker in self.asked.get(search_of(c), ()):
            if asker == release and within_budget(other, c):
                possible |= seeds
        return possible


def _unlisted(table: pa.Table, row: int) -> Configuration:
    config, *fields = (table[name][row].as_py() for name in CONFIGURATION_COLUMNS)
    return with_old_traits({config: Configuration(*fields)})[config]
