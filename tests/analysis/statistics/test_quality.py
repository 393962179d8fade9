"""Best costs, ladders of costs, and the ranking across instances."""

import json

import numpy as np
import pandas as pd
import pytest
from analysis.simulated import geometric, runs_of, together, unsolved
from scipy import stats

from queensweep import analysis

RNG = np.random.default_rng(0)
LUCK = RNG.normal(0, 10, 40)
LOW, HIGH = -5 + LUCK + RNG.normal(0, 1, 40), -3 + LUCK + RNG.normal(0, 1, 40)


def test_the_summary_has_the_mean_median_and_least_cost():
    (row,) = analysis.summarize(unsolved(LOW, target=-40)).to_dict("records")
    interval = stats.ttest_1samp(LOW, 0).confidence_interval()
    assert (row["mean_cost"], row["mean_cost_low"], row["mean_cost_high"]) == pytest.approx((LOW.mean(), *interval))
    assert (row["median_cost"], row["least_cost"]) == (np.sort(LOW)[19], LOW.min())
    assert row["median_cost_low"] < row["median_cost"] < row["median_cost_high"]
    assert row["gap"] == pytest.approx(LOW.mean() + 40)


def test_a_failed_run_is_charged_the_worst_cost():
    runs = unsolved([1.0, 3.0, np.nan]).assign(status=["capped", "capped", "failed"])
    assert analysis.summarize(runs)["mean_cost"].item() == pytest.approx(7 / 3)


def test_costs_are_compared_by_a_paired_test():
    ranking = analysis.rank(together(unsolved(LOW), unsolved(HIGH, solver="b")), "cost")
    row, test = ranking.iloc[1], stats.ttest_rel(HIGH, LOW)
    assert ranking[["solver", "verdict"]].to_numpy().tolist() == [["a", "leader"], ["b", "behind"]]
    assert (row["difference_low"], row["difference_high"]) == pytest.approx(test.confidence_interval(), rel=0.25)
    assert row["win_probability"] == np.mean(HIGH < LOW)


def test_equal_rivals_are_seldom_told_apart_by_cost():
    rng = np.random.default_rng(1)
    frames = [unsolved(rng.exponential(1, 30 + 20 * k), n=n, k=k) for n in range(4, 154) for k in (0, 1)]
    assert (analysis.rank(pd.concat(frames), "cost")["verdict"] == "behind").sum() / 150 < 0.1


def test_a_larger_budget_is_cut_to_the_smaller_by_its_traces_or_else_ranked_apart():
    short, long = unsolved([5.0] * 20, cap=100), unsolved([1.0] * 20, solver="b", cap=1000)
    points = [(seed, spent, cost) for seed in range(20) for spent, cost in [(1, 9.0), (100, 7.0), (500, 1.0)]]
    traces = pd.DataFrame(points, columns=["seed", "evaluations", "best_cost"]).assign(config=long["config"].iloc[0])
    runs = together(short, long)
    assert analysis.rank(runs, "cost")[["ranking", "evaluations"]].to_numpy().tolist() == [[0, 100], [1, 1000]]
    ranking = analysis.rank(analysis.Study(runs, traces=traces), "cost")
    assert ranking[["solver", "mean_cost", "evaluations"]].to_numpy().tolist() == [["a", 5, 100], ["b", 7, 100]]
    assert ranking["seconds"].tolist() == pytest.approx([100e-6, 100e-6])


def test_a_parameters_effect_on_cost():
    runs = together(*(unsolved(LUCK + 3 * x + y, x=x, y=y) for x in (0, 1) for y in (0, 0.001)))
    top = analysis.parameter_effects(runs, "cost").iloc[0]
    assert (top["parameter"], top["best"], top["worst"], top["difference"]) == ("x", "0", "1", pytest.approx(3))


def test_the_effort_to_reach_a_cost_counts_the_runs_that_never_did():
    runs = unsolved([2.0, 6.0], cap=100)
    points = [(0, 1, 9.0), (0, 10, 5.0), (0, 40, 2.0), (1, 1, 8.0), (1, 30, 6.0)]
    traces = pd.DataFrame(points, columns=["seed", "evaluations", "best_cost"]).assign(config=runs["config"].iloc[0])
    table = analysis.effort_to_reach(runs, traces, [6, 2, 1])
    assert table[["share", "ert"]].to_numpy().tolist() == [[1, 20], [0.5, 140], [0, np.inf]]
    assert analysis.effort_to_reach(runs, traces)["cost"].tolist() == [5, 4, 3, 2]


def test_metrics_are_summarised_over_the_runs_that_have_them():
    summary = analysis.summarize(runs_of([1, 2, 3], heat=0.5).assign(placed=[2.0, 4.0, np.nan], heat=0.5))
    assert summary.filter(regex="^mean_metric_[a-z]*$").to_dict("records") == [{"mean_metric_placed": 3}]


def over_instances(instances, seeds=30):
    rng = np.random.default_rng(2)
    return together(
        *(
            runs_of(geometric(rng, mean, seeds), solver=solver, cap=10**6, problem=("trap", {"instance": instance}))
            for instance in range(instances)
            for solver, mean in {"a": 100, "b": 105, "c": 1000}.items()
        )
    )


def test_the_overall_ranking_is_friedmans_and_nemenyis():
    runs = over_instances(12)
    ranking = analysis.rank_overall(runs).set_index("solver")
    erts = analysis.summarize(runs).pivot(index="instance", columns="solver", values="ert_evaluations")
    assert ranking["mean_rank"].to_dict() == pytest.approx(erts.rank(axis=1).mean().to_dict())
    assert ranking["p_value"].iloc[0] == pytest.approx(stats.friedmanchisquare(*erts.to_numpy().T).pvalue)
    assert ranking["critical_difference"].iloc[0] == pytest.approx(2.343 * np.sqrt(3 * 4 / (6 * 12)), rel=1e-3)
    assert ranking.loc["c", "ratio"] == pytest.approx(stats.gmean(erts["c"] / erts[ranking.index[0]]))
    assert ranking["verdict"].tolist() == ["leader", "no clear difference", "behind"]


def test_many_seeds_on_few_instances_decide_nothing_overall():
    assert "behind" not in set(analysis.rank_overall(over_instances(3, seeds=5000))["verdict"])


def test_instances_are_never_ranked_together_and_a_default_that_follows_them_is_one_setting():
    traits = {"multiples": [{"heat": "default"}]}
    runs = together(*(runs_of([1, 2], traits=traits, heat=k, problem=("tsp", {"instance": k})) for k in (1, 2)))
    ranking = analysis.rank(runs)
    assert ranking[["ranking", "problem_label", "label"]].to_numpy().tolist() == [
        [0, "tsp (instance=1)", "a"],
        [1, "tsp (instance=2)", "a"],
    ]
    with pytest.raises(ValueError, match="one problem at a time"):
        analysis.plot_ert(runs)


def test_a_label_names_its_block():
    runs = together(runs_of([1], k=1).assign(traits=json.dumps({"label": "tuned GA"})), runs_of([2], k=2))
    assert analysis.summarize(runs)["label"].tolist() == ["a", "tuned GA"]
