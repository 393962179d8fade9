"""Machine code: its primitives, its cache, and compiled solvers from outside the package."""

import math
import os
import runpy
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from solver_tools import attacking_pairs, run, run_every_kernel

from queensweep.solvers import native
from queensweep.solvers import toolkit as tk
from queensweep.solvers.contract import SOLVED, STUCK
from queensweep.solvers.native import cache, calling, primitives, target
from queensweep.solvers.native.compiler import compile_kernel
from queensweep.solvers.native.digest import KernelDigest

EXAMPLE = Path(__file__).parents[3] / "examples" / "compiled_solver.py"


@native.kernel
def use_primitives(a, b, c, mask, k, out):
    out[0] = primitives.least_sum(a, b, c, 1 + (mask & 63))
    out[1] = primitives.sums_equal(a, b, c, 1 + (mask & 63), k)
    out[2] = primitives.count_bits(mask)
    out[3] = primitives.nth_bit(mask, k)
    out[4] = primitives.select(primitives.rarely(k > 9), mask, k)
    out[5] = primitives.wide_product(np.uint64(primitives.count_bits(mask)) << np.uint64(57), k)[0]
    out[6] = primitives.cells_at(primitives.address_of(out[1:]), np.int64)[1]


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.uint32])
@given(st.integers(0, 999), st.integers(-(2**63), 2**63 - 1) | st.integers(0, 2**17), st.integers(0, 63))
def test_primitives_compile_to_their_python_meaning(dtype, seed, mask, k):
    cells = np.random.default_rng(seed).integers(0, 20, (3, primitives.LANES)).astype(dtype)
    compiled, plain = np.zeros((2, 7), np.int64)
    native.call(use_primitives, *cells, mask, k, compiled)
    use_primitives(*cells, mask, k, plain)
    assert compiled.tolist() == plain.tolist()


@pytest.mark.parametrize("example", [3, 2.5])
def test_stack_cells_hold_numbers_of_their_examples_type(example):
    compiled, plain = np.zeros((2, 1))
    native.call(sum_on_stack, example, compiled)
    sum_on_stack(example, plain)
    assert compiled[0] == plain[0] == example * sum(range(primitives.STACK_CELLS))


@native.kernel
def sum_on_stack(example, out):
    cells = primitives.stack_cells(example)
    for index in range(primitives.STACK_CELLS):
        cells[index] = example * index
    for index in range(primitives.STACK_CELLS):
        out[0] += cells[index]


def python(script, folder, **variables):
    """What a script prints in a new process, whose cache of machine code is in `folder`."""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache"), "PYTHONDONTWRITEBYTECODE": "1"} | variables
    return subprocess.check_output([sys.executable, "-c", script], cwd=folder, env=environment, text=True).split()


HELPER = """
from queensweep.solvers.toolkit import kernel
OFFSET = {offset}

@kernel
def inner(x):
    return x {operator} OFFSET
"""
CALLER = """
import sys, helper
from queensweep.solvers import native

@native.kernel
def outer(x):
    return helper.inner(x)

print(native.call(outer, 10), "numba" in sys.modules)
"""


def test_code_is_reused_until_anything_that_it_calls_or_reads_changes(tmp_path):
    def result(operator, offset):
        (tmp_path / "helper.py").write_text(HELPER.format(operator=operator, offset=offset))
        return python(CALLER, tmp_path)

    assert result("+", 2) == ["12", "True"]
    assert result("+", 2) == ["12", "False"]
    assert result("+", 3) == ["13", "True"]
    assert result("*", 3) == ["30", "True"]
    for path in (tmp_path / "cache").rglob("*.kernel"):
        path.write_bytes(path.read_bytes()[:-9])
    assert result("+", 2) == ["12", "True"]
    assert result("+", 2) == ["12", "False"]


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "helper.py").write_text(HELPER.format(operator="+", offset=2))
    (tmp_path / "cache").write_text("a file, where a folder is needed")
    assert python(CALLER, tmp_path) == ["12", "True"]


def test_a_read_only_installation_keeps_code_in_the_next_folder(tmp_path, monkeypatch):
    (tmp_path / "installed").write_text("a file, where a folder is needed")
    monkeypatch.setattr(cache, "folders", lambda: [tmp_path / "installed" / "code", tmp_path / "personal"])
    code = target.MachineCode("symbol", b"\n\0\n")
    cache.write("digest", code)
    assert cache.read("digest") == code
    assert [path.name for path in (tmp_path / "personal").iterdir()] == ["digest.kernel"]


def test_a_file_that_is_torn_or_mixed_from_two_writers_is_never_loaded(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "folders", lambda: [tmp_path])
    path, versions = tmp_path / "digest.kernel", []
    codes = [target.MachineCode("one", b"first code"), target.MachineCode("other", b"the second code")]
    for code in codes:
        cache.write("digest", code)
        versions.append(path.read_bytes())
    for cut in range(len(versions[0])):
        for damaged in (versions[0][:cut], versions[0][:cut] + versions[1][cut:], bytes(cut) + versions[0][cut:]):
            path.write_bytes(damaged)
            assert cache.read("digest") in (None, *codes)


def test_built_in_kernels_are_kept_on_disk_and_load_without_numba(tmp_path):
    runs = run_every_kernel()
    script = """
import sys
from queensweep import solvers
every = [solvers.get(name) for name in solvers.NAMES]
print("llvmlite" in sys.modules)
from solver_tools import run_every_kernel
print(run_every_kernel(), "numba" in sys.modules)
"""
    variables = {"NUMBA_CACHE_DIR": os.environ.get("NUMBA_CACHE_DIR", ""), "PYTHONPATH": str(Path(__file__).parents[1])}
    assert python(script, tmp_path, **variables) == ["False", str(runs), "False"]


def test_sweeping_parameters_and_budgets_compiles_nothing():
    run("steady-ga", 8, 1)
    loaded = len(calling._loaded)
    run("steady-ga", 200, 1, traced=1, population=300, mutation_rate=1, crossover="pmx", max_evaluations=9)
    assert len(calling._loaded) == loaded


def test_a_kernel_that_reads_what_cannot_be_followed_is_not_kept():
    def plain(x):
        return x

    assert not KernelDigest(native.kernel(lambda x: plain(x))).complete


def test_a_kernel_may_call_ordinary_numba_functions():
    factorial = numba.njit(lambda count: round(math.gamma(count + 1)))
    assert native.call(native.kernel(lambda count: factorial(count) + 1), 5) == 121


@native.kernel
def doubled(x):
    return 2 * x


@native.kernel
def quadrupled(x):
    return doubled(doubled(x))


def test_an_ordinary_numba_function_may_call_kernels_that_have_been_compiled():
    compile_kernel(lambda x: quadrupled(x), [1], [doubled, quadrupled])  # `native.call` might only load it from disk
    assert numba.njit(lambda x: quadrupled(x) + 1)(2) == 9


def test_code_that_calls_the_maths_library_is_kept_but_not_code_that_calls_numbas(tmp_path):
    script = """
import math, sys
from queensweep.solvers import native
print(native.call(native.kernel(lambda x: int(math.{}(x))), 4.0), "numba" in sys.modules)
"""
    assert [python(script.format("sqrt"), tmp_path) for _ in range(2)] == [["2", "True"], ["2", "False"]]
    assert not compile_kernel(lambda x: int(math.gamma(x)), [4.0], [])[1]


def test_a_kernel_whose_global_changed_in_this_process_is_not_kept():
    space = {"LIMIT": 1}
    function = native.kernel(eval("lambda: LIMIT", space))
    assert KernelDigest(function).complete
    space["LIMIT"] = 2
    assert not KernelDigest(function).complete


def test_the_example_solves():
    batch = run(runpy.run_path(str(EXAMPLE))["solver"], 16, 50, traced=1)
    assert batch.status.tolist() == [SOLVED] * 50
    assert all(attacking_pairs(board) == 0 for board in batch.solutions)
    assert np.array_equal(batch.evaluations, 1 + batch.restarts + batch.iterations)


def test_a_solver_needs_no_file():
    space = {"__name__": "nowhere"}
    exec(compile(EXAMPLE.read_text().replace("<= params", "< 1 + params"), "absent.py", "exec"), space)
    from_text, from_file = (run(solver, 16, 9) for solver in (space["solver"], runpy.run_path(str(EXAMPLE))["solver"]))
    assert np.array_equal(from_text.solutions, from_file.solutions)


@tk.kernel
def idle_search(run, params, board):
    run.iterations += 1
    if run.seed == 1:
        tk.note(run, 1, params.weight)
    if run.seed == 3:
        raise ValueError("three")


IDLE = tk.CompiledSolver(
    name="idle", search=idle_search, parameters=(tk.Parameter("weight", float, None),), metrics=("unset", "weight")
)


def test_a_run_that_returns_early_is_stuck_and_may_have_costed_nothing():
    batch = run(IDLE, 8, 3, traced=3)
    assert (batch.status.tolist(), np.isnan(batch.best_cost).all(), len(batch.traces)) == ([STUCK] * 3, True, 0)
    np.testing.assert_array_equal(batch.metrics["weight"], [math.nan, math.inf, math.nan])
    assert np.isnan(batch.metrics["unset"]).all()


def test_a_run_that_raises_ends_the_batch_with_a_failure():
    batch = run(IDLE, 8, 9)
    assert batch.seeds.tolist() == [0, 1, 2]
    assert batch.failure[:2] == (3, "ValueError: three")
    assert "idle_search" in batch.failure.traceback
