"""`run_checked` finds indices outside their arrays, and refuses nothing else."""

import inspect
import runpy
from pathlib import Path

import numba
import numpy as np
import pytest
from solver_tools import batch_for, outcomes

from queensweep import solvers
from queensweep.solvers import toolkit as tk
from queensweep.solvers.contract import new_live
from queensweep.solvers.native.interpreting import Interpreter
from queensweep.solvers.runtime.seed_loop import FOREVER, new_kernel_batch, run_seeds

EXAMPLE = runpy.run_path(str(Path(__file__).parents[3] / "examples" / "compiled_solver.py"))["solver"]


@pytest.mark.parametrize("solver", [*map(solvers.get, solvers.NAMES), EXAMPLE], ids=lambda solver: solver.name)
def test_correct_solvers_pass_and_are_interpreted_as_they_are_compiled(solver):
    changes = [{}] + [{p.name: choice} for p in solver.parameters for choice in p.choices]
    small = {"population": 6} if solver.name.endswith("ga") else {}
    for n, change in [(70, {})] + [(7, change) for change in changes]:
        batch = batch_for(solver, n, 2, max_iterations=2 if n == 70 else 20, **small | change)
        part, output = new_kernel_batch(batch, 0, FOREVER, len(solver.metrics), new_live())
        Interpreter(10**7).call(run_seeds, *solver._bind(n, batch.params, None)[:3], part, output)
        assert np.array_equal(np.column_stack([output.counts[:, :4], output.best_costs]), outcomes(solver.run(batch)))
    checked = solver.run_checked(batch)
    assert checked.failure is None
    assert np.array_equal(outcomes(checked), np.column_stack([output.counts[:, :4], output.best_costs]))


@numba.njit
def last_of(cells, count):
    return cells[count]  # mistake 7


@tk.kernel
def mistaken(run, params, board):
    tk.start_permuted(run, board)
    n = run.n
    mistake = params.mistake if run.seed == 2 else -1
    if mistake == 0:
        board.queens[n] = 0  # mistake 0
    elif mistake == 1:
        run.iterations += board.queens[n - 9]  # mistake 1
    elif mistake == 2:
        board.queens[3:][n - 3] = 0  # mistake 2
    elif mistake == 3:
        tk.swap(board, 0, n)  # mistake 3
    elif mistake == 4:
        tk.move(board, 0, n)  # mistake 4
    elif mistake == 5:
        tk.note(run, 1, 0.5)  # mistake 5
    elif mistake == 6:
        tk.shuffle(run, board.queens[n - 9 :], 2)  # mistake 6
    elif mistake == 7:
        run.iterations += last_of(board.queens, n)


MISTAKEN = tk.CompiledSolver(
    name="wrong", search=mistaken, parameters=(tk.Parameter("mistake", int, 0),), metrics=("m",)
)


@pytest.mark.parametrize("mistake", range(8))
def test_a_bad_index_is_a_failure_at_the_users_line(mistake):
    result = MISTAKEN.run_checked(batch_for(MISTAKEN, 8, 5, mistake=mistake))
    lines = Path(inspect.getfile(mistaken)).read_text().splitlines()
    (line,) = [number for number, text in enumerate(lines, 1) if text.endswith(f"# mistake {mistake}")]
    assert (result.seeds.tolist(), result.failure.seed) == ([0, 1], 2)
    assert result.failure.error.startswith("IndexError")
    assert result.failure.error.endswith(f"(test_checked.py, line {line})")


@tk.kernel
def unlike_python(run, params, board):
    tk.start_permuted(run, board)
    board.lines[0] = -1
    if params.way == 0:
        hashed = (run.seed + 3) * 6364136223846793005 * 1442695040888963407
        run.iterations += board.queens[(hashed >> 62) + 2]
    elif params.way == 1:
        run.iterations += 1 / (run.n - 8) > 0
    else:
        while run.iterations < 10**8:
            run.iterations += 1


@pytest.mark.parametrize("way", range(3))
def test_overflow_division_by_zero_and_long_loops_are_left_to_the_machine_code(way):
    solver = tk.CompiledSolver(name="unlike", search=unlike_python, parameters=(tk.Parameter("way", int, 0),))
    batch = batch_for(solver, 8, 2, way=way)
    checked = solver.run_checked(batch)
    assert checked.failure is None
    assert np.array_equal(outcomes(checked), outcomes(solver.run(batch)))
