"""Keeping the traces of a summary or a report within a fixed amount of memory, however many a folder holds."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..planning.plan import Requests
from ..store import schema
from ..store.thinning import LAST_ROWS
from ..store.traced import TRACED_SEEDS

MOST_POINTS = 3_000_000


class Detail(NamedTuple):
    """How much of the traces to keep."""

    steps: int
    """Points for each doubling of a run's evaluations."""
    seeds: int
    """Runs of each configuration."""


DETAILS = (
    *(Detail(steps, TRACED_SEEDS) for steps in (32, 16, 8, 4)),
    *(Detail(4, seeds) for seeds in (50, 30)),
    *(Detail(1, seeds) for seeds in (30, 10, 3, 1)),
)
"""Each keeps a subset of what the one before keeps, so the result does not depend on how the traces were cut up."""


def within_memory(tables: Iterable[pa.Table], requests: Requests) -> pa.Table:
    """The tables as one, in the finest detail that fits `MOST_POINTS`. A run's points stand together, in one table."""
    kept, coarser, detail = [schema.TRACES.empty_table()], iter(DETAILS), None
    for table in tables:
        kept.append(table if detail is None else _thinned(table, detail, requests))
        while sum(map(len, kept)) > MOST_POINTS and (following := next(coarser, None)):
            detail = following
            kept = [_thinned(each, detail, requests) for each in kept]
    return pa.concat_tables(kept)


def _thinned(table: pa.Table, detail: Detail, requests: Requests) -> pa.Table:
    """Keep each run's start, its end, and its last point in each step of evaluations.

    A step also ends at every budget, where configurations are compared, so the best cost within a budget stays exact.
    """
    if not len(table):
        return table
    (codes, ids), seeds, evaluations = schema.coded(table), table["seed"].to_numpy(), table["evaluations"].to_numpy()
    ends_run = _is_last(codes) | _is_last(seeds)
    keep = _is_last(np.ceil(detail.steps * np.log2(np.maximum(evaluations, 1))))
    keep |= _is_last(np.searchsorted(sorted(set(_budgets(requests))), evaluations))
    keep |= np.roll(ends_run, 1)
    for back in range(LAST_ROWS):
        keep |= np.roll(ends_run, -back)

    last_seed = {c.id: asked.first(detail.seeds)[-1] for c, asked in requests.items()}
    return table.filter(keep & (seeds <= np.array([last_seed.get(config, -1) for config in ids])[codes]))


def _is_last(values: NDArray[np.number]) -> NDArray[np.bool_]:
    """Which values end a stretch of equal ones."""
    return np.append(values[:-1] != values[1:], True)


def _budgets(requests: Requests) -> Iterator[int]:
    for c in requests:
        yield from filter(None, (c.budget.max_evaluations, c.traits.most_evaluations))
