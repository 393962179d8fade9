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
from .backlog import BATCH_SECONDS, Backlog, seconds_of_work
from .batches import Receipt, ScheduledBatch, failure_rows
from .courier import Courier
from .engines.engine import Engine
from .engines.pool import WorkerLost
from .keeper import Keeper
from .progress import Progress

GIVE_UP_AFTER = 20
"""Failures after which a configuration that has never finished a run is left alone."""
LOSSES_ALLOWED = 6
"""Workers that may die under one seed before the seed is blamed."""
SHORTEST_BATCH_SECONDS = 0.02
MOST_SENT_TOGETHER = 200
DRAIN_SECONDS = 0.6
POLL_SECONDS = 0.05
REVIEW_SECONDS = 0.25
REVIEW_SECONDS_PER_BACKLOG = 5e-5


class Scheduler:
    """Runs one round. `seconds_after` is one core's time for the rounds that are foreseen after it."""

    def __init__(
        self, backlogs: list[Backlog], engine: Engine, keeper: Keeper, progress: Progress, seconds_after: float = 0.0
    ) -> None:
        self.backlogs, self.engine, self.keeper, self.progress = backlogs, engine, keeper, progress
        self.seconds_after = seconds_after
        self.turns = [(0.0, index) for index, backlog in enumerate(backlogs) if backlog.unsent]
        """A heap of (share of its seeds sent, index) for each backlog that has more to send.

        The one furthest behind goes next, so a sweep that is stopped has run about the same share of each.
        """
        self.unsent = sum(backlog.unsent for backlog in backlogs)
        self.flying: dict[Future[Any], list[tuple[int, ScheduledBatch]]] = {}
        self.landed: queue.SimpleQueue[Future[Any]] = queue.SimpleQueue()
        self.last_timed: dict[str, Backlog] = {}
        """For each solver on each problem, the backlog whose runs were timed last."""
        self.courier = Courier()
        self.reviewed = time.monotonic()

    def take_paces_from(self, earlier: "Scheduler") -> None:
        """Begin with what an earlier round measured, so that the first batches need not be sent one by one."""
        self.last_timed = earlier.last_timed

    def run(self, stopped: Callable[[], bool]) -> None:
        while (self.turns or self.flying) and not stopped():
            room = self.engine.room()
            while self.turns and len(self.flying) < room:
                self._send(room)
            self._receive()
            self.keeper.flush_if_due()
            self._review()
        if self.flying:
            self._drain()

    def _drain(self) -> None:
        """Stop the batches under way, and store the runs that they had finished."""
        self.engine.close()
        deadline = time.monotonic() + DRAIN_SECONDS
        while self.flying and time.monotonic() < deadline:
            self._receive()

    def _send(self, room: int) -> None:
        """Send one batch, or several that together are as long as one should be.

        What is sent shrinks towards the end, so that the workers finish together.
        """
        sent, share, load = [], math.ceil(self.unsent / room), 0.0
        while self.turns:
            backlog = self.backlogs[self.turns[0][1]]
            pace = self._pace(backlog)
            most = max(share, int(SHORTEST_BATCH_SECONDS / pace))
            size = backlog.batch_size(most)
            # The load is the share of one full batch that is being sent, in time, in memory or in seeds.
            load += max(size * pace / BATCH_SECONDS, size / backlog.largest_batch, size / most, 1 / MOST_SENT_TOGETHER)
            if sent and load > 1:
                break
            index, batch = heapq.heappop(self.turns)[1], backlog.next_batch(size)
            sent.append((index, batch))
            self.unsent -= len(batch.seeds)
            self._queue(index)
        future = self.engine.submit([self._packed(batch) for _, batch in sent])
        self.flying[future] = sent
        future.add_done_callback(self.landed.put)

    def _packed(self, batch: ScheduledBatch) -> ScheduledBatch:
        return batch._replace(instance=batch.instance and self.courier.packed(batch.instance))

    def _pace(self, backlog: Backlog) -> float:
        """Seconds per run: measured, or else guessed from the solver's last timed runs on this problem.

        The guess grows with n squared. Where runs grow faster, the worker hands back what it has no time for, so a
        wrong guess costs little. The pace is infinite, so that the batch is sent alone, if nothing is known or if a
        worker has died under this backlog.
        """
        like = backlog if backlog.settled else self.last_timed.get(backlog.configuration.pair)
        if like is None or backlog.losses:
            return math.inf
        return max(like.seconds_per_run or 0, 1e-9) * max(1, backlog.configuration.n / like.configuration.n) ** 2

    def _queue(self, index: int) -> None:
        backlog = self.backlogs[index]
        if backlog.unsent:
            heapq.heappush(self.turns, (1 - backlog.unsent / backlog.total, index))

    def _receive(self) -> None:
        try:
            future = self.landed.get(timeout=POLL_SECONDS)
        except queue.Empty:
            return
        sent = self.flying.pop(future)
        if future.cancelled():
            return
        try:
            rows, failures, receipts = self.engine.outcome(future)
        except WorkerLost as loss:
            failures, receipts = self._after_loss(sent, loss)
        else:
            if any(rows.sizes):
                self.keeper.add(schema.runs_table(rows), schema.traces_table(rows))
        self.keeper.add_failures(failures)
        for (index, batch), receipt in zip_longest(sent, receipts):
            if receipt:
                self.courier.wanted.update(receipt.lacking)
                self._account(index, batch, receipt)
            self._give_back(index, receipt.left if receipt else batch.seeds)

    def _after_loss(
        self, sent: list[tuple[int, ScheduledBatch]], loss: WorkerLost
    ) -> tuple[list[dict[str, object]], list[Receipt]]:
        """The failures and receipts for batches whose worker died: none, unless one seed has now killed too many."""
        for index, batch in sent:
            losses, seed = self.backlogs[index].losses, int(batch.seeds[0])
            losses[seed] += 1
            if len(sent) == 1 and losses[seed] >= LOSSES_ALLOWED:
                failure = Failure(seed, f"its worker died {LOSSES_ALLOWED} times", str(loss))
                return failure_rows(batch.configuration, [failure]), [Receipt(batch.seeds[1:], 0, 1, batch.seconds)]
        return [], []

    def _account(self, index: int, batch: ScheduledBatch, receipt: Receipt) -> None:
        """Count a batch that came back, and give up on a configuration that only fails."""
        backlog, settled = self.backlogs[index], receipt.stored + receipt.failed
        if backlog.held and batch.seeds[0] == backlog.todo.least and backlog.todo.least not in receipt.left[:1]:
            self.keeper.add(*backlog.held)
            backlog.held = None
        backlog.left -= settled
        backlog.settled += settled
        backlog.stored += receipt.stored
        backlog.failed += receipt.failed
        backlog.seconds += receipt.seconds
        self.progress.done += settled
        if settled:
            self.last_timed[backlog.configuration.pair] = backlog
        if backlog.failed >= GIVE_UP_AFTER and not backlog.stored and backlog.left and not backlog.given_up:
            self.unsent -= backlog.unsent
            self.turns = sorted(turn for turn in self.turns if turn[1] != index)
            backlog.given_up, backlog.unsent, backlog.left = True, 0, 0

    def _give_back(self, index: int, seeds: NDArray[np.int64]) -> None:
        backlog = self.backlogs[index]
        if len(seeds) and not backlog.given_up:
            was_queued = backlog.unsent > 0
            backlog.give_back(seeds)
            self.unsent += len(seeds)
            if not was_queued:
                self._queue(index)

    def _review(self) -> None:
        """Refresh the time left; less often in a sweep so wide that this itself takes time."""
        if time.monotonic() - self.reviewed > max(REVIEW_SECONDS, len(self.backlogs) * REVIEW_SECONDS_PER_BACKLOG):
            self.reviewed = time.monotonic()
            work = seconds_of_work(self.backlogs)
            self.progress.seconds_left = None if work is None else (work + self.seconds_after) / self.engine.workers
            self.engine.expect(self.progress.seconds_left or 0)
        self.progress.show()
