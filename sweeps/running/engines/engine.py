"""The scheduler's view of where batches run. It chooses between threads and Ray, and may move from one to the other."""

import pickle
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from ... import machine
from ...errors import SweepError
from ...planning.plan import Plan
from ...plugins import supervised
from ..batches import Outcome, ScheduledBatch
from .hosted import HostedPool
from .placement import Placement, has_ray, why_no_ray
from .pool import Pool
from .threads import Threads

RAY_WORTH_SECONDS = 120
"""`auto` moves to Ray when this much work is left. Ray outlives a dead worker, and its start then costs under 5%."""
BATCHES_PER_WORKER = 2
"""One batch runs and one waits, so that no worker is idle and an autoscaler sees the demand."""


class Engine:
    """It may stay open, with nothing to do, for any time between batches."""

    def __init__(self, placement: Placement, address: str | None, plan: Plan, note: Callable[[str], None]) -> None:
        self.note = note
        self.local_workers = int(placement.workers or machine.default_workers())
        self.cluster_limit: int | None = None
        """`--workers` on a cluster. Threads and a local Ray are simply made that large."""
        self.threads: Threads | None = None
        self.ray: Pool | HostedPool | None = None
        self.ray_cpus: int | None = None
        """None while Ray cannot take batches."""
        self.compiling: threading.Thread | None = None
        self.closed = self.may_move = False

        if placement.engine != "local" and not placement.address and _caller_has_started_ray():
            self.ray, self.cluster_limit = Pool(note), placement.workers
        elif placement.engine != "local" and address and address != "local":
            if not has_ray():
                raise SweepError(f"cannot use the cluster at {address}: {why_no_ray()}")
            self.ray, self.cluster_limit = HostedPool(note, address=address), placement.workers
        elif placement.engine == "ray":
            self.ray = HostedPool(note, workers=self.local_workers)
            self.compiling = threading.Thread(target=self._compile, args=(plan,), daemon=True)
            self.compiling.start()
        else:
            self.threads = Threads(self.local_workers)
            self.may_move = placement.engine == "auto" and has_ray()

    @property
    def workers(self) -> int:
        """How many batches can run at once, and at least 1."""
        if self.ray_cpus is None:
            return self.local_workers if self.threads else 1
        return max(1, min(self.ray_cpus, self.cluster_limit or self.ray_cpus))

    def room(self) -> int:
        """How many batches may now be running or waiting."""
        self._check_ray()
        if self.ray_cpus is None:
            return BATCHES_PER_WORKER * self.local_workers if self.threads else 0
        if self.threads and self.threads.busy:
            return self.local_workers  # in the move to Ray, it gets only the cores that the threads have left
        room = BATCHES_PER_WORKER * max(self.ray_cpus, 1)
        return min(room, self.cluster_limit or room)

    def expect(self, seconds_left: float) -> None:
        """Take note of how much work is left."""
        if self.may_move and seconds_left > RAY_WORTH_SECONDS:
            self.may_move = False
            self.ray = HostedPool(self.note, workers=self.local_workers)

    def submit(self, batches: list[ScheduledBatch]) -> Future[Any]:
        """Start batches that one worker runs in turn. Only `outcome` can read the future's result."""
        if self.ray and self.ray_cpus is not None:
            return self.ray.submit(pickle.dumps(batches, protocol=5))
        assert self.threads
        return self.threads.submit(batches)

    @staticmethod
    def outcome(future: Future[Any]) -> Outcome:
        """Raises `WorkerLost` if the batches can be sent again, and `SweepError` if the sweep cannot go on."""
        answer = future.result()
        if not isinstance(answer, bytes):
            return answer
        outcome, printed = pickle.loads(answer)
        sys.stderr.write(printed)
        return outcome

    def close(self) -> None:
        if self.closed:
            return
        self.closed = True
        if self.threads:
            self.threads.close()
        if self.ray:
            self.ray.close()

    def _check_ray(self) -> None:
        """Bring `ray_cpus` up to date. A sweep that began on threads goes back to them if Ray fails."""
        if not self.ray:
            return
        try:
            cpus = self.ray.cpus()
        except SweepError as error:
            if not self.threads:
                raise
            self.note(f"Going on with threads, since {error}")
            self.ray = cpus = None
        if cpus == 0 and self.ray_cpus != 0:
            self.note("The Ray cluster has no CPUs; waiting for a node that has some to join.")
        self.ray_cpus = None if self.compiling and self.compiling.is_alive() else cpus

    def _compile(self, plan: Plan) -> None:
        """Fill the cache of compiled solvers while a local Ray starts, so that its workers do not each compile."""
        for configuration in plan.requests:
            if not self.closed:
                instance = plan.instance(configuration)
                solver = supervised(plan.solvers[configuration.solver], instance)
                solver.prepare(configuration.n, configuration.parameters, instance)


def _caller_has_started_ray() -> bool:
    ray = sys.modules.get("ray")
    return ray is not None and ray.is_initialized()
