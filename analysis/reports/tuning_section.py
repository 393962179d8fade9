"""A tuning's section: what each solver gained, who wins when all are tuned, and what the search saw of parameters."""

from collections.abc import Iterator

import numpy as np

from .. import display
from ..data.study import Study
from ..figures.gains import gain_labels, plot_gains, shown_gains
from ..figures.row_labels import rows_height
from ..figures.style import full_width, new_figure
from ..statistics.focus import focus_problem
from ..statistics.gains import tuning_gains, without_defaults
from ..statistics.quality import COST
from ..text.tuning import tuning_findings
from ..text.verdict import answer
from .gallery import swept
from .listings import cells
from .parts import Picture, Remark, Section, Table

SEARCH_CAPTION = (
    "From the search's own runs. The result as one parameter crosses its range, with the others held at the values "
    "that led the search; lower is better, and flat means no effect. Shown with 95% intervals. Any triangle at the top "
    "marks a value with which no run was solved. Numbers are grouped with their neighbours and drawn at each group's "
    "middle, so the winner's may lie beyond the last point."
)
HEATMAP_CAPTION = " These are the search's own runs, which gather where it did best."


def tuning_points(study: Study) -> list[Remark]:
    """The findings of a tuning; none if the study holds no finished one."""
    evidence = ["figure-gains", "table-gains", "figure-search-parameters"]
    points = [Remark(f"Tuning {name}", " ".join(texts), evidence) for name, texts in tuning_findings(study)]
    if points and (winners := without_defaults(study)).active and (headline := answer(winners).headline):
        points.append(Remark("When all are tuned", " ".join(headline), ["table-summary"]))
    return points


def tuning_section(study: Study) -> Section:
    return Section("Tuning", [*_gains_picture(study), *_search_pictures(study)], [*_gains_table(study)])


def _gains_picture(study: Study) -> Iterator[Picture]:
    if (rows := shown_gains(study)).empty:
        return
    figure = new_figure(0.8 + 1.4 * rows_height(gain_labels(rows), full_width()))
    plot_gains(study, ax=figure.add_subplot())
    caption = "Each solver's default (open) and its winner (full) on fresh seeds, with 95% intervals; left is better."
    if np.isinf(rows[["default", "tuned"]].to_numpy(float)).any():
        caption += " A triangle at the right marks one that solved nothing."
    if len(rows) < len(tuning_gains(study)):
        caption += " The table has the other instances."
    yield Picture.of("gains", "What tuning gained", caption, figure)


def _search_pictures(study: Study) -> Iterator[Picture]:
    if not (search := study.search):
        return
    shown = focus_problem(search, search.problems[0])
    for picture in swept.curves(shown):
        yield picture._replace(name=f"search-{picture.name}", caption=SEARCH_CAPTION)
    for picture in swept.pairs(shown):
        yield picture._replace(name=f"search-{picture.name}", caption=picture.caption + HEATMAP_CAPTION)


def _gains_table(study: Study) -> Iterator[Table]:
    gains = tuning_gains(study)
    for place, (unit, whole) in enumerate(gains.groupby("unit", sort=False)):
        rows, show = whole.head(cells.MOST_ROWS), display.format_of(str(unit))
        columns = {
            "solver": cells.texts(rows["name"]),
            "problem": cells.texts(rows["problem_label"]),
            "n": cells.numbers(rows["n"]),
            "default": cells.estimates(rows, "default", show),
            "tuned": cells.estimates(rows, "tuned", show),
            "gain": cells.estimates(rows, "gain", show if unit == COST else display.ratio),
            "verdict": cells.texts(rows["verdict"]),
        }
        if unit == COST:
            caption = "Mean best costs on fresh seeds. The gain is the default's less the winner's."
        else:
            caption = "ERT in evaluations on fresh seeds. The gain is the default's over the winner's."
        name = f"gains-{unit}" if place else "gains"
        yield Table(
            name, f"Winners against defaults, by {unit}", caption + cells.how_many_shown(rows, whole), columns, whole
        )
