"""From Arrow tables to pandas frames."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from ..store import schema


def row_order(table: pa.Table, configs: Sequence[str]) -> np.ndarray:
    """The rows by configuration, in the order of `configs`, and then by seed."""
    codes, ids = schema.coded(table)
    place = {config: k for k, config in enumerate(configs)}
    places = np.array([place.get(config, 0) for config in ids], np.int64)[codes]
    return np.lexsort((table["seed"].to_numpy(), places))


def compacted(column: pa.ChunkedArray) -> pa.Array:
    """The column in one piece. Text takes the narrowest codes that tell its values apart."""
    pa.default_memory_pool().release_unused()
    array = column.combine_chunks()
    if not pa.types.is_dictionary(array.type):
        return array
    narrowest = pa.from_numpy_dtype(np.min_scalar_type(-len(array.dictionary) - 1))
    return pa.DictionaryArray.from_arrays(array.indices.cast(narrowest), array.dictionary)


def to_frame(table: pa.Table) -> pd.DataFrame:
    """A column of numbers that is in one piece shares its memory with the table, and so is read-only."""
    return pd.DataFrame({name: _to_series(table[name]) for name in table.column_names}, copy=False)


def copy_to_frame(table: pa.Table, rows: np.ndarray) -> pd.DataFrame:
    """These rows, in a frame that its user may change. It is made column by column, to save memory."""
    frame = {}
    for name in table.column_names:
        frame[name] = _to_series(table[name].take(rows)).copy()
        pa.default_memory_pool().release_unused()
    return pd.DataFrame(frame, copy=False)


def _to_series(column: pa.ChunkedArray) -> pd.Series:
    """Text comes as categories in sorted order, so that equal tables make equal frames whatever their history."""
    # The table may hold NumPy's memory, which Arrow's threads must not touch: see `files._arrows_own_copy`.
    values = column.to_pandas(use_threads=False)
    if pa.types.is_dictionary(column.type):
        used = values.cat.categories[np.flatnonzero(values.value_counts(sort=False))]
        values = values.cat.set_categories(pd.Index(sorted(used), dtype="str"))
    return values
