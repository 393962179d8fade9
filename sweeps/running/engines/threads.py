"""The local engine. Kernels release the interpreter's lock, so threads use every core with nothing to start."""

from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from ....solvers.contract import STOP, new_live
from ..batches import Outcome, ScheduledBatch, execute


class Threads:
    def __init__(self, workers: int) -> None:
        self.pool = ThreadPoolExecutor(workers, "queensweep")
        self.live: dict[Future[Outcome], NDArray[np.int64]] = {}
        """For each unfinished future, the array through which its kernel can be told to stop."""

    @property
    def busy(self) -> bool:
        return bool(self.live)

    def submit(self, batches: list[ScheduledBatch]) -> Future[Outcome]:
        live = new_live()
        future = self.pool.submit(execute, batches, live)
        self.live[future] = live
        future.add_done_callback(self.live.pop)
        return future

    def close(self) -> None:
        """Batches under way end at once, and still give the runs that they had finished."""
        self.pool.shutdown(wait=False, cancel_futures=True)
        for live in list(self.live.values()):
            live[STOP] = 1
