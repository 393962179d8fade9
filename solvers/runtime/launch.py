"""Takes a request through a solver's kernel, in as many calls as its results need room for."""

import math
import time
import traceback
from collections import namedtuple
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .. import native
from ..contract import EVALUATIONS, ITERATIONS, SEED, STARTED, STOP, Batch, Failure, Request, new_live
from ..parameters import Parameter
from .seed_loop import RUNS, SOLUTIONS, TRACE_ROWS, Results, limit, nanoseconds, new_job, run_job

if TYPE_CHECKING:
    from .compiled import CompiledSolver


def prepare(solver: "CompiledSolver", request: Request) -> None:
    native.prepare(run_job, *_arguments(solver, request), *new_job(request, 0, 0, 0, new_live()))


def run(solver: "CompiledSolver", request: Request, live: NDArray[np.int64]) -> Batch:
    search, params, buffers = _arguments(solver, request)
    closing_time = time.perf_counter_ns() + nanoseconds(request.seconds)
    parts: list[Results] = []
    done, abandoned, failure = 0, False, None
    while True:
        job, results = new_job(request, done, closing_time, len(solver.metrics), live)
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
    batch = _batch(request.seeds[:done], parts, solver.metrics)
    batch.failure = failure
    if done and not (abandoned or failure):
        batch.boards = solver.boards(buffers)
    return batch


def _arguments(solver: "CompiledSolver", request: Request) -> tuple[Any, Any, Any]:
    if request.n < 1 or request.n in (2, 3):
        raise ValueError(f"no board of {request.n} queens is a solution; n must be 1, or 4 or more")
    record = _params_type(tuple(parameter.name for parameter in solver.parameters))
    params = record(*(_number(parameter, request.params[parameter.name]) for parameter in solver.parameters))
    return native.kernel(solver.search), params, solver.allocate(request.n, params)


def _batch(seeds: NDArray[np.int64], parts: list[Results], metric_names: tuple[str, ...]) -> Batch:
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
        metrics=dict(zip(metric_names, metrics.T.copy(), strict=True)),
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
