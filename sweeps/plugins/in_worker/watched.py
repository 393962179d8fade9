"""The `search` of a run whose history is wanted."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ....solvers.problems.queens.scoring import Columns
from ....solvers.runtime.history import History
from .search import Search


class WatchedSearch(Search):
    """Takes a row before each iteration. Until the solver has begun one, it takes a row before each evaluation."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._history = History()
        self._plain_judge, self._judge = self._judge, self._note_cost
        self._last_cost = math.nan

    def cost(self, board: Sequence[int] | np.ndarray) -> float:
        if self._iterations == 0 and self._evaluations > 0:
            self._take_row(self._evaluations)
        return super().cost(board)

    def step(self) -> bool:
        if self._iterations == 0 and self._status is None:
            self._history = History()
        self._take_row(self._iterations)
        return super().step()

    def _note_cost(self, candidate: Any) -> tuple[float, Columns]:
        self._last_cost, values = self._plain_judge(candidate)
        return self._last_cost, values

    def _take_row(self, progress: int) -> None:
        if self._status is None and progress >= self._history.due:
            self._history.add(progress, self._state())

    def _state(self) -> dict[str, float]:
        best_cost = self._best_cost if self._best else math.nan
        counts = {"iteration": self._iterations, "evaluations": self._evaluations, "best_cost": best_cost}
        return counts | {"last_cost": self._last_cost} | self._metrics

    def _end(self, status: int | None) -> None:
        with self._lock:
            super()._end(status)
            assert self._row
            self._history.end(self._state())
            self._row = self._row._replace(history=self._history.rows)
            super()._end(status)
