import numpy as np
import pytest
from analysis.simulated import geometric, runs_of, three_solvers, together
from scipy import stats

from queensweep import analysis
from queensweep.analysis.data.totals import Totals
from queensweep.analysis.statistics.compare import ratios, standings

LAWS = {
    "memoryless": (lambda rng, size: rng.geometric(0.01, size), np.inf),
    "mostly ties": (lambda rng, size: rng.geometric(0.6, size), np.inf),
    "mostly capped": (lambda rng, size: rng.geometric(0.01, size), 20),
    "heavy tail": (lambda rng, size: rng.lognormal(0, 1.5, size), np.inf),
    "rare long runs": (lambda rng, size: np.where(rng.random(size) < 0.02, 100, rng.exponential(1, size)), 200),
}


def sample(needed, cap=np.inf):
    return Totals.of(np.minimum(needed, cap), needed <= cap, cap)


def slack(trials):
    """Three standard errors of a measured rate of 5%."""
    return 3 * np.sqrt(0.05 * 0.95 / trials)


def false_alarms(draw, trials):
    return np.mean([(standings(Totals.stack(draw()))[1]["verdict"] == "behind").any() for _ in range(trials)])


@pytest.mark.parametrize("law", LAWS)
@pytest.mark.parametrize("rivals", [2, 10])
def test_equal_rivals_differ_one_time_in_twenty_at_most(law, rivals):
    rng, (draw, cap) = np.random.default_rng(0), LAWS[law]
    assert false_alarms(lambda: [sample(draw(rng, 100), cap) for _ in range(rivals)], 80) < 0.05 + slack(80)


def test_the_p_value_is_where_the_interval_reaches_one():
    rng = np.random.default_rng(1)
    slow, fast = Totals.stack([sample(rng.exponential(115, 200), 900)]), sample(rng.exponential(100, 200), 900)
    (p_value,) = ratios(slow, fast, 1)[1]
    assert 0.001 < p_value < 0.5
    assert ratios(slow, fast, 0.05 / p_value)[0].low[0] == pytest.approx(1, abs=1e-3)


def test_the_leader_of_fifty_equal_rivals_has_an_honest_interval():
    rng, covered = np.random.default_rng(2), []
    for _ in range(60):
        leader, columns = standings(Totals.stack([sample(rng.exponential(100, 100), 300) for _ in range(50)]))
        covered.append(columns["ert_low"][leader] <= 100 <= columns["ert_high"][leader])
    assert np.mean(covered) >= 0.93


def test_a_gap_in_time_of_under_fifteen_percent_is_no_verdict():
    runs = together(*(runs_of([cost, cost + 1] * 500, cap=200, k=cost) for cost in (100, 114, 118)))
    assert analysis.rank(runs, "seconds")["verdict"].iloc[2] == "no clear difference"  # they took 0.1 s in all
    runs["seconds"] *= 1000
    assert analysis.rank(runs)["verdict"].tolist() == ["leader", "behind", "behind"]
    assert analysis.rank(runs, "seconds")["verdict"].tolist() == ["leader", "no clear difference", "behind"]


def test_a_deterministic_solver_is_exact_and_meets_every_seed():
    exact = runs_of([50], solver="b", cap=1000, traits={"seeding": "deterministic"})
    row = analysis.rank(together(runs_of([10, 10, 10, 60] * 100, cap=1000), exact)).iloc[1]
    assert row[["ert_low", "ert", "ert_high", "verdict", "win_probability"]].tolist() == [50, 50, 50, "behind", 0.25]


def test_copies_of_one_run_count_once_and_in_no_ranking():
    runs = together(runs_of([7] * 100, solver="copies", traits={"seeding": "fixed"}), runs_of([50, 60]))
    assert analysis.summarize(runs)["runs"].tolist() == [2, 1]
    assert analysis.rank(runs)["solver"].tolist() == analysis.rank(runs, "seconds")["solver"].tolist() == ["a"]
    assert "random.seed(42)" in analysis.notes(runs)[0]


def test_one_paused_run_does_not_hide_a_large_difference():
    rng = np.random.default_rng(5)
    slow = geometric(rng, 2000, 200)
    slow[0] = 400_000
    runs = together(*(runs_of(geometric(rng, 100, 200), k=k) for k in range(8)), runs_of(slow, solver="slow"))
    assert analysis.rank(runs).iloc[-1][["solver", "verdict"]].tolist() == ["slow", "behind"]


def test_verdicts_agree_with_intervals():
    ranking = analysis.rank(three_solvers(seeds=12))
    assert set(ranking["verdict"]) == {"leader", "behind", "no clear difference"}
    assert ((ranking["ratio_low"] > 1) == (ranking["verdict"] == "behind")).all()


def test_identical_results_cannot_be_told_apart():
    row = analysis.rank(together(runs_of([5, 9, 70], k=1), runs_of([5, 9, 70], k=2))).iloc[1]
    assert (row["ratio"], row["p_value"], row["win_probability"]) == (1, pytest.approx(1), 0.5)


def test_each_is_ranked_at_its_own_budget_but_duels_are_at_equal_effort():
    runs = together(runs_of([10, 10, 500, 500], cap=100), runs_of([50, 50, 50, 900], solver="b"))
    ranking = analysis.rank(runs)
    assert ranking[["solver", "ert"]].to_numpy().tolist() == [["a", 110], ["b", 262.5]]
    assert ranking["ert"].tolist() == analysis.summarize(runs)["ert_evaluations"].tolist()
    assert ranking["win_probability"].iloc[1] == (1 + 0.5) / 4


def test_no_success_is_behind_by_at_least_something():
    row = analysis.rank(together(runs_of(np.arange(1, 51), cap=100), runs_of([999] * 50, solver="b", cap=100))).iloc[1]
    assert (row["verdict"], row["ratio"], row["ratio_high"]) == ("behind", np.inf, np.inf)
    assert 1 < row["ratio_low"] < 5000 / 25.5


def test_nothing_solved_has_no_leader():
    runs = together(runs_of([99] * 5, cap=10), runs_of([99] * 5, solver="b", cap=10))
    assert set(analysis.rank(runs)["verdict"]) == {"nothing solved"}
    assert analysis.rank(runs)["rank"].isna().all()


def test_single_runs_show_no_clear_difference():
    assert (
        analysis.rank(together(runs_of([1]), runs_of([10**6], solver="b")))["verdict"].iloc[1] == "no clear difference"
    )


def test_iterations_never_cross_solvers_nor_seconds_machines():
    runs = together(runs_of([1, 2]), runs_of([3, 4], solver="b", machine="other"))
    leaders = [
        (analysis.rank(runs, unit)["verdict"] == "leader").sum() for unit in ("evaluations", "iterations", "seconds")
    ]
    assert leaders == [1, 2, 2]


def test_a_smaller_cutoff_can_change_the_winner():
    rng = np.random.default_rng(6)
    erratic = np.where(rng.random(500) < 0.8, geometric(rng, 20, 500), 10**9)
    steady = runs_of(geometric(rng, 300, 500), solver="steady", cap=10_000)
    runs = together(runs_of(erratic, solver="erratic", cap=10_000), steady)
    (upset,) = analysis.cutoff_upsets(runs).to_dict("records")
    assert (upset["solver"], upset["overtakes"], upset["cutoff"]) == ("erratic", "steady", 500)
    assert analysis.cutoff_upsets(three_solvers()).empty


def test_best_settings_keep_those_that_cannot_be_told_apart():
    best = analysis.best_settings(three_solvers())
    assert set(best["label"]) == {"tuned (idle=0.1, size=4n)", "tuned (idle=0.2, size=4n)"}
    assert best.groupby("n").size().tolist() == [2] * 4


def test_pairwise_is_the_sign_test():
    runs = together(runs_of([1] * 9 + [5, 5, 9]), runs_of([5] * 12, solver="b"))
    table = analysis.pairwise(runs, analysis.summarize(runs)["config"].tolist()).set_index("solver")
    assert table["win_probability"].to_dict() == pytest.approx({"a": 10 / 12, "b": 2 / 12})
    assert table["p_value"].tolist() == pytest.approx([stats.binomtest(9, 10).pvalue] * 2)
