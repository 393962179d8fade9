"""Short runs finish first. So in an unfinished sweep, the runs past a seed that is still pending have to wait."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..planning.seeds import Seeds
from ..store import schema

NOTHING_PENDING = np.iinfo(np.int64).max

SeedsByConfig = Mapping[str, Seeds]


def pending_seeds(asked: SeedsByConfig, stored: SeedsByConfig, failed: SeedsByConfig) -> dict[str, Seeds]:
    none = Seeds()
    return {config: seeds - stored.get(config, none) - failed.get(config, none) for config, seeds in asked.items()}


def waiting(table: pa.Table, pending: SeedsByConfig) -> NDArray[np.bool_]:
    """Which rows, of runs or of traces, lie past their configuration's first pending seed."""
    if not any(pending.values()):
        return np.zeros(len(table), bool)
    codes, ids = schema.coded(table)
    firsts = [seeds.least if (seeds := pending.get(config)) else NOTHING_PENDING for config in ids]
    return table["seed"].to_numpy() > np.array(firsts, np.int64)[codes]
