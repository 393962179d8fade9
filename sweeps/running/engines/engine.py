"""The scheduler's one view of both engines, and the choice between them."""

import pickle
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from ... import machine
from ...errors import SweepError
from ...planning.plan import Plan
from ..batches import Outcome, ScheduledBatch
from .hosted import HostedPool
from .placement import Placement
from .pool import Pool
from .threads import Threads

RAY_WORTH_SECONDS = 120
"""The work left at which `auto` moves to Ray: its start then costs under a twentieth, and it outlives dead workers."""


class Engine:
    def __init__(self, placement: Placement, address: str | None, plan: Plan, note: Callable[[str], None]) -> None:
        self.plan, self.note, self.most = plan, note, placement.workers
        self.local_workers = int(placement.workers or 0) or machine.default_workers()
        self.threads: Threads | None = None
        self.ray: Pool | HostedPool | None = None
        self.ray_cpus: int | None = None
        self.compiling: threading.Thread | None = None
        self.closed = self.may_move = False
        release = machine.versions()["queensweep"]
        callers: Any = sys.modules.get("ray")
        if placement.engine != "local" and not placement.address and callers and callers.is_initialized():
            self.ray = Pool(release)
        elif placement.engine != "local" and address and address != "local":
            self.ray = HostedPool(address, 0, release)
        elif placement.engine == "ray":
            self._start_ray()
        else:
            self.threads, self.may_move = Threads(self.local_workers), placement.engine == "auto"

    @property
    def workers(self) -> int:
        if self.ray_cpus is None:
            return self.threads.workers if self.threads else 1
        return max(1, min(self.ray_cpus, self.most or self.ray_cpus))

    def room(self) -> int:
        """How many batches may be under way now: twice the workers, so that none waits and an autoscaler sees more."""
        if self.ray:
            try:
                cpus = self.ray.cpus()
            except SweepError as error:
                if not self.threads:
                    raise
                self.note(f"Going on without Ray, since {error}")
                self.ray = cpus = None
            self.ray_cpus = None if self.compiling and self.compiling.is_alive() else cpus
        if self.ray_cpus is None:
            return 2 * self.workers if self.threads else 0
        room = 2 * max(self.ray_cpus, 1)
        return min(room, self.most) if self.most and not self.compiling else room

    def expect(self, seconds_left: float) -> None:
        if self.may_move and seconds_left > RAY_WORTH_SECONDS:
            self.may_move = False
            self._start_ray()

    def submit(self, batches: list[ScheduledBatch]) -> Future[Any]:
        if self.ray and self.ray_cpus is not None:
            return self.ray.submit(pickle.dumps(batches, protocol=5))
        assert self.threads
        return self.threads.submit(batches)

    @staticmethod
    def outcome(future: Future[Any]) -> Outcome:
        answer = future.result()
        return pickle.loads(answer) if isinstance(answer, bytes) else answer

    def close(self) -> None:
        if not self.closed:
            self.closed = True
            for engine in filter(None, (self.threads, self.ray)):
                engine.close()

    def _start_ray(self) -> None:
        """While Ray starts, compile here, once, into the cache that its workers load from."""

        def compile_all() -> None:
            for configuration in self.plan.requests:
                if not self.closed:
                    self.plan.solvers[configuration.solver].prepare(configuration.n, configuration.parameters)

        self.ray = HostedPool(None, self.local_workers, machine.versions()["queensweep"])
        self.compiling = threading.Thread(target=compile_all, daemon=True)
        self.compiling.start()
