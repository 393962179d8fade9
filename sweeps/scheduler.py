"""Keeps an engine busy with batches, taking the configurations in turn, and hands what comes back to the writer."""

import heapq
import math
import queue
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from ..solvers.contract import Failure
from .batches import Outcome, Task, failed
from .engines.engine import Engine
from .engines.pool import WorkerLost
from .jobs import Job, seconds_of_work
from .progress import Progress
from .store.writer import Writer

GIVE_UP_AFTER = 20
"""Failures after which a configuration that has never finished a run is left alone."""
LOSSES_ALLOWED = 6
"""Workers that may die under one seed before the seed is blamed."""
DRAIN_SECONDS = 0.6


class Scheduler:
    def __init__(self, jobs: list[Job], engine: Engine, writer: Writer, progress: Progress) -> None:
        self.jobs, self.engine, self.writer, self.progress = jobs, engine, writer, progress
        self.turns = [(0.0, index) for index, job in enumerate(jobs) if job.unsent]
        """A heap of the jobs with unsent seeds, by the share sent, so that a stopped sweep is an even sample."""
        self.unsent = sum(job.unsent for job in jobs)
        self.flying: dict[Future[Any], tuple[int, Task]] = {}
        self.landed: queue.SimpleQueue[Future[Any]] = queue.SimpleQueue()
        self.losses: Counter[tuple[int, int]] = Counter()
        self.given_up: set[int] = set()
        self.reviewed = time.monotonic()

    def run(self, stopped: Callable[[], bool]) -> None:
        try:
            while (self.turns or self.flying) and not stopped():
                room = self.engine.room()
                while self.turns and len(self.flying) < room:
                    self._send(room)
                self._receive(0.05)
                self.writer.flush_if_due()
                self._review()
        finally:
            self.engine.close()
        deadline = time.monotonic() + DRAIN_SECONDS
        while self.flying and time.monotonic() < deadline:
            self._receive(0.05)

    def _send(self, room: int) -> None:
        _, index = heapq.heappop(self.turns)
        job = self.jobs[index]
        task = job.next_task(most=math.ceil(self.unsent / room) if job.settled == 0 else self._share(job, room))
        self.unsent -= len(task.seeds)
        self._queue(index)
        future = self.engine.submit(task)
        self.flying[future] = index, task
        future.add_done_callback(self.landed.put)

    def _share(self, job: Job, room: int) -> int:
        """Batches shrink towards the end, so that the workers finish together, but not below a few milliseconds."""
        return max(math.ceil(self.unsent / room), int(0.005 / (job.seconds_per_run or 1e-6)))

    def _queue(self, index: int) -> None:
        job = self.jobs[index]
        if job.unsent:
            heapq.heappush(self.turns, (1 - job.unsent / job.total, index))

    def _receive(self, timeout: float) -> None:
        try:
            future = self.landed.get(timeout=timeout)
        except queue.Empty:
            return
        index, task = self.flying.pop(future)
        if future.cancelled():
            return
        try:
            outcome = self.engine.outcome(future)
        except WorkerLost as loss:
            seed = int(task.seeds[0])
            self.losses[index, seed] += 1
            if self.losses[index, seed] < LOSSES_ALLOWED:
                self._give_back(index, task.seeds)
                return
            outcome = failed(task, Failure(seed, f"its worker died {LOSSES_ALLOWED} times", str(loss)))
        self._store(index, task, outcome)

    def _store(self, index: int, task: Task, outcome: Outcome) -> None:
        job, settled = self.jobs[index], len(task.seeds) - len(outcome.left)
        if len(outcome.runs):
            self.writer.add(outcome.runs, outcome.traces)
        self.writer.add_failures(outcome.failures)
        if job.held and settled and task.seeds[0] == job.todo.least and job.todo.least not in outcome.left[:1]:
            self.writer.add(*job.held)
            job.held = None
        job.left -= settled
        job.settled += settled
        job.stored += len(outcome.runs)
        job.failed += len(outcome.failures)
        job.seconds += outcome.seconds
        self.progress.done += settled
        if job.failed >= GIVE_UP_AFTER and not job.stored and index not in self.given_up:
            self._give_up(index)
        self._give_back(index, outcome.left)

    def _give_back(self, index: int, seeds: Any) -> None:
        job = self.jobs[index]
        if index not in self.given_up:
            was_queued = job.unsent > 0
            job.give_back(seeds)
            self.unsent += len(seeds)
            if not was_queued:
                self._queue(index)

    def _give_up(self, index: int) -> None:
        job = self.jobs[index]
        self.given_up.add(index)
        self.unsent -= job.unsent
        self.turns = sorted(turn for turn in self.turns if turn[1] != index)
        job.unsent = job.left = 0

    def _review(self) -> None:
        """Refresh the time left; less often in a sweep so wide that this itself takes time."""
        if time.monotonic() - self.reviewed > max(0.25, len(self.jobs) * 5e-5):
            self.reviewed = time.monotonic()
            work = seconds_of_work(self.jobs)
            self.progress.seconds_left = None if work is None else work / self.engine.workers
            self.engine.expect(self.progress.seconds_left or 0)
        self.progress.show()
