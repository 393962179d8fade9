"""The built-in problems, a file for each, and how a solver is bound to any problem."""

from importlib import import_module

from ..contract import ProblemDefinition

_MODULES = {
    "queens": "queens.definition",
    "costas": "costas",
    "all-interval": "all_interval",
    "tsp": "tsp",
    "onemax": "onemax",
    "leading-ones": "leading_ones",
    "royal-road": "royal_road",
    "trap": "trap",
    "four-peaks": "four_peaks",
    "colouring": "colouring",
}
PROBLEMS = tuple(_MODULES)


def get_problem(name: str) -> ProblemDefinition:
    """The built-in problem of this name."""
    if name not in _MODULES:
        raise KeyError(f"there is no problem {name!r}; the problems are {', '.join(PROBLEMS)}")
    return import_module(f".{_MODULES[name]}", __name__).problem
