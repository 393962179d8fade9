"""The figures that rank across sizes, instances and problems."""

from collections.abc import Iterator

from ...data.study import Study
from ...figures.legends import figure_legend
from ...figures.overall import overall_looks, plot_overall, plot_targets, tied_groups
from ...figures.row_labels import rows_height
from ...figures.style import full_width, new_figure
from ...statistics.focus import MOST_ROWS
from ...statistics.ladder import targets_reached
from ...statistics.overall import FEWEST_INSTANCES, rank_overall
from ..parts import Picture


def _worth_drawing(study: Study) -> bool:
    """A few sizes of one problem are better seen one by one."""
    ranking = rank_overall(study)
    least = 2 if len(study.problem_labels) > 1 else FEWEST_INSTANCES
    return not ranking.empty and ranking["instances"].iloc[0] >= least


def overall(study: Study) -> Iterator[Picture]:
    if not _worth_drawing(study):
        return
    rows = rank_overall(study).head(MOST_ROWS)
    figure = new_figure(1.2 + rows_height(rows["label"].tolist(), full_width()))
    plot_overall(study, ax=figure.add_subplot())
    caption = f"Each solver's mean rank over {rows['instances'].iloc[0]:,} instances; further left is better."
    caption += " A lead is clear only if it is longer than the critical difference."
    if tied_groups(rows):
        caption += " Those that a black bar joins cannot be told apart."
    yield Picture.of("overall", "Overall ranking", caption, figure)


def targets(study: Study) -> Iterator[Picture]:
    if _worth_drawing(study) and not targets_reached(study).empty:
        figure = new_figure(2.8)
        plot_targets(study, ax=figure.add_subplot(), legend=False)
        figure_legend(figure, list(overall_looks(study).items()), markers=False)
        caption = (
            "Each instance has a ladder of costs, down to the least seen, or its target. A curve is the share of all "
            "those that a run has reached; higher and further left is better. A cross marks a solver's typical budget."
        )
        yield Picture.of("targets", "Costs reached, over all instances", caption, figure)
