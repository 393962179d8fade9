"""Intervals and verdicts on the real solvers' runs. tests/benchmarks/calibration.py measures many more cases."""

from functools import cache

import pytest
from analysis.sampling import Sampled

from analysis import sampling
from queensweep import analysis, sweeps

BLOCKS = 200


@pytest.fixture(scope="module")
def pool(tmp_path_factory):
    @cache
    def run(solver, n, seeds, **values):
        sweep = {"solver": {"name": solver, **values}, "n": n, "seeds": seeds}
        return sweeps.run(sweep, out=tmp_path_factory.mktemp("pool"), progress=False)

    return run


@pytest.mark.parametrize("seeds", [30, 100, 500])
@pytest.mark.parametrize(
    ("solver", "n", "budget"), [("annealing", 12, {}), ("min-conflicts", 20, {"max_evaluations": 10**6})]
)
def test_ert_covers_though_most_samples_lack_the_long_runs(pool, solver, n, budget, seeds):
    assert sampling.ert_coverage(Sampled.of(pool(solver, n, 20_000, **budget), seeds, BLOCKS, "evaluations")) >= 0.93


def test_annealing_against_row_climb_names_no_wrong_winner(pool):
    both = (Sampled.of(pool(solver, 12, 20_000), 100, BLOCKS, "evaluations") for solver in ("annealing", "row-climb"))
    covered, wrong, _ = sampling.pair_rates(*both)
    assert covered >= 0.93
    assert wrong <= 0.05


def test_thirty_seeds_tell_a_threefold_gap_in_medians(pool):
    quick, slow = (Sampled.of(pool(name, 12, 20_000), 30, BLOCKS, "evaluations") for name in ("annealing", "steepest"))
    assert slow.median > 3 * quick.median
    assert sampling.told_apart_rate(quick, slow) >= 0.9


def test_the_leader_of_fifty_equal_rivals_covers(pool):
    assert sampling.leader_coverage(Sampled.of(pool("steepest", 12, 20_000), 100, 2000, "evaluations"), 50) >= 0.93


def test_min_conflicts_is_given_no_law_that_its_runs_do_not_support(pool):
    runs = pool("min-conflicts", "8..64:x2", 5000, max_evaluations=10**5)
    covered, false_law = sampling.growth_rates(runs, 50, 100)
    assert analysis.fit_growth(runs)["better"].item() == "cannot tell"
    assert covered >= 0.93
    assert false_law <= 0.05


def test_parameter_effects_cover(pool):
    runs = pool("annealing", 10, 3000, cooling="0.99, 0.999", neighbourhood="move,swap", max_evaluations=10**5)
    assert min(sampling.effect_coverage(runs, 30, 40)) >= 0.93


def test_annealing_is_not_called_exponential_for_its_cost_of_starting(pool):
    runs = pool("annealing", "8..64:x2", 3000, max_evaluations=10**5)
    assert analysis.fit_growth(runs)["better"].item() == "cannot tell"
