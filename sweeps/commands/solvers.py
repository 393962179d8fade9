"""`queensweep solvers`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from . import options
from .output import console, print_table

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
    from rich.padding import Padding
    from rich.table import Table

    from ...analysis.escape import terminal
    from ...solvers import NAMES
    from ..planning.grammar import allowed, as_text
    from ..plugins import find_solver

    screen, rows = console(), []
    for solver in [find_solver(name, Path(), "solvers") for name in names or NAMES]:
        budget = ", ".join(f"{key} = {value}" for key, value in solver.default_budget.items())
        counts = _counts(solver)
        about = {"source": solver.source, "iteration": solver.iteration, "counts": counts, "default_budget": budget}
        parameters = [
            {"parameter": p.name, "default": "required" if p.required else as_text(p.default), "allowed": allowed(p)}
            | {"help": p.help}
            for p in solver.parameters
        ]
        blank = dict.fromkeys(("parameter", "default", "allowed", "help"))
        rows += [{"solver": solver.name, "version": solver.version} | row | about for row in parameters or [blank]]
        if format == "table":
            lines = Table.grid(padding=(0, 2))
            lines.add_column(min_width=28, style="cyan")
            lines.add_column(overflow="fold")
            for key, text in (about | {"counts": COUNTED[counts]}).items():
                lines.add_row(key.replace("_", " "), terminal(text), style="dim")
            for row in parameters:
                meaning = f"{row['help'].rstrip('.')} ({row['allowed']})" if row["help"] else row["allowed"]
                lines.add_row(terminal(f"{row['parameter']} = {row['default']}"), terminal(meaning))
            screen.print(terminal(solver.name), style="bold")
            screen.print(Padding(lines, (0, 0, 1, 2), expand=False))
    if format != "table":
        from pandas import DataFrame

        print_table(DataFrame(rows), format)


def _counts(solver: "Solver") -> str:
    """What the solver counts with its default parameters, if it has a default for each."""
    from ...solvers import Budget, PerQueen
    from ...solvers.contract import OWN_COUNT

    if any(parameter.required for parameter in solver.parameters):
        return OWN_COUNT
    defaults = {
        p.name: p.kind(p.default.factor * LISTED_N) if isinstance(p.default, PerQueen) else p.default
        for p in solver.parameters
    }
    return solver.traits(LISTED_N, defaults, Budget(max_iterations=1, max_evaluations=1)).counts
