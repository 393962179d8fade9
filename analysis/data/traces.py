"""The traces of one configuration's first runs: how their best cost fell as they spent evaluations."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd


class Trace(NamedTuple):
    evaluations: np.ndarray
    costs: np.ndarray
    """The best so far, at each of `evaluations`. Both are empty for a run that costed nothing."""


class TracedRuns(NamedTuple):
    """A configuration's first runs, up to the last that has a trace."""

    traces: list[Trace]

    @staticmethod
    def of(points: pd.DataFrame, seeds: np.ndarray) -> "TracedRuns":
        """From a configuration's rows of a frame of traces, and the seeds, ascending, of its runs that count."""
        points = points.dropna(subset="best_cost").sort_values(["seed", "evaluations"])
        traced, evaluations = points["seed"].to_numpy(), points["evaluations"].to_numpy()
        costs = points["best_cost"].to_numpy(float)
        seeds = seeds[: seeds.searchsorted(traced[-1], side="right") if len(traced) else 0]
        spans = map(slice, traced.searchsorted(seeds), traced.searchsorted(seeds, side="right"))
        return TracedRuns([Trace(evaluations[span], np.minimum.accumulate(costs[span])) for span in spans])

    def started(self) -> Iterator[Trace]:
        return (trace for trace in self.traces if len(trace.costs))

    def cost_at(self, evaluations: np.ndarray) -> np.ndarray:
        """A row for each run: its best cost within each of `evaluations`; NaN before it has costed anything."""
        rows = [
            np.append(np.nan, trace.costs)[trace.evaluations.searchsorted(evaluations, side="right")]
            for trace in self.traces
        ]
        return np.array(rows).reshape(len(rows), len(evaluations))

    def evaluations_to_reach(self, costs: np.ndarray) -> np.ndarray:
        """A row for each run: the evaluations that it took to reach each of `costs`; infinite if it never did."""
        rows = [np.append(trace.evaluations, np.inf)[np.searchsorted(-trace.costs, -costs)] for trace in self.traces]
        return np.array(rows).reshape(len(rows), len(costs))
