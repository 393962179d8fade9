"""Users' own solvers. A solver is frozen when it is loaded, and runs only in supervised worker processes."""

from .lookup import find_solver
from .search import Search
from .solver import OwnSolver, load
from .trial import try_out
from .workers import close

__all__ = ["OwnSolver", "Search", "close", "find_solver", "load", "try_out"]
