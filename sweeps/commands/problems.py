"""`queensweep problems`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from . import options
from .output import Listed, print_listing

if TYPE_CHECKING:
    from ...solvers import ProblemDefinition


def problems(
    names: Annotated[
        list[str] | None, Argument(metavar="PROBLEM", help="Built-in problems or file.py:function. Default: all.")
    ] = None,
    format: options.Format = "table",
) -> None:
    """List the problems, their parameters and defaults, and the solvers that take each."""
    from ...solvers import PROBLEMS
    from ..plugins import find_problem

    found = [find_problem(name, Path(), "problems") for name in names or PROBLEMS]
    print_listing("problem", [Listed(one.name, one.version, _facts(one), one.parameters) for one in found], format)


def _facts(problem: "ProblemDefinition") -> dict[str, str]:
    from ... import solvers
    from ..planning.instances import default_instance

    facts = {"source": problem.source, "cost": problem.cost_name, "space": "", "default_n": "", "solvers": ""}
    if instance := default_instance(problem):
        takers = [name for name in solvers.NAMES if not solvers.get(name).objection(instance, {})]
        facts |= {"space": instance.space.kind, "default_n": str(instance.n), "solvers": ", ".join(takers)}
    return facts
