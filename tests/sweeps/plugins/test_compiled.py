"""Compiled solvers of one's own, and plain ones that use Numba."""

import runpy
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

from queensweep.solvers.contract import STATUSES
from queensweep.solvers.parameters import Budget
from queensweep.sweeps import plugins
from queensweep.sweeps.errors import BadInput

EXAMPLE = Path(__file__).parents[3] / "examples" / "compiled_solver.py"

# A kernel cannot misbehave on cue, so this stands where one would, and keeps the live cells as one does.
WAYWARD = """
import os, time
from queensweep.solvers.contract import EVALUATIONS, SEED, STARTED

class Wayward:
    name, version, source, iteration, parameters, default_budget = "wayward", "1", "", "", (), {{}}
    def prepare(self, n, params, instance): pass
    def run(self, batch, live):
        live[SEED], live[STARTED], live[EVALUATIONS] = batch.seeds[1], time.perf_counter_ns(), 7
        {}

solve = Wayward()
"""


def test_a_compiled_solver_gives_the_same_runs_by_name_and_as_an_object(run):
    direct = runpy.run_path(str(EXAMPLE))["solver"]
    settings = {"seeds": range(20), "traced": 5, "climb_length": 100, "max_iterations": 10_000}
    expected = run(direct, **settings)
    for reference in (f"{EXAMPLE}:solver", direct):
        solver = plugins.load(reference, Path())
        assert (solver.name, solver.parameters) == ("threshold", direct.parameters)
        solver.prepare(8, {"threshold": 0, "climb_length": 100, "max_restarts": None})
        batch = run(solver, **settings)
        assert batch.failure is None, batch.failure.traceback
        np.testing.assert_equal(
            vars(batch) | {"seconds": 0, "cpu_seconds": 0}, vars(expected) | {"seconds": 0, "cpu_seconds": 0}
        )


def test_a_compiled_solvers_own_bound_on_evaluations_is_used():
    bounded = replace(runpy.run_path(str(EXAMPLE))["solver"], most_evaluations=lambda n, params, budget: 7 * n)
    params = {"threshold": 0, "climb_length": 100, "max_restarts": None}
    assert plugins.load(bounded, Path()).traits(8, params, Budget(max_iterations=5)).most_evaluations == 56


def test_editing_a_kernel_makes_a_new_version_of_the_object(write):
    def version(text):
        return plugins.load(runpy.run_path(str(write("kernel.py", text)))["solver"], Path()).version

    text = EXAMPLE.read_text()
    assert version(text) == version(text) != version(text.replace("change <=", "change <"))


@pytest.mark.parametrize("metric", ["seconds", "threshold"])
def test_a_metric_cannot_take_a_columns_name(metric):
    with pytest.raises(BadInput, match=f"threshold: a metric cannot be named '{metric}'"):
        plugins.load(replace(runpy.run_path(str(EXAMPLE))["solver"], metrics=(metric,)), Path())


def test_a_crash_in_a_batch_is_laid_to_its_seed(load, run):
    batch = run(load(WAYWARD.format("os.abort()")), [4, 5, 6])
    assert (len(batch.seeds), batch.failure.seed, batch.failure.evaluations) == (0, 5, 7)


def test_a_hang_in_a_batch_is_a_timeout_of_its_seed(load, run):
    batch = run(load(WAYWARD.format("time.sleep(600)")), [4, 5, 6], max_seconds=0.01)
    assert (batch.seeds.tolist(), STATUSES[batch.status[0]], batch.evaluations[0]) == ([5], "timeout", 7)


JITTED = """
import numba
{}
@numba.njit(cache=True)
def scaled(k):
    return FACTOR * k
def solve(search):
    search.record("scaled", scaled(search.n))
"""


def test_numbas_cache_is_never_stale_and_needs_no_file(load, write, run, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for factor in (2, 3):
        write("constants.py", f"FACTOR = {factor}")
        solver = load(JITTED.format("from constants import FACTOR"))
        plugins.close()
        (tmp_path / "mine.py").unlink()
        assert run(solver).metrics == {"scaled": [8 * factor]}


def test_compiling_late_in_a_run_is_no_part_of_its_time(load, run):
    solver = load("""
        import time, numba
        from numba.extending import overload
        def slow(): ...
        overload(slow)(lambda: time.sleep(1) or (lambda: 1))
        late = numba.njit(lambda: slow())
        def solve(search):
            if sum(search.step() for _ in range(10)) == 10:
                search.record("late", late())
    """)
    batch = run(solver, max_seconds=0.5)
    assert (STATUSES[batch.status[0]], batch.metrics) == ("stuck", {"late": [1]})


def test_an_object_may_call_numba(write, run):
    def loaded(factor):
        return plugins.load(runpy.run_path(str(write("mine.py", JITTED.format(f"FACTOR = {factor}"))))["solve"], Path())

    two, three = loaded(2), loaded(3)
    assert loaded(2).version == two.version != three.version
    assert run(three).metrics == {"scaled": [24]}


@pytest.mark.parametrize("kind", ["kernel", "njit"])
def test_an_object_from_an_imported_module_compiles_in_a_worker(write, run, tmp_path, monkeypatch, kind):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "empty"))
    monkeypatch.syspath_prepend(tmp_path)
    write(f"imported_{kind}.py", EXAMPLE.read_text() if kind == "kernel" else JITTED.format("FACTOR = 2"))
    module = import_module(f"imported_{kind}")
    solver = plugins.load(module.solver if kind == "kernel" else module.solve, Path())
    batch = run(solver, **{"climb_length": 100} if kind == "kernel" else {})
    assert batch.failure is None, batch.failure.traceback
    assert batch.best_cost == [0] if kind == "kernel" else batch.metrics == {"scaled": [16]}


def test_an_object_still_cannot_reach_its_own_module_unseen(write, run, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    write("reaching.py", "K = 1\ndef solve(search):\n    search.record('k', __import__('reach' + 'ing'.lower()).K)\n")
    batch = run(plugins.load(import_module("reaching").solve, Path()))
    assert "reaching.py is imported in a way that cannot be seen in advance" in batch.failure.traceback
