"""Rewriting a folder's files of format 1 in the present format."""

from pathlib import Path

from . import atomic
from .files import parquet_bytes, parquet_bytes_of
from .folder import Folder
from .format_1 import is_format_1
from .locking import explaining


def migrate(folder: Folder) -> None:
    """The caller holds the lock, and writes the manifest afterwards.

    Each file is replaced whole, and reads the same before and after. So a kill loses nothing, and the next writer
    carries on. The first part goes last, since other programs take a dataset's columns from it.
    """
    if folder.failures_path.exists():
        _rewrite(folder, folder.failures_path)
    for part in reversed(folder.parts()):
        _rewrite(folder, part)


def _rewrite(folder: Folder, path: Path) -> None:
    """A part's traces go before it, so that a part in the present format never has old traces."""
    file = folder.open(path)
    if not is_format_1(file):
        return
    with explaining(folder):
        if (traces_path := folder.traces_path(path)).exists():
            traces = folder.open(traces_path)
            atomic.replace(folder.path, traces_path, parquet_bytes_of(traces.schema, traces.pieces()))
        atomic.replace(folder.path, path, parquet_bytes(folder.read(file)))
