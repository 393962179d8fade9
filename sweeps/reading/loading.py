"""Results as the frame that `load` and `run` return."""

import pandas as pd
import pyarrow as pa

from .columns import metric_names, parameter_columns, spread
from .frames import in_order, to_frame
from .results import Results


def spread_frame(found: Results, solutions: bool = True) -> pd.DataFrame:
    def spread_rows() -> pa.Table:
        table = found.take_rows().drop_columns([] if solutions else ["solution"])
        return spread(table, parameter_columns(found.requests), metric_names(table))

    configs = [c.id for c in sorted(found.requests, key=lambda c: (c.solver, c.n, c.params, c.version))]
    return to_frame(in_order(spread_rows(), configs))  # with no table kept here, each column is freed once converted
