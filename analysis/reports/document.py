"""The parts of a page, and how they become files."""

import base64
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import pandas as pd
from markupsafe import Markup
from matplotlib.figure import Figure

from .. import display, escape
from ..figures.style import figure_files
from ..text.tables import format_table
from .folder import write_files

PAGE = "index.html"
PIXELS_PER_INCH = 132


class Picture(NamedTuple):
    """A finished figure. `name` is the stem of its files."""

    name: str
    title: str
    caption: str
    files: Mapping[str, bytes]
    size: tuple[int, ...]  # on the page, in pixels

    @staticmethod
    def of(name: str, title: str, caption: str, figure: Figure) -> "Picture":
        size = tuple(round(side * PIXELS_PER_INCH) for side in figure.get_size_inches())
        return Picture(name, title, caption, figure_files(figure), size)


class Cell(NamedTuple):
    text: str
    key: float | None = None  # a number to sort by; cells with one align right
    detail: str = ""  # in small print under the text
    colour: str = ""  # of a dot before the text


def number_cell(value: float, text: str, detail: str = "") -> Cell:
    return Cell(text, float(value) if math.isfinite(value) else 1e308, detail)


def estimate_cells(table: pd.DataFrame, column: str, show: display.Format = display.number) -> list[Cell]:
    """Each estimate above its interval. A row with neither is blank."""
    cells = []
    for value, low, high in zip(table[column], table[f"{column}_low"], table[f"{column}_high"], strict=True):
        text = "" if math.isnan(value) and math.isnan(low) else display.point(value, low, show)
        cells.append(
            number_cell(value, text, display.span(low, high, show) if math.isfinite(value) and low < high else "")
        )
    return cells


class Table(NamedTuple):
    """`columns` go on the page; `frame`, which may hold more, goes into `tables/NAME.csv`."""

    name: str
    title: str
    caption: str
    columns: Mapping[str, Sequence[Cell]]
    frame: pd.DataFrame
    folded: bool = False


class Section(NamedTuple):
    title: str
    pictures: Sequence[Picture] = ()
    tables: Sequence[Table] = ()
    paragraphs: Sequence[str] = ()
    listings: Sequence[tuple[str, str]] = ()  # a heading, and preformatted text folded under it


class Point(NamedTuple):
    """A subject in bold, and beside it a paragraph for each line of the text."""

    subject: str
    text: str


@dataclass
class Page:
    """Every string is plain text: the template escapes it."""

    title: str
    subtitle: str = ""
    alerts: Sequence[str] = ()
    findings: Sequence[Point] = ()
    sections: Sequence[Section] = ()
    method: Sequence[Point] = ()
    commands: Sequence[str] = ()
    versions: Mapping[str, str] = field(default_factory=dict)


def slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")[:40]


def _printable(value: Any) -> Any:
    """Control characters are spelled out; line breaks stay, for commands and tracebacks."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return "\n".join(map(escape.terminal, value.split("\n")))
    return value


def _rows(columns: Mapping[str, Sequence[Cell]]) -> Iterable[tuple[Cell, ...]]:
    return zip(*columns.values(), strict=True)


def write_page(page: Page, out: Path) -> Path:
    """Write the page, its figures as PNG and PDF and its tables as CSV; return the page's path."""
    sections = [each for each in page.sections if each.pictures or each.tables or each.paragraphs or each.listings]
    files = {}
    for section in sections:
        for picture in section.pictures:
            files |= {f"figures/{picture.name}.{extension}": data for extension, data in picture.files.items()}
        files |= {f"tables/{table.name}.csv": format_table(table.frame, "csv").encode() for table in section.tables}

    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    templates = jinja2.Environment(
        loader=loader,
        autoescape=True,
        finalize=_printable,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"slug": slug, "rows": _rows, "base64": lambda data: Markup(base64.b64encode(data).decode())}
    files[PAGE] = templates.get_template("page.html").render(page=page, sections=sections).encode()
    write_files(out, files)
    return out / PAGE
