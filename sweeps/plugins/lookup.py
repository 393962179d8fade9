"""Finding the solver or the problem that a sweep names, whether it is built in or a user's."""

from collections.abc import Callable, Container
from pathlib import Path
from typing import TypeVar

from ... import solvers
from ...solvers import ProblemDefinition, Solver
from ..errors import BadInput
from ..planning.blocks import Overrides, find_built_in, find_built_in_problem
from ..planning.plan import Plan, make_plan
from ..planning.sweep import Sweep
from .freezing.signature import Description
from .operators import OWN_OPERATORS
from .problem import load_problem
from .solver import load

Own = TypeVar("Own", bound=Description)


def make_own_plan(sweep: Sweep, overrides: Overrides | None = None) -> Plan:
    """A plan in which any solver, problem or operator may be a user's."""
    return make_plan(sweep, overrides, find_solver, find_problem, OWN_OPERATORS)


def find_solver(reference: object, base: Path, place: str) -> Solver:
    if _is_plain_name(reference):
        return find_built_in(reference, base, place)
    return _find_own(load, reference, base, place, "solver", solvers.NAMES)


def find_problem(reference: object, base: Path, place: str) -> ProblemDefinition:
    if _is_plain_name(reference):
        return find_built_in_problem(reference, base, place)
    return _find_own(load_problem, reference, base, place, "problem", solvers.PROBLEMS)


def _is_plain_name(reference: object) -> bool:
    return isinstance(reference, str) and ":" not in reference


def _find_own(
    load_own: Callable[[object, Path], Own], reference: object, base: Path, place: str, noun: str, taken: Container[str]
) -> Own:
    try:
        own = load_own(reference.strip() if isinstance(reference, str) else reference, base)
    except BadInput as error:
        raise BadInput(f"{place}: {error}") from None
    if own.name in taken:
        raise BadInput(f"{place}: {own.name!r} is the name of a built-in {noun}; give yours another")
    return own
