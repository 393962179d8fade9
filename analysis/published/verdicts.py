"""The table of verdicts on published values."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd
from rich import box
from rich.console import Group
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from .. import display, escape
from .values import CONSISTENT, CONTEXT, DIFFERS, INCONCLUSIVE, REPRODUCED, Judgement, PublishedValue

STYLES = {REPRODUCED: "green", CONSISTENT: "cyan", DIFFERS: "red", INCONCLUSIVE: "yellow", CONTEXT: "dim"}


class JudgedValue(NamedTuple):
    claim: str
    citation: str
    caveat: str
    published: PublishedValue
    judgement: Judgement
    runs: pd.DataFrame
    """The runs of the configurations that the value is about."""


def verdicts(judged: Sequence[JudgedValue]) -> pd.DataFrame:
    """A row for each value. `published` is a number where the source gives one, and otherwise its text."""
    rows = [
        {
            "claim": claim,
            "figure": published.name,
            "published": published.text if math.isnan(published.number) else published.number,
            "measured": float(judgement.measured.value),
            "low": float(judgement.measured.low),
            "high": float(judgement.measured.high),
            "relative_difference": judgement.measured.value / published.number - 1 if published.number else math.nan,
            "verdict": judgement.verdict,
            "kind": published.kind,
            "quantity": published.quantity,
            "band_low": float(judgement.band.low),
            "band_high": float(judgement.band.high),
            "runs": len(runs),
            "note": judgement.reason,
        }
        for claim, _, _, published, judgement, runs in judged
    ]
    return pd.DataFrame(rows)


def tally(table: pd.DataFrame) -> str:
    counts = Counter(table["verdict"])
    return f"{display.count(len(table), 'figure')}: " + ", ".join(f"{counts[v]} {v}" for v in STYLES if counts[v])


def cells(row: Mapping[Any, Any]) -> dict[str, str]:
    """A row of `verdicts` as a reader sees it, by heading."""
    ours, band = _format_within(row, row["low"], row["high"]), _format_within(row, row["band_low"], row["band_high"])
    measured = "" if math.isnan(row["measured"]) else ours(row["measured"])
    difference = row["relative_difference"]
    texts = {
        "figure": row["figure"],
        "published": _as_published(row),
        "band": display.span(row["band_low"], row["band_high"], band),
        "measured": f"n^{measured}" if measured and row["kind"] == "growth" else measured,
        "95%": display.span(row["low"], row["high"], ours),
        "difference": "" if row["verdict"] == CONTEXT or math.isnan(difference) else f"{difference:+.1%}",
        "verdict": row["verdict"],
        "reason": row["note"],
    }
    return {heading: escape.terminal(text) for heading, text in texts.items()}


def _as_published(row: Mapping[Any, Any]) -> str:
    if isinstance(row["published"], str):
        return row["published"]
    if row["quantity"] == "solved":
        return f"{100 * row['published']:.12g}%"
    return f"{row['published']:,.12g}{' s' if row['quantity'] == 'seconds' else ''}"


def _format_within(row: Mapping[Any, Any], low: float, high: float) -> display.Format:
    """Shows a number of this row with the digits that an interval's width supports."""
    if row["quantity"] == "seconds" and row["kind"] not in ("range", "growth"):
        return display.duration
    scale, unit = (100, "%") if row["quantity"] == "solved" or row["kind"] == "range" else (1, "")
    width = float(f"{scale * (high - low):.3g}")
    decimals = max(0, 1 - math.floor(math.log10(width))) if 0 < width < math.inf else 1
    return lambda number: f"{scale * number:,.{decimals}f}{unit}" if math.isfinite(number) else "∞"


def verdict_table(table: pd.DataFrame) -> Group:
    """For a terminal: a table for each claim, with each verdict's reason in its row."""
    parts: list[Any] = []
    for claim, rows in table.groupby("claim", sort=False):
        grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True, header_style="dim")
        grid.add_column("figure", overflow="fold", max_width=32)
        grid.add_column("published\nband", justify="right", no_wrap=True)
        grid.add_column("measured\n95%", justify="right", no_wrap=True)
        grid.add_column("verdict", overflow="fold", max_width=72)
        for row in map(cells, rows.to_dict("records")):
            measured = f"{row['measured']} ({row['difference']})" if row["difference"] else row["measured"]
            grid.add_row(
                Text(row["figure"]),
                Text.assemble(row["published"], "\n", (row["band"], "dim")),
                Text.assemble(measured, "\n", (row["95%"], "dim")),
                Text.assemble((row["verdict"], STYLES[row["verdict"]]), "\n", (row["reason"], "dim")),
            )
        parts += [Text(escape.terminal(claim), "bold"), Padding(grid, (0, 0, 1, 2), expand=False)]
    return Group(*parts, Text(tally(table)))
