"""`queensweep solvers`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from . import options
from .output import console, print_table


def solvers(
    names: Annotated[
        list[str] | None, Argument(metavar="SOLVER", help="Built-in solvers or file.py:function. Default: all.")
    ] = None,
    format: options.Format = "table",
) -> None:
    """List the solvers, their parameters and defaults, and what an iteration is in each."""
    from rich.padding import Padding
    from rich.table import Table

    from ...analysis.escape import terminal
    from ...solvers import NAMES
    from ..planning.grammar import allowed, as_text
    from ..plugins import find_solver

    screen, rows = console(), []
    for solver in [find_solver(name, Path(), "solvers") for name in names or NAMES]:
        budget = ", ".join(f"{key} = {value}" for key, value in solver.default_budget.items())
        about = {"source": solver.source, "iteration": solver.iteration, "default_budget": budget}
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
            for key, text in about.items():
                lines.add_row(key.replace("_", " "), terminal(text), style="dim")
            for row in parameters:
                meaning = f"{row['help'].rstrip('.')} ({row['allowed']})" if row["help"] else row["allowed"]
                lines.add_row(terminal(f"{row['parameter']} = {row['default']}"), terminal(meaning))
            screen.print(terminal(solver.name), style="bold")
            screen.print(Padding(lines, (0, 0, 1, 2), expand=False))
    if format != "table":
        from pandas import DataFrame

        print_table(DataFrame(rows), format)
