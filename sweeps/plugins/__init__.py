"""Users' own solvers. A solver is frozen when it is loaded, and runs only in supervised worker processes."""

from .search import Search
from .solver import OwnSolver, load
from .workers import close

__all__ = ["OwnSolver", "Search", "close", "load"]
