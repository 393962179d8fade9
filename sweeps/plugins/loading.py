"""Freezing a user's code and importing it in a first worker, to learn what it is or why it cannot be used."""

import hashlib
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from ..errors import BadInput
from ..notes import note
from .freezing.program import Program, freeze
from .freezing.signature import Description
from .in_worker.worker import Host, Raised
from .workers import GiveUp, borrow

SLOW_SECONDS = 4
SLOW_IMPORT = (
    "is still being imported. Every worker runs the top level of its file; if that holds a demonstration or other "
    'long work, put it under if __name__ == "__main__":'
)

Described = TypeVar("Described", bound=Description)


def load_code(
    reference: object, base: Path, describe: Callable[[Any, str], Described], watches_reads: bool = False
) -> tuple[Program, Described]:
    """The frozen code, and what `describe` says of it.

    A module that the code imports by a computed name joins the snapshot, and a new worker starts again.
    """
    # An object is described here, since its annotations may need globals that its code does not take along.
    known = None if isinstance(reference, str) else describe(reference, "")
    program, name = freeze(reference, base), known.name if known else str(reference)
    program.watches_reads = watches_reads
    while True:
        with borrow([program]) as worker:
            remind = reminder(f"{name} {SLOW_IMPORT}")
            import_error = worker.load(remind)
            reply: Any = import_error or known or worker.call(_describe, describe, program, give_up=remind)
            if not isinstance(reply, Raised):
                return program, reply
            worker.retire()
        if reply.escaped is None or reply.escaped[0] in program.snapshot.modules:
            raise BadInput(f"{name} cannot be loaded: {reply}" if import_error else reply.error)
        program.snapshot.add_file(*reply.escaped)


def _describe(host: Host, describe: Callable[[Any, str], Described], program: Program) -> Described:
    return describe(host.subjects[program.key], program.attribute)


def version_of(*identity: object) -> str:
    return hashlib.sha256(ascii(identity).encode()).hexdigest()[:10]


def reminder(message: str) -> GiveUp:
    """A `give_up` that never does, but says once why the wait is long."""
    due = time.monotonic() + SLOW_SECONDS

    def remind() -> bool:
        nonlocal due
        if time.monotonic() > due:
            due = float("inf")
            note(message)
        return False

    return remind
