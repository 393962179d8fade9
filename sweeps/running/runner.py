"""Carrying out a plan: find what the folder lacks, compute it, and stop cleanly when told to."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os import environ
from pathlib import Path

from ..errors import Interrupted
from ..planning.plan import Plan
from ..planning.seeds import Seeds
from ..planning.sweep import folder_name
from ..plugins import try_out
from ..store.folder import Folder
from ..store.writer import check_writable, writing
from .backlog import Backlog
from .batches import closing_own_workers
from .engines.engine import Engine
from .engines.placement import Placement
from .progress import Progress
from .reuse import reuse
from .scheduler import GIVE_UP_AFTER, Scheduler

Note = Callable[[str], None]


def folder_for(plan: Plan, out: str | Path | None) -> Folder:
    return Folder(Path("results", folder_name(plan.name)) if out is None else out)


def backlogs_for(plan: Plan, stored: dict[str, Seeds]) -> list[Backlog]:
    backlogs = []
    for configuration, seeds in plan.requests.items():
        have = stored.get(configuration.id, Seeds())
        if todo := seeds - have:
            backlogs.append(Backlog(configuration, plan.solvers[configuration.solver], seeds, todo, len(have)))
    return backlogs


def carry_out(
    plan: Plan, folder: Folder, placement: Placement, note: Note, progress: bool = True, command: str | None = None
) -> None:
    plan = try_out(plan, check_writable(folder).configurations, note)
    with _stop_signals() as stop, writing(folder, plan, command) as writer:
        backlogs = backlogs_for(plan, writer.stored)
        asked = sum(map(len, plan.requests.values()))
        if there := asked - sum(backlog.left for backlog in backlogs):
            note(f"{there:,} of {asked:,} runs are already in {folder.path}.")
        reused = 0
        for count in reuse(
            writer, [c for c in writer.manifest.configurations.values() if c.id in writer.stored], backlogs
        ):
            reused += count
            if stop.is_set():
                break
        if reused:
            note(f"{reused:,} runs ended within a smaller budget, and are reused.")

        backlogs = [backlog for backlog in backlogs if backlog.left]
        if backlogs and not stop.is_set():
            with Progress(sum(backlog.left for backlog in backlogs), progress) as bar, closing_own_workers():
                engine = Engine(placement, placement.address or environ.get("RAY_ADDRESS"), plan, note)
                Scheduler(backlogs, engine, writer, bar).run(stop.is_set)
            for backlog in [backlog for backlog in backlogs if backlog.given_up][:3]:
                note(f"Stopped early: {backlog.configuration} failed in each of its first {GIVE_UP_AFTER} runs.")
    if stop.is_set():
        raise Interrupted(f"Interrupted. What had finished is in {folder.path}; repeat the command to resume.")


@contextmanager
def _stop_signals() -> Iterator[threading.Event]:
    """Turn Ctrl-C and SIGTERM into a flag, so that neither lands in the middle of the writer's bookkeeping."""
    stop = threading.Event()
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    earlier = {number: signal.signal(number, lambda *_: stop.set()) for number in numbers}
    try:
        yield stop
    finally:
        for number, handler in earlier.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)
