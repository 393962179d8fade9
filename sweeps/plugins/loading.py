"""Importing a user's frozen code in a first worker, to learn what it is or why it cannot be used."""

import time
from collections.abc import Callable
from typing import Any

from ..errors import BadInput
from ..notes import note
from .program import Program
from .worker import Host, Raised
from .workers import borrow, never

SLOW_IMPORT_SECONDS = 4


def first_load(program: Program, key: str, name: str, describe: Callable[[Host, str], Any] | None) -> Any:
    """What `describe` says of the code, if it is given.

    A module that the code imports by a computed name joins the snapshot, and a new worker starts again.
    """
    while True:
        with borrow(key, never) as worker:
            remind = _reminder(name)
            reply = worker.load(program, remind)
            imported = reply is None
            if imported and describe:
                reply = worker.call(describe, program.attribute, give_up=remind)
            if not isinstance(reply, Raised):
                return reply
            worker.retire()
        if reply.escaped is None or reply.escaped[0] in program.snapshot.modules:
            place = f" ({reply.place})" if reply.place else ""
            raise BadInput(reply.error if imported else f"{name} cannot be loaded: {reply.error}{place}")
        program.snapshot.add_file(*reply.escaped)


def _reminder(name: str) -> Callable[[], bool]:
    """A `give_up` that never does, but says once why the wait is long."""
    due = time.monotonic() + SLOW_IMPORT_SECONDS

    def remind() -> bool:
        nonlocal due
        if time.monotonic() > due:
            due = float("inf")
            note(
                f"{name} is still being imported. Every worker runs the top level of its file; if that holds a "
                'demonstration or other long work, put it under if __name__ == "__main__":'
            )
        return False

    return remind
