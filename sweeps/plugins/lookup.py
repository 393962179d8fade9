"""Finding the solver that a sweep names, whether it is built in or a user's."""

from pathlib import Path

from ... import solvers
from ...solvers import Solver
from ..errors import BadInput
from ..planning.blocks import find_built_in
from .solver import load


def find_solver(reference: object, base: Path, place: str) -> Solver:
    if isinstance(reference, str) and ":" not in reference:
        return find_built_in(reference, base, place)
    try:
        solver = load(reference.strip() if isinstance(reference, str) else reference, base)
    except BadInput as error:
        raise BadInput(f"{place}: {error}") from None
    if solver.name in solvers.NAMES:
        raise BadInput(f"{place}: {solver.name!r} is the name of a built-in solver; give yours another")
    return solver
