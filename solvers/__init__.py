"""The N-Queens solvers. NumPy is imported only when one runs, and Numba when one has to be compiled."""

from importlib import import_module

from .compiled import CompiledSolver
from .contract import Batch, Request, Solver
from .parameters import Budget, Parameter, PerQueen
from .scoring import cost, fitness

__all__ = [
    "NAMES",
    "Batch",
    "Budget",
    "CompiledSolver",
    "Parameter",
    "PerQueen",
    "Request",
    "Solver",
    "cost",
    "fitness",
    "get",
]

_MODULES = {
    "steady-ga": "steady_ga",
    "generational-ga": "generational_ga",
    "row-climb": "row_climb",
    "steepest": "steepest",
    "min-conflicts": "min_conflicts",
    "swap-search": "swap_search",
    "first-choice": "first_choice",
    "annealing": "annealing",
    "random-search": "random_search",
}
NAMES = tuple(_MODULES)


def get(name: str) -> Solver:
    """The built-in solver of this name."""
    if name not in _MODULES:
        raise KeyError(f"there is no solver {name!r}; the solvers are {', '.join(NAMES)}")
    return import_module(f".algorithms.{_MODULES[name]}", __name__).solver
