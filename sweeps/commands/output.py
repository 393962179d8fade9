"""Results, on standard output."""

import sys
from collections.abc import Collection
from typing import TYPE_CHECKING

from ... import analysis
from ...analysis import escape
from ..notes import note

if TYPE_CHECKING:
    from pandas import DataFrame
    from rich.console import Console

    from ..reading.results import Results

PIPED_WIDTH = 132


def console() -> "Console":
    from rich.console import Console

    return Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else PIPED_WIDTH)


def print_table(frame: "DataFrame", format: str, right: Collection[str] = ()) -> None:
    """Print a frame of text and whole numbers. A cell that does not fit is folded, never cut."""
    if format != "table":
        print(analysis.format_table(frame, format, right=right), end="")
        return
    from rich.table import Table

    table = Table(box=None, pad_edge=False)
    for name, column in frame.items():
        table.add_column(
            str(name), justify="right" if column.dtype.kind == "i" or name in right else "left", overflow="fold"
        )
    for row in frame.itertuples(index=False):
        table.add_row(*(f"{cell:,}" if isinstance(cell, int) else escape.terminal(cell) for cell in row))
    console().print(table)


def print_summary(found: "Results", format: str) -> None:
    from ...analysis.text.verdict import verdict_lines
    from ..reading.reporting import describe_failures

    study = found.study
    summary = analysis.summarize(study)
    if format == "table":
        screen = console()
        screen.print(analysis.summary_table(summary, screen.width))
        for line in verdict_lines(study):
            print(escape.terminal(line))
    else:
        print(analysis.format_summary(summary, format), end="")
    missing = [f"{found.missing:,} of the runs asked for are missing."] if found.missing else []
    for text in (*found.notes, *missing, *analysis.notes(study)):
        note(text)
    if len(found.failed):
        note(describe_failures(found))
