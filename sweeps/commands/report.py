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
    figure_width: Annotated[
        float | None, Option(metavar="INCHES", help="The widest a figure may be. Default: 7.2.")
    ] = None,
    font_size: Annotated[float | None, Option(metavar="POINTS", help="Of the figures' text. Default: 8.")] = None,
) -> None:
    """Write the report: one HTML page, its figures and its tables."""
    options.require_results(*folders)
    from .. import api

    page = api.report(
        *folders, out=out, where=where or (), all_versions=all_versions, figure_width=figure_width, font_size=font_size
    )
    print(page)
