"""A user's problem has no checker but its own cost, so a worker costs each kept candidate a second time."""

import numpy as np
from numpy.typing import ArrayLike

from ....solvers.contract import EVALUATIONS, ITERATIONS, SEED, SOLVED, BatchResult, Problem, same_cost
from .judging import checked_cost
from .ledger import Ledger


def recheck(problem: Problem, candidate: ArrayLike, claimed: float) -> None:
    """Raises unless the candidate costs what its run said."""
    values = np.array(candidate, np.int64)
    if not problem.space.holds(values)[0]:
        raise ValueError("the solver's best candidate is outside the problem's space")
    cost = checked_cost(problem, values)
    if not same_cost(cost, claimed):
        raise ValueError(
            f"the run's best candidate cost {claimed:.12g}, but {cost:.12g} when it was costed again; "
            "a cost must depend on the candidate alone"
        )


def recheck_batch(problem: Problem, result: BatchResult, ledger: Ledger) -> None:
    """For a compiled solver. If this raises, the ledger names the run to blame."""
    kept = ~np.isnan(result.best_cost) if problem.target is None else result.status == SOLVED
    cells = ledger.cells
    for run, candidate in zip(np.flatnonzero(kept), result.solutions, strict=True):
        cells[SEED], cells[ITERATIONS] = int(result.seeds[run]), int(result.iterations[run])
        cells[EVALUATIONS] = int(result.evaluations[run])
        ledger.start_clock()
        recheck(problem, candidate, result.best_cost[run])
