"""Results, on standard output."""

import sys
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from ... import analysis
from ...analysis import escape
from ..errors import BadInput, suggest
from ..notes import note

if TYPE_CHECKING:
    from pandas import DataFrame
    from rich.console import Console

    from ...solvers import Parameter
    from ..reading.results import Results

PIPED_WIDTH = 132
PAPER_FORMATS = ("latex", "markdown")


class Listed(NamedTuple):
    """A solver or a problem, as a listing shows it."""

    name: str
    version: str
    facts: Mapping[str, str]
    parameters: Sequence["Parameter"]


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


def print_listing(noun: str, listed: Sequence[Listed], format: str) -> None:
    """As a table, a paragraph for each solver or problem. In other formats, a row for each of its parameters."""
    if format == "table":
        for one in listed:
            _print_paragraph(one)
        return
    from pandas import DataFrame

    blank: dict[str, Any] = dict.fromkeys(("parameter", "default", "allowed", "help"))
    rows = [
        {noun: one.name, "version": one.version} | row | dict(one.facts)
        for one in listed
        for row in list(map(_described, one.parameters)) or [blank]
    ]
    print_table(DataFrame(rows), format)


def _described(parameter: "Parameter") -> dict[str, Any]:
    from ..planning.grammar import allowed, as_text

    default = "required" if parameter.required else as_text(parameter.default)
    return {"parameter": parameter.name, "default": default, "allowed": allowed(parameter), "help": parameter.help}


def _print_paragraph(one: Listed) -> None:
    from rich.padding import Padding
    from rich.table import Table

    lines = Table.grid(padding=(0, 2))
    lines.add_column(min_width=28, style="cyan")
    lines.add_column(overflow="fold")
    for key, text in one.facts.items():
        if text:
            lines.add_row(key.replace("_", " "), escape.terminal(text), style="dim")
    for row in map(_described, one.parameters):
        meaning = f"{row['help'].rstrip('.')} ({row['allowed']})" if row["help"] else row["allowed"]
        lines.add_row(escape.terminal(f"{row['parameter']} = {row['default']}"), escape.terminal(meaning))
    screen = console()
    screen.print(escape.terminal(one.name), style="bold")
    screen.print(Padding(lines, (0, 0, 1, 2), expand=False))


def print_summary(
    found: "Results", format: str, columns: Sequence[str] = (), measure: str | None = None, spread: str = "interval"
) -> None:
    from ...analysis.statistics.gains import without_defaults
    from ...analysis.text.summary_tables import readable_columns
    from ...analysis.text.tuning import tuning_findings
    from ...analysis.text.verdict import verdict_lines
    from ..reading.reporting import describe_failures

    study = found.study
    summary = analysis.summarize(study)
    if unknown := [name for name in columns if name not in summary]:
        known = [name for name in summary.columns if not name.endswith(("_low", "_high"))]
        raise BadInput(f"--columns: the summary has no {unknown[0]!r}; {suggest(unknown[0], known)}")
    if format == "table" and columns:
        print_table(readable_columns(summary, columns), format)
    elif format == "table":
        screen = console()
        screen.print(analysis.summary_table(summary, screen.width))
        for name, sentences in tuning_findings(study):
            print(f"Tuning {name}", *sentences, sep="\n  ")
        for line in verdict_lines(without_defaults(study)):
            print(escape.terminal(line))
    elif format in PAPER_FORMATS and not columns:
        print(analysis.paper_table(study, format, measure=measure, spread=spread), end="")
    else:
        print(analysis.format_summary(summary, format, columns), end="")
    missing = [f"{found.missing:,} of the runs asked for are missing."] if found.missing else []
    for text in (*found.notes, *missing, *analysis.notes(study)):
        note(text)
    if len(found.failed):
        note(describe_failures(found))
