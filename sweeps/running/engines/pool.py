"""Running batches on a Ray that this process is connected to. Batches and outcomes pass through as pickled bytes."""

import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from ... import machine
from ...errors import SweepError

RECOUNT_SECONDS = 0.5
MEMORY_PAUSES = (1, 2, 4, 8, 16, 32)
"""The seconds that a batch waits each time Ray ends it to free a node's memory. After the last, the sweep stops."""


class WorkerLost(Exception):
    """The process or node that had a batch died; the batch can be tried again."""


def _worker_function(release: str, environment: dict[str, str]) -> Callable[[bytes], bytes | str]:
    """The function that Ray runs. It returns an outcome as bytes, or as text the reason why its node is unfit.

    Ray sends a nested function's own code, so even a node with another release of queensweep, or none, can answer.
    """

    def queensweep_batch(batches: bytes) -> bytes | str:
        import os
        import socket
        from importlib import import_module

        import ray

        def refusal(why: object) -> str:
            node = ray.get_runtime_context().get_node_id()
            return f"node {socket.gethostname()} ({ray.util.get_node_ip_address()}, id {node}) is refused: {why}"

        os.environ.update(environment)
        try:
            if (installed := import_module("queensweep.sweeps.machine").versions()["queensweep"]) != release:
                return refusal(f"it has queensweep {installed}, not {release}")
            on_node = import_module("queensweep.sweeps.running.engines.on_node")
        except ImportError as error:
            return refusal(error)
        try:
            return on_node.run(batches)
        except import_module("queensweep.sweeps.running.batches").WrongVersion as error:
            return refusal(error)

    return queensweep_batch


class Pool:
    def __init__(self, note: Callable[[str], None], environment: dict[str, str] | None = None) -> None:
        """`environment` holds variables to set in each worker."""
        import ray

        function = _worker_function(machine.versions()["queensweep"], environment or {})
        self.ray: Any = ray
        self.function: Any = ray.remote(num_cpus=1, max_retries=0)(function)
        self.note = note
        self.running: set[Any] = set()
        self.counted_at, self.cpu_count = -math.inf, 0
        self.closed = self.told_of_memory = False

    def cpus(self) -> int | None:
        """The cluster's CPUs, which change as nodes come and go."""
        if time.monotonic() - self.counted_at > RECOUNT_SECONDS:
            nodes = {node["NodeID"]: node["Resources"].get("CPU", 0) for node in self.ray.nodes() if node["Alive"]}
            if self.ray.get_runtime_context().get_node_id() not in nodes:
                raise SweepError("the Ray node that this process is attached to has died")
            self.counted_at, self.cpu_count = time.monotonic(), int(sum(nodes.values()))
        return self.cpu_count

    def submit(self, batches: bytes) -> Future[bytes]:
        future = Future[bytes]()
        self._attempt(batches, future, memory_kills=0)
        return future

    def close(self) -> None:
        self.closed = True
        for reference in list(self.running):
            self.ray.cancel(reference, force=True)

    def _attempt(self, batches: bytes, future: Future[bytes], memory_kills: int) -> None:
        if self.closed:
            return
        reference = self.function.remote(batches)
        self.running.add(reference)

        def settle(done: Future[Any]) -> None:
            self.running.discard(reference)
            error, errors = done.exception(), self.ray.exceptions
            if isinstance(error, errors.OutOfMemoryError):
                self._back_off(batches, future, memory_kills, error)
            elif isinstance(error, errors.RayTaskError | errors.RuntimeEnvSetupError):
                future.set_exception(SweepError(f"a Ray worker could not run a batch:\n{error}"))
            elif error:
                future.set_exception(WorkerLost(str(error)))
            elif isinstance(answer := done.result(), str):
                future.set_exception(SweepError(f"{answer}\nInstall the same queensweep on every node."))
            else:
                future.set_result(answer)

        reference.future().add_done_callback(settle)

    def _back_off(self, batches: bytes, future: Future[bytes], earlier_kills: int, error: object) -> None:
        """Ray kills workers on a full node whoever filled it, so this must never count against a batch's seeds."""
        if earlier_kills == len(MEMORY_PAUSES):
            advice = "Free some memory or lower --workers, and repeat the command to resume."
            reason = str(error).partition("\n")[0]
            future.set_exception(SweepError(f"the cluster stays short of memory. Ray says: {reason}\n{advice}"))
            return
        if not self.told_of_memory:
            self.told_of_memory = True
            self.note("Ray is ending workers on a node that is short of memory; their batches wait and are sent again.")
        retry = threading.Timer(MEMORY_PAUSES[earlier_kills], self._attempt, (batches, future, earlier_kills + 1))
        retry.daemon = True
        retry.start()
