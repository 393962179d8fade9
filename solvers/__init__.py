"""The solvers and their problems. Numba is imported only when a solver has to be compiled."""

from importlib import import_module

from .contract import (
    Batch,
    BatchResult,
    Bits,
    Instance,
    Integers,
    Permutation,
    Problem,
    ProblemDefinition,
    Solver,
    Space,
    deterministic,
)
from .parameters import Budget, Parameter, PerQueen
from .problems import PROBLEMS, get_problem
from .problems.general import GeneralSolver
from .problems.queens.scoring import cost, fitness
from .problems.queens.solver import CompiledSolver

__all__ = [
    "NAMES",
    "PROBLEMS",
    "Batch",
    "BatchResult",
    "Bits",
    "Budget",
    "CompiledSolver",
    "GeneralSolver",
    "Instance",
    "Integers",
    "Parameter",
    "PerQueen",
    "Permutation",
    "Problem",
    "ProblemDefinition",
    "Solver",
    "Space",
    "cost",
    "deterministic",
    "fitness",
    "get",
    "get_problem",
]

_MODULES = {
    "steady-ga": "algorithms.steady_ga",
    "generational-ga": "algorithms.generational_ga",
    "row-climb": "problems.queens.row_climb",
    "steepest": "algorithms.steepest",
    "min-conflicts": "problems.queens.min_conflicts",
    "swap-search": "problems.queens.swap_search",
    "first-choice": "algorithms.first_choice",
    "annealing": "algorithms.annealing",
    "one-plus-one": "algorithms.one_plus_one",
    "ga": "algorithms.ga",
    "random-search": "algorithms.random_search",
}
NAMES = tuple(_MODULES)


def get(name: str) -> Solver:
    """The built-in solver of this name."""
    if name not in _MODULES:
        raise KeyError(f"there is no solver {name!r}; the solvers are {', '.join(NAMES)}")
    return import_module(f".{_MODULES[name]}", __name__).solver
