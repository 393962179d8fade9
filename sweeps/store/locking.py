"""Who may write in a folder: one process at a time, and only where the folder is ours or empty."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from filelock import FileLock, Timeout

from ..errors import BadInput, SweepError
from .atomic import UNFINISHED
from .folder import Folder
from .manifest import Manifest

LOCK, HOLDER = ".queensweep-lock", ".queensweep-writer"
IGNORED = {LOCK, HOLDER, UNFINISHED, ".DS_Store", ".gitkeep", "Thumbs.db"}


def check_writable(folder: Folder) -> Manifest:
    """What the folder holds so far. Refuses, touching nothing, one that is not ours to write in."""
    path = folder.path
    if path.exists() and not path.is_dir():
        raise BadInput(f"{path} is a file; results need a folder")
    others = sorted(entry.name for entry in path.iterdir() if entry.name not in IGNORED) if path.exists() else []
    manifest = Manifest.read(path) if others else Manifest()
    if manifest is None:
        raise BadInput(f"{path} holds other things, such as {others[0]!r}; choose a new or empty folder")
    return manifest


@contextmanager
def explaining(folder: Folder) -> Iterator[None]:
    """Turn the system's error in writing into a message for the user."""
    try:
        yield
    except OSError as error:
        raise SweepError(
            f"cannot write in {folder.path}: {error.strerror or error}\n"
            "What was stored is intact; repeat the command once that is mended."
        ) from None


@contextmanager
def locked(folder: Folder) -> Iterator[None]:
    """The system frees the lock when its holder dies. On a disk without locks, filelock uses a marker file instead."""
    lock, holder = FileLock(folder.path / LOCK, blocking=False), folder.path / HOLDER
    with explaining(folder):
        folder.path.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            first = holder.read_text() if holder.exists() else "another process"
            raise BadInput(
                f"{folder.path} is being written by {first}; wait for it, or choose another folder.\n"
                "If that process has ended, this disk has no file locks and it left its marker behind: "
                f"delete {folder.path / LOCK}"
            ) from None
    try:
        with explaining(folder):
            holder.write_text(f"process {os.getpid()} on {socket.gethostname()}, since {datetime.now():%Y-%m-%d %X}")
        yield
    finally:
        lock.release()
