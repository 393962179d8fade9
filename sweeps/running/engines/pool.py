"""Batches on a Ray that this process is connected to. Batches and outcomes pass through it as opaque bytes."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from ...errors import SweepError


class WorkerLost(Exception):
    """The process or node that had a batch died; the batch can be tried again."""


def _worker_function(release: str, environment: dict[str, str]) -> Callable[[bytes], bytes | str]:
    """A nested function is sent by value, so even a node with no queensweep, or another, can say what is wrong."""

    def queensweep_batch(batch: bytes) -> bytes | str:
        import importlib
        import os
        import pickle
        import socket

        import ray

        def refusal(why: object) -> str:
            node = ray.get_runtime_context().get_node_id()
            return f"node {socket.gethostname()} ({ray.util.get_node_ip_address()}, id {node}) is refused: {why}"

        os.environ.update(environment)
        try:
            module = importlib.import_module("queensweep.sweeps.running.batches")
        except ImportError as error:
            return refusal(error)
        if (here := module.machine.versions()["queensweep"]) != release:
            return refusal(f"it has queensweep {here}, not {release}")
        try:
            return pickle.dumps(module.execute(pickle.loads(batch)), protocol=5)
        except module.WrongVersion as error:
            return refusal(error)

    return queensweep_batch


class Pool:
    def __init__(self, release: str, environment: dict[str, str] | None = None) -> None:
        import ray

        self.ray: Any = ray
        self.function: Any = ray.remote(num_cpus=1, max_retries=0)(_worker_function(release, environment or {}))
        self.running: set[Any] = set()
        self.counted, self.count = -1.0, 0

    def cpus(self) -> int | None:
        """Counted afresh twice a second, as nodes come and go."""
        if time.monotonic() - self.counted > 0.5:
            nodes = {node["NodeID"]: node["Resources"].get("CPU", 0) for node in self.ray.nodes() if node["Alive"]}
            if self.ray.get_runtime_context().get_node_id() not in nodes:
                raise SweepError("the Ray node that this process is attached to has died")
            self.counted, self.count = time.monotonic(), int(sum(nodes.values()))
        return self.count

    def submit(self, batch: bytes) -> Future[bytes]:
        reference, future = self.function.remote(batch), Future[bytes]()
        self.running.add(reference)

        def settle(done: Future[Any]) -> None:
            self.running.discard(reference)
            error = done.exception()
            if isinstance(error, self.ray.exceptions.RayTaskError | self.ray.exceptions.RuntimeEnvSetupError):
                future.set_exception(SweepError(f"a Ray worker could not run a batch:\n{error}"))
            elif error:
                future.set_exception(WorkerLost(str(error)))
            elif isinstance(answer := done.result(), str):
                future.set_exception(SweepError(f"{answer}\nInstall the same queensweep on every node."))
            else:
                future.set_result(answer)

        reference.future().add_done_callback(settle)
        return future

    def close(self) -> None:
        for reference in list(self.running):
            self.ray.cancel(reference, force=True)
