"""How a page becomes files."""

import base64
import gzip
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from .. import escape
from ..text.tables import format_table
from ..text.terms import Glossary
from .folder import write_files
from .parts import Cell, Page

PAGE = "index.html"
MEDIA_TYPES = {".png": "image/png", ".pdf": "application/pdf", ".csv": "text/csv", ".gz": "application/gzip"}
PACKED_FROM = 1_000_000
"""The page's own copy of a table is compressed if it has this many bytes."""


def slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")[:40]


def _printable(value: Any) -> Any:
    """Control characters are spelled out; line breaks stay, for commands and tracebacks."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return "\n".join(map(escape.terminal, value.split("\n")))
    return value


def _rows(columns: Mapping[str, Sequence[Cell]]) -> Iterable[tuple[Cell, ...]]:
    return zip(*columns.values(), strict=True)


def _sort_key(key: Sequence[float]) -> Markup:
    return Markup(" ".join(f"{part:.12g}" for part in key))


def _data_url(content: bytes, extension: str) -> Markup:
    return Markup(f"data:{MEDIA_TYPES[extension]};base64,{base64.b64encode(content).decode()}")


def _download(name: str, content: bytes) -> Markup:
    """A link that holds the file itself, so that it works in a page that is sent alone."""
    if name.endswith(".csv") and len(content) >= PACKED_FROM:
        name, content = f"{name}.gz", gzip.compress(content, compresslevel=1, mtime=0)
    link = Markup('<a class="file" download="{}" href="{}">{}</a>')
    return link.format(name, _data_url(content, Path(name).suffix), name.partition(".")[2])


def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        finalize=_printable,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "slug": slug,
        "rows": _rows,
        "sort_key": _sort_key,
        "data_url": _data_url,
        "download": _download,
    }
    return templates


def write_page(page: Page, out: Path) -> Path:
    """Write the page, its figures as PNG and PDF and its tables as CSV; return the page's path."""
    sections = [each for each in page.sections if any(each[1:])]
    opening = [picture for picture in (page.answer.picture, page.answer.example) if picture]
    pictures = [*opening, *(picture for section in sections for picture in section.pictures)]
    tables = [table for section in sections for table in section.tables]
    files = {f"figures/{each.name}.{extension}": data for each in pictures for extension, data in each.files.items()}
    files |= {f"tables/{table.name}.csv": format_table(table.frame, "csv").encode() for table in tables}
    numbers = {f"figure-{picture.name}": f"Figure {number}" for number, picture in enumerate(pictures, 1)}
    numbers |= {f"table-{table.name}": f"Table {number}" for number, table in enumerate(tables, 1)}
    text = (
        _templates()
        .get_template("page.html")
        .render(page=page, sections=sections, files=files, numbers=numbers, glossary=Glossary())
    )
    write_files(out, files | {PAGE: text.encode()})
    return out / PAGE
