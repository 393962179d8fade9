"""The report of a reproduction: the verdicts, and each published value drawn on what was measured."""

import math
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path

import pandas as pd

from .. import display
from ..figures.style import MUTED, fit, new_figure, theme
from ..reports import document
from ..reports.parts import Cell, Page, Picture, Remark, Section, Table, number_cell
from .panels import draw
from .values import CONSISTENT, CONTEXT, DIFFERS, INCONCLUSIVE, REPRODUCED
from .verdicts import JudgedValue, cells, tally, verdicts

COLOURS = {REPRODUCED: "#009e73", CONSISTENT: "#0072b2", DIFFERS: "#d55e00", INCONCLUSIVE: "#e69f00", CONTEXT: MUTED}
CAPTION = (
    "Under a published value is its band: what it stands for, given its rounding and its error. Under ours is its 95% "
    "interval. For a single run both are the central 95% of our runs; for a range, both are shares of our runs. The "
    "difference is measured less published, over published."
)
METHOD = [
    Remark("Reproduced", "Our runs bear the value out, within 25% or less."),
    Remark("Consistent", "Our runs agree with it, but only within a band that is wider than that."),
    Remark("Differs", "An honest run of the same experiment would get such a value less than 5% of the time."),
    Remark("Inconclusive", "The source says too little of its sample, or our own runs are too few."),
    Remark(
        "Estimate",
        "Its band is its value, widened by half its last digit, by any tolerance, and by its 95% sampling error if the "
        "source gives one or a sample size. Our 95% interval must lie inside. With no sample size, it differs only if "
        "no sample of ten runs or more could have given it.",
    ),
    Remark("Single run", "At least 2.5% of our runs must lie on each side of it."),
    Remark(
        "Range",
        "95% of each configuration's runs must end solved within it, and 0.1% reach each end. It differs only if the "
        "source's sample, or one of ten runs, could not have had that range.",
    ),
    Remark("Growth", "Our expected running times must support that law, and not the other."),
    Remark("Timing", "From other hardware, so shown for context and not judged."),
]


def _claim_section(number: int, judged: list[JudgedValue]) -> Section:
    claim, columns = judged[0].claim, min(2, len(judged))
    rows = math.ceil(len(judged) / columns)
    figure, sentences = new_figure(2.2 * rows, 3.6 * columns), []
    for place, value in enumerate(judged, 1):
        ax, verdict = figure.add_subplot(rows, columns, place), value.judgement.verdict
        sentences += draw(value, ax)
        ax.set_title(fit(f"{value.published.name}: {verdict}", 48, 2), color=COLOURS[verdict])
    caption = " ".join(dict.fromkeys(sentences))
    picture = Picture.of(f"{number}-{document.slug(claim)}", "Published and measured", caption, figure)
    paragraphs = [text for text in (f"{judged[0].citation}.", judged[0].caveat) if text]
    return Section(claim, [picture], paragraphs=paragraphs)


def _verdicts_table(judged: Sequence[JudgedValue], table: pd.DataFrame) -> Table:
    rows = []
    for value, row in zip(judged, table.to_dict("records"), strict=True):
        shown, numbers = cells(row), value.published.numbers
        difference = row["relative_difference"] if shown["difference"] else math.nan
        rows.append(
            {
                "claim": Cell(value.claim),
                "figure": Cell(shown["figure"]),
                "published": number_cell(float(numbers[0]) if numbers else math.nan, shown["published"], shown["band"]),
                "measured": number_cell(row["measured"], shown["measured"], shown["95%"]),
                "difference": number_cell(difference, shown["difference"]),
                "verdict": Cell(shown["verdict"], detail=shown["reason"], colour=COLOURS[row["verdict"]]),
            }
        )
    columns = {heading: [row[heading] for row in rows] for heading in rows[0]}
    return Table("verdicts", "Every figure", CAPTION, columns, table)


def write_page(judged: Sequence[JudgedValue], out: Path, command: str, versions: Mapping[str, str]) -> Path:
    table = verdicts(judged)
    sections = [Section("Verdicts", tables=[_verdicts_table(judged, table)])]
    with theme():
        claims = groupby(judged, key=lambda value: value.claim)
        sections += [_claim_section(number, list(group)) for number, (_, group) in enumerate(claims, 1)]
    subtitle = f"{tally(table)}; from {display.count(len(set(table['claim'])), 'claim')}."
    page = Page(
        "Published figures, rerun", subtitle, sections=sections, method=METHOD, commands=[command], versions=versions
    )
    return document.write_page(page, out)
