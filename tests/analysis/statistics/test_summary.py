import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from analysis.simulated import TEXT, runs_of, three_solvers, together
from hypothesis import given
from hypothesis import strategies as st

from queensweep import analysis


def row_of(runs):
    (row,) = analysis.summarize(runs).to_dict("records")
    return row


def test_unsolved_runs_count_at_their_own_cost():
    row = row_of(runs_of([10, 30, 5, 100, 7, 60], status=["solved", "solved", "stuck", "capped", "failed", "timeout"]))
    assert [row[name] for name in ("runs", "solved", "stuck", "capped", "timeout", "failed")] == [6, 2, 1, 1, 1, 1]
    assert (row["ert_evaluations"], row["mean_solved_evaluations"], row["observed_evaluations"]) == (106, 20, 60)
    assert row["ert_seconds"] == pytest.approx(106e-6)
    assert row["q25_iterations"] == 30
    assert np.isnan(row["median_iterations"])


def test_quantiles_go_on_past_an_early_timeout():
    row = row_of(runs_of([10, 20, 30, 40, 15], status=[*["solved"] * 4, "timeout"]))
    assert (row["median_iterations"], row["q90_iterations"], row["observed_iterations"]) == (30, 40, np.inf)


def test_one_success_that_outlasts_the_timeouts_does_not_stand_for_them_all():
    row = row_of(runs_of([*range(100, 120), 121], status=[*["timeout"] * 20, "solved"]))
    assert np.isnan(row["q25_iterations"])


def test_a_stuck_run_does_not_limit_what_was_observed():
    assert row_of(runs_of([10, 20, 30, 40, 1], status=[*["solved"] * 4, "stuck"]))["median_iterations"] == 30


def test_no_success_gives_only_the_binomial_bound():
    row = row_of(runs_of([1e9] * 100, cap=10))
    assert row["ert_evaluations"] == row["ert_evaluations_high"] == np.inf
    likeliest_success = 1 - 0.025 ** (1 / 100)
    assert row["ert_evaluations_low"] == pytest.approx(10 * (1 - likeliest_success) / likeliest_success, rel=1e-3)
    assert (row["success_rate_low"], row["median_evaluations_low"]) == (0, 10)
    assert np.isnan(row["mean_solved_evaluations"])


def test_a_single_run_bounds_nothing():
    row = row_of(runs_of([42]))
    for name in ("ert_iterations", "median_iterations", "mean_solved_iterations"):
        assert (row[f"{name}_low"], row[name], row[f"{name}_high"]) == (0, 42, np.inf)


def test_identical_successes_leave_some_doubt():
    row = row_of(runs_of([42] * 10))
    assert row["success_rate_low"] < row["success_rate_high"] == 1
    assert row["ert_iterations_low"] < 42 < row["ert_iterations_high"]


ENDINGS = st.lists(
    st.tuples(st.integers(0, 10**12), st.sampled_from(["solved", "solved", "stuck", "capped", "timeout", "failed"])),
    min_size=1,
    max_size=25,
)


@given(st.lists(ENDINGS, min_size=1, max_size=3))
def test_every_configuration_matches_a_plain_calculation(configurations):
    frames = [runs_of([e for e, _ in runs], status=[s for _, s in runs], k=k) for k, runs in enumerate(configurations)]
    for row, runs in zip(analysis.summarize(together(*frames)).to_dict("records"), configurations, strict=True):
        solved = sorted(effort for effort, status in runs if status == "solved")
        if not any(status in ("capped", "timeout") for _, status in runs):
            half = [effort for count, effort in enumerate(solved, 1) if count >= len(runs) / 2]
            assert row["median_iterations"] == pytest.approx(half[0] if half else np.nan, nan_ok=True)
        assert row["ert_iterations"] == pytest.approx(sum(e for e, _ in runs) / len(solved) if solved else np.inf)
        for name in (name for name in row if f"{name}_low" in row and not np.isnan(row[name])):
            assert row[f"{name}_low"] <= row[name] <= row[f"{name}_high"], name


def test_order_and_dtypes_of_the_rows_do_not_matter():
    runs = three_solvers(seeds=30)
    runs = runs[runs["solver"] != "cubic"]
    plain = runs.astype(dict.fromkeys(TEXT, str)).sort_values(["n", "seed"])
    pd.testing.assert_frame_equal(analysis.summarize(runs), analysis.summarize(plain), check_exact=True)


def test_waiting_rows_are_counted_and_left_out():
    runs = together(
        runs_of([10, 20, 1, 1], k=1).assign(waiting=[False, False, True, True]), runs_of([1], k=2).assign(waiting=True)
    )
    summary = analysis.summarize(runs)
    assert summary[["runs", "waiting"]].to_numpy().tolist() == [[2, 2], [0, 1]]
    assert summary["ert_iterations"].tolist() == pytest.approx([15, np.nan], nan_ok=True)
    assert analysis.notes(runs)[0].startswith("3 finished runs wait")


def test_an_empty_frame_has_the_columns_and_no_notes():
    empty = runs_of([1]).iloc[:0]
    assert list(analysis.summarize(empty)) == list(analysis.summarize(runs_of([1])))
    assert analysis.notes(empty) == []


def test_versions_are_not_pooled():
    summary = analysis.summarize(together(runs_of([1, 1]), runs_of([9, 9], version="2")))
    assert summary[["label", "ert_iterations"]].to_numpy().tolist() == [["a v1", 1], ["a v2", 9]]


def test_failed_runs_are_noted():
    assert analysis.notes(runs_of([1, 2], cap=9, status=["solved", "failed"])) == [
        "1 run failed, and counts as unsolved."
    ]


def test_a_parameter_cannot_shadow_a_result():
    row = row_of(runs_of([1, 2], runs=77, label="x"))
    assert (row["runs"], row["param_runs"], row["param_label"]) == (2, 77, "x")


@pytest.mark.parametrize(
    ("runs", "message"),
    [
        (runs_of([1, 2], seeds=[3, 3]), "a seed more than once"),
        (runs_of([1], status=["won"]), "the status 'won'"),
        (runs_of([1]).drop(columns="seed"), "lack the columns seed"),
    ],
)
def test_unusable_frames_are_refused(runs, message):
    with pytest.raises(ValueError, match=message):
        analysis.summarize(runs)


def test_tables_import_no_heavy_library():
    code = (
        "import sys; from queensweep.analysis import summarize, notes, format_table, format_summary, summary_table;"
        "print([name for name in ('matplotlib', 'seaborn', 'scipy.stats', 'jinja2') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_every_public_name_loads():
    assert [getattr(analysis, name).__name__ for name in analysis.__all__] == analysis.__all__
