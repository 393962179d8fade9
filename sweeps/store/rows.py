"""The runs of some batches, as plain arrays. A worker hands these to the driver, which makes tables of them."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ...solvers.contract import COUNTS, BatchResult
from .. import machine
from ..planning.plan import Configuration

LARGEST_STORED_BOARD = 1000


class Rows(NamedTuple):
    """The integer arrays may be of any width: they are narrowed when pickled."""

    machine: str
    release: str
    configurations: list[Configuration]
    """One for each batch, as in `sizes` and `trace_sizes`."""
    sizes: list[int]
    trace_sizes: list[int]
    numbers: dict[str, NDArray[Any]]
    """An entry for each run under `seeds`, `status`, each of COUNTS, `seconds` and `cpu_seconds`."""
    metrics: dict[str, NDArray[np.float64]]
    """NaN where a run did not record that number."""
    queens: NDArray[np.integer]
    """The solutions that are small enough to store, end to end."""
    traces: NDArray[np.integer]

    @classmethod
    def of(cls, configurations: list[Configuration], results: Sequence[BatchResult]) -> Self:
        def metric(name: str) -> NDArray[np.float64]:
            return np.concatenate([result.metrics.get(name, np.full(len(result.seeds), np.nan)) for result in results])

        def cpu_seconds(result: BatchResult) -> NDArray[np.float64]:
            return np.full(len(result.seeds), np.nan) if result.cpu_seconds is None else result.cpu_seconds

        numbers = {
            name: np.concatenate([getattr(result, name) for result in results])
            for name in ("seeds", "status", *COUNTS, "seconds")
        }
        numbers["cpu_seconds"] = np.concatenate([cpu_seconds(result) for result in results])
        boards = [result.solutions.ravel() for result in results if result.solutions.shape[1] <= LARGEST_STORED_BOARD]
        return cls(
            machine.processor(),
            machine.versions()["queensweep"],
            configurations,
            [len(result.seeds) for result in results],
            [len(result.traces) for result in results],
            numbers,
            {name: metric(name) for name in sorted({name for result in results for name in result.metrics})},
            np.concatenate([np.zeros(0, np.int16), *boards], dtype=np.int16),
            np.concatenate([result.traces for result in results]),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle into few bytes, since Ray copies them several times on the way to the driver."""
        numbers = {name: _in_fewest_bytes(values) for name, values in self.numbers.items()}
        queens, traces = _in_fewest_bytes(self.queens), _in_fewest_bytes(self.traces)
        return Rows, tuple(self._replace(numbers=numbers, queens=queens, traces=traces))


def _in_fewest_bytes(values: NDArray[Any]) -> NDArray[Any]:
    if values.dtype.kind != "i" or values.min(initial=0) < 0:
        return values
    least = np.min_scalar_type(values.max(initial=0))
    return values.astype(least) if least.itemsize < values.itemsize else values
