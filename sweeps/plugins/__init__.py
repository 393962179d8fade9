"""Users' own solvers, problems and operators. Each is frozen when loaded, and runs only in supervised workers."""

from .in_worker.search import Search
from .lookup import find_problem, find_solver, make_own_plan
from .operators import OWN_OPERATORS
from .solver import load, supervised
from .trials.trial import try_out
from .workers import close

__all__ = [
    "OWN_OPERATORS",
    "Search",
    "close",
    "find_problem",
    "find_solver",
    "load",
    "make_own_plan",
    "supervised",
    "try_out",
]
