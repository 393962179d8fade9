"""Takes a batch through a solver's kernel, in as many calls as its output need room for."""

import math
import time
import traceback
from collections import namedtuple
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .. import native
from ..contract import EVALUATIONS, ITERATIONS, SEED, STARTED, STOP, Batch, BatchResult, Failure, new_live
from ..parameters import Parameter
from .seed_loop import RUNS, SOLUTIONS, TRACE_ROWS, KernelOutput, limit, nanoseconds, new_kernel_batch, run_seeds

if TYPE_CHECKING:
    from .compiled import CompiledSolver


def prepare(solver: "CompiledSolver", batch: Batch) -> None:
    native.prepare(run_seeds, *_arguments(solver, batch), *new_kernel_batch(batch, 0, 0, 0, new_live()))


def run(solver: "CompiledSolver", batch: Batch, live: NDArray[np.int64]) -> BatchResult:
    search, params, buffers = _arguments(solver, batch)
    closing_time = time.perf_counter_ns() + nanoseconds(batch.seconds)
    outputs: list[KernelOutput] = []
    done, abandoned, failure = 0, False, None
    while True:
        part, output = new_kernel_batch(batch, done, closing_time, len(solver.metrics), live)
        try:
            abandoned = native.call(run_seeds, search, params, buffers, part, output)
        except native.KernelError as error:
            failure = _failure(error.raised, live)
        outputs.append(_trimmed(output))
        done += int(output.filled[RUNS])
        if failure or abandoned or done == len(batch.seeds) or live[STOP]:
            break
        if time.perf_counter_ns() >= closing_time:
            break
    result = _result(batch.seeds[:done], outputs, solver.metrics)
    result.failure = failure
    if done and not (abandoned or failure):
        result.boards = solver.boards(buffers)
    return result


def _arguments(solver: "CompiledSolver", batch: Batch) -> tuple[Any, Any, Any]:
    if batch.n < 1 or batch.n in (2, 3):
        raise ValueError(f"no board of {batch.n} queens is a solution; n must be 1, or 4 or more")
    record = _params_type(tuple(parameter.name for parameter in solver.parameters))
    params = record(*(_number(parameter, batch.params[parameter.name]) for parameter in solver.parameters))
    return native.kernel(solver.search), params, solver.allocate(batch.n, params)


def _result(seeds: NDArray[np.int64], outputs: list[KernelOutput], metric_names: tuple[str, ...]) -> BatchResult:
    _, counts, metrics, solutions, traces = (
        map(np.concatenate, zip(*outputs, strict=True)) if outputs[1:] else outputs[0]
    )
    status, iterations, evaluations, restarts, best_cost, elapsed = counts.T
    return BatchResult(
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


def _trimmed(output: KernelOutput) -> KernelOutput:
    filled, counts, metrics, solutions, traces = output
    runs = filled[RUNS]
    return KernelOutput(
        filled, counts[:runs], metrics[:runs], solutions[: filled[SOLUTIONS]], traces[: filled[TRACE_ROWS]]
    )


def _failure(error: BaseException, live: NDArray[np.int64]) -> Failure:
    text = "".join(traceback.format_exception_only(error))
    seconds = (time.perf_counter_ns() - int(live[STARTED])) / 1e9
    return Failure(int(live[SEED]), text.splitlines()[0], text, int(live[ITERATIONS]), int(live[EVALUATIONS]), seconds)
