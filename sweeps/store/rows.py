"""Some batches' runs end to end, as plain arrays: what a worker hands to the driver, which makes tables of them."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ...solvers.contract import COUNTS, BatchResult
from .. import machine
from ..planning.plan import Configuration

LARGEST_STORED_BOARD = 1000


class Rows(NamedTuple):
    """Its whole numbers may be of any width."""

    machine: str
    configurations: list[Configuration]
    """One for each batch, as in `sizes` and `trace_sizes`."""
    sizes: list[int]
    trace_sizes: list[int]
    numbers: dict[str, NDArray[Any]]
    """An entry for each run under `seeds`, `status`, each of COUNTS and `seconds`."""
    metrics: dict[str, NDArray[np.float64]]
    """NaN where a run did not record that number."""
    queens: NDArray[np.integer]
    """The solutions that are small enough to store, end to end."""
    traces: NDArray[np.integer]

    @classmethod
    def of(cls, configurations: list[Configuration], results: Sequence[BatchResult]) -> Self:
        def metric(name: str) -> NDArray[np.float64]:
            return np.concatenate([result.metrics.get(name, np.full(len(result.seeds), np.nan)) for result in results])

        boards = [result.solutions.ravel() for result in results if result.solutions.shape[1] <= LARGEST_STORED_BOARD]
        return cls(
            machine.processor(),
            configurations,
            [len(result.seeds) for result in results],
            [len(result.traces) for result in results],
            {
                name: np.concatenate([getattr(result, name) for result in results])
                for name in ("seeds", "status", *COUNTS, "seconds")
            },
            {name: metric(name) for name in sorted({name for result in results for name in result.metrics})},
            np.concatenate([np.zeros(0, np.int16), *boards], dtype=np.int16),
            np.concatenate([result.traces for result in results]),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """Small, since Ray copies it several times on its way."""
        numbers = {name: _in_fewest_bytes(values) for name, values in self.numbers.items()}
        queens, traces = _in_fewest_bytes(self.queens), _in_fewest_bytes(self.traces)
        return Rows, tuple(self._replace(numbers=numbers, queens=queens, traces=traces))


def _in_fewest_bytes(values: NDArray[Any]) -> NDArray[Any]:
    if values.dtype.kind != "i" or values.min(initial=0) < 0:
        return values
    least = np.min_scalar_type(values.max(initial=0))
    return values.astype(least) if least.itemsize < values.itemsize else values
