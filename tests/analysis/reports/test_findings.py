"""What the terminal and the report say of real sweeps that are awkward to compare."""

import time

import pandas as pd

from queensweep import analysis, sweeps
from queensweep.analysis import display
from queensweep.analysis.reports.findings import findings


def run(tmp_path, solver, **sweep):
    return sweeps.run({"solver": solver, **sweep}, out=tmp_path, progress=False)


def said(runs):
    return " ".join([*analysis.notes(runs), *(point.text for point in findings(analysis.Study(runs)))])


def test_a_configuration_has_one_ert_whatever_its_rivals_budgets(tmp_path):
    runs = run(tmp_path, ["steady-ga", "annealing"], n=64, seeds=60)
    summary = analysis.summarize(runs).set_index("solver")
    for unit in ("evaluations", "seconds"):
        assert analysis.rank(runs, unit).set_index("solver")["ert"].to_dict() == summary[f"ert_{unit}"].to_dict()
    assert f"annealing wins by time: it needs {display.duration(summary['ert_seconds']['annealing'])}" in said(runs)
    assert "moves' changes in cost in annealing; whole candidates in steady-ga" in said(runs)


def test_evaluations_decide_between_solvers_that_count_the_same_thing(tmp_path):
    text = said(run(tmp_path, ["steady-ga", "random-search"], n=10, seeds=200, max_evaluations=5000))
    assert "steady-ga wins by evaluations" in text
    assert "Time decides" not in text


def test_with_few_seeds_the_usually_faster_is_named_but_no_winner(tmp_path):
    text = said(run(tmp_path, ["annealing", "first-choice"], n=12, seeds=100))
    assert " wins by evaluations" not in text
    text = said(run(tmp_path, {"name": "annealing", "cooling": [0.995, 0.9999]}, n=12, seeds=30))
    assert "annealing (cooling=0.995) is usually faster than annealing (cooling=0.9999)" in text
    assert "more seeds, or a smaller budget, would settle it" in text
    assert " wins" not in text


def test_plain_python_against_compiled_code_has_no_single_winner_unless_both_units_agree(tmp_path):
    def descent(search):
        while True:
            board = search.rng.permutation(search.n)
            cost = search.cost(board)
            for first, second in search.rng.integers(search.n, size=(300, 2)):
                trial = board.copy()
                trial[[first, second]] = trial[[second, first]]
                if (new_cost := search.cost(trial)) <= cost:
                    board, cost = trial, new_cost

    text = said(run(tmp_path, [descent, "random-search"], n=10, seeds=100, max_evaluations=1000))
    assert "there is no single winner" in text
    assert "descent wins by evaluations" in text
    assert "time partly ranks the languages" in text


def test_an_early_timeout_hides_no_other_solvers_successes(tmp_path):
    def hang(search):
        time.sleep(60)

    runs = run(tmp_path, [hang, "row-climb"], n=9, seeds=2, max_seconds=0.2)
    ranking = analysis.rank(runs, "seconds").set_index("solver")
    assert ranking.loc["row-climb", ["rank", "success_rate"]].tolist() == [1, 1]
    assert pd.isna(ranking.loc["hang", "rank"])
