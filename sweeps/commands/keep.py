"""`queensweep status`, `verify` and `export`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Exit, Option

from ...analysis import display, escape
from ..notes import note
from . import options
from .output import print_table


def status(folder: options.Folder, all_versions: options.AllVersions = False, format: options.Format = "table") -> None:
    """Show how many runs are done, missing and failed."""
    options.require_results(folder)
    from ..api import describe_failures
    from ..results import read

    found = read([folder], (), all_versions)
    table = found.status()
    if format == "table":
        print_table(table.drop(columns=["config", *([] if all_versions else ["version"])]), format)
        print("{done:,} done, {missing:,} missing, {failed:,} failed".format(**table.sum(numeric_only=True)))
    else:
        print_table(table, format)
    for text in found.notes:
        note(text)
    if len(found.failed):
        note(describe_failures(found))


def verify(
    folder: options.Folder,
    repair: Annotated[bool, Option("--repair", help="Set damaged files aside, for the next run to recompute.")] = False,
    solver: Annotated[
        list[str] | None, Option(metavar="FILE.py:FUNCTION", help="A solver of your own whose runs to replay too.")
    ] = None,
) -> None:
    """Recheck every file and solution, replay some runs, and print a digest of the results."""
    options.require_results(folder)
    from .. import verification

    found = verification.verify(folder, repair=repair, own=solver or ())
    for path, why in found.problems.items():
        print(escape.terminal(f"damaged: {path}: {why}"))
    for path in found.set_aside:
        print(escape.terminal(f"set aside: {path}"))
    print(
        f"{found.runs:,} runs, each stored once; {found.solutions:,} solutions rechecked; {found.replayed:,} replayed"
    )
    if found.ok or repair:
        print(f"digest: {found.digest}")
    if found.timeouts:
        note(f"The digest leaves out {found.timeouts:,} runs that timed out.")
    if found.unsealed:
        note(f"Rewritten by another program, so with no checksum: {display.listing(found.unsealed)}.")
    if found.not_replayed:
        note(
            f"Not replayed, as that code is not at hand: {', '.join(found.not_replayed)}. Name your own with --solver."
        )
    if not found.ok and not repair:
        note("`verify --repair` sets damaged files aside, and the next run recomputes them.")
        raise Exit(1)
    if not found.ok:
        note("Repeat the sweep's command to recompute what was set aside.")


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
    from .. import exports

    written = exports.export(folder, out, format, where=where or (), all_versions=all_versions)
    note(f"Wrote {display.count(written, 'traced run' if format == 'ioh' else 'run')} to {out}.")
