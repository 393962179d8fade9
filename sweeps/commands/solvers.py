"""`queensweep solvers`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from . import options
from .output import Listed, print_listing

if TYPE_CHECKING:
    from ...solvers import Solver

COUNTED = {
    "candidates": "candidates: an evaluation is the cost of a whole candidate",
    "changes": "changes: an evaluation is one move's change in cost",
    "squares": "squares: an evaluation is the attacks on one square",
    "own": "own: it depends on what its code does",
    "nothing": "nothing: its evaluations leave out its search",
}
LISTED_N = 8
"""The size at which a solver is asked what it counts."""


def solvers(
    names: Annotated[
        list[str] | None, Argument(metavar="SOLVER", help="Built-in solvers or file.py:function. Default: all.")
    ] = None,
    format: options.Format = "table",
) -> None:
    """List the solvers, their parameters and defaults, and what an iteration and an evaluation are in each."""
    from ...solvers import NAMES
    from ..planning.grid import parameters_across
    from ..planning.instances import built_in_instances
    from ..plugins import find_solver

    instances = built_in_instances()
    listed = []
    for solver in [find_solver(name, Path(), "solvers") for name in names or NAMES]:
        taken = [instance.problem.name for instance in instances if not solver.objection(instance, {})]
        counts = _counts(solver)
        facts = {
            "source": solver.source,
            "problems": "any" if len(taken) == len(instances) else ", ".join(taken),
            "iteration": solver.iteration,
            "counts": COUNTED[counts] if format == "table" else counts,
            "default_budget": ", ".join(f"{key} = {value}" for key, value in solver.default_budget.items()),
        }
        parameters = [
            replace(p, help=f"{p.help.rstrip('.')}; this default is for queens") if p.follows_problem else p
            for p in parameters_across(solver, instances)
        ]
        listed.append(Listed(solver.name, solver.version, facts, parameters))
    print_listing("solver", listed, format)


def _counts(solver: "Solver") -> str:
    """What the solver counts with its default parameters, if it has a default for each."""
    from ...solvers import Budget
    from ...solvers.contract import OWN_COUNT
    from ..planning.grammar import at_size

    if any(parameter.required for parameter in solver.parameters):
        return OWN_COUNT
    defaults = {p.name: at_size(p.default, LISTED_N, p) for p in solver.parameters}
    return solver.traits(LISTED_N, defaults, Budget(max_iterations=1, max_evaluations=1)).counts
