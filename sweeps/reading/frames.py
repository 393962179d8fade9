"""From Arrow tables to pandas frames, in as little memory as they allow."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from ...analysis.data.groups import Stretches
from ..store import schema


def narrowed(table: pa.Table) -> pa.Table:
    """Whole numbers in the least type that holds them; `joined` takes any mix of such tables."""

    def narrow(column: pa.ChunkedArray) -> pa.ChunkedArray:
        if column.type != pa.int64():
            return column
        values = column.to_numpy()
        kind = _signed_type(values.min(initial=0), values.max(initial=0))
        return column.cast(pa.from_numpy_dtype(kind), safe=False)

    return pa.table([narrow(column) for column in table.columns], table.column_names)


def _signed_type(least: int, greatest: int) -> np.dtype:
    return np.min_scalar_type(min(least, -1 - greatest))  # a signed type holds k just when it holds -1 - k


def joined(tables: list[pa.Table]) -> pa.Table:
    return pa.concat_tables(tables, promote_options="permissive")


def in_order(table: pa.Table, configs: Sequence[str]) -> pa.Table:
    """By configuration, as in `configs`, and then by seed."""
    (codes, ids), seeds = schema.coded(table), table["seed"].to_numpy()
    stretches, rank = Stretches.find(seeds, codes), {config: place for place, config in enumerate(configs)}
    ranks = np.array([rank.get(config, 0) for config in ids], np.int64)[codes[stretches.starts]]
    stretches = stretches.take(np.lexsort((seeds[stretches.starts], ranks)))
    # Slices copy no rows, but each may list every configuration's id, and an id costs `to_frame` as much as ten rows.
    if 0 < 10 * len(ranks) ** 2 < len(table):
        return pa.concat_tables(map(table.slice, *stretches))
    return table.take(stretches.rows())


def to_frame(table: pa.Table) -> pd.DataFrame:
    """Text comes as categories in sorted order, so that equal tables make equal frames whatever their history."""
    columns = dict(zip(table.column_names, table.columns, strict=True))
    del table
    frame = {}
    for name in list(columns):  # one at a time, each freed as it goes if the caller kept no hold on it
        column = columns.pop(name)
        frame[name] = _categories(column) if pa.types.is_dictionary(column.type) else column.to_pandas()
        del column
        pa.default_memory_pool().release_unused()
    return pd.DataFrame(frame, copy=False)


def _categories(column: pa.ChunkedArray) -> pd.Categorical:
    chunks = [(chunk.indices, chunk.dictionary.to_pylist()) for chunk in column.chunks]
    used = {texts[code] for codes, texts in chunks for code in codes.unique().drop_null().to_pylist()}
    places = {text: place for place, text in enumerate(sorted(used))}
    kind = _signed_type(-1, len(places))
    recoded = [
        np.array([*(places.get(text, -1) for text in texts), -1], kind).take(codes.fill_null(-1).to_numpy())
        for codes, texts in chunks
    ]
    codes = np.concatenate([np.zeros(0, kind), *recoded])
    return pd.Categorical.from_codes(codes, pd.Index(places, dtype="str"), validate=False)
