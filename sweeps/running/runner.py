"""Carrying out a plan: round by round, find what the folder lacks and compute it; and stop cleanly when told to."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from os import environ
from pathlib import Path

from ..errors import Interrupted
from ..planning.plan import Configuration, Plan
from ..planning.seeds import Seeds
from ..planning.sweep import folder_name
from ..plugins import try_out
from ..store.folder import Folder
from ..store.locking import check_writable
from ..store.writer import writing
from .backlog import Backlog, backlogs_for
from .batches import closing_own_workers
from .engines.engine import Engine
from .engines.placement import Placement
from .keeper import Keeper
from .progress import Progress
from .reuse import reuse
from .rounds import Ending, ExactSeeds, Planner, Round
from .scheduler import GIVE_UP_AFTER, Scheduler

Note = Callable[[str], None]
MOST_NAMED = 3


def folder_for(plan: Plan, out: str | Path | None) -> Folder:
    return Folder(Path("results", folder_name(plan.name)) if out is None else out)


def carry_out(
    plan: Plan,
    folder: Folder,
    placement: Placement,
    note: Note,
    progress: bool = True,
    command: str | None = None,
    make_planner: Callable[[Plan], Planner] = ExactSeeds,
) -> Ending:
    """Run the rounds that a planner asks for; by default, just the plan's own seeds."""
    planner = make_planner(try_out(plan, check_writable(folder).configurations, note))
    return run_rounds(planner, folder, placement, note, progress, command)


def run_rounds(
    planner: Planner, folder: Folder, placement: Placement, note: Note, progress: bool, command: str | None
) -> Ending:
    step = planner.first_round()
    with _stop_signals() as stop, writing(folder, step.plan, command) as writer:
        keeper = Keeper(writer, planner, command)
        keeper.show_stored()
        with Runner(step.plan, keeper, placement, note, progress, stop.is_set) as runner:
            while isinstance(step, Round):
                runner.run(step)
                if stop.is_set():
                    break
                keeper.show_new()
                step = planner.after_round()
                runner.record(step.plan)
        runner.tell()
    if isinstance(step, Round):
        raise Interrupted(f"Interrupted. What had finished is in {folder.path}; repeat the command to resume.")
    return step


class Runner(ExitStack):
    """Keeps one writer, engine and progress bar, and the workers of users' solvers, through all of a sweep's rounds."""

    def __init__(
        self, plan: Plan, keeper: Keeper, placement: Placement, note: Note, progress: bool, stopped: Callable[[], bool]
    ) -> None:
        super().__init__()
        self.plan, self.keeper, self.placement, self.note, self.stopped = plan, keeper, placement, note, stopped
        self.callback(keeper.pass_on)
        writer = keeper.writer
        self.bar = Progress(progress)
        self.settled: dict[str, Seeds] = dict(writer.stored)
        """By configuration, the seeds that are stored, or that an earlier round tried in vain."""
        self.earlier = [c for c in writer.manifest.configurations.values() if c.id in writer.stored]
        self.backlogs: dict[Configuration, Backlog] = {}
        """Each configuration's latest."""
        self.scheduler: Scheduler | None = None
        """The last round's."""
        self.asked = self.reused = 0
        self.searched = 0
        """Of the runs `asked`, those of a search's rounds."""
        self.told_of_stored = self.announced = False

    @cached_property
    def engine(self) -> Engine:
        """Started by the first round that has runs to make."""
        self.enter_context(self.bar)
        self.enter_context(closing_own_workers())
        engine = Engine(self.placement, self.placement.address or environ.get("RAY_ADDRESS"), self.plan, self.note)
        self.callback(engine.close)
        return engine

    def record(self, plan: Plan) -> None:
        """Note in the folder what is now asked of it, before any of that is stored."""
        if plan.search or self.searched + _count(plan) != self.asked:
            self.keeper.record(plan)

    def run(self, step: Round) -> None:
        backlogs = backlogs_for(step.plan, self.settled)
        self.asked = self.searched + _count(step.plan)
        if step.plan.search:
            self.searched = self.asked
        if not backlogs:
            return
        self._tell_of_stored(self.asked - sum(backlog.left for backlog in backlogs))
        for backlog in backlogs:
            c = backlog.configuration
            self.settled[c.id] = backlog.requested | self.settled.get(c.id, Seeds())
            if c in self.backlogs:
                backlog.take_pace_from(self.backlogs[c])
            self.backlogs[c] = backlog
        for count in reuse(self.keeper, self.earlier, backlogs):
            self.reused += count
            if self.stopped():
                return
        backlogs = [backlog for backlog in backlogs if backlog.left]
        if not backlogs:
            return
        if step.announcement and not self.announced:
            self.announced = True
            self.note(step.announcement)
        self.bar.total += sum(backlog.left for backlog in backlogs)
        scheduler = Scheduler(backlogs, self.engine, self.keeper, self.bar, step.seconds_after)
        if self.scheduler:
            scheduler.take_paces_from(self.scheduler)
        self.scheduler = scheduler
        scheduler.run(self.stopped)

    def tell(self) -> None:
        """The notes that wait until the progress bar has ended."""
        self._tell_of_stored(self.asked)
        if self.reused:
            self.note(f"{self.reused:,} runs ended within a smaller budget, and are reused.")
        for c in [c for c, backlog in self.backlogs.items() if backlog.given_up][:MOST_NAMED]:
            self.note(f"Stopped early: {c} failed in each of its first {GIVE_UP_AFTER} runs.")

    def _tell_of_stored(self, stored: int) -> None:
        """Said once: before the first runs are made, or at the end if none were."""
        if stored and not self.told_of_stored:
            self.note(f"{stored:,} of {self.asked:,} runs are already in {self.keeper.writer.folder.path}.")
        self.told_of_stored = True


def _count(plan: Plan) -> int:
    return sum(map(len, plan.requests.values()))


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
