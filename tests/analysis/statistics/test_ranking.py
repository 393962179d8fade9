import numpy as np
import pytest
from analysis.simulated import geometric, runs_of, three_solvers, together
from scipy import stats

from queensweep import analysis
from queensweep.analysis.data.samples import Sample
from queensweep.analysis.statistics.compare import ratios, standings

LAWS = {
    "memoryless": (lambda rng, size: rng.geometric(0.01, size), np.inf),
    "mostly ties": (lambda rng, size: rng.geometric(0.6, size), np.inf),
    "mostly capped": (lambda rng, size: rng.geometric(0.01, size), 20),
    "heavy tail": (lambda rng, size: rng.lognormal(0, 1.5, size), np.inf),
    "rare long runs": (lambda rng, size: np.where(rng.random(size) < 0.02, 100, rng.exponential(1, size)), np.inf),
}


def sample(needed, cap=np.inf, first_seed=0):
    return Sample(first_seed + np.arange(len(needed)), np.minimum(needed, cap) * 1.0, needed <= cap)


def slack(trials):
    """Three standard errors of a measured rate of 5%."""
    return 3 * np.sqrt(0.05 * 0.95 / trials)


def false_alarms(draw, trials):
    return np.mean([(standings(draw())[1]["verdict"] == "behind").any() for _ in range(trials)])


@pytest.mark.parametrize("law", LAWS)
def test_two_samples_of_one_configuration_differ_one_time_in_twenty(law):
    rng, (draw, cap) = np.random.default_rng(0), LAWS[law]
    rate = false_alarms(lambda: [sample(draw(rng, 100), cap) for _ in range(2)], 800)
    assert rate == pytest.approx(0.05, abs=slack(800))


@pytest.mark.parametrize("law", LAWS)
def test_picking_the_leader_of_ten_adds_no_false_alarms(law):
    rng, (draw, cap) = np.random.default_rng(1), LAWS[law]
    assert false_alarms(lambda: [sample(draw(rng, 100), cap) for _ in range(10)], 300) < 0.05 + slack(300)


def test_partly_shared_seeds_add_no_false_alarms():
    rng = np.random.default_rng(2)

    def draw():
        luck = rng.exponential(1, 150)
        return [
            sample(luck[:100] + rng.exponential(1, 100)),
            sample(luck[30:] + rng.exponential(1, 120), first_seed=30),
        ]

    assert false_alarms(draw, 500) < 0.05 + slack(500)


def test_the_ratio_covers_the_truth_with_correlated_seeds():
    rng, covered = np.random.default_rng(3), []
    for _ in range(800):
        luck = rng.exponential(1, 100)
        ratio, _ = ratios([sample(3 * (luck + rng.exponential(1, 100)))], sample(luck + rng.exponential(1, 100)), 1)
        covered.append(ratio.low[0] <= 3 <= ratio.high[0])
    assert np.mean(covered) == pytest.approx(0.95, abs=slack(800))


def test_pairing_finds_a_difference_that_unshared_seeds_hide():
    needed = geometric(np.random.default_rng(4), 1000, 50)
    verdicts = [
        analysis.rank(together(runs_of(needed), runs_of(needed * 1.1, solver="b", seeds=seeds)))["verdict"].tolist()
        for seeds in (np.arange(50), np.arange(50, 100))
    ]
    assert verdicts == [["leader", "behind"], ["leader", "no clear difference"]]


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


def test_runs_are_cut_where_all_were_observed():
    ranking = analysis.rank(together(runs_of([10, 10, 500, 500], cap=100), runs_of([50, 50, 50, 900], solver="b")))
    assert ranking[["solver", "cutoff", "ert"]].to_numpy().tolist() == [["b", 100, 250 / 3], ["a", 100, 110]]
    assert ranking["win_probability"].iloc[1] == (2 + 0.5) / 4


def test_no_success_is_behind_by_at_least_something():
    row = analysis.rank(together(runs_of(np.arange(1, 51), cap=100), runs_of([999] * 50, solver="b", cap=100))).iloc[1]
    assert (row["verdict"], row["ratio"], row["ratio_high"]) == ("behind", np.inf, np.inf)
    assert 1 < row["ratio_low"] < 5000 / 25.5


def test_nothing_solved_has_no_leader():
    runs = together(runs_of([99] * 5, cap=10), runs_of([99] * 5, solver="b", cap=10))
    assert set(analysis.rank(runs)["verdict"]) == {"nothing solved"}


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
