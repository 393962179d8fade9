"""`queensweep verify`."""

from typing import Annotated

from typer import Exit, Option

from ...analysis import display, escape
from ..notes import note
from . import options


def verify(
    folder: options.Folder,
    repair: Annotated[bool, Option("--repair", help="Set damaged files aside, for the next run to recompute.")] = False,
    solver: Annotated[
        list[str] | None, Option(metavar="FILE.py:FUNCTION", help="A solver of your own whose runs to replay too.")
    ] = None,
) -> None:
    """Recheck every file and solution, replay some runs, and print a digest of the results."""
    options.require_results(folder)
    from ..running import verification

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
