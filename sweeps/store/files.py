"""Reading and writing one file, whole or not at all."""

import os
import zlib
from collections.abc import Sequence
from pathlib import Path
from shlex import quote
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import SweepError
from .schema import LABEL, SOLUTION

SEAL = b"queensweep"
UNFINISHED = ".queensweep-unfinished"


class Damaged(SweepError):
    def __init__(self, folder: Path, path: Path, why: str) -> None:
        repair = f"queensweep verify --repair {quote(str(folder))}"
        super().__init__(f"{path} is damaged: {why}\n`{repair}` sets it aside, and the next run recomputes it.")
        self.path, self.why = path, why


def read_table(
    folder: Path, path: Path, schema: pa.Schema, columns: Sequence[str] | None = None, glance: bool = False
) -> pa.Table:
    """Through one handle, so that a writer may replace the file meanwhile. A `glance` reads only `columns`."""
    wanted = pa.schema([schema.field(name) for name in columns or schema.names])
    text = [field.name for field in wanted if field.type == LABEL]
    with pa.OSFile(str(path)) as handle:
        try:
            source = handle if glance else pa.BufferReader(_checked(handle.read()))
            file = pq.ParquetFile(source, read_dictionary=text, page_checksum_verification=True)
            table = file.read(wanted.names).combine_chunks()
            table.validate(full=glance)
            if not table.schema.equals(wanted) or any(c.null_count for c in table.columns if c.type != SOLUTION):
                raise ValueError("its columns are not those of this format, or have empty cells")
            return table.cast(wanted)
        except MemoryError:
            raise
        except (OSError, ValueError, KeyError, pa.ArrowException) as error:
            raise Damaged(folder, path, str(error).partition("\n")[0]) from None


def parquet_bytes(table: pa.Table) -> bytes:
    text: Any = [field.name for field in table.schema if field.type == LABEL]
    whole_numbers = [field.name for field in table.schema if field.type == pa.int64()]
    statistics: Any = [name for name in ("solver", "n") if name in table.column_names]
    pq.write_table(
        table,
        sink := pa.BufferOutputStream(),
        compression="snappy",
        column_encoding=dict.fromkeys([*whole_numbers, "solution.list.element"], "DELTA_BINARY_PACKED"),
        store_schema=False,
        write_page_checksum=True,
        use_dictionary=text,
        write_statistics=statistics,
        dictionary_pagesize_limit=1 << 26,
        write_batch_size=1 << 14,
        row_group_size=1 << 17,  # small groups, in this pool, reuse their memory instead of touching fresh pages
        memory_pool=pa.system_memory_pool(),
    )
    body, footer = _split(memoryview(sink.getvalue()))
    return b"".join([body, _seal(body, footer), footer])


def _split(content: memoryview) -> tuple[memoryview, memoryview]:
    start = max(0, len(content) - 8 - int.from_bytes(content[-8:-4], "little"))
    return content[:start], content[start:]


def _seal(body: memoryview, footer: memoryview) -> bytes:
    """Parquet's own checksums leave out the headers and the footer, where one wrong bit can change every value.

    So a checksum of the whole file stands just before the footer, where other readers never look.
    """
    return SEAL + zlib.crc32(footer, zlib.crc32(body)).to_bytes(4)


def _opened(content: memoryview) -> tuple[memoryview, bytes, memoryview]:
    sealed, footer = _split(content)
    return sealed[: -len(SEAL) - 4], bytes(sealed[-len(SEAL) - 4 :]), footer


def is_sealed(path: Path) -> bool:
    return _opened(memoryview(path.read_bytes()))[1].startswith(SEAL)


def _checked(content: bytes) -> bytes:
    """The content, if its seal holds, or if it has none because another program wrote it."""
    body, seal, footer = _opened(memoryview(content))
    if seal.startswith(SEAL) and seal != _seal(body, footer):
        raise ValueError("its checksum does not match")
    return content


def replace(folder: Path, path: Path, content: bytes) -> None:
    """Write beside the datasets and rename into place, so that no reader or crash sees half a file."""
    unfinished = folder / UNFINISHED
    try:
        with unfinished.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        path.parent.mkdir(exist_ok=True)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
