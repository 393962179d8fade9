"""Growth with n, the effects of parameters, restarts, and curves against effort."""

import numpy as np
import pandas as pd
import pytest
from analysis.simulated import geometric, runs_of, three_solvers, together

from queensweep import analysis

SIZES = (8, 12, 16, 24, 32)


def repeated(rng, mean_at, trials, seeds=60):
    """Many independent series with the same law of growth."""
    frames = []
    for n in SIZES:
        frame = runs_of(geometric(rng, mean_at(n), trials * seeds), n=n, seeds=np.tile(np.arange(seeds), trials))
        solver = np.repeat(np.arange(trials), seeds).astype(str)
        frames.append(frame.assign(solver=solver, config=frame["config"] + solver))
    return pd.concat(frames)


@pytest.mark.parametrize(
    ("mean_at", "column", "truth", "law"),
    [(lambda n: n**2.5, "exponent", 2.5, "power law"), (lambda n: 9 * 1.3**n, "factor", 1.3, "exponential")],
)
def test_growth_finds_the_law_and_covers_its_rate(mean_at, column, truth, law):
    fits = analysis.fit_growth(repeated(np.random.default_rng(0), mean_at, 200, seeds=200))
    covered = (fits[f"{column}_low"] <= truth) & (truth <= fits[f"{column}_high"])
    assert covered.mean() == pytest.approx(0.95, abs=3 * np.sqrt(0.05 * 0.95 / 200))
    assert (fits["better"] == law).mean() > 0.8
    assert (~fits["better"].isin([law, "cannot tell"])).mean() <= 0.025


def test_flat_data_rarely_name_a_law():
    fits = analysis.fit_growth(repeated(np.random.default_rng(1), lambda n: 100, 200))
    assert (fits["better"] == "cannot tell").mean() >= 0.95


def test_a_fit_names_its_budget_and_the_sizes_that_it_left_out():
    rng, per_n = np.random.default_rng(2), {"multiples": [{"max_evaluations": 1000}]}
    frames = [runs_of(geometric(rng, n**2, 200), n=n, cap=1000 * n, traits=per_n) for n in SIZES]
    assert analysis.fit_growth(together(*frames))["fits"].item()
    frames += [runs_of([10**9] * 200, n=40, cap=40_000, traits=per_n), runs_of([5], n=6, cap=6000, traits=per_n)]
    fit = analysis.fit_growth(together(*frames)).iloc[0]
    assert fit[["budget", "fitted_n", "unsolved_n", "unusable_n"]].tolist() == [
        "1000n evaluations",
        [*SIZES],
        [40],
        [6],
    ]
    assert not fit["fits"]


def test_too_few_solved_sizes_give_no_fit_but_keep_the_row():
    fit = analysis.fit_growth(together(*(runs_of([n, n + 1], n=n, cap=13) for n in SIZES))).iloc[0]
    assert np.isnan(fit["exponent"])
    assert (fit["better"], fit["unsolved_n"]) == ("cannot tell", [16, 24, 32])


def test_effects_tell_the_parameter_that_matters():
    effects = analysis.parameter_effects(three_solvers(seeds=2000, sizes=(8, 12), cap=None)).query("n == 12")
    size, idle = effects.to_dict("records")
    assert (size["parameter"], size["best"], size["worst"]) == ("size", "4n", "10")
    assert size["ratio_low"] < 8 < size["ratio_high"]
    assert idle["ratio_low"] < 1 < idle["ratio_high"]


def test_a_missing_cell_does_not_confound_an_effect():
    cells = {(1, 1): 10, (2, 1): 10, (1, 2): 1000}
    runs = together(*(runs_of([cost, cost + 2], x=x, y=y) for (x, y), cost in cells.items()))
    assert analysis.parameter_values(runs).query("parameter == 'x'")["ert"].tolist() == [11, 11]


def test_copies_of_a_seed_are_not_more_evidence():
    rng = np.random.default_rng(3)
    needed = {x: geometric(rng, 100, 30) for x in (1, 2)}
    once, five_times = (
        analysis.parameter_effects(together(*(runs_of(needed[x], x=x, y=y) for x in needed for y in range(copies))))
        .set_index("parameter")
        .loc["x", "p_value"]
        for copies in (1, 5)
    )
    assert five_times == pytest.approx(once)


def test_swept_budgets_are_compared_uncut():
    runs = together(*(runs_of([1, 1, 10**6], cap=cap) for cap in (10, 100)))
    assert analysis.parameter_values(runs)["ert"].tolist() == [6, 51]


def test_restarts_find_the_known_cutoff_and_gain():
    needed = np.where(np.random.default_rng(4).random(4000) < 0.5, 10, 1000)
    row = analysis.restart_cutoffs(runs_of(needed)).iloc[0]
    assert row["cutoff"] == 10
    assert row["gain_low"] < 505 / 20 < row["gain_high"]


def test_restarts_are_judged_on_runs_that_did_not_choose_them():
    choosing, judging = [10, 1000] * 50, [10] + [500] * 99
    row = analysis.restart_cutoffs(runs_of(np.column_stack([choosing, judging]).ravel())).iloc[0]
    assert (row["cutoff"], row["ert"], row["ert_restarted"]) == (10, 495.1, 1000)


def test_memoryless_runs_gain_nothing_from_restarts():
    table = analysis.restart_cutoffs(repeated(np.random.default_rng(5), lambda n: 1000, 100, seeds=200))
    assert (table["gain_low"] > 1).mean() < 0.05
    assert table["gain"].median() == pytest.approx(1, abs=0.02)


def test_the_share_solved_stops_where_observation_does():
    runs = runs_of([10, 20, 5, 50], status=["solved", "solved", "stuck", "capped"])
    shares = analysis.solved_within(runs, [9, 10, 50, 51])["share"]
    assert shares.tolist() == pytest.approx([0, 0.25, 0.5, np.nan], nan_ok=True)


def test_convergence_carries_ended_runs_forward_and_skips_waiting_ones():
    runs = runs_of([4, 10, 2], status=["solved", "capped", "solved"]).assign(waiting=[False, False, True])
    points = [(0, 1, 6), (0, 4, 0), (1, 0, np.nan), (1, 2, 8), (1, 10, 2), (2, 1, 99), (2, 2, 0)]
    traces = pd.DataFrame(points, columns=["seed", "evaluations", "best_cost"]).assign(config=runs["config"].iloc[0])
    curve = analysis.convergence(runs, traces).set_index("evaluations")["cost"]
    assert curve.to_dict() == {2: 7, 3: 7, **dict.fromkeys(range(4, 10), 4), 10: 1}


def test_sampled_settings_show_the_parameter_that_matters_and_seldom_an_idle_one():
    rng, frames = np.random.default_rng(6), []
    for n, (heat, idle) in zip(np.repeat(range(4, 24), 40), rng.random((800, 2)), strict=True):
        frames.append(runs_of(geometric(rng, 100 * 30**heat, 20), n=n, heat=heat, idle=idle))
    runs = pd.concat(frames)
    clear = analysis.parameter_effects(runs).groupby("parameter")["p_value"].agg(lambda p: np.mean(p < 0.05))
    assert clear["heat"] == 1
    assert clear["idle"] <= 0.15
    bins = analysis.parameter_values(runs).query("n == 4 and parameter == 'heat'")
    assert bins["settings"].tolist() == [8] * 5
    assert (bins["value_low"] < bins["value"]).all() and (bins["value"] < bins["value_high"]).all()
