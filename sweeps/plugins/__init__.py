"""Users' own solvers and problems. Each is frozen when it is loaded, and runs only in supervised worker processes."""

from .lookup import find_problem, find_solver
from .search import Search
from .solver import load, supervised
from .trial import try_out
from .workers import close

__all__ = ["Search", "close", "find_problem", "find_solver", "load", "supervised", "try_out"]
