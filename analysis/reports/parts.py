"""The parts of a page. Every string in them is plain text, which the template escapes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from ..figures.style import figure_files, text_scale

PIXELS_PER_INCH = 124


class Picture(NamedTuple):
    """A finished figure. `name` is the stem of its files."""

    name: str
    title: str
    caption: str
    files: Mapping[str, bytes]
    size: tuple[int, ...]
    """On the page, in pixels."""
    narrow: bytes = b""
    """A PNG for phones. Without one, a figure that is too wide for them scrolls."""

    @staticmethod
    def of(name: str, title: str, caption: str, figure: Figure) -> "Picture":
        size = tuple(round(side / text_scale() * PIXELS_PER_INCH) for side in figure.get_size_inches())
        return Picture(name, title, caption, figure_files(figure), size)


class Cell(NamedTuple):
    text: str
    key: tuple[float, ...] = ()
    """The numbers to sort by, the first foremost. Without any, the text is sorted."""
    detail: str = ""
    """In small print under the text."""
    colour: str = ""
    """Of a dot before the text."""
    is_number: bool = False
    reminder: str = ""
    """What else names the row. It is shown where the table is so wide that those columns scroll out of view."""


def number_cell(value: float, text: str, detail: str = "", bound: float = 0.0) -> Cell:
    """Infinite values sort after all others, in order of their lower `bound`, and unknown ones after those."""
    if math.isfinite(value):
        key = (0, value)
    else:
        key = (2, 0) if math.isnan(value) else (math.copysign(1, value), bound if math.isfinite(bound) else 0)
    return Cell(text, key, detail, is_number=True)


class Table(NamedTuple):
    """`columns` go on the page, and the first names the rows. `frame`, which may hold more, is `tables/NAME.csv`."""

    name: str
    title: str
    caption: str
    columns: Mapping[str, Sequence[Cell]]
    frame: pd.DataFrame
    folded: bool = False


class Remark(NamedTuple):
    """A subject in bold, and beside it a paragraph for each line of the text."""

    subject: str
    text: str
    evidence: Sequence[str] = ()
    """Such as "figure-ert" and "table-growth". The point links to those that the page has."""


class Section(NamedTuple):
    title: str
    pictures: Sequence[Picture] = ()
    tables: Sequence[Table] = ()
    paragraphs: Sequence[str] = ()
    listings: Sequence[tuple[str, str]] = ()
    """Each a heading, and preformatted text folded under it."""
    points: Sequence[Remark] = ()


class Answer(NamedTuple):
    """What a page opens with."""

    text: str = ""
    cautions: Sequence[str] = ()
    picture: Picture | None = None
    """The one figure that shows it."""
    example: Picture | None = None
    """Of a solution."""


@dataclass
class Page:
    title: str
    subtitle: str = ""
    alerts: Sequence[str] = ()
    answer: Answer = field(default_factory=Answer)
    findings: Sequence[Remark] = ()
    sections: Sequence[Section] = ()
    method: Sequence[Remark] = ()
    commands: Sequence[str] = ()
    versions: Mapping[str, str] = field(default_factory=dict)
