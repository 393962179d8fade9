"""Results as the frame that `load` and `run` return."""

from operator import attrgetter

import pandas as pd

from .columns import metric_names, parameter_columns, spread
from .frames import move_to_frame, row_order
from .results import Results

ORDER = attrgetter("problem", "problem_params", "solver", "n", "params", "version", "problem_version")


def spread_frame(found: Results, solutions: bool = True) -> pd.DataFrame:
    """The runs by configuration and seed, with a column for each parameter and metric.

    `found` was read `whole`. It gives up its table, so that the runs are not held twice.
    """
    rows = row_order(found.table, [c.id for c in sorted(found.requests, key=ORDER)])
    table = spread(found.table, parameter_columns(found.requests), metric_names(found.table))
    columns = {name: table[name] for name in table.column_names if solutions or name != "solution"}
    del table, found.table
    return move_to_frame(columns, rows)
