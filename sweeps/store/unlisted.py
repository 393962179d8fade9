"""Rows that a folder's manifest does not ask for, as in a part that was copied from another folder."""

from collections.abc import Mapping

from .. import machine
from ..planning.seeds import Seeds
from . import schema
from .folder import KEYS, Folder


def unlisted_notes(folder: Folder, stored: Mapping[str, Seeds]) -> list[str]:
    """Name each part that has such rows. `stored` has the seeds that the folder was found to hold."""
    asked = folder.manifest().asked()  # read after the rows, since a sweep may have begun meanwhile
    if not any(seeds - asked.get(config, Seeds()) for config, seeds in stored.items()):
        return []
    notes = []
    for part in folder.parts():
        runs = folder.runs(part, [*KEYS, "solver", "n"])
        unlisted = runs.filter(~schema.held_by(runs, asked))
        if len(unlisted):
            first = "seed {seed} of {solver} at n = {n}".format(**unlisted.slice(0, 1).to_pylist()[0])
            notes.append(
                f"Left out {len(unlisted):,} of the runs in {part}, such as {first}: no sweep here asked for them."
            )
    join = machine.command_line(["queensweep", "summary", str(folder.path), "OTHER"])
    return [*notes, f"To join folders, do not copy their files; name them together, as in `{join}`."]
