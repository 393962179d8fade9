"""Which runs must have a trace."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from ..planning.seeds import Seeds
from . import schema

TRACED_SEEDS = 100


def last_traced(asked: Seeds) -> int:
    return int(asked.first(TRACED_SEEDS)[-1])


def traced_up_to(asked: Mapping[str, Seeds]) -> dict[str, int]:
    """The last seed of each configuration that must have a trace.

    Later sweeps only add seeds, so each of the first 100 was traced when it ran.
    """
    return {config: last_traced(seeds) for config, seeds in asked.items()}


def untraced(runs: pa.Table, traces: pa.Table, last: Mapping[str, int]) -> dict[str, Seeds]:
    """The runs that should have a trace and do not. A run that costed nothing never had one."""
    codes, ids = schema.coded(runs)
    early = runs["seed"].to_numpy() <= np.array([last.get(config, -1) for config in ids], np.int64)[codes]
    due = runs.select(["config", "seed"]).filter(early & ~np.isnan(runs["best_cost"].to_numpy()))
    return schema.seeds_by_config(due.filter(~schema.held_by(due, schema.seeds_by_config(traces))))


def describe_untraced(lost: Mapping[str, Seeds]) -> str:
    config, seeds = next(iter(lost.items()))
    others = sum(map(len, lost.values())) - 1
    more = f", and of {others:,} more runs" if others else ""
    return f"it lacks the trace of seed {seeds.least} of configuration {config}{more}"
