"""A worker process: it rebuilds a user's frozen code, and then answers its supervisor's calls one at a time."""

import errno
import faulthandler
import io
import os
import shutil
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import BadInput
from ...processes import connect_to_parent
from ..freezing.data_files import ReadWatcher
from ..freezing.program import Program, install
from ..freezing.snapshot import Escaped
from .generators import seed_global_generators
from .ledger import Ledger

HERE = str(Path(__file__).parents[1])
FOLDER = "files"
LONGEST_ERROR = 500
DISK_FULL = (errno.ENOSPC, errno.EDQUOT)
USED_UP = (errno.ENOMEM, errno.EMFILE, errno.EAGAIN)


class Raised(NamedTuple):
    """The reply to a call that raised, and what a supervisor makes of a worker's death."""

    error: str
    traceback: str
    place: str = ""
    """The last line of the user's that it passed through."""
    escaped: tuple[str, str] | None = None
    """The name and file of a module that the snapshot lacks."""
    exhausted: bool = False
    """Whether the worker died, or ran out of memory, files or threads, which earlier runs may have caused."""
    disk_full: bool = False
    refusal: bool = False
    """Whether it was our own code that refused to go on, with a message for the user."""

    def __str__(self) -> str:
        return f"{self.error} ({self.place})" if self.place else self.error


class Host:
    """What a worker holds. A call names a function, which is given this and the call's arguments."""

    def __init__(self, prefix: str) -> None:
        """The files that it shares with its supervisor have paths that begin with `prefix`."""
        self.ledger = Ledger(prefix)
        self.folder = Path(prefix + FOLDER)
        """For its own files. It is removed after each call, since a cluster may kill an idle worker without notice."""
        self.subjects: dict[str, Any] = {}
        """The user's functions and objects, by their programs' keys."""
        self._files: set[str] = set()
        self._watcher: ReadWatcher | None = None

    def load(self, programs: Sequence[Program]) -> None:
        self._files = {file for program in programs for file in program.files()}
        if all(program.watches_reads for program in programs):
            self._watcher = ReadWatcher()
        install(programs)
        for program in programs:
            seed_global_generators(0, 0)
            with forks_end_here():
                self.subjects[program.key] = program.subject()

    def data_read(self) -> list[Path]:
        """The user's data files that were read since the last call, if this worker watches for them."""
        return self._watcher.take() if self._watcher else []

    def explain(self, error: BaseException) -> Raised:
        report = traceback.TracebackException.from_exception(error)
        _drop_our_frames(report)
        if isinstance(error, SyntaxError) and error.filename:
            line, place = f"{type(error).__name__}: {error.msg}", f"{error.filename}, line {error.lineno}"
        else:
            line = str(error) if isinstance(error, BadInput) else f"{type(error).__name__}: {error}".removesuffix(": ")
            frames = [frame for frame in report.stack if frame.filename in self._files]
            places = [f"{frame.filename}, line {frame.lineno}" for frame in frames]
            place = places[-1] if places else ""
        code = error.errno if isinstance(error, OSError) else None
        return Raised(
            _printable(" ".join(line.split())[:LONGEST_ERROR]),
            _printable("".join(report.format())),
            place,
            escaped=(error.name, error.file) if isinstance(error, Escaped) else None,
            exhausted=isinstance(error, MemoryError) or code in USED_UP or "can't start new thread" in line,
            disk_full=code in DISK_FULL,
            refusal=isinstance(error, BadInput),
        )


def _printable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def _drop_our_frames(report: traceback.TracebackException) -> None:
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith((HERE, "<frozen importlib"))]
    for earlier in filter(None, (report.__cause__, report.__context__)):
        _drop_our_frames(earlier)


@contextmanager
def forks_end_here() -> Iterator[None]:
    """A child of `os.fork()` that leaves the user's code exits as a script would, and never acts as the worker."""
    worker, status = os.getpid(), 0
    try:
        yield
    except BaseException as error:
        if os.getpid() == worker:
            raise
        if isinstance(error, SystemExit) and isinstance(error.code, int | None):
            status = error.code or 0
        else:
            traceback.print_exc()
            status = 1
    if os.getpid() != worker:
        os._exit(status)


def _discard_output() -> None:
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 1)
        os.dup2(nowhere.fileno(), 2)


@contextmanager
def muted() -> Iterator[None]:
    """Hide what the user's code prints, in runs that are not stored."""
    sys.stderr.flush()
    shown = os.dup(2)
    _discard_output()
    try:
        yield
    finally:
        sys.stderr.flush()
        os.dup2(shown, 1)
        os.dup2(shown, 2)
        os.close(shown)


class _ForgivingOutput(io.FileIO):
    """A closed pipe or a full disk is no fault of the code that prints, so from then on its prints are dropped."""

    def write(self, data: Any, /) -> int:
        with suppress(OSError):
            return super().write(data) or len(data)  # None comes from a full pipe that does not block
        _discard_output()
        return len(data)


def main() -> None:
    parent = connect_to_parent()
    output = io.BufferedWriter(_ForgivingOutput(2, "w", closefd=False))
    sys.stdout = sys.stderr = io.TextIOWrapper(output, sys.stderr.encoding, "backslashreplace", line_buffering=True)
    host = Host(sys.argv.pop())
    faulthandler.enable(host.ledger.crash_report, all_threads=False)
    reply = None
    while True:
        sys.stderr.flush()
        parent.send(reply)
        try:
            function, arguments = parent.receive()
        except EOFError:
            return
        try:
            reply = function(host, *arguments)
        except BaseException as error:
            reply = host.explain(error)
        shutil.rmtree(host.folder, ignore_errors=True)
