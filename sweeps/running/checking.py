"""Before a batch's runs are stored, the problem's own checker costs each candidate that they kept."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ...solvers.contract import COUNTS, SOLVED, BatchResult, Failure, Instance, same_cost


def without_false_claims(result: BatchResult, instance: Instance) -> tuple[BatchResult, list[Failure]]:
    """The runs whose candidates cost what they said, and a failure for each of the others."""
    target = instance.target
    keepers = np.flatnonzero(~np.isnan(result.best_cost) if target is None else result.status == SOLVED)
    costs = instance.costs(result.solutions)
    reached = ~np.isnan(costs) if target is None else costs <= target
    right = reached & same_cost(costs, result.best_cost[keepers])
    if right.all():
        return result, []
    failures = []
    for row in np.flatnonzero(~right):
        run = keepers[row]
        if np.isnan(costs[row]) and target is None:
            error = "the solver's best candidate is outside the problem's space"
        elif not reached[row]:
            error = "the solver claimed a solution that is not one"
        else:
            error = f"the solver claimed a best cost of {result.best_cost[run]:.12g}, but it is {costs[row]:.12g}"
        spent = int(result.iterations[run]), int(result.evaluations[run]), float(result.seconds[run])
        failures.append(Failure(int(result.seeds[run]), error, error, *spent))
    return replace(_without(result, keepers[~right]), solutions=result.solutions[right]), failures


def _without(result: BatchResult, runs: NDArray[np.intp]) -> BatchResult:
    points = ~np.isin(result.traces[:, 0], result.seeds[runs])
    return replace(
        result,
        **{name: np.delete(getattr(result, name), runs) for name in ("seeds", "status", *COUNTS, "seconds")},
        cpu_seconds=None if result.cpu_seconds is None else np.delete(result.cpu_seconds, runs),
        traces=result.traces[points],
        trace_costs=result.trace_costs[points],
        metrics={name: np.delete(values, runs) for name, values in result.metrics.items()},
    )
