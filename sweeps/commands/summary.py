"""`queensweep summary`."""

from typing import Annotated, Literal

from typer import Option

from ..errors import BadInput
from . import options
from .output import PAPER_FORMATS, print_summary

Measure = Annotated[
    Literal["ert", "time", "median", "iterations", "success", "cost"] | None,
    Option(case_sensitive=False, help="What a latex or markdown table shows. Default: the one that decides."),
]
Spread = Annotated[
    Literal["interval", "deviation", "none"] | None,
    Option(case_sensitive=False, help="What stands beside that measure. Default: interval."),
]
Columns = Annotated[
    str | None, Option(metavar="NAMES", help="A row per configuration with just these, as in label,n,ert_evaluations.")
]


def summary(
    folders: options.Folders,
    where: options.Where = None,
    all_versions: options.AllVersions = False,
    format: options.Format = "table",
    measure: Measure = None,
    spread: Spread = None,
    columns: Columns = None,
) -> None:
    """Print a row per configuration; or, as latex or markdown, a paper's table of solvers against instances."""
    options.require_results(*folders)
    if (measure or spread) and (columns or format not in PAPER_FORMATS):
        raise BadInput(
            "--measure and --spread shape a paper's table: give --format latex or markdown, and no --columns"
        )
    from ..reading.results import read

    names = [name.strip() for name in (columns or "").split(",") if name.strip()]
    print_summary(read(folders, where or (), all_versions), format, names, measure, spread or "interval")
