"""What a report opens with: the answer, the figure that shows it, and a picture of a solution."""

from collections.abc import Callable, Iterator

from .. import display
from ..data.study import Study
from ..figures.candidates import BITS_IN_A_ROW, plot_candidate
from ..figures.style import full_width, new_figure, theme
from ..text import verdict
from ..text.candidates import Drawing
from .findings import successes
from .gallery import across_instances, across_sizes, head_to_head, over_effort
from .parts import Answer, Picture

Painter = Callable[[Study], Iterator[Picture]]

PHONE_WIDTH = 3.4
EXAMPLE_SIDE = 2.1
"""Both in inches."""


def answer_of(study: Study, drawing: Drawing | None, note: str) -> tuple[Answer, Painter | None]:
    """The answer, and what drew its figure, so that no section draws that again."""
    one_problem = len(study.problem_labels) == 1
    headline = verdict.answer(study).headline
    cautions = verdict.different_spaces(study) if headline and one_problem else []
    if not headline:
        headline = successes.without_contest(study)
    answer = Answer(" ".join(headline), cautions, example=drawing and _example(drawing, note))
    choices = [
        head_to_head.ranking,
        across_sizes.ert,
        across_sizes.cost,
        over_effort.run_lengths,
        over_effort.convergence,
    ]
    for painter in choices if one_problem else [across_instances.overall]:
        for picture in painter(study):
            with theme(PHONE_WIDTH):
                narrow = next(painter(study)).files["png"]
            return answer._replace(picture=picture._replace(narrow=narrow)), painter
    return answer, None


def _example(drawing: Drawing, note: str) -> Picture:
    side = min(EXAMPLE_SIDE, full_width())
    one_row = drawing.picture == "bits" and len(drawing.candidate) <= BITS_IN_A_ROW
    figure = new_figure(side / 4 if one_row else side, side)
    ax = plot_candidate(drawing, figure.add_subplot())
    if drawing.picture != "values":
        ax.set(xlabel="", ylabel="", xticks=[], yticks=[])
    meaning = "" if drawing.cost_name == "cost" else f" ({drawing.cost_name})"
    caption = f"{note} Its cost{meaning} is {display.cost(drawing.cost)}.".strip()
    if drawing.picture == "bits":
        caption += " A one is dark."
    return Picture.of("solution", "A solution" if drawing.solved else "The best candidate", caption, figure)
