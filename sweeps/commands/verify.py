"""`queensweep verify`."""

from typing import Annotated

from typer import Exit, Option

from ...analysis import display, escape
from ..notes import note
from . import options


def verify(
    folder: options.Folder,
    repair: Annotated[bool, Option("--repair", help="Set damage aside; rebuild a lost manifest or traces.")] = False,
    solver: Annotated[
        list[str] | None, Option(metavar="FILE.py:FUNCTION", help="A solver of your own whose runs to replay too.")
    ] = None,
    problem: Annotated[
        list[str] | None, Option(metavar="FILE.py:FUNCTION", help="A problem of your own whose runs to check too.")
    ] = None,
    operators: Annotated[
        list[str] | None,
        Option("--set", metavar="ROLE=FILE.py:FUNCTION", help="An operator of your own whose runs to replay too."),
    ] = None,
) -> None:
    """Recheck every file and solution, replay some runs, and print a digest of the results."""
    options.require_results(folder)
    from ..running import verification
    from ..store.manifest import repair_command

    found = verification.verify(
        folder, repair=repair, own=solver or (), problem=problem or (), operators=operators or ()
    )
    for path, why in found.problems.items():
        print(escape.terminal(f"damaged: {path}: {why}"))
    for path in found.set_aside:
        print(escape.terminal(f"set aside: {path}"))
    for path in found.rebuilt:
        print(escape.terminal(f"rebuilt: {path}"))
    print(
        f"{found.runs:,} runs, each stored once; {found.solutions:,} solutions rechecked; {found.replayed:,} replayed"
    )
    if found.ok or repair:
        print(f"digest: {found.digest}")
    if found.timeouts:
        note(f"The digest leaves out {found.timeouts:,} runs that timed out.")
    if found.unsealed:
        note(f"Rewritten by another program, so with no checksum: {display.listing(found.unsealed)}.")
    for what, names, option in (
        ("Not replayed", found.not_replayed, "--solver"),
        ("Not replayed", found.operators_not_replayed, "--set, as for `run`"),
        ("Neither rechecked nor replayed", found.not_checked, "--problem"),
    ):
        if names:
            note(f"{what}, as that code is not at hand: {', '.join(names)}. Name your own with {option}.")
    for text in found.notes:
        note(text)
    if not found.ok and not repair:
        note(f"`{repair_command(folder)}` sets aside what is damaged, so that it can be recomputed.")
        raise Exit(1)
    if not found.ok:
        note("Repeat the sweep's command to recompute any runs that are missing.")
