"""What the terminal and the report say of sweeps that are awkward to compare."""

import time

import numpy as np
import pandas as pd
import pytest
from analysis.simulated import geometric, runs_of, together, unsolved

from queensweep import analysis, sweeps
from queensweep.analysis import display
from queensweep.analysis.reports.findings.topics import findings
from queensweep.analysis.text.verdict import verdict_lines
from queensweep.solvers import Bits, Problem


def run(tmp_path, solver, **sweep):
    return sweeps.run({"solver": solver, **sweep}, out=tmp_path, progress=False)


def said(runs):
    study = analysis.Study(runs)
    return " ".join([*analysis.notes(study), *verdict_lines(study), *(point.text for point in findings(study))])


def test_a_configuration_has_one_ert_whatever_its_rivals_budgets(tmp_path):
    runs = run(tmp_path, ["steady-ga", "annealing"], n=64, seeds=60)
    summary = analysis.summarize(runs).set_index("solver")
    for unit in ("evaluations", "seconds"):
        assert analysis.rank(runs, unit).set_index("solver")["ert"].to_dict() == summary[f"ert_{unit}"].to_dict()
    assert f"annealing wins by time: it needs {display.duration(summary['ert_seconds']['annealing'])}" in said(runs)
    assert "steady-ga searches only permutations" in said(runs)
    assert "moves' changes in cost in annealing; whole candidates in steady-ga" in said(runs)


def test_evaluations_decide_between_solvers_that_count_the_same_thing(tmp_path):
    text = said(run(tmp_path, ["steady-ga", "random-search"], n=10, seeds=200, max_evaluations=5000))
    assert "steady-ga wins by evaluations" in text
    assert "Time decides" not in text
    assert "different spaces" not in text


def test_with_few_seeds_the_usually_faster_is_named_but_no_winner(tmp_path):
    text = said(run(tmp_path, ["annealing", "first-choice"], n=12, seeds=100))
    assert " wins by evaluations" not in text
    text = said(run(tmp_path, {"name": "annealing", "cooling": [0.995, 0.9999]}, n=12, seeds=30))
    assert "annealing (cooling=0.995) is usually faster than annealing (cooling=0.9999)" in text
    assert "more seeds, or a smaller budget, would settle it" in text
    assert " wins" not in text


def test_where_neither_is_usually_faster_the_medians_are_given(tmp_path):
    runs = run(tmp_path, {"name": "annealing", "cooling": [0.995, 0.9951]}, n=12, seeds=30)
    text = said(runs)
    assert "usually faster" not in text
    for median in analysis.summarize(runs)["median_evaluations"]:
        assert display.effort(median, "evaluations") in text.partition("The median run of")[2]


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


def test_the_terminal_explains_its_terms_once():
    rng = np.random.default_rng(0)
    runs = together(runs_of(geometric(rng, 10, 300), cap=999), runs_of(geometric(rng, 100, 300), solver="b", cap=999))
    lines = verdict_lines(analysis.Study(runs))
    assert lines[0].startswith("At n = 8, a wins by evaluations: it needs ")
    assert not any(jargon in lines[0] for jargon in ("ERT", "("))
    assert [" ".join(lines).count(words) for words in ("An evaluation is", "expected running time", "Brackets")] == [
        1
    ] * 3


def test_a_finding_says_when_it_rests_on_a_handful():
    runs = together(runs_of([5, 6] * 50, cap=100), runs_of([50] * 3 + [999] * 97, solver="b", cap=100))
    assert "That rests on just 3 solved runs of b." in said(runs)


def test_a_best_setting_with_a_value_that_is_worst_on_average_is_explained():
    means = {(2, 1): 100, (2, 2): 100, (10, 1): 20, (10, 2): 900}
    frames = [runs_of([mean, mean + 1] * 200, cap=1000, tournament=t, rate=r) for (t, r), mean in means.items()]
    assert "It has tournament=10, which is worse on average" in said(together(*frames))


def test_a_parameter_that_does_nothing_makes_no_finding():
    runs = together(*(runs_of(np.arange(1, 200), cap=1000, idle=idle) for idle in (1, 2)))
    assert "Parameters" not in [point.subject for point in findings(analysis.Study(runs))]


@pytest.mark.parametrize(("rival", "words"), [({"k": 2}, "the best setting"), ({"solver": "b"}, "the winner")])
def test_only_another_solver_changes_the_winner(rival, words):
    runs = together(runs_of([100] * 2000, cap=1000, k=1), runs_of([1, 900] * 1000, cap=1000, **rival))
    assert f"A smaller budget changes {words}" in said(runs)


def test_negative_costs_are_ranked_with_their_difference():
    runs = together(unsolved([-30.0, -32.0] * 20), unsolved([-20.0, -21.0] * 20, solver="b"))
    assert "a wins by best cost: within 1k evaluations it gets down to -31 on average, and b only to -20.5" in said(
        runs
    )


def test_a_tie_over_instances_names_no_leader_but_says_who_wins_each():
    rng, means = np.random.default_rng(0), {"costas": {"a": 100, "b": 1000}, "queens": {"a": 1000, "b": 100}}
    parts = [
        runs_of(geometric(rng, mean, 2000), solver=name, cap=10_000, problem=(problem, {}))
        for problem in means
        for name, mean in means[problem].items()
    ]
    text = " ".join(verdict_lines(analysis.Study(together(*parts))))
    assert "a and b tie, with a mean rank of 1.50." in text
    assert "a wins on costas at n = 8; b wins on queens at n = 8." in text


def test_a_lucky_setting_with_few_runs_does_not_undo_its_solvers_win():
    rng, traits = np.random.default_rng(0), {"most_evaluations": 10_000, "counts": "changes"}
    runs = together(
        runs_of(geometric(rng, 50, 5), cap=10_000, traits=traits, rate=1),
        runs_of(geometric(rng, 100, 5000), cap=10_000, traits=traits, rate=2),
        runs_of(geometric(rng, 200, 5000), cap=10_000, traits=traits, solver="b"),
    )
    assert analysis.rank(runs)["verdict"].tolist() == ["leader", "no clear difference", "no clear difference"]
    assert "a (rate=2) wins by evaluations" in said(runs)


def test_a_maximised_problem_that_kept_the_default_target_is_pointed_out(tmp_path):
    def most_ones(n):
        return Problem(Bits(n), lambda bits: -bits.sum())

    text = said(run(tmp_path, "one-plus-one", problem=most_ones, n=30, seeds=5))
    assert "passed the target before its first iteration" in text
    assert "search.step" not in text
