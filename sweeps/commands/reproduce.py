"""`queensweep reproduce`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..notes import note
from . import options
from .output import console, print_table


def reproduce(
    claims: Annotated[
        list[str] | None, Argument(metavar="CLAIM", help="Claim files, or shipped claims. Default: all shipped.")
    ] = None,
    list_claims: Annotated[bool, Option("--list", help="List the claims; run nothing.")] = False,
    out: Annotated[Path, Option(metavar="DIR", help="The results folder.")] = Path("results/reproduction"),
    seeds: Annotated[
        str | None, Option(metavar="COUNT|RANGE", help="Other seeds than the claims'; fewer settle less.")
    ] = None,
    engine: options.Engine = "auto",
    workers: options.Workers = None,
    address: options.Address = None,
    format: options.Format = "table",
    report: Annotated[bool, Option(help="Write DIR/report/index.html, with each figure drawn.")] = True,
) -> None:
    """Rerun published experiments, and give a verdict on each of their figures."""
    from ..planning.sweep import find_claim

    for claim in claims or ():  # a mistyped name is refused before the slow imports
        find_claim(claim)

    from pandas import DataFrame

    from ...analysis.published.verdicts import verdict_table
    from ..published import reproduction
    from ..published.claims import read_claims

    if list_claims:
        rows = [{"claim": c.name, "figures": len(c.values), "citation": c.citation} for c in read_claims(claims or ())]
        print_table(DataFrame(rows), format)
        return
    verdicts = reproduction.reproduce(
        *claims or (), out=out, seeds=seeds, engine=engine, workers=workers, address=address, report=report
    )
    if format == "table":
        console().print(verdict_table(verdicts))
    else:
        print_table(verdicts, format)
    if report:
        note(f"Report: {out / 'report' / 'index.html'}")
