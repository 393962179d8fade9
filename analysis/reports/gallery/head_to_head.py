"""The figures that compare configurations at one size."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...data.study import Study
from ...figures.comparison import plot_pairwise, plot_ranking
from ...figures.row_labels import row_labels, wrapped
from ...figures.style import LETTER, breadth, full_width, new_figure
from ...statistics.compare import LEADER, UNCLEAR
from ...statistics.contest import deciding_units
from ...statistics.focus import contenders, focus_size, ranking_at
from ...statistics.quality import COST
from ...text import phrases
from ..parts import Picture
from .layout import columns_for, height_of_rows, which_rows

RANKING_PANEL = 3.0
"""The width, in inches, that a ranking needs for each unit."""
CELL_WIDTH, CELL_HEIGHT = 0.5, 0.3


def _contest(study: Study) -> pd.DataFrame:
    """The ranking that decides; empty if it has no leader, or no rival."""
    n = focus_size(study)
    whole = ranking_at(study, n, deciding_units(study, n)[0])
    return whole if len(whole) > 1 and whole["verdict"].iloc[0] == LEADER else whole.head(0)


def ranking(study: Study) -> Iterator[Picture]:
    if (whole := _contest(study)).empty:
        return
    n, configs = focus_size(study), contenders(study, whole)["config"].tolist()
    drawn = {
        unit: ranking_at(study, n, unit).query("config in @configs", local_dict={"configs": configs})
        for unit in deciding_units(study, n)
    }
    drawn = {unit: rows for unit, rows in drawn.items() if len(rows) == len(configs)}
    columns = columns_for(len(drawn), RANKING_PANEL)
    figure = new_figure((0.7 + height_of_rows(study, configs)) * len(drawn) / columns)
    panels = figure.subplots(len(drawn) // columns, columns, sharey=True, squeeze=False).ravel()
    for ax, unit in zip(panels, drawn, strict=True):
        plot_ranking(study, n=n, unit=unit, configs=configs, ax=ax)

    rows = pd.concat(drawn.values())
    if COST in drawn:
        caption = f"How low each gets {phrases.within(whole['evaluations'].iloc[0])}, and the time that this takes."
    else:
        caption = "What each needs for a solution, as a multiple of the leader's, if it starts afresh after a failure."
    caption += " Further left is better. The diamond is the leader, and bars are 95% intervals."
    solved = np.isfinite(rows["mean_cost" if COST in drawn else "ratio"])
    if np.any((rows["verdict"] == UNCLEAR) & solved):
        caption += " An open circle cannot be told from the leader."
    if not np.all(solved):
        caption += " A triangle at the right solved no run."
    yield Picture.of("ranking", f"Ranking at n = {n:,}", caption + which_rows(len(configs), len(whole)), figure)


def pairwise(study: Study) -> Iterator[Picture]:
    whole = _contest(study)
    if len(whole) < 3 or (unit := whole["unit"].iloc[0]) == COST:
        return
    n, configs = focus_size(study), contenders(study, whole)["config"].tolist()
    widest = max(map(breadth, wrapped(row_labels(study, configs), full_width())))
    width = min(full_width(), max(0.6 + LETTER * widest + CELL_WIDTH * len(configs), widest * LETTER / 0.39))
    figure = new_figure(0.7 + max(height_of_rows(study, configs), CELL_HEIGHT * len(configs)), width)
    ax = plot_pairwise(study, n=n, unit=unit, configs=configs, ax=figure.add_subplot())
    less = "less time" if unit == "seconds" else "fewer evaluations"
    caption = f"The chance, in percent, that the row needs {less} than the column on the same seed; ties count half."
    if any(text.get_fontweight() == "bold" for text in ax.texts):
        caption += " Bold numbers differ clearly from 50."
    if any(text.get_text() == "–" for text in ax.texts):
        caption += " A dash means that on most seeds neither solves."
    caption += " The leader can lose here: a rival may be quicker on most seeds, and far slower on the rest."
    yield Picture.of("pairwise", f"Head to head at n = {n:,}", caption + which_rows(len(configs), len(whole)), figure)
