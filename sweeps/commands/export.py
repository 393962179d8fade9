"""`queensweep export`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from ...analysis import display
from ..notes import note
from . import options


def export(
    folder: options.Folder,
    out: Annotated[Path, Option(metavar="PATH", help="A file for csv, or - to print it; a new folder for ioh.")],
    format: Annotated[
        Literal["csv", "ioh"], Option(case_sensitive=False, help="Every run, or the first 100 seeds for IOHanalyzer.")
    ] = "csv",
    where: options.Where = None,
    all_versions: options.AllVersions = False,
) -> None:
    """Write the results as CSV, or in IOHprofiler's format."""
    options.require_results(folder)
    from ..reading import exports

    written = exports.export(folder, out, format, where=where or (), all_versions=all_versions)
    note(f"Wrote {display.count(written, 'traced run' if format == 'ioh' else 'run')} to {out}.")
