"""Rewriting a folder's files of format 1 in the present format."""

from . import atomic
from .files import parquet_bytes
from .folder import Folder
from .format_1 import is_format_1
from .locking import explaining


def migrate(folder: Folder) -> None:
    """The caller holds the lock, and writes the manifest afterwards. Traces are the same in both formats.

    Each file is replaced whole, and reads the same before and after. So a kill loses nothing, and the next writer
    carries on. The first part goes last, since other programs take a dataset's columns from it.
    """
    failures = [folder.failures_path] if folder.failures_path.exists() else []
    for path in [*failures, *reversed(folder.parts())]:
        file = folder.open(path)
        if is_format_1(file):
            content = parquet_bytes(folder.read(file))
            with explaining(folder):
                atomic.replace(folder.path, path, content)
