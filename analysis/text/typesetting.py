"""A table with named rows as LaTeX or Markdown, cut into pieces that each fit the width of a page."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from .. import escape

PAGE_POINTS = 345
"""The width of the text in LaTeX's `article` at 10 pt, which is narrower than most journals'."""
LETTER_POINTS, BOLD_POINTS, SMALL_POINTS, GAP_POINTS = 5.2, 6.2, 4.2, 7
"""Generous widths of a character, and the space between two columns."""
NAME_LETTERS, HEADING_LETTERS = 26, 12
MOST_LINES = 38
"""Of one piece, so that it fits the height of a page."""


class PaperCell(NamedTuple):
    value: str
    detail: str = ""
    bold: bool = False


class PaperTable(NamedTuple):
    headings: Sequence[str]
    rows: Mapping[str, Sequence[PaperCell]]
    caption: str


def _wrapped(text: str, letters: int) -> list[str]:
    return textwrap.wrap(escape.terminal(text).replace("n = ", "n\0=\0"), letters, break_on_hyphens=False) or [""]


def _pieces(table: PaperTable) -> Iterator[PaperTable]:
    names = max((len(line) for name in table.rows for line in _wrapped(name, NAME_LETTERS)), default=0)
    room, spans, used = PAGE_POINTS - names * LETTER_POINTS, [], PAGE_POINTS
    for place, heading in enumerate(table.headings):
        cells = [row[place] for row in table.rows.values()]
        widths = [len(line) * LETTER_POINTS for line in _wrapped(heading, HEADING_LETTERS)]
        widths += [max(len(cell.value) * BOLD_POINTS, len(cell.detail.strip("()")) * SMALL_POINTS) for cell in cells]
        width = max(widths) + GAP_POINTS
        if used + width > room:
            spans.append(slice(place, place))
            used = 0
        spans[-1], used = slice(spans[-1].start, place + 1), used + width
    tallest = max([2, *(len(_wrapped(name, NAME_LETTERS)) for name in table.rows)])
    rows, most = list(table.rows.items()), max(1, MOST_LINES // tallest)
    for span in spans:
        for first in range(0, len(rows), most):
            piece = {name: cells[span] for name, cells in rows[first : first + most]}
            yield table._replace(headings=table.headings[span], rows=piece)


def as_markdown(table: PaperTable) -> str:
    def cell(found: PaperCell) -> str:
        value = escape.markdown(found.value)
        return f"{f'**{value}**' if found.bold else value} {escape.markdown(found.detail)}".strip()

    def piece(part: PaperTable) -> str:
        lines = [["solver", *map(escape.markdown, part.headings)], ["---", *["--:"] * len(part.headings)]]
        lines += [[escape.markdown(name), *map(cell, cells)] for name, cells in part.rows.items()]
        return "".join(f"| {' | '.join(line)} |\n" for line in lines)

    return "\n".join([*map(piece, _pieces(table)), table.caption + "\n"])


def as_latex(table: PaperTable) -> str:
    """For the `booktabs` package. The caption is a comment, for the author to place."""

    def stacked(lines: Sequence[str], side: str) -> str:
        return (
            lines[0]
            if len(lines) == 1
            else rf"\begin{{tabular}}[t]{{@{{}}{side}@{{}}}}" + r"\\".join(lines) + r"\end{tabular}"
        )

    def words(text: str, letters: int, side: str) -> str:
        return stacked([escape.latex(line.replace("\0", " ")) for line in _wrapped(text, letters)], side)

    def cell(found: PaperCell) -> str:
        value = rf"\textbf{{{escape.latex(found.value)}}}" if found.bold else escape.latex(found.value)
        detail = rf"\raisebox{{3pt}}{{\scriptsize {escape.latex(found.detail.strip('()'))}}}"
        return stacked([value, detail], "r") if found.detail else value

    def piece(part: PaperTable) -> str:
        head = ["solver", *(words(heading, HEADING_LETTERS, "r") for heading in part.headings)]
        body = [[words(name, NAME_LETTERS, "l"), *map(cell, cells)] for name, cells in part.rows.items()]
        head, *body = (" & ".join(line) + r" \\" for line in [head, *body])
        begin = r"\noindent\begin{tabular}{@{}l" + rf"@{{\hspace{{{GAP_POINTS}pt}}}}r" * len(part.headings) + "@{}}"
        return "\n".join([begin, r"\toprule", head, r"\midrule", *body, r"\bottomrule", r"\end{tabular}", ""])

    return f"% {table.caption}\n" + "\n\\medskip\n".join(map(piece, _pieces(table)))
