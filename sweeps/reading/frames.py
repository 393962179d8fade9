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


def move_to_frame(columns: dict[str, pa.ChunkedArray], order: np.ndarray) -> pd.DataFrame:
    """The rows in this order, in a frame that its user may change. Each column leaves `columns` once it is copied."""
    frame = {}
    for name in list(columns):
        frame[name] = pd.Series(_to_series(columns.pop(name)).array.take(order), copy=False)
        pa.default_memory_pool().release_unused()
    return pd.DataFrame(frame, copy=False)


def _to_series(column: pa.ChunkedArray) -> pd.Series:
    if pa.types.is_dictionary(column.type):
        return pd.Series(_to_categorical(column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()))
    # The table may hold NumPy's memory, which Arrow's threads must not touch: see `files._arrows_own_copy`.
    return column.to_pandas(use_threads=False)


def _to_categorical(texts: pa.DictionaryArray) -> pd.Categorical:
    """Only the texts in use, in sorted order, so that equal tables make equal frames whatever their history."""
    used = texts.indices.unique().drop_null()
    names = np.array(texts.dictionary.take(used).to_pylist(), object)
    order = names.argsort()
    # The last code stands for a missing value.
    new_codes = np.full(len(texts.dictionary) + 1, -1, np.min_scalar_type(-len(names) - 2))
    new_codes[used.to_numpy()[order]] = np.arange(len(names))
    codes = new_codes[texts.indices.fill_null(-1).to_numpy()]
    return pd.Categorical.from_codes(codes, pd.Index(names[order], dtype="str"), validate=False)
