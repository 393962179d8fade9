"""Results as the frame that `load` and `run` return."""

from operator import attrgetter

import pandas as pd

from .columns import metric_names, parameter_columns, spread
from .frames import copy_to_frame, row_order
from .results import Results

ORDER = attrgetter("problem", "problem_params", "solver", "n", "params", "version", "problem_version")


def spread_frame(found: Results, solutions: bool = True) -> pd.DataFrame:
    """The runs by configuration and seed, with a column for each parameter and metric. `found` was read `whole`."""
    configs = [c.id for c in sorted(found.requests, key=ORDER)]
    table = found.table if solutions else found.table.drop_columns("solution")
    rows = row_order(table, configs)
    return copy_to_frame(spread(table, parameter_columns(found.requests), metric_names(table)), rows)
