"""Any plain frame as CSV, JSON, Markdown or LaTeX."""

import csv
import io
import json
import math
from collections.abc import Callable, Collection
from typing import Any

import numpy as np
import pandas as pd

from .. import escape

FORMATS = ("csv", "json", "markdown", "latex")


def format_table(frame: pd.DataFrame, format: str, *, right: Collection[str] = ()) -> str:
    """The frame without its index, ending in a newline. Numeric columns, and those in `right`, align right."""
    if format not in FORMATS:
        raise ValueError(f"there is no format {format!r}; choose from {', '.join(FORMATS)}")
    names = [str(name) for name in frame.columns]
    rows = list(zip(*([_plain(value) for value in column.tolist()] for _, column in frame.items()), strict=True))
    if format == "json":
        return _json(names, rows)
    if format == "csv":
        return _csv(names, rows)
    rightward = [name in right or dtype.kind in "iuf" for name, dtype in zip(names, frame.dtypes, strict=True)]
    return (_markdown if format == "markdown" else _latex)(names, rows, rightward)


def _plain(value: Any) -> Any:
    """A Python value, with None for whatever is missing."""
    if isinstance(value, float):
        return None if math.isnan(value) else float(value)
    if isinstance(value, np.generic | np.ndarray):
        return _plain(value.tolist())
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if value is pd.NA or value is pd.NaT else value


def _json(names: list[str], rows: list[tuple[Any, ...]]) -> str:
    def finite(value: Any) -> Any:
        if isinstance(value, list):
            return [finite(item) for item in value]
        return None if isinstance(value, float) and math.isinf(value) else value

    objects = [
        json.dumps(dict(zip(names, map(finite, row), strict=True)), allow_nan=False, default=str) for row in rows
    ]
    return "[\n" + ",\n".join(objects) + "\n]\n" if objects else "[]\n"


def _csv(names: list[str], rows: list[tuple[Any, ...]]) -> str:
    def cell(value: Any) -> Any:
        return value if value is None or isinstance(value, int | float) else escape.csv(value)

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(cell, row) for row in [names, *rows])
    return text.getvalue()


def _aligned(rows: list[Any], rightward: list[bool], protect: Callable[[object], str]) -> list[list[str]]:
    def cell(value: Any) -> str:
        if isinstance(value, float):
            value = f"{value:.0f}" if 1e6 <= abs(value) < 1e15 else f"{value:.6g}".replace("inf", "∞")
        return "" if value is None else protect(value)

    cells = [[cell(value) for value in row] for row in rows]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    pads = [str.rjust if right else str.ljust for right in rightward]
    return [[pad(text, width) for text, pad, width in zip(row, pads, widths, strict=True)] for row in cells]


def _markdown(names: list[str], rows: list[tuple[Any, ...]], rightward: list[bool]) -> str:
    head, *body = _aligned([names, *rows], rightward, escape.markdown)
    rule = ["-" * (len(name) - 1) + (":" if right else "-") for name, right in zip(head, rightward, strict=True)]
    return "".join(f"| {' | '.join(row)} |\n" for row in [head, rule, *body])


def _latex(names: list[str], rows: list[tuple[Any, ...]], rightward: list[bool]) -> str:
    head, *body = (" & ".join(row) + r" \\" for row in _aligned([names, *rows], rightward, escape.latex))
    begin = r"\begin{tabular}{" + "".join("r" if right else "l" for right in rightward) + "}"
    return "\n".join([begin, r"\toprule", head, r"\midrule", *body, r"\bottomrule", r"\end{tabular}", ""])
