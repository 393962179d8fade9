"""Keeps an engine busy with batches, taking the configurations in turn, and hands what comes back to the writer."""

import heapq
import math
import queue
import time
from collections.abc import Callable
from concurrent.futures import Future
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...solvers.contract import Failure
from ..store import schema
from ..store.writer import Writer
from .backlog import BATCH_SECONDS, Job, seconds_of_work
from .batches import Receipt, Task, failure_rows
from .engines.engine import Engine
from .engines.pool import WorkerLost
from .progress import Progress

GIVE_UP_AFTER = 20
"""Failures after which a configuration that has never finished a run is left alone."""
LOSSES_ALLOWED = 6
"""Workers that may die under one seed before the seed is blamed."""
SHORTEST_BATCH_SECONDS = 0.005
MOST_IN_PARCEL = 200
DRAIN_SECONDS = 0.6


class Scheduler:
    def __init__(self, jobs: list[Job], engine: Engine, writer: Writer, progress: Progress) -> None:
        self.jobs, self.engine, self.writer, self.progress = jobs, engine, writer, progress
        self.turns = [(0.0, index) for index, job in enumerate(jobs) if job.unsent]
        """A heap of the jobs with unsent seeds, by the share sent, so that a stopped sweep is an even sample."""
        self.unsent = sum(job.unsent for job in jobs)
        self.flying: dict[Future[Any], list[tuple[int, Task]]] = {}
        self.landed: queue.SimpleQueue[Future[Any]] = queue.SimpleQueue()
        self.last_timed: dict[str, Job] = {}
        """By solver."""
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
        """Send one batch, or several that together are as long as one should be.

        What is sent shrinks towards the end, so that the workers finish together.
        """
        parcel, share, load = [], math.ceil(self.unsent / room), 0.0
        while self.turns:
            job = self.jobs[self.turns[0][1]]
            pace = self._pace(job)
            most = max(share, int(SHORTEST_BATCH_SECONDS / pace))
            size = job.batch_size(most)
            load += max(size * pace / BATCH_SECONDS, size / job.largest_batch, size / most, 1 / MOST_IN_PARCEL)
            if parcel and load > 1:
                break
            index, task = heapq.heappop(self.turns)[1], job.next_task(size)
            parcel.append((index, task))
            self.unsent -= len(task.seeds)
            self._queue(index)
        future = self.engine.submit([task for _, task in parcel])
        self.flying[future] = parcel
        future.add_done_callback(self.landed.put)

    def _pace(self, job: Job) -> float:
        """Seconds per run: measured, or guessed from the solver's latest. Infinite makes the job's batches go alone."""
        like = job if job.settled else self.last_timed.get(job.configuration.solver)
        if like is None or job.losses:
            return math.inf
        return max(like.seconds_per_run or 0, 1e-9) * max(1, job.configuration.n / like.configuration.n) ** 2

    def _queue(self, index: int) -> None:
        job = self.jobs[index]
        if job.unsent:
            heapq.heappush(self.turns, (1 - job.unsent / job.total, index))

    def _receive(self, timeout: float) -> None:
        try:
            future = self.landed.get(timeout=timeout)
        except queue.Empty:
            return
        parcel = self.flying.pop(future)
        if future.cancelled():
            return
        try:
            rows, failures, receipts = self.engine.outcome(future)
        except WorkerLost as loss:
            failures, receipts = self._after_loss(parcel, loss)
        else:
            if any(rows.sizes):
                self.writer.add(schema.runs_table(rows), schema.traces_table(rows))
        self.writer.add_failures(failures)
        for (index, task), receipt in zip_longest(parcel, receipts):
            if receipt:
                self._account(index, task, receipt)
            self._give_back(index, receipt.left if receipt else task.seeds)

    def _after_loss(
        self, parcel: list[tuple[int, Task]], loss: WorkerLost
    ) -> tuple[list[dict[str, object]], list[Receipt]]:
        """Nothing was achieved, unless it is time to blame a seed."""
        for index, task in parcel:
            losses, seed = self.jobs[index].losses, int(task.seeds[0])
            losses[seed] += 1
            if len(parcel) == 1 and losses[seed] >= LOSSES_ALLOWED:
                failure = Failure(seed, f"its worker died {LOSSES_ALLOWED} times", str(loss))
                return failure_rows(task.configuration, [failure]), [Receipt(task.seeds[1:], 0, 1, task.seconds)]
        return [], []

    def _account(self, index: int, task: Task, receipt: Receipt) -> None:
        job, settled = self.jobs[index], receipt.stored + receipt.failed
        if job.held and task.seeds[0] == job.todo.least and job.todo.least not in receipt.left[:1]:
            self.writer.add(*job.held)
            job.held = None
        job.left -= settled
        job.settled += settled
        job.stored += receipt.stored
        job.failed += receipt.failed
        job.seconds += receipt.seconds
        self.progress.done += settled
        if settled:
            self.last_timed[job.configuration.solver] = job
        if job.failed >= GIVE_UP_AFTER and not job.stored and job.left and not job.given_up:
            self.unsent -= job.unsent
            self.turns = sorted(turn for turn in self.turns if turn[1] != index)
            job.given_up, job.unsent, job.left = True, 0, 0

    def _give_back(self, index: int, seeds: NDArray[np.int64]) -> None:
        job = self.jobs[index]
        if len(seeds) and not job.given_up:
            was_queued = job.unsent > 0
            job.give_back(seeds)
            self.unsent += len(seeds)
            if not was_queued:
                self._queue(index)

    def _review(self) -> None:
        """Refresh the time left; less often in a sweep so wide that this itself takes time."""
        if time.monotonic() - self.reviewed > max(0.25, len(self.jobs) * 5e-5):
            self.reviewed = time.monotonic()
            work = seconds_of_work(self.jobs)
            self.progress.seconds_left = None if work is None else work / self.engine.workers
            self.engine.expect(self.progress.seconds_left or 0)
        self.progress.show()
