"""A user's crossover, mutation and selection, in sweeps."""

import numpy as np
import pytest
from commands import ROOT

from queensweep import sweeps
from queensweep.solvers.contract import SEEDED, UNSEEDED
from queensweep.sweeps import BadInput, SweepError, plugins

OPERATORS = """
    import os, random
    import numpy as np

    def uniform(first, second, rng):
        return [one if random.random() < 0.5 else other for one, other in zip(first, second)]

    def crash(first, second, rng):
        os._exit(3)

    def unseeded(child, rng):
        np.random.default_rng().shuffle(child)
"""
SWEEP = """
    problem = "onemax"
    n = 30
    seeds = 4
    [[solver]]
    name = "ga"
    population = 10
    max_iterations = 20
    crossover = ["uniform", "ops.py:uniform"]
"""
QUIETLY = {"progress": False, "engine": "local", "workers": 1}


def test_a_sweep_file_names_one_beside_built_in_ones_and_an_edit_makes_a_new_version(write, tmp_path):
    write("study/ops.py", OPERATORS)
    file, out = write("study/sweep.toml", SWEEP), tmp_path / "out"
    first = sweeps.run(file, out=out, **QUIETLY)
    (own,) = set(first["crossover"]) - {"uniform"}
    assert own.startswith("uniform@")

    block = {"name": "ga", "population": 10, "crossover": "uniform", "max_iterations": 20}
    alone = sweeps.run({"solver": [block], "problem": "onemax", "n": 30, "seeds": 4}, out=out, **QUIETLY)
    assert set(alone["config"]) == set(first.loc[first["crossover"] == "uniform", "config"])

    unnamed = sweeps.verify(out)
    named = sweeps.verify(out, operators={"crossover": f"{tmp_path}/study/ops.py:uniform"})
    assert unnamed.ok and unnamed.operators_not_replayed == [f"crossover={own}"]
    assert named.ok and not named.operators_not_replayed and not named.notes and named.replayed > unnamed.replayed

    write("study/ops.py", OPERATORS.replace("0.5", "0.4"))
    assert own not in set(sweeps.run(file, out=out, **QUIETLY)["crossover"])


def test_a_filter_needs_no_version_unless_a_built_in_one_has_the_same_name(write, tmp_path):
    write("ops.py", OPERATORS)
    write("more.py", "def left(first, second, rng):\n    return first\n")
    file, out = write("sweep.toml", SWEEP.replace('"ops.py', '"more.py:left", "ops.py')), tmp_path / "out"
    _, left, own = sorted(set(sweeps.run(file, out=out, **QUIETLY)["crossover"]), key=lambda name: ("@" in name, name))

    def kept(where):
        return set(sweeps.load(out, where=where)["crossover"])

    assert kept("crossover=left") == kept(f"crossover={left}") == {left}
    assert kept("crossover!=left") == {"uniform", own}
    assert kept("crossover=uniform") == {"uniform"}


def test_function_objects_on_a_users_problem_give_the_run_that_solve_does(tmp_path):
    def problem(n):
        from queensweep.solvers import Bits, Problem

        return Problem(Bits(n), lambda x: float(x.sum()), target=None)

    def flip(child, rng):
        child[rng.integers(len(child))] ^= 1

    values = {"mutation": flip, "selection": lambda costs, rng: costs.argmin(), "population": 6, "max_iterations": 9}
    sweep = {"solver": [{"name": "ga", **values}], "problem": problem, "n": 60, "seeds": 4}
    runs = sweeps.run(sweep, out=tmp_path, **QUIETLY).set_index("seed")
    one = sweeps.solve("ga", 60, 3, problem=problem, target="default", **values)
    assert one.configuration.id == runs.loc[3, "config"] and not one.configuration.traits.compiled
    np.testing.assert_array_equal(one.solution, runs.loc[3, "solution"])


def test_it_is_supervised(write):
    ops = write("ops.py", OPERATORS)
    with pytest.raises(SweepError, match="exited with status 3"):
        sweeps.solve("ga", 30, problem="onemax", crossover=f"{ops}:crash")
    with pytest.raises(
        BadInput, match=r"cannot be called as a crossover, which is written def unseeded\(first, second"
    ):
        sweeps.solve("ga", crossover=f"{ops}:unseeded")


def test_one_that_ignores_its_seed_is_found(write, tmp_path):
    write("ops.py", OPERATORS)
    block = {"name": "steady-ga", "mutation": ["swap", "ops.py:unseeded"], "population": 5, "max_iterations": 99}
    plan, notes = plugins.make_own_plan(sweeps.Sweep(solver=[block], n=30, base=tmp_path)), []
    assert [c.traits.seeding for c in plugins.try_out(plan, {}, notes.append).requests] == [SEEDED, UNSEEDED]
    assert "gave different runs for one seed" in notes[0]


def test_a_compiled_one_that_indexes_outside_an_array_is_refused(write, tmp_path):
    write("ops.py", "import numba\n@numba.njit\ndef slip(child, rng):\n    child[len(child)] = 0")
    plan = plugins.make_own_plan(
        sweeps.Sweep(solver=[{"name": "steady-ga", "mutation": "ops.py:slip"}], n=30, base=tmp_path)
    )
    with pytest.raises(BadInput, match=r"slip@\w+ indexes outside an array"):
        plugins.try_out(plan, {}, print)


def test_edge_recombination_finds_shorter_tours_than_order_crossover(tmp_path):
    block = {"name": "steady-ga", "crossover": f"order,{ROOT}/examples/edge_recombination.py:edge"}
    sweep = {"solver": [block], "problem": "tsp", "n": 30, "seeds": 10, "max_iterations": 2000}
    runs = sweeps.run(sweep, out=tmp_path, **QUIETLY)
    costs = runs.groupby(runs["crossover"] == "order")["best_cost"].mean()
    assert costs[False] < 0.9 * costs[True]
