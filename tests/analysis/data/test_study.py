"""How runs are grouped, and which of their times count."""

import json

import numpy as np
import pandas as pd
import pytest
from analysis.simulated import geometric, runs_of, together
from hypothesis import given, settings
from hypothesis import strategies as st

from queensweep import analysis


def configurations(sizes):
    rng = np.random.default_rng(0)
    needs = (geometric(rng, rng.choice([20, 900], size), size) for size in sizes)
    return [runs_of(needed, cap=1000, k=k) for k, needed in enumerate(needs)]


def row_of(runs):
    (row,) = analysis.summarize(runs).to_dict("records")
    return row


@settings(max_examples=8)
@given(st.lists(st.integers(1, 150), min_size=1, max_size=4))
def test_statistics_do_not_depend_on_the_order_of_the_rows(sizes):
    runs = pd.concat(configurations(sizes), ignore_index=True)
    for statistic in (analysis.summarize, analysis.rank, analysis.restart_cutoffs, analysis.cutoff_upsets):
        pd.testing.assert_frame_equal(statistic(runs.sample(frac=1, random_state=0)), statistic(runs), check_exact=True)


def test_a_configurations_numbers_are_the_same_beside_others():
    frames = configurations([10, 300, 20])
    numbers = analysis.summarize(pd.concat(frames)).filter(like="seconds")
    alone = pd.concat([analysis.summarize(frame).filter(like="seconds") for frame in frames], ignore_index=True)
    pd.testing.assert_frame_equal(numbers, alone, rtol=1e-12)


@pytest.mark.parametrize("seeds", [[0, 1, 2, 3, 2], [5, 6, 4, 5], [7, 7], [0, 1, 2, 9, 1, 2, 3]])
def test_a_seed_that_stands_twice_is_refused(seeds):
    with pytest.raises(ValueError, match="has a seed more than once"):
        analysis.summarize(runs_of(np.ones(len(seeds)), seeds=seeds))


@pytest.mark.parametrize(
    "seeds",
    [
        np.array([254, 255, 0, 1], np.uint8),
        np.array([2**63 + 9, 2**64 - 1, 0, 5], np.uint64),
        np.array([1, 2, 0.25, 0.5]),
    ],
)
def test_seeds_of_any_type_are_put_in_order(seeds):
    runs = runs_of([3, 4, 1, 2], seeds=seeds)
    assert analysis.Study(runs).samples("evaluations")[0].effort.tolist() == [1, 2, 3, 4]


def test_time_is_processor_time():
    row = row_of(runs_of([10, 30]).assign(seconds=9.0, cpu_seconds=[1.0, 3.0]))
    assert (row["ert_seconds"], row["clock"]) == (2, "processor")


def test_one_run_without_processor_time_puts_its_configuration_on_the_wall_clock():
    runs = runs_of([10, 30]).assign(seconds=9.0, cpu_seconds=[1.0, np.nan])
    assert (row_of(runs)["ert_seconds"], row_of(runs)["clock"]) == (9, "wall")
    assert "Times of a go by the wall clock" in analysis.notes(runs)[0]


@pytest.mark.parametrize("column", ["machine", "release"])
def test_times_of_two_sources_are_not_pooled_and_the_long_runs_are_not_lost(column):
    runs = runs_of([9, 9, 9, 999]).assign(**{column: ["x", "x", "x", "y"]}, seconds=[1.0, 1.0, 1.0, 1e9])
    row = row_of(runs)
    assert (row[column], row["timed_runs"], row["ert_iterations"]) == ("x", 3, 256.5)
    assert row["ert_seconds"] == pytest.approx((3 + 100) / 4)
    assert f"2 {column}s (x and y)" in analysis.notes(runs)[0]


def test_two_releases_are_not_ranked_against_each_other_in_time():
    runs = together(runs_of([1, 2]).assign(release="1"), runs_of([3, 4], solver="b").assign(release="2"))
    assert analysis.rank(runs, "seconds")[["release", "verdict"]].to_numpy().tolist() == [
        ["1", "leader"],
        ["2", "leader"],
    ]


def test_a_budget_bounds_every_unit_at_the_measured_pace():
    runs = runs_of([10, 30], max_iterations=500).assign(
        iterations=[5, 15], traits=json.dumps({"most_evaluations": 1100})
    )
    bounds = [analysis.Study(runs).samples(unit).totals.bound[0] for unit in ("iterations", "evaluations", "seconds")]
    assert bounds == pytest.approx([500, 1100, 1100e-6])
