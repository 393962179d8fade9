"""The candidate that a report shows, and the size of its figures."""

import pytest
from PIL import Image

from queensweep import sweeps
from queensweep.solvers import Bits, Problem
from queensweep.sweeps.errors import BadInput
from queensweep.sweeps.reading import results
from queensweep.sweeps.reading.example import example_of


def example(folder, **sweep):
    runs = sweeps.run({"seeds": 10, **sweep}, out=folder, progress=False)
    return runs, *example_of(results.read([folder]))


def test_a_stored_solution_is_shown_in_a_report_of_the_width_asked_for(tmp_path):
    runs, drawing, note = example(tmp_path, solver="row-climb", n=8)
    assert (drawing.picture, drawing.cost, drawing.solved) == ("board", 0, True)
    assert drawing.candidate.tolist() == list(runs["solution"].iloc[0])
    assert note == "For queens at n = 8, by row-climb on seed 0."

    figures = sweeps.report(tmp_path, figure_width=3.3, font_size=7).parent / "figures"
    assert (figures / "solution.pdf").exists()
    with Image.open(figures / "run-lengths.png") as image:
        assert image.width == pytest.approx(3.3 * 200, abs=1)
    with pytest.raises(BadInput, match="figure width must be"):
        sweeps.report(tmp_path, figure_width=0)


def test_with_no_solution_there_is_no_picture(tmp_path):
    assert example(tmp_path, solver="row-climb", n=40, max_evaluations=50)[1] is None


def test_the_best_candidate_of_a_users_problem_is_drawn_from_its_row(tmp_path):
    def ones(n):
        return Problem(Bits(n), lambda bits: -float(bits.sum()), target=None)

    runs, drawing, _ = example(tmp_path, solver="random-search", problem=ones, n=12, max_evaluations=20)
    assert (drawing.picture, drawing.solved) == ("bits", False)
    assert drawing.cost == -drawing.candidate.sum() == runs["best_cost"].min()
