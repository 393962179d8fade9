"""One parquet file: its bytes, its checksum, and reading it with every check."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import SweepError
from . import atomic
from .column_names import MAY_BE_EMPTY
from .manifest import repair_command
from .schema import LABEL, SOLUTION, with_column

SEAL = b"queensweep"
CRC_BYTES = 4
GROUP_ROWS = 1 << 17
OLD_SOLUTION = pa.list_(pa.int16())
OLD_NO_COST = -1


class Damaged(SweepError):
    def __init__(self, folder: Path, path: Path, why: str) -> None:
        advice = f"`{repair_command(folder)}` sets aside what is damaged, so that it can be recomputed."
        super().__init__(f"{path} is damaged: {why}\n{advice}")
        self.path, self.why = path, why


class StoredFile:
    """A parquet file, held in memory as it is on disk. Opening it checks its checksum, if it has one."""

    def __init__(self, folder: Path, path: Path, schema: pa.Schema) -> None:
        self.folder, self.path, self.schema = folder, path, schema
        content = atomic.read(path)
        body, seal, footer = _split_sealed(memoryview(content))
        self.is_sealed = seal.startswith(SEAL)
        if self.is_sealed and seal != _seal(body, footer):
            raise Damaged(folder, path, "its checksum does not match")
        with self._decoding():
            source = _arrows_own_copy(content)
            metadata = pq.read_metadata(source)
            stored = metadata.schema.to_arrow_schema()
            self.column_names: list[str] = stored.names
            self.has_old_types = "best_cost" in stored.names and stored.field("best_cost").type == pa.int64()
            self.rows: int = metadata.num_rows
            text = [field.name for field in schema if field.type == LABEL and field.name in self.column_names]
            self._file = pq.ParquetFile(
                source, metadata=metadata, read_dictionary=text, page_checksum_verification=True
            )

    def read(self, columns: Sequence[str] | None = None) -> pa.Table:
        names = list(columns or self.schema.names)
        with self._decoding():
            return self._checked(self._file.read(names), names)

    def pieces(self) -> Iterator[pa.Table]:
        """The rows a few at a time, for a file that may be too large to decode at once."""
        with self._decoding():
            for piece in self._file.iter_batches(GROUP_ROWS, columns=self.schema.names):
                yield self._checked(pa.Table.from_batches([piece]), self.schema.names)

    def _checked(self, table: pa.Table, names: Sequence[str]) -> pa.Table:
        wanted = pa.schema([self.schema.field(name) for name in names])
        table = table.combine_chunks()
        table.validate(full=not self.is_sealed)
        if self.has_old_types:
            table = _with_present_types(table)
        if not table.schema.equals(wanted):
            raise ValueError("its columns are not those of this format")
        if any(table[name].null_count for name in names if name not in MAY_BE_EMPTY):
            raise ValueError("it has empty cells")
        return table.cast(wanted)

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        """The bytes are in memory by now, so even an OSError is Arrow's complaint about them, and not the disk's."""
        try:
            yield
        except MemoryError:
            raise
        except (OSError, ValueError, KeyError, pa.ArrowException) as error:
            raise Damaged(self.folder, self.path, str(error).partition("\n")[0]) from None


def _with_present_types(table: pa.Table) -> pa.Table:
    """Format 1 stored costs as integers, with -1 where nothing was costed, and solutions in 16 bits."""
    if "best_cost" in table.column_names:
        costs = table["best_cost"].to_numpy()
        table = with_column(table, "best_cost", pa.array(np.where(costs == OLD_NO_COST, np.nan, costs)))
    if "solution" in table.column_names and table["solution"].type == OLD_SOLUTION:
        table = with_column(table, "solution", table["solution"].combine_chunks().cast(SOLUTION))
    return table


def _arrows_own_copy(content: bytes) -> pa.Buffer:
    """Arrow's threads must never hold memory that belongs to Python.

    Such a thread may let go of it after the read has returned. Freeing it needs the interpreter's lock, and a thread
    that asks for that lock while Python is exiting is ended in a way that aborts the process.
    """
    stream = pa.BufferOutputStream()
    stream.write(content)
    return stream.getvalue()


def parquet_bytes(table: pa.Table) -> bytes:
    return parquet_bytes_of(table.schema, [table])


def parquet_bytes_of(schema: pa.Schema, pieces: Iterable[pa.Table]) -> bytes:
    """One sealed file from pieces, of which only one need be in memory at a time."""
    # Costs mostly repeat, as text does, so a dictionary stores them in a byte or two.
    repeating: Any = [field.name for field in schema if field.type == LABEL or field.name == "best_cost"]
    whole_numbers = [field.name for field in schema if field.type == pa.int64() and field.name not in repeating]
    statistics: Any = [name for name in ("problem", "solver", "n") if name in schema.names]
    sink = pa.BufferOutputStream()
    with pq.ParquetWriter(
        sink,
        schema,
        compression="snappy",
        column_encoding=dict.fromkeys([*whole_numbers, "solution.list.element"], "DELTA_BINARY_PACKED"),
        store_schema=False,
        write_page_checksum=True,
        use_dictionary=repeating,
        write_statistics=statistics,
        dictionary_pagesize_limit=1 << 26,
        write_batch_size=1 << 14,
        memory_pool=pa.system_memory_pool(),  # it reuses one row group's memory for the next
    ) as writer:
        for piece in pieces:
            writer.write_table(piece, row_group_size=GROUP_ROWS)
    body, footer = _split(memoryview(sink.getvalue()))
    return b"".join([body, _seal(body, footer), footer])


def _split(content: memoryview) -> tuple[memoryview, memoryview]:
    """The body and the footer. A parquet file ends with the footer's length and a mark, of four bytes each."""
    start = max(0, len(content) - 8 - int.from_bytes(content[-8:-4], "little"))
    return content[:start], content[start:]


def _seal(body: memoryview, footer: memoryview) -> bytes:
    """Parquet's own checksums leave out the headers and the footer, where one wrong bit can change every value.

    So a checksum of the whole file stands just before the footer, where other readers never look.
    """
    return SEAL + zlib.crc32(footer, zlib.crc32(body)).to_bytes(CRC_BYTES)


def _split_sealed(content: memoryview) -> tuple[memoryview, bytes, memoryview]:
    """The body, the bytes where the seal should stand, and the footer."""
    sealed, footer = _split(content)
    size = len(SEAL) + CRC_BYTES
    return sealed[:-size], bytes(sealed[-size:]), footer
