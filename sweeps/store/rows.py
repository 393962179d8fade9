"""The runs of some batches, as plain arrays. A worker hands these to the driver, which makes tables of them."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ...solvers.contract import BatchResult
from .. import machine
from ..planning.plan import Configuration
from .column_names import COUNTERS

LARGEST_SOLUTION = 1000
LARGEST_BEST_CANDIDATE = 100_000
"""With no target, the best candidate is what a run is for. The largest TSPLIB instance has 85,900 cities."""
WHOLE_FLOATS = 2**53
"""Below this, a float holds every whole number exactly."""


def stores_candidates(c: Configuration) -> bool:
    return c.n <= (LARGEST_BEST_CANDIDATE if c.traits.target is None else LARGEST_SOLUTION)


def with_candidate(
    configurations: Sequence[Configuration], codes: NDArray[np.integer], solved: NDArray[np.bool_], costs: NDArray[Any]
) -> NDArray[np.bool_]:
    """Which runs have a stored `solution`. Run k is of `configurations[codes[k]]`."""
    small_enough = np.array([stores_candidates(c) for c in configurations], bool)[codes]
    no_target = np.array([c.traits.target is None for c in configurations], bool)[codes]
    return small_enough & (solved | (no_target & ~np.isnan(costs)))


class Rows(NamedTuple):
    """Pickling gives whole numbers, costs among them, the narrowest type that holds them."""

    machine: str
    release: str
    configurations: list[Configuration]
    """One for each batch, as in `sizes` and `trace_sizes`."""
    sizes: list[int]
    trace_sizes: list[int]
    numbers: dict[str, NDArray[Any]]
    """An entry for each run under `seeds`, `status`, each of COUNTERS, `best_cost`, `seconds` and `cpu_seconds`."""
    metrics: dict[str, NDArray[np.float64]]
    """NaN where a run did not record that number."""
    solutions: NDArray[np.integer]
    """The candidates that are small enough to store, end to end."""
    traces: NDArray[np.integer]
    """Rows of (seed, iteration, evaluations)."""
    trace_costs: NDArray[Any]

    @classmethod
    def of(cls, configurations: list[Configuration], results: Sequence[BatchResult]) -> Self:
        def metric(name: str) -> NDArray[np.float64]:
            return np.concatenate([result.metrics.get(name, np.full(len(result.seeds), np.nan)) for result in results])

        def cpu_seconds(result: BatchResult) -> NDArray[np.float64]:
            return np.full(len(result.seeds), np.nan) if result.cpu_seconds is None else result.cpu_seconds

        numbers = {
            name: np.concatenate([getattr(result, name) for result in results])
            for name in ("seeds", "status", *COUNTERS, "best_cost", "seconds")
        }
        numbers["cpu_seconds"] = np.concatenate([cpu_seconds(result) for result in results])
        pairs = zip(configurations, results, strict=True)
        solutions = [result.solutions.ravel() for c, result in pairs if stores_candidates(c)]
        return cls(
            machine.processor(),
            machine.versions()["queensweep"],
            configurations,
            [len(result.seeds) for result in results],
            [len(result.traces) for result in results],
            numbers,
            {name: metric(name) for name in sorted({name for result in results for name in result.metrics})},
            np.concatenate([np.zeros(0, np.int32), *solutions], dtype=np.int32),
            np.concatenate([result.traces for result in results]),
            np.concatenate([result.trace_costs for result in results]),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle into few bytes, since Ray copies them several times on the way to the driver."""
        numbers = {name: _in_fewest_bytes(values) for name, values in self.numbers.items()}
        numbers["best_cost"] = _in_fewest_bytes(_as_whole(self.numbers["best_cost"]))
        narrowed = self._replace(
            numbers=numbers,
            solutions=_in_fewest_bytes(self.solutions),
            traces=_in_fewest_bytes(self.traces),
            trace_costs=_in_fewest_bytes(_as_whole(self.trace_costs)),
        )
        return Rows, tuple(narrowed)


def are_counts(costs: NDArray[Any]) -> NDArray[np.bool_]:
    """Which costs are whole numbers from 0 up, as most problems' are."""
    return (costs >= 0) & (costs < WHOLE_FLOATS) & (costs == np.floor(costs))


def _as_whole(costs: NDArray[Any]) -> NDArray[Any]:
    return costs.astype(np.int64) if are_counts(costs).all() else costs


def _in_fewest_bytes(values: NDArray[Any]) -> NDArray[Any]:
    if values.dtype.kind != "i" or values.min(initial=0) < 0:
        return values
    least = np.min_scalar_type(values.max(initial=0))
    return values.astype(least) if least.itemsize < values.itemsize else values
