"""Users' problems, with each kind of solver, and the mistakes that people make in them."""

import itertools
import os
import pickle
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from queensweep import solvers, sweeps
from queensweep.solvers import Batch, Budget, Instance
from queensweep.solvers.contract import SOLVED, TIMEOUT
from queensweep.sweeps import plugins
from queensweep.sweeps.errors import BadInput
from queensweep.sweeps.planning.plan import make_plan

ROOT = Path(__file__).parents[3]
RLS = f"{ROOT}/examples/rls.py:rls"
HEAD = """
import os, random, time
from pathlib import Path
import numpy as np
from queensweep.solvers import Bits, Integers, Permutation, Problem
"""
# The cost goes wrong only now and then, as real ones do.
FAULTY = (
    HEAD
    + """
def faulty(n, fault: str = "pass"):
    def cost(x):
        scope = {"x": x, "result": -0.5 * x.sum(), "os": os, "time": time, "np": np}
        if x.sum() >= n - 1:
            exec(fault, scope)
        return scope["result"]
    return Problem(Bits(n), cost, target=None)
"""
)


def batch_on(problem, solver, n=8, seeds=(0,), budget=None, **values):
    """Runs a solver at its defaults on the instance that has these values."""
    instance = Instance(problem, n, {p.name: p.default for p in problem.parameters} | values)
    solver = plugins.supervised(solver, instance)
    params = {p.name: p.default for p in solver.parameters_for(instance)}
    budget = budget or Budget(max_evaluations=300)
    return solver.run(Batch(n, params, budget, np.array(seeds), len(seeds), instance=instance))


@pytest.fixture
def find(write, tmp_path):
    def find(source, name="mine"):
        write("mine.py", HEAD + source)
        return plugins.find_problem(f"mine.py:{name}", tmp_path, "--problem")

    return find


@pytest.fixture
def tried(write):
    """The plan of a sweep on the function `mine`, after the trial."""

    def tried(source, solver="one-plus-one", n=8):
        sweep = sweeps.Sweep(solver=solver, problem=f"{write('mine.py', HEAD + source)}:mine", n=n)
        return plugins.try_out(make_plan(sweep, None, plugins.find_solver, plugins.find_problem), {}, print)

    return tried


@pytest.mark.parametrize("solver", ["one-plus-one", RLS], ids=["built-in", "function"])
def test_a_cost_that_goes_wrong_fails_its_run_with_the_cause(find, solver):
    problem, solver = find(FAULTY, "faulty"), plugins.find_solver(solver, Path(), "")
    sound = batch_on(problem, solver, seeds=[0, 1])
    assert (sound.best_cost.tolist(), sound.solutions.tolist(), sound.failure) == ([-4, -4], [[1] * 8] * 2, None)
    for fault, cause in {
        "1 / 0": "ZeroDivisionError",
        "result = np.nan": "returned nan",
        "result = np.inf": "returned inf",
        "result = None": "returned None",
        "result = (result,)": "of type tuple",
        "x[:] = 0": "altered the candidate",
        "result -= np.random.rand()": "when it was costed again",
        "os._exit(3)": "exited with status 3",
    }.items():
        batch = batch_on(problem, solver, seeds=[5, 6], fault=fault)
        assert (len(batch.seeds), batch.failure.seed) == (0, 5)
        assert cause in batch.failure.error


@pytest.mark.parametrize(("solver", "kept"), [("one-plus-one", 0), (RLS, 1)], ids=["built-in", "function"])
def test_a_cost_that_hangs_is_a_timeout(find, solver, kept, monkeypatch):
    monkeypatch.setattr(plugins.solver, "PATIENCE_SECONDS", 0.1)
    problem, solver = find(FAULTY, "faulty"), plugins.find_solver(solver, Path(), "")
    batch = batch_on(problem, solver, n=20, budget=Budget(max_seconds=0.3), fault="time.sleep(600)")
    assert (batch.status.tolist(), len(batch.solutions)) == ([TIMEOUT], kept)
    np.testing.assert_equal(batch.best_cost, [-9] if kept else [np.nan])


def weighted(weights, top=""):
    return f"{top}\ndef mine(n):\n    w = {weights}\n    return Problem(Bits(n), lambda x: w @ x)"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (weighted("np.random.default_rng().random(n)"), "makes another instance each time"),
        (weighted("W[:n]", "W = np.random.default_rng().random(99)"), "makes another instance each time"),
        (weighted("RNG.random(n)", "RNG = np.random.default_rng(1)"), "makes another instance each time"),
        ("def mine(n): return Problem(Bits(n), lambda x: random.random())", "does not repeat"),
        (weighted("np.loadtxt(Path(__file__).with_name('w.txt'))"), r"reads .*w\.txt, and an edit"),
        ("def mine(n): return Bits(n), sum", r"must return Problem\(space, cost\)"),
        ("def mine(n): return Problem(Bits(m), sum)", r"NameError.*mine.py, line \d"),
        ("def mine(n): return Problem(Bits(n * n), sum)", "its space has 64 positions"),
        ("def mine(n, data=Path('absent.txt')): pass", "there is no file or folder .*absent.txt"),
        (
            "import numba\ndef mine(n): return Problem(Bits(n), numba.njit(lambda x: x[0] + 0 * x[n]))",
            "indexes outside an array",
        ),
    ],
    ids=lambda value: value if "\n" not in value and "def" not in value else "",
)
def test_a_mistake_is_refused_before_any_run(tried, write, source, message):
    write("w.txt", "1 2 3 4 5 6 7 8")
    with pytest.raises(BadInput, match=message):
        tried(source)


def test_global_generators_serve_and_a_plain_cost_makes_every_solver_python(tried):
    source = "def mine(n):\n    if n % 2: raise ValueError('n must be even')\n    w = np.random.rand(n)\n"
    plan = tried(source + "    return Problem(Bits(n), lambda x: w @ x, target=0.5)", f"one-plus-one,{RLS}", n="7,8")
    assert [(c.n, c.traits.compiled, c.traits.space, c.traits.target) for c in plan.requests] == [
        (8, False, "bits", 0.5)
    ] * 2
    assert "n must be even" in " ".join(plan.notes)


def test_a_users_compiled_solver_runs_on_a_users_problem(tried):
    solver = f"{ROOT}/examples/compiled_solver.py:general"
    plan = tried("def mine(n): return Problem(Integers(n, 4), lambda x: x.sum() - 0.5)", solver)
    (c,) = plan.requests
    assert (c.traits.counts, c.traits.seeding, c.traits.compiled) == ("own", "seeded", False)
    batch = batch_on(plan.instance(c).problem, plan.solvers[c.solver], budget=Budget(max_iterations=5000))
    assert (batch.best_cost.tolist(), batch.solutions.tolist()) == ([-0.5], [[0] * 8])


def test_two_modules_of_one_name_cannot_share_a_worker(tried, write):
    other = write("other/mine.py", "def solve(search): pass")
    with pytest.raises(BadInput, match="would both be the module 'mine'"):
        tried(weighted("np.ones(n)"), f"{other}:solve")


def test_data_is_part_of_the_version_and_a_declared_file_travels(find, write):
    source = """
OFFSET = float(Path(__file__).with_name("offset.txt").read_text())
def mine(n, data=Path("data"), which: str = "a.csv"):
    return Problem(Bits(n), lambda x: OFFSET + float((data / which).read_text().split(",")[1]), target=None)
"""
    versions = set()
    for offset, content in [("0", "c,1"), ("0", "c,2"), ("10", "c,2")]:
        write("offset.txt", offset)
        file = write("data/a.csv", content)
        versions.add((problem := find(source)).version)
    assert len(versions) == 3 and find(source).version == problem.version
    file.unlink()
    plugins.close()
    assert batch_on(pickle.loads(pickle.dumps(problem)), solvers.get("one-plus-one")).best_cost == [12]


def test_a_problem_and_a_solver_share_a_file_that_the_driver_never_runs(write, tmp_path):
    source = """
def mine(n):
    os.environ["MINE_WAS_CALLED"] = "1"
    return Problem(Integers(n, 3), lambda x: -x.sum() / 4, target=-1.5)
def solve(search):
    while search.step(): search.cost(search.random())
"""
    file = write("mine.py", HEAD + source)
    problem = [{"name": f"{file}:mine"}, {"name": f"{file}:mine", "target": [-2, "none"]}]
    sweep = {"n": 4, "seeds": 3, "max_evaluations": 2000, "problem": problem, "solver": [f"{file}:solve", "annealing"]}
    runs = sweeps.run(sweep, out=tmp_path / "out", engine="local", progress=False)
    assert "MINE_WAS_CALLED" not in os.environ
    assert (len(runs), runs["solved"].sum()) == (18, 12)
    assert (runs["best_cost"] <= -1.5).all() and (runs["best_cost"] == -2).sum() >= 12
    assert sweeps.verify(tmp_path / "out").ok


def test_a_function_runs_on_built_in_problems_and_may_not_leave_their_spaces(load):
    rls = plugins.load(RLS, Path())
    for name in ("onemax", "costas", "colouring"):
        problem = solvers.get_problem(name)
        batch = batch_on(problem, rls, n=6, seeds=range(10), budget=Budget(max_evaluations=2000))
        instance = Instance(problem, 6, {p.name: p.default for p in problem.parameters})
        assert (batch.status == SOLVED).any() and not instance.costs(batch.solutions).any()
    stray = load("def solve(search): search.cost([2.0] * search.n)")
    assert "values run from 0 to 1" in batch_on(solvers.get_problem("onemax"), stray).failure.error
    assert "holds 2 more than once" in batch_on(solvers.get_problem("costas"), stray).failure.error


def test_the_knapsack_example_finds_the_best_packing_as_an_object(tmp_path):
    knapsack = runpy.run_path(f"{ROOT}/examples/knapsack.py")["knapsack"]
    weights, values = np.random.default_rng((0, 10)).uniform(1, 10, (2, 10))
    packings = np.array(list(itertools.product((0, 1), repeat=10)))
    best = (packings @ values)[packings @ weights <= weights.sum() / 2].max()
    problem = plugins.find_problem(knapsack, tmp_path, "")
    batch = batch_on(problem, solvers.get("one-plus-one"), 10, range(5), Budget(max_evaluations=100_000))
    assert batch.best_cost.min() == pytest.approx(-best)
    assert problem.outline(10, {"tightness": 0.5, "instance": 0, "target": None}).compiled


def test_the_completion_example_keeps_its_given_queens():
    problem = plugins.find_problem("examples/completion.py:completion", ROOT, "")
    boards = np.array(list(itertools.permutations(range(7))))
    costs = Instance(problem, 7, {"placed": 0.3, "instance": 3, "target": 0}).costs(boards)
    solutions = boards[costs == 0]
    assert 0 < len(solutions) < 40 and all(solvers.cost(board) == 0 for board in solutions)
    assert (solutions == solutions[0]).all(axis=0).sum() >= 2


def test_the_manuals_example_runs(write, tmp_path):
    source, command, _ = re.findall(r"```\w+\n(.*?)```", (ROOT / "docs/own-problems.md").read_text(), re.DOTALL)
    write("pack.py", source)
    words = [Path(sys.executable).with_name("queensweep"), *shlex.split(command)[1:]]
    subprocess.run([*words, "--engine", "local", "--no-report", "--out", "out"], cwd=tmp_path, check=True)
    runs = sweeps.load(tmp_path / "out")
    assert len(runs) == 60 and (runs["best_cost"] < 0).all()
