"""Machine code on disk: a file for each kernel and set of argument types, named by its digest.

Each file begins with a checksum. One that is half written, or that two processes wrote at once, fails it, and is simply
compiled and written again.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from .target import MachineCode


def folders() -> list[Path]:
    """Where code may be kept, best first. The user's own cache serves an installation that is read-only."""
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return [Path(chosen, "queensweep")]
    personal = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/.cache")
    return [Path(__file__).with_name("__pycache__"), Path(personal, "queensweep")]


def read(digest: str) -> MachineCode | None:
    for folder in folders():
        with suppress(OSError):
            checksum, _, content = (folder / f"{digest}.kernel").read_bytes().partition(b"\n")
            if checksum == _checksum(content):
                symbol, _, object_file = content.partition(b"\n")
                return MachineCode(symbol.decode(), object_file)
    return None


def write(digest: str, code: MachineCode) -> None:
    """Keep the code in the first folder that takes it; with none, the next process compiles again."""
    content = code.symbol.encode() + b"\n" + code.object_file
    for folder in folders():
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"{digest}.kernel").write_bytes(_checksum(content) + b"\n" + content)
            return


def _checksum(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()
