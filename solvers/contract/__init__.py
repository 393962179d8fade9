"""What sweeps, solvers and problems ask of one another."""

from ..parameters import Budget
from .problem import CostSteps, Geometry, Instance, Problem, ProblemDefinition, ProblemParams, same_cost
from .solver import (
    BEST_COST,
    CANDIDATES,
    CAPPED,
    CHANGES,
    COUNTS,
    DETERMINISTIC,
    EVALUATIONS,
    FIXED_SEED,
    ITERATIONS,
    LIVE_CELLS,
    NOTHING,
    OWN_COUNT,
    RESTARTS,
    SEED,
    SEEDED,
    SOLVED,
    SQUARES,
    STARTED,
    STATUSES,
    STOP,
    STUCK,
    TIMEOUT,
    UNSEEDED,
    Batch,
    BatchResult,
    Failure,
    Solver,
    Traits,
    deterministic,
    new_live,
)
from .spaces import BITS, INTEGERS, PERMUTATIONS, Bits, Integers, Permutation, Space

__all__ = [
    "BEST_COST", "BITS", "CANDIDATES", "CAPPED", "CHANGES", "COUNTS", "DETERMINISTIC", "EVALUATIONS", "FIXED_SEED",
    "INTEGERS", "ITERATIONS", "LIVE_CELLS", "NOTHING", "OWN_COUNT", "PERMUTATIONS", "RESTARTS", "SEED", "SEEDED",
    "SOLVED", "SQUARES", "STARTED", "STATUSES", "STOP", "STUCK", "TIMEOUT", "UNSEEDED", "Batch", "BatchResult", "Bits",
    "Budget",
    "CostSteps", "Failure", "Geometry", "Instance", "Integers", "Permutation", "Problem", "ProblemDefinition",
    "ProblemParams", "Solver", "Space", "Traits", "deterministic", "new_live", "same_cost",
]  # fmt: skip
