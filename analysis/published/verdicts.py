"""The table of verdicts on published figures."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd
from rich.console import Group
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from .. import display, escape
from .rules import CONTEXT, DIFFERS, INCONCLUSIVE, REPRODUCED, Judgement, Published, relative_difference

STYLES = {REPRODUCED: "green", DIFFERS: "red", INCONCLUSIVE: "yellow", CONTEXT: "dim"}
HEADINGS = ("figure", "published", "measured", "95%", "difference", "verdict")


class Finding(NamedTuple):
    claim: str
    citation: str
    figure: Published
    judgement: Judgement
    runs: pd.DataFrame
    """Those that the figure is about."""


def verdicts(findings: Sequence[Finding]) -> pd.DataFrame:
    """`published` is a number where the source gives one, and otherwise its text."""
    rows = [
        {
            "claim": claim,
            "figure": figure.name,
            "published": figure.text if figure.value is None else float(figure.value),
            **dict(zip(("measured", "low", "high"), map(float, judgement.measured), strict=True)),
            "relative_difference": relative_difference(judgement, figure),
            "verdict": judgement.verdict,
            "kind": figure.kind,
            "quantity": figure.quantity,
            **dict(zip(("band_low", "band_high"), judgement.band, strict=True)),
            "runs": len(runs),
            "note": judgement.note,
        }
        for claim, _, figure, judgement, runs in findings
    ]
    return pd.DataFrame(rows)


def tally(table: pd.DataFrame) -> str:
    counts = Counter(table["verdict"])
    return f"{display.count(len(table), 'figure')}: " + ", ".join(f"{counts[v]} {v}" for v in STYLES if counts[v])


def cells(row: Mapping[Any, Any]) -> dict[str, str]:
    """A row of `verdicts` as a reader sees it, with as many digits as its interval supports."""
    value, low, high, published = row["measured"], row["low"], row["high"], row["published"]
    is_share = row["quantity"] == "solved" or row["kind"] == "range"
    scale, unit = (100, "%") if is_share else (1, "")
    width = scale * (high - low)
    decimals = max(0, 1 - math.floor(math.log10(width))) if 0 < width < math.inf else 1

    def show(number: float) -> str:
        if row["quantity"] == "seconds" and row["kind"] not in ("range", "growth"):
            return display.duration(number)
        return f"{scale * number:,.{decimals}f}{unit}" if math.isfinite(number) else "∞"

    if not isinstance(published, str):
        published = f"{scale * published:,.12g}{' s' if row['quantity'] == 'seconds' else unit}"
    difference = row["relative_difference"]
    judged = row["verdict"] != CONTEXT and not math.isnan(difference)
    shown = "" if math.isnan(value) else f"n^{show(value)}" if row["kind"] == "growth" else show(value)
    texts = (
        row["figure"],
        published,
        shown,
        display.span(low, high, show),
        f"{difference:+.1%}" * judged,
        row["verdict"],
    )
    return dict(zip(HEADINGS, map(escape.terminal, texts), strict=True))


def verdict_table(table: pd.DataFrame) -> Group:
    """For a terminal: a table for each claim, with its notes below it."""
    parts: list[Any] = []
    for claim, rows in table.groupby("claim", sort=False):
        grid = Table(box=None, pad_edge=False, header_style="dim")
        for heading in HEADINGS:
            grid.add_column(heading, justify="left" if heading in ("figure", "verdict") else "right", overflow="fold")
        notes = []
        for row in rows.to_dict("records"):
            *texts, verdict = cells(row).values()
            grid.add_row(*map(Text, texts), Text(verdict, STYLES[verdict]))
            notes += [Text(escape.terminal(f"- {row['figure']}: {row['note']}"), "dim")] if row["note"] else []
        parts += [Text(escape.terminal(claim), "bold"), Padding(Group(grid, *notes), (0, 0, 1, 2), expand=False)]
    return Group(*parts, Text(tally(table)))
