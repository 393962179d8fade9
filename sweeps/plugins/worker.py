"""A worker process: it rebuilds one user's solver, and then answers its supervisor's calls one at a time."""

import faulthandler
import os
import pickle
import sys
import traceback
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

from ...solvers.contract import STOP, Batch, BatchResult
from ..errors import BadInput
from .ledger import Ledger
from .program import Program
from .search import Search, run_once, seed_global_generators
from .signature import Description, describe, is_compiled
from .snapshot import Escaped

HERE = str(Path(__file__).parent)


class Raised(NamedTuple):
    """The reply to a call that raised, and what a supervisor makes of a worker's death."""

    error: str
    traceback: str
    place: str = ""
    """The last line of the user's that it passed through."""
    escaped: tuple[str, str] | None = None
    """The name and file of a module that the snapshot lacks."""


class Host:
    """The calls that a supervisor can make."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._program: Program | None = None
        self._solver: Any = None
        self._warned = False

    def load(self, program: Program) -> None:
        self._program = program
        seed_global_generators(0, 0)
        self._solver = program.rebuild()

    def describe(self, alias: str) -> Description:
        return describe(self._solver, alias)

    def prepare(self, n: int, params: dict[str, Any]) -> None:
        if is_compiled(self._solver):
            self._solver.prepare(n, params)

    def run(self, batch: Batch) -> BatchResult | None:
        """A function's runs are in the ledger, not in the reply."""
        if is_compiled(self._solver):
            return self._solver.run(batch, self._ledger.live)
        deadline = perf_counter() + batch.seconds
        for k, seed in enumerate(batch.seeds.tolist()):
            if self._ledger.cells[STOP] or (k and perf_counter() >= deadline):
                break
            late = run_once(self._solver, Search(batch, seed, k < batch.traced, self._ledger))
            if late and not self._warned:
                self._warned = True
                note = f"Seed {seed} had ended, and its result stands, when the solver raised this:"
                print(note, self.explain(late).traceback, sep="\n", file=sys.stderr)
        return None

    def explain(self, error: BaseException) -> Raised:
        report = traceback.TracebackException.from_exception(error)
        _drop_our_frames(report)
        if isinstance(error, SyntaxError) and error.filename:
            line, place = f"{type(error).__name__}: {error.msg}", f"{error.filename}, line {error.lineno}"
        else:
            line = str(error) if isinstance(error, BadInput) else f"{type(error).__name__}: {error}".removesuffix(": ")
            files = self._program.files() if self._program else ()
            places = [f"{frame.filename}, line {frame.lineno}" for frame in report.stack if frame.filename in files]
            place = places[-1] if places else ""
        escaped = (error.name, error.file) if isinstance(error, Escaped) else None
        return Raised(_printable(" ".join(line.split())[:500]), _printable("".join(report.format())), place, escaped)


def _printable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def _drop_our_frames(report: traceback.TracebackException) -> None:
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith((HERE, "<frozen importlib"))]
    for earlier in filter(None, (report.__cause__, report.__context__)):
        _drop_our_frames(earlier)


def main() -> None:
    # The pipes move to descriptors of their own, so that the solver neither reads a call nor prints into a reply.
    calls, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    ledger = Ledger(Path(sys.argv.pop()))
    faulthandler.enable(ledger.crash_report, all_threads=False)
    host = Host(ledger)
    reply = None
    while True:
        sys.stderr.flush()
        pickle.dump(reply, replies)
        replies.flush()
        if not calls.peek():
            return
        method, arguments = pickle.load(calls)
        try:
            reply = getattr(host, method)(*arguments)
        except BaseException as error:
            reply = host.explain(error)
