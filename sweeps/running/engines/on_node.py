"""What a Ray worker does with its batches: run them, and collect what a user's code prints meanwhile."""

import os
import pickle
import tempfile
from functools import cache
from typing import IO

from ..batches import execute

STANDARD_ERROR = 2


def run(batches: bytes) -> bytes:
    """Takes pickled batches, and returns their pickled outcome with the text that was printed.

    A user's code runs in child processes, which print to the standard error that they inherit. In a Ray worker that is
    a log file which nobody reads, so a file of ours takes its place.
    """
    prints, rays_log = _prints_file(), os.dup(STANDARD_ERROR)
    os.dup2(prints.fileno(), STANDARD_ERROR)
    try:
        outcome = execute(pickle.loads(batches))
    finally:
        os.dup2(rays_log, STANDARD_ERROR)
        os.close(rays_log)
    prints.seek(0)
    printed = prints.read().decode(errors="replace")
    prints.seek(0)
    prints.truncate()
    return pickle.dumps((outcome, printed), protocol=5)


@cache
def _prints_file() -> IO[bytes]:
    """One file serves for this worker's whole life, because the child processes are reused and keep writing to it."""
    return tempfile.TemporaryFile(buffering=0)
