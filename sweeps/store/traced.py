"""Which runs must have a trace."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from ..planning.plan import Requests
from ..planning.seeds import Seeds
from . import schema
from .files import Damaged
from .folder import Folder

TRACED_SEEDS = 100


def last_traced(asked: Seeds) -> int:
    return int(asked.first(TRACED_SEEDS)[-1])


def traced_up_to(requests: Requests) -> dict[str, int]:
    """By configuration. A seed among the first of all that were asked was so in whichever sweep ran it."""
    return {configuration.id: last_traced(seeds) for configuration, seeds in requests.items()}


def check_traces(folder: Folder, part: Path, runs: pa.Table, last: dict[str, int]) -> None:
    """Raises if one of a part's runs has lost its trace. A run that costed no board never had one."""
    codes, ids = schema.coded(runs)
    early = runs["seed"].to_numpy() <= np.array([last.get(config, -1) for config in ids], np.int64)[codes]
    due = runs.select(["config", "seed"]).filter(early & (runs["best_cost"].to_numpy() >= 0))
    present = schema.seeds_by_config(folder.traces(part))
    for config, seeds in schema.seeds_by_config(due).items():
        if lost := seeds - present.get(config, Seeds()):
            why = f"it lacks the trace of seed {lost.least} of configuration {config}"
            raise Damaged(folder.path, folder.traces_path(part), why)
