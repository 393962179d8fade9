"""A history is of the very run that a sweep stores."""

from itertools import combinations

import numpy as np
import pytest
from commands import queensweep

from queensweep import sweeps
from queensweep.solvers.runtime.history import diversity


@pytest.mark.parametrize("solver", ["ga", "annealing", "row-climb"])
def test_each_row_is_the_state_of_the_run_cut_short_there(solver):
    rows = sweeps.history(solver, 24, [3, 5], max_iterations=30, max_seconds=1000)
    assert set(rows["seed"]) == {3, 5}
    rows = rows[rows["seed"] == 5]
    assert rows["iteration"].tolist() == list(range(len(rows)))
    for row in rows.iloc[[0, 1, 2, -1]].itertuples():
        run = sweeps.solve(solver, 24, 5, max_iterations=row.iteration)
        costs = run.planned.instance.costs(run.boards)
        assert (row.evaluations, row.best_cost, row.cost) == (run.evaluations, run.best_cost, costs.min())
        if solver == "ga":
            assert (row.mean_cost, row.diversity) == (costs.mean(), diversity(run.boards))


def test_a_long_run_is_thinned_and_keeps_its_end():
    rows = sweeps.history("annealing", 24, temperature=[5, 9], cooling=1, max_iterations=20_000)
    for _, its in rows.groupby("temperature"):
        assert 1000 < len(its) < 1200
        assert its["iteration"].iloc[-1] == 20_000


@pytest.mark.parametrize(("values", "n"), [(4, 11), (2, 11), (2, 100_000), (300, 100_000)])
def test_diversity_is_the_mean_share_of_differing_positions(values, n):
    members = np.random.default_rng(0).integers(values, size=(7, n))
    assert diversity(members) == pytest.approx(np.mean([one != other for one, other in combinations(members, 2)]))


def test_a_function_adds_series_of_its_own():
    def wander(search):
        total = 0
        while search.step():
            total += search.cost(search.random())
            search.record("total", total)

    rows = sweeps.history(wander, 20, max_iterations=10)
    assert rows["iteration"].tolist() == list(range(11))
    assert rows["total"][1:].tolist() == rows["last_cost"][1:].cumsum().tolist()


def test_solve_draws_it(tmp_path):
    queensweep("solve", "--solver", "ga", "--n", "24", "--max-iterations", "30", "--history", tmp_path / "inside.svg")
    assert "diversity" in (tmp_path / "inside.svg").read_text(encoding="utf-8")
    assert "--history" in queensweep("solve", "--history", tmp_path / "inside.gif", status=2).stderr
