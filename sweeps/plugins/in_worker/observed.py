"""The `search` of a trial's runs, which also notes what two runs must share to be the same run."""

import random
import threading
from typing import Any
from zlib import crc32

import numpy as np

from ....solvers.problems.queens.scoring import Columns
from .search import Search

PATH, DRAWS, THREADS = "(path)", "(draws)", "(threads)"
"""Metrics: a checksum of every candidate costed, one of where the run left the seeded generators that it drew from,
and how many threads called `cost`."""


class ObservedSearch(Search):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._plain_judge, self._judge = self._judge, self._observe
        self._path = 0
        self._threads: set[int] = set()
        self._first_states = self._generator_states()

    def _observe(self, candidate: Any) -> tuple[float, Columns]:
        cost, values = self._plain_judge(candidate)
        self._path = crc32(values, self._path)
        self._threads.add(threading.get_ident())
        return cost, values

    def _generator_states(self) -> list[str]:
        legacy: Any = np.random.get_state()
        return [str(random.getstate()), str((legacy[1].tobytes(), legacy[2])), str(self.rng.bit_generator.state)]

    def _end(self, status: int | None) -> None:
        states = zip(self._first_states, self._generator_states(), strict=True)
        draws = crc32("".join(last for first, last in states if last != first).encode())
        if self._status is None:
            self._metrics |= {PATH: self._path, DRAWS: draws, THREADS: len(self._threads)}
        super()._end(status)
