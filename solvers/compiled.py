"""The record that makes a solver of a kernel."""

import math
import time
import traceback
from collections import namedtuple
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import native
from .batch import RUNS, SOLUTIONS, TRACE_ROWS, Results, limit, nanoseconds, new_job, run_job
from .board import Board, new_board
from .contract import EVALUATIONS, ITERATIONS, SEED, STARTED, STOP, Batch, Failure, Request, new_live
from .parameters import Budget, Parameter, PerQueen, Value
from .run import Run

Params = Any
"""A named tuple of a solver's parameters, as numbers: a choice is its position, and `none` is beyond any limit."""


def one_board(n: int, params: Params) -> Any:
    return new_board(n)


def the_board(buffers: Any) -> NDArray[np.integer] | None:
    board = getattr(buffers, "board", buffers)
    return board.queens[np.newaxis] if isinstance(board, Board) else None


@dataclass(frozen=True, kw_only=True)
class CompiledSolver:
    name: str
    search: Callable[[Run, Params, Any], None]
    """A kernel that does one run: `search(run, params, buffers)`."""
    version: str = "1"
    source: str = ""
    iteration: str = "one step"
    parameters: tuple[Parameter, ...] = ()
    default_budget: Mapping[str, int | PerQueen] = field(default_factory=lambda: {"max_iterations": 1_000_000})
    allocate: Callable[[int, Params], Any] = one_board
    """Makes a batch's buffers: arrays and numbers in named tuples. Each run finds them as the last one left them."""
    boards: Callable[[Any], NDArray[np.integer] | None] = the_board
    """Reads the final state from the buffers. By default they are a Board, or have one as `board`."""
    metrics: tuple[str, ...] = ()

    def prepare(self, n: int, params: Mapping[str, Value]) -> None:
        request = Request(n, params, Budget(), np.zeros(0, np.int64))
        native.prepare(run_job, *self._arguments(request), *new_job(request, 0, 0, 0, new_live()))

    def run(self, request: Request, live: NDArray[np.int64] | None = None) -> Batch:
        live = new_live() if live is None else live
        search, params, buffers = self._arguments(request)
        closing_time = time.perf_counter_ns() + nanoseconds(request.seconds)
        parts: list[Results] = []
        done, abandoned, failure = 0, False, None
        while True:
            job, results = new_job(request, done, closing_time, len(self.metrics), live)
            try:
                abandoned = native.call(run_job, search, params, buffers, job, results)
            except native.KernelError as error:
                failure = _failure(error.raised, live)
            parts.append(_trimmed(results))
            done += int(results.filled[RUNS])
            if failure or abandoned or done == len(request.seeds) or live[STOP]:
                break
            if time.perf_counter_ns() >= closing_time:
                break
        batch = self._batch(request.seeds[:done], parts)
        batch.failure = failure
        if done and not (abandoned or failure):
            batch.boards = self.boards(buffers)
        return batch

    def _arguments(self, request: Request) -> tuple[Any, Params, Any]:
        if request.n < 1 or request.n in (2, 3):
            raise ValueError(f"no board of {request.n} queens is a solution; n must be 1, or 4 or more")
        record = _params_type(tuple(parameter.name for parameter in self.parameters))
        params = record(*(_number(parameter, request.params[parameter.name]) for parameter in self.parameters))
        return native.kernel(self.search), params, self.allocate(request.n, params)

    def _batch(self, seeds: NDArray[np.int64], parts: list[Results]) -> Batch:
        _, counts, metrics, solutions, traces = map(np.concatenate, zip(*parts, strict=True)) if parts[1:] else parts[0]
        status, iterations, evaluations, restarts, best_cost, elapsed = counts.T
        return Batch(
            seeds=np.array(seeds, np.int64),
            status=status.astype(np.int8),
            iterations=iterations,
            evaluations=evaluations,
            restarts=restarts,
            best_cost=best_cost,
            seconds=elapsed / 1e9,
            solutions=solutions,
            traces=traces,
            metrics=dict(zip(self.metrics, metrics.T.copy(), strict=True)),
        )


@cache
def _params_type(names: tuple[str, ...]) -> Any:
    return namedtuple("Params", names)  # pyright: ignore[reportUntypedNamedTuple]


def _number(parameter: Parameter, value: Any) -> int | float:
    if parameter.kind is str:
        if value not in parameter.choices:
            raise ValueError(f"{parameter.name} is {value!r}, which is not among its choices {parameter.choices}")
        return parameter.choices.index(value)
    if parameter.kind is float:
        return math.inf if value is None else float(value)
    return int(limit(value))


def _trimmed(results: Results) -> Results:
    filled, counts, metrics, solutions, traces = results
    runs = filled[RUNS]
    return Results(filled, counts[:runs], metrics[:runs], solutions[: filled[SOLUTIONS]], traces[: filled[TRACE_ROWS]])


def _failure(error: BaseException, live: NDArray[np.int64]) -> Failure:
    text = "".join(traceback.format_exception_only(error))
    seconds = (time.perf_counter_ns() - int(live[STARTED])) / 1e9
    return Failure(int(live[SEED]), text.splitlines()[0], text, int(live[ITERATIONS]), int(live[EVALUATIONS]), seconds)
