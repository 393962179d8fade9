"""Format 1 traced every improvement, which may be millions for one run. Such traces are thinned as they are read."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...solvers.runtime.run import next_traced
from . import schema

LONGEST_TRACE = 3300
"""No trace that was thinned as it ran is longer: 2,206 steps of 2% pass the largest 64-bit count."""
LAST_ROWS = 2
"""A run's last improvement and its end, which are always kept."""


def thinned(pieces: Iterable[pa.Table]) -> pa.Table:
    """One table from the pieces of a file, in which each run's rows stand together."""
    done = [schema.TRACES.empty_table()]
    # The last run of a piece may go on in the next, so its rows are carried over.
    carried, carried_is_long = schema.TRACES.empty_table(), False
    for piece in pieces:
        table = pa.concat_tables([carried, piece]).combine_chunks()
        codes, seeds, evaluations = schema.coded(table)[0], table["seed"].to_numpy(), table["evaluations"].to_numpy()
        bounds = [0, *(np.flatnonzero((np.diff(codes) != 0) | (np.diff(seeds) != 0)) + 1).tolist(), len(table)]
        keep, is_long = np.ones(len(table), bool), False
        for start, stop in pairwise(bounds):
            is_long = stop - start > LONGEST_TRACE or (start == 0 and carried_is_long)
            if is_long:
                keep[start : stop - LAST_ROWS] = False
                keep[start + _traced_rows(evaluations[start:stop])] = True
        in_last_run = np.arange(len(table)) >= bounds[-2]
        done.append(table.filter(keep & ~in_last_run))
        carried, carried_is_long = table.filter(keep & in_last_run), is_long
    return pa.concat_tables([*done, carried]).combine_chunks()


def _traced_rows(evaluations: NDArray[np.int64]) -> NDArray[np.intp]:
    """The improvements that the run would trace today."""
    rows, row = [], 0
    while row < len(evaluations):
        rows.append(row)
        due = next_traced(len(rows), int(evaluations[row]))
        row = max(row + 1, int(evaluations.searchsorted(due)))
    return np.array(rows)
