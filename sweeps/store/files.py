"""Reading and writing one file, whole or not at all."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from shlex import quote
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import SweepError
from .schema import LABEL

UNFINISHED = ".queensweep-unfinished"


class Damaged(SweepError):
    def __init__(self, folder: Path, path: Path, why: str) -> None:
        repair = f"queensweep verify --repair {quote(str(folder))}"
        super().__init__(f"{path} is damaged: {why}\n`{repair}` sets it aside, and the next run recomputes it.")
        self.path, self.why = path, why


def read_table(folder: Path, path: Path, schema: pa.Schema, columns: Sequence[str] | None = None) -> pa.Table:
    """Through one handle, so that a writer may replace the file meanwhile."""
    wanted = pa.schema([schema.field(name) for name in columns or schema.names])
    text = [field.name for field in wanted if field.type == LABEL]
    with pa.OSFile(str(path)) as handle:
        try:
            file = pq.ParquetFile(handle, read_dictionary=text, page_checksum_verification=True)
            table = file.read(wanted.names).cast(wanted).combine_chunks()
            if len(table) != file.metadata.num_rows:
                raise ValueError(f"it holds {len(table):,} of its {file.metadata.num_rows:,} rows")
            return table
        except MemoryError:
            raise
        except (OSError, ValueError, KeyError, pa.ArrowException) as error:
            raise Damaged(folder, path, str(error).partition("\n")[0]) from None


def write_parquet(table: pa.Table, sink: Any) -> None:
    text: Any = [field.name for field in table.schema if field.type == LABEL]
    whole_numbers = [field.name for field in table.schema if field.type == pa.int64()]
    pq.write_table(
        table,
        sink,
        compression="snappy",
        column_encoding=dict.fromkeys([*whole_numbers, "solution.list.element"], "DELTA_BINARY_PACKED"),
        store_schema=False,
        write_page_checksum=True,
        use_dictionary=text,
        write_statistics=[name for name in ("solver", "n") if name in table.column_names],  # pyright: ignore[reportArgumentType]
        dictionary_pagesize_limit=1 << 26,
        write_batch_size=1 << 14,
    )


@contextmanager
def replacing(folder: Path, path: Path) -> Iterator[BinaryIO]:
    """Write beside the datasets and rename into place, so that no reader or crash sees half a file."""
    unfinished = folder / UNFINISHED
    try:
        with unfinished.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        path.parent.mkdir(exist_ok=True)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
