"""`queensweep report`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from . import options


def report(
    folders: options.Folders,
    where: options.Where = None,
    all_versions: options.AllVersions = False,
    out: Annotated[Path | None, Option(metavar="DIR", help="Where to write it. Default: DIR/report.")] = None,
) -> None:
    """Write the report: one HTML page, its figures and its tables."""
    options.require_results(*folders)
    from .. import api

    print(api.report(*folders, out=out, where=where or (), all_versions=all_versions))
