"""Takes a batch through a solver's kernel. A large batch takes several calls, as each has limited room for results."""

import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import native
from ..contract import EVALUATIONS, ITERATIONS, SEED, STARTED, STOP, Batch, BatchResult, Failure, new_live
from ..native.interpreting import CannotInterpretError, Interpreter
from .seed_loop import (
    FOREVER,
    RUNS,
    SOLUTIONS,
    TRACE_ROWS,
    KernelBatch,
    KernelOutput,
    nanoseconds,
    new_kernel_batch,
    run_seeds,
)

CHECKED_LINES = 1_500_000
"""How many lines of a batch are interpreted in the search for a bad index: somewhat under a second's worth."""


class BoundSearch(NamedTuple):
    """A solver's kernel, with what it needs for one configuration."""

    search: Callable[..., None]
    params: Any
    buffers: Any
    metrics: tuple[str, ...]
    boards: Callable[[Any], NDArray[np.integer] | None]
    explain: Callable[[BaseException], BaseException] = lambda raised: raised
    """Gives the cause behind an exception that the kernel raised."""
    callbacks: object = None
    """Python objects that the kernel calls by their addresses, and that must therefore live as long as it runs."""


def prepare(bound: BoundSearch, batch: Batch) -> None:
    native.prepare(run_seeds, bound.search, bound.params, bound.buffers, *new_kernel_batch(batch, 0, 0, 0, new_live()))


def run(bound: BoundSearch, batch: Batch, live: NDArray[np.int64]) -> BatchResult:
    closing_time = time.perf_counter_ns() + nanoseconds(batch.seconds)
    outputs: list[KernelOutput] = []
    done = 0
    while True:
        part, output = new_kernel_batch(batch, done, closing_time, len(bound.metrics), live)
        abandoned, failure = call(run_seeds, bound, part, output)
        outputs.append(output)
        done += int(output.filled[RUNS])
        if failure or abandoned or done == len(batch.seeds) or live[STOP]:
            break
        if time.perf_counter_ns() >= closing_time:
            break
    result = gather(batch, outputs, bound.metrics, failure)
    if done and not (abandoned or failure):
        result.boards = bound.boards(bound.buffers)
    return result


def call(
    seed_loop: native.Kernel, bound: BoundSearch, part: KernelBatch, output: KernelOutput
) -> tuple[bool, Failure | None]:
    """One call of the kernel. Returns whether it abandoned a run, and the failure of one that raised."""
    try:
        return bool(native.call(seed_loop, bound.search, bound.params, bound.buffers, part, output)), None
    except native.KernelError as error:
        return False, _kernel_failure(bound.explain(error.raised), part.live)


def find_bad_index(bound: BoundSearch, batch: Batch, live: NDArray[np.int64]) -> tuple[int, Failure] | None:
    """Interpret the batch's first CHECKED_LINES lines. If a run indexes outside an array: its position, and failure."""
    interpreter = Interpreter(CHECKED_LINES)
    for position in range(len(batch.seeds)):
        one_run = batch._replace(seeds=batch.seeds[position : position + 1], traced=0)
        part, output = new_kernel_batch(one_run, 0, FOREVER, len(bound.metrics), live)
        try:
            interpreter.call(run_seeds, bound.search, bound.params, bound.buffers, part, output)
        except CannotInterpretError:
            break
        except IndexError as error:
            return position, _index_failure(error, live)
    return None


def _kernel_failure(error: BaseException, live: NDArray[np.int64]) -> Failure:
    summary = "".join(traceback.format_exception_only(error))
    frames = _outside_package(traceback.extract_tb(error.__traceback__))
    calls = "".join(["Traceback (most recent call last):\n", *traceback.format_list(frames)]) if frames else ""
    return _failure(summary.splitlines()[0], calls + summary, live)


def _outside_package(frames: traceback.StackSummary) -> list[traceback.FrameSummary]:
    return [frame for frame in frames if not Path(frame.filename).is_relative_to(Path(__file__).parents[1])]


def _index_failure(error: IndexError, live: NDArray[np.int64]) -> Failure:
    """Blames the innermost line outside this package, since a toolkit function only uses the index it was given."""
    frames = traceback.extract_tb(error.__traceback__)
    shown = _outside_package(frames) or frames
    message = f"IndexError: {error} ({Path(shown[-1].filename).name}, line {shown[-1].lineno})"
    calls = "".join(traceback.format_list(shown))
    return _failure(message, f"Traceback (most recent call last):\n{calls}{message}\n", live)


def gather(
    batch: Batch, outputs: list[KernelOutput], metric_names: tuple[str, ...], failure: Failure | None
) -> BatchResult:
    """The result of a batch, from what each call of the kernel wrote."""
    outputs = [_trimmed(output) for output in outputs]
    joined = outputs[0] if len(outputs) == 1 else map(np.concatenate, zip(*outputs, strict=True))
    _, counts, best_costs, metrics, solutions, traces, trace_costs = joined
    status, iterations, evaluations, restarts, elapsed, worked = counts.T
    return BatchResult(
        seeds=np.array(batch.seeds[: len(counts)], np.int64),
        status=status.astype(np.int8),
        iterations=iterations,
        evaluations=evaluations,
        restarts=restarts,
        best_cost=best_costs,
        seconds=elapsed / 1e9,
        cpu_seconds=worked / 1e9,
        solutions=solutions,
        traces=traces,
        trace_costs=trace_costs,
        metrics=dict(zip(metric_names, metrics.T.copy(), strict=True)),
        failure=failure,
    )


def _trimmed(output: KernelOutput) -> KernelOutput:
    runs, solutions, trace_rows = output.filled[[RUNS, SOLUTIONS, TRACE_ROWS]].tolist()
    return KernelOutput(
        filled=output.filled,
        counts=output.counts[:runs],
        best_costs=output.best_costs[:runs],
        metrics=output.metrics[:runs],
        solutions=output.solutions[:solutions],
        traces=output.traces[:trace_rows],
        trace_costs=output.trace_costs[:trace_rows],
    )


def _failure(message: str, details: str, live: NDArray[np.int64]) -> Failure:
    seconds = (time.perf_counter_ns() - int(live[STARTED])) / 1e9
    return Failure(int(live[SEED]), message, details, int(live[ITERATIONS]), int(live[EVALUATIONS]), seconds)
