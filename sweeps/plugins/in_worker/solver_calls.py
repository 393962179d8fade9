"""What a worker does with a solver, each function being one call of its supervisor's."""

import sys
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from time import perf_counter
from typing import Any, NamedTuple

import psutil

from .... import solvers
from ....solvers.contract import STOP, Batch, BatchResult, Instance, Problem
from ....solvers.problems.genetic import GeneticSolver
from ...planning.blocks import QUEENS
from ..freezing.signature import is_compiled
from .batch_context import BatchContext
from .generators import seed_global_generators
from .hosted_problem import UsersProblem, hosted
from .ledger import BLOATED
from .observed import ObservedSearch
from .problem_calls import call_cost_once
from .rechecking import recheck, recheck_batch
from .search import Search, prepare_process, run_once
from .watched import WatchedSearch
from .worker import Host, muted

MEMORY_CHECK_SECONDS = 0.1
MOST_GROWTH_BYTES = 500_000_000


class OperatorKey(NamedTuple):
    """The value of a parameter that stands for a user's operator, which the worker has under this key."""

    key: str


def call_method(host: Host, key: str, method: str, instance: Instance | None, arguments: Mapping[str, Any]) -> Any:
    return getattr(_solver(host, key), method)(instance=instance and hosted(host, instance), **arguments)


def prepare(host: Host, key: str, n: int, params: Mapping[str, Any], instance: Instance | None) -> None:
    solver, instance = _solver(host, key), instance and hosted(host, instance)
    _own_problem(instance)
    if is_compiled(solver):
        solver.prepare(n, _with_functions(host, params), instance)


def run(host: Host, key: str, batch: Batch, stored: bool = True) -> BatchResult | None:
    """A function's runs are in the ledger, not in the reply."""
    solver, batch = _solver(host, key), _hosted_batch(host, batch)
    if not is_compiled(solver):
        return _runner(host).run(solver, batch, stored)
    result = solver.run(batch, host.ledger.live)
    if problem := _own_problem(batch.instance):
        recheck_batch(problem, result, host.ledger)
    return result


def rehearse(host: Host, key: str, batch: Batch) -> BatchResult | None:
    """Like `run`, for runs that will not be stored: they print nothing, and a function's are observed."""
    with muted():
        return run(host, key, batch, stored=False)


def warm_up(host: Host, key: str, batch: Batch) -> None:
    has_operator = any(isinstance(value, OperatorKey) for value in batch.params.values())
    if has_operator or not is_compiled(_solver(host, key)):
        rehearse(host, key, batch)
    elif batch.instance:
        call_cost_once(host, batch.instance)


def check_bounds(host: Host, key: str, batch: Batch) -> BatchResult:
    """Run a compiled solver with every index checked."""
    with muted():
        return _solver(host, key).run_checked(_hosted_batch(host, batch), host.ledger.live)


def _solver(host: Host, key: str) -> Any:
    solver = host.subjects[key] if key in host.subjects else solvers.get(key)
    return replace(solver, seed_others=seed_global_generators) if isinstance(solver, GeneticSolver) else solver


def _with_functions(host: Host, params: Mapping[str, Any]) -> dict[str, Any]:
    return {name: host.subjects[one.key] if isinstance(one, OperatorKey) else one for name, one in params.items()}


def _hosted_batch(host: Host, batch: Batch) -> Batch:
    instance = batch.instance and hosted(host, batch.instance)
    return batch._replace(params=_with_functions(host, batch.params), instance=instance)


def _own_problem(instance: Instance | None) -> Problem | None:
    """The instance, built, if its problem is a user's."""
    return instance.built if instance and isinstance(instance.problem, UsersProblem) else None


class FunctionRunner:
    """Runs a function's seeds one after another, and remembers what must last from batch to batch."""

    def __init__(self, host: Host) -> None:
        self._host = host
        prepare_process()
        self._warned = False
        self._first_memory = 0
        self._next_memory_check = perf_counter() + MEMORY_CHECK_SECONDS

    def run(self, solver: Any, batch: Batch, stored: bool) -> None:
        host, deadline = self._host, perf_counter() + batch.seconds
        instance = batch.instance or Instance(solvers.get_problem(QUEENS), batch.n, {})
        context, problem = BatchContext(batch, instance, host.ledger), _own_problem(instance)
        kind = WatchedSearch if batch.watched else Search if stored else ObservedSearch
        for k, seed in enumerate(batch.seeds.tolist()):
            if host.ledger.cells[STOP] or (k and perf_counter() >= deadline):
                return
            search = kind(context, seed, k < batch.traced)
            late = run_once(solver, search)
            if problem and search._best:
                host.ledger.start_clock()
                recheck(problem, search._best, search._best_cost)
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
        self._next_memory_check = perf_counter() + MEMORY_CHECK_SECONDS
        memory = psutil.Process().memory_info().rss
        self._first_memory = self._first_memory or memory
        return memory - self._first_memory > max(MOST_GROWTH_BYTES, self._first_memory)


_runner = cache(FunctionRunner)
