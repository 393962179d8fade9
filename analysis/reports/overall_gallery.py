"""The section of a report that ranks across sizes, instances and problems."""

from collections.abc import Iterator

from .. import display
from ..data.study import Study
from ..figures.lines import add_legend
from ..figures.overall import overall_looks, plot_overall, plot_targets
from ..figures.style import new_figure
from ..statistics.focus import MOST_ROWS
from ..statistics.ladder import targets_reached
from ..statistics.overall import FEWEST_INSTANCES, rank_overall
from .document import Cell, Picture, Section, Table, estimate_cells, number_cell


def overall_section(study: Study) -> Section:
    ranking = rank_overall(study)
    if ranking.empty or ranking["instances"].iloc[0] < 2:
        return Section("Overall")
    instances, unit = ranking["instances"].iloc[0], display.unit_name(ranking["unit"].iloc[0])
    columns = {
        "solver": [Cell(label) for label in ranking["label"]],
        "mean rank": [number_cell(rank, f"{rank:.2f}") for rank in ranking["mean_rank"]],
        "wins": [number_cell(wins, f"{wins:,}") for wins in ranking["wins"]],
        "ERT over the leader's": estimate_cells(ranking, "ratio", display.ratio),
        "on instances": [number_cell(count, f"{count:,}") for count in ranking["ratio_instances"]],
        "verdict": [Cell(verdict) for verdict in ranking["verdict"]],
    }
    caption = (
        f"Each of {instances:,} instances ranks the solvers by ERT in {unit}, or by best cost where few runs solve. "
        "The ratio is a geometric mean over the instances that both solved. Many seeds on one instance say nothing of "
        f"others, so the evidence is the number of instances: p = {display.p_value(ranking['p_value'].iloc[0])} "
        "for all being equal."
    )
    drawn = instances >= FEWEST_INSTANCES or len(study.problem_labels) > 1
    table = Table("overall", "The overall ranking", caption, columns, ranking)
    return Section("Overall", [*_pictures(study)] if drawn else [], [table])


def _pictures(study: Study) -> Iterator[Picture]:
    figure = new_figure(1.3 + 0.3 * min(len(rank_overall(study)), MOST_ROWS))
    plot_overall(study, ax=figure.add_subplot())
    caption = (
        "Mean ranks over the instances; further left is better. Those that a black bar joins cannot be told apart."
    )
    yield Picture.of("overall", "Overall ranking", caption, figure)

    if not targets_reached(study).empty:
        figure = new_figure(2.8)
        plot_targets(study, ax=figure.add_subplot(), legend=False)
        add_legend(figure, list(overall_looks(study).items()), markers=False)
        caption = (
            "Each instance has a ladder of costs, down to its target or the least seen. A curve is the share of all "
            "those that a run has reached; higher and further left is better. A cross marks a solver's typical budget."
        )
        yield Picture.of("targets", "Costs reached, over all instances", caption, figure)
