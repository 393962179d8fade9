"""What a worker does with a user's solver, each function being one call of its supervisor's."""

import sys
from collections.abc import Mapping
from functools import cache
from time import perf_counter
from typing import Any

from ...solvers.contract import STOP, Batch, BatchResult
from .ledger import BLOATED
from .observed import ObservedSearch
from .search import Search, prepare_process, run_once
from .signature import Description, describe, is_compiled
from .stopwatch import Stopwatch
from .worker import Host, muted

MEMORY_CHECK_SECONDS = 0.1
MOST_GROWTH_BYTES = 500_000_000


def describe_solver(host: Host, alias: str) -> Description:
    return describe(host.subject, alias)


def prepare(host: Host, n: int, params: Mapping[str, Any]) -> None:
    if is_compiled(host.subject):
        host.subject.prepare(n, params)


def run(host: Host, batch: Batch) -> BatchResult | None:
    """A function's runs are in the ledger, not in the reply."""
    if is_compiled(host.subject):
        return host.subject.run(batch, host.ledger.live)
    _runner(host).run(batch, Search, stored=True)
    return None


def rehearse(host: Host, batch: Batch) -> BatchResult | None:
    """Like `run`, for runs that will not be stored: they print nothing, and a function's are observed."""
    with muted():
        if is_compiled(host.subject):
            return host.subject.run(batch, host.ledger.live)
        _runner(host).run(batch, ObservedSearch, stored=False)
        return None


def check_bounds(host: Host, batch: Batch) -> BatchResult:
    """Run a compiled solver with every index checked."""
    with muted():
        return host.subject.run_checked(batch, host.ledger.live)


class FunctionRunner:
    """Runs a function's seeds one after another, and remembers what must last from batch to batch."""

    def __init__(self, host: Host) -> None:
        self._host, self._stopwatch = host, Stopwatch(host.ledger)
        prepare_process()
        self._warned = False
        self._first_memory = 0
        self._next_memory_check = perf_counter() + MEMORY_CHECK_SECONDS

    def run(self, batch: Batch, kind: type[Search], stored: bool) -> None:
        host, deadline = self._host, perf_counter() + batch.seconds
        for k, seed in enumerate(batch.seeds.tolist()):
            if host.ledger.cells[STOP] or (k and perf_counter() >= deadline):
                return
            late = run_once(host.subject, kind(batch, seed, k < batch.traced, host.ledger, self._stopwatch))
            if stored and late and not self._warned:
                self._warned = True
                note = f"Seed {seed} had ended, and its result stands, when the solver raised this:"
                print(note, host.explain(late).traceback, sep="\n", file=sys.stderr)
            if stored and self._leaks_memory():
                host.ledger.cells[BLOATED] = 1
                return

    def _leaks_memory(self) -> bool:
        """Whether this process has grown so much between runs that a fresh one should take over."""
        if perf_counter() < self._next_memory_check:
            return False
        import psutil

        self._next_memory_check = perf_counter() + MEMORY_CHECK_SECONDS
        memory = psutil.Process().memory_info().rss
        self._first_memory = self._first_memory or memory
        return memory - self._first_memory > max(MOST_GROWTH_BYTES, self._first_memory)


_runner = cache(FunctionRunner)
