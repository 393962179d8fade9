"""Replacing a file whole or not at all, and reading one that may be replaced meanwhile."""

import errno
import os
import time
from pathlib import Path

from ..errors import SweepError

UNFINISHED = ".queensweep-unfinished"
PATIENCE_SECONDS = 30.0
RETRY_SECONDS = 0.02
READ_ATTEMPTS = 10
WINDOWS_IN_USE = (5, 32)
"""Windows' errors "access is denied" and "sharing violation"."""


class InUse(PermissionError):
    """Windows would not replace a file, because another program kept it open."""


def read(path: Path) -> bytes:
    """All of a file, which is closed again at once.

    A read that meets a writer's rename fails on NFS (ESTALE) and on Windows (EACCES), so those errors are retried.
    """
    attempts = 0
    while True:
        try:
            return path.read_bytes()
        except OSError as error:
            attempts += 1
            if error.errno not in (errno.ESTALE, errno.EACCES) or attempts == READ_ATTEMPTS:
                raise SweepError(
                    f"cannot read {path}: {error.strerror or error}\n"
                    "That is the system's error, and no sign of damage; repeat the command once it is mended."
                ) from None
            time.sleep(RETRY_SECONDS)


def replace(folder: Path, path: Path, content: bytes, patience: float = PATIENCE_SECONDS) -> None:
    """Write a temporary file in `folder` and rename it to `path`, so that no reader or crash sees half a file.

    On Windows this waits up to `patience` seconds for readers to close the old file, and then raises `InUse`.
    """
    unfinished = folder / UNFINISHED
    try:
        with unfinished.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        move(unfinished, path, patience)
    finally:
        unfinished.unlink(missing_ok=True)


def move(source: Path, target: Path, patience: float = PATIENCE_SECONDS) -> None:
    """Rename a file, so that the change survives a loss of power."""
    if not target.parent.exists():
        target.parent.mkdir()
        _sync(target.parent.parent)
    deadline = time.monotonic() + patience
    while True:
        try:
            source.replace(target)
            break
        except PermissionError as error:
            if getattr(error, "winerror", None) not in WINDOWS_IN_USE:
                raise
            if time.monotonic() >= deadline:
                raise InUse(errno.EACCES, f"another program has {target.name} open") from None
            time.sleep(RETRY_SECONDS)
    _sync(target.parent)


def _sync(directory: Path) -> None:
    if os.name != "posix":  # Windows cannot open a directory
        return
    descriptor = os.open(directory, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # some network disks cannot sync a directory
            raise
    finally:
        os.close(descriptor)
