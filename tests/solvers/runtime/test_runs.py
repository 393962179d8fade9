"""What holds for the runs of every solver: budgets, counts, traces, boards and independence."""

import pickle
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import cloudpickle
import numpy as np
import pytest
from solver_tools import CLIMBERS, WITH_POPULATION, attacking_pairs, outcomes, run, trace_rows

from queensweep import solvers
from queensweep.solvers import toolkit as tk
from queensweep.solvers.contract import CAPPED, EVALUATIONS, SEED, SOLVED, STARTED, STOP, STUCK, TIMEOUT, new_live
from queensweep.solvers.runtime import seed_loop as batch_module
from queensweep.solvers.runtime.timing import LONG_RUN

every_solver = pytest.mark.parametrize("name", solvers.NAMES)

# Settings under which, at n = 8, a climb soon meets a dead end.
IMPATIENT = {"first-choice": {"patience": 20}}


def test_an_unknown_solver_is_told_the_known_ones():
    with pytest.raises(KeyError, match=r"'steep'.*steepest"):
        solvers.get("steep")


@every_solver
def test_a_solver_can_be_sent_to_a_worker(name):
    solver = pickle.loads(cloudpickle.dumps(solvers.get(name)))
    assert solver.name == name
    assert np.array_equal(outcomes(run(solver, 8, 5)), outcomes(run(name, 8, 5)))


@every_solver
def test_one_queen_is_solved_at_once(name):
    batch = run(name, 1, 3)
    assert batch.status.tolist() == [SOLVED] * 3
    assert batch.iterations.tolist() == [0] * 3
    assert batch.solutions.tolist() == [[0]] * 3


@pytest.mark.parametrize("n", [0, 2, 3])
def test_sizes_without_a_solution_are_refused(n):
    with pytest.raises(ValueError, match="n must be 1, or 4 or more"):
        run("steepest", n, 1)


@every_solver
def test_every_solved_run_has_its_solution(name):
    batch = run(name, 7, 200, max_evaluations=150)
    solved = batch.status == SOLVED
    assert 0 < solved.sum() == len(batch.solutions)
    assert np.array_equal(solved, batch.best_cost == 0)
    assert all(attacking_pairs(board) == 0 for board in batch.solutions)
    assert np.array_equal(run(name, 7, batch.seeds[solved], max_evaluations=150).solutions, batch.solutions)


@every_solver
def test_a_run_depends_on_its_seed_alone(name):
    seeds = [5, 0, 2**63 - 1, 2**32, 5, 2**32 + 5, 17]
    together = run(name, 13, seeds, traced=7, max_iterations=300)
    alone = [run(name, 13, [seed], traced=1, max_iterations=300) for seed in seeds]
    assert together.seeds.tolist() == seeds
    assert np.array_equal(outcomes(together), np.concatenate([outcomes(batch) for batch in alone]))
    assert np.array_equal(together.traces, np.concatenate([batch.traces for batch in alone]))
    assert np.array_equal(together.boards, alone[-1].boards)
    assert len({batch.boards.tobytes() for batch in alone}) == len(set(seeds))


@every_solver
def test_threads_do_not_disturb_each_other(name):
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda _: outcomes(run(name, 10, 300, max_iterations=100)), range(3)))
    assert all(np.array_equal(result, results[0]) for result in results)


def test_a_batch_may_outgrow_its_buffers(monkeypatch):
    whole = run("swap-search", 30, 3000, traced=2500)
    assert len(whole.traces) > 2 * batch_module.SPARE_TRACE_ROWS
    assert np.array_equal(np.unique(whole.traces[:, 0]), np.arange(2500))
    monkeypatch.setattr(batch_module, "SOLUTION_CELLS", 30 * 7)
    pieces = run("swap-search", 30, 3000, traced=2500)
    assert np.array_equal(outcomes(whole), outcomes(pieces))
    assert np.array_equal(whole.traces, pieces.traces)
    assert np.array_equal(whole.solutions, pieces.solutions)
    assert np.array_equal(whole.metrics["placed"], pieces.metrics["placed"])


def test_no_seeds_give_an_empty_batch():
    batch = run("row-climb", 8, 0)
    assert (len(batch.status), batch.solutions.shape, batch.traces.shape, batch.boards) == (0, (0, 8), (0, 3), None)


@every_solver
@pytest.mark.parametrize("unit", ["iterations", "evaluations"])
def test_a_smaller_budget_gives_a_prefix(name, unit):
    settings = IMPATIENT.get(name, {}) | {"traced": 100}
    full = run(name, 8, 100, max_iterations=2000, **settings)
    for budget in (0, 1, 2, 7, 150, 1000):
        cut = run(name, 8, 100, **{f"max_{unit}": budget}, **settings)
        ended = cut.status != CAPPED
        assert np.array_equal(outcomes(cut)[ended], outcomes(full)[ended])
        assert np.all(getattr(cut, unit)[~ended] >= budget)
        for seed in np.flatnonzero(~ended):
            mine, whole = (trace_rows(batch)[batch.traces[:, 0] == seed] for batch in (cut, full))
            assert np.array_equal(mine[:-1], whole[: len(mine) - 1])
            assert cut.best_cost[seed] == whole[whole[:, 2] <= cut.evaluations[seed]][-1, 3]


@every_solver
def test_nothing_begins_once_the_budget_is_spent(name):
    assert run(name, 30, 50, max_iterations=3).iterations.max() == 3
    start = outcomes(run(name, 30, 50, max_iterations=0))
    assert not start[:, 1].any()
    assert np.array_equal(outcomes(run(name, 30, 50, max_evaluations=1)), start)


@pytest.mark.parametrize("name", CLIMBERS)
def test_solved_comes_before_budget_and_budget_before_dead_end(name):
    settings = IMPATIENT.get(name, {}) | {"max_restarts": 0}
    free = run(name, 8, 300, **settings)
    assert set(free.status) == {SOLVED, STUCK}
    for seed, status, evaluations in zip(free.seeds, free.status, free.evaluations.tolist(), strict=True):
        exact, ample = (run(name, 8, [seed], max_evaluations=evaluations + more, **settings) for more in (0, 1))
        assert exact.status[0] == (SOLVED if status == SOLVED else CAPPED)
        assert (exact.evaluations[0], ample.status[0]) == (evaluations, status)


@pytest.mark.parametrize("name", CLIMBERS)
def test_a_run_is_stuck_only_with_no_restart_left(name):
    batch = run(name, 8, 300, max_restarts=2, **IMPATIENT.get(name, {}))
    assert set(batch.restarts[batch.status == STUCK]) == {2}
    assert set(batch.restarts[batch.status == SOLVED]) == {0, 1, 2}


EVALUATIONS_AT_10 = {
    "steady-ga": lambda iterations, restarts: 100 + 2 * iterations,
    "generational-ga": lambda iterations, restarts: 100 * (iterations + 1),
    "row-climb": lambda iterations, restarts: 1 + restarts + 100 * iterations,
    "steepest": lambda iterations, restarts: 1 + restarts + 90 * (iterations + restarts),
    "min-conflicts": lambda iterations, restarts: 10 * (10 + iterations),
    "first-choice": lambda iterations, restarts: 1 + restarts + iterations,
    "annealing": lambda iterations, restarts: 1 + iterations,
    "one-plus-one": lambda iterations, restarts: 1 + iterations,
    "ga": lambda iterations, restarts: 100 + 99 * iterations,
    "random-search": lambda iterations, restarts: 1 + iterations,
}


@every_solver
def test_evaluations_are_those_of_the_definition(name):
    batch = run(name, 10, 200, max_iterations=200, **IMPATIENT.get(name, {}))
    if name == "swap-search":
        draws_per_start = (batch.evaluations - batch.iterations) / (batch.restarts + 1)
        assert 10 <= draws_per_start.min() < draws_per_start.max() == 30
    else:
        assert np.array_equal(batch.evaluations, EVALUATIONS_AT_10[name](batch.iterations, batch.restarts))


@every_solver
def test_a_trace_has_the_start_each_improvement_and_the_end(name):
    batch = run(name, 12, range(10, 40), traced=20, max_iterations=50)
    start = run(name, 12, range(10, 40), max_iterations=0)
    assert set(batch.traces[:, 0]) == set(range(10, 30))
    assert np.array_equal(outcomes(batch), outcomes(run(name, 12, range(10, 40), max_iterations=50)))
    for index in range(20):
        rows = trace_rows(batch)[batch.traces[:, 0] == 10 + index][:, 1:]
        assert rows[0].tolist() == [0, start.evaluations[index], start.best_cost[index]]
        assert rows[-1].tolist() == [batch.iterations[index], batch.evaluations[index], batch.best_cost[index]]
        assert np.all(np.diff(rows[:, 1]) > 0)
        assert np.all(np.diff(rows[:-1, 2]) < 0)


@every_solver
def test_the_best_cost_is_that_of_a_board_the_run_held(name):
    settings = {"max_restarts": 0} if name in CLIMBERS else {}
    for seed in range(3):
        seen = []
        for budget in range(25):
            batch = run(name, 11, [seed], max_iterations=budget, **settings)
            assert batch.boards.shape == (100 if name in WITH_POPULATION else 1, 11)
            seen.append(attacking_pairs(batch.boards[0]))
            assert batch.best_cost[0] == min(seen)


@every_solver
def test_time_runs_out_only_after_the_first_start(name):
    batch, start = run(name, 6000, 2, max_seconds=1e-9), run(name, 6000, 2, max_iterations=0)
    assert batch.status.tolist() == [TIMEOUT] * 2
    assert np.array_equal(outcomes(batch)[:, 1:], outcomes(start)[:, 1:])


@pytest.mark.parametrize("name", ["row-climb", "steepest"])
def test_time_runs_out_inside_an_enormous_iteration(name):
    batch = run(name, 10**6, 1, max_seconds=0.3)
    assert (batch.status[0], batch.iterations[0]) == (TIMEOUT, 0)
    assert batch.seconds[0] >= 0.3


@pytest.mark.parametrize("name", sorted(set(solvers.NAMES) - {"min-conflicts", "swap-search"}))
def test_a_stopped_run_leaves_its_counts_but_no_entry(name):
    live, n = new_live(), 10**5 if name in WITH_POPULATION else 10**6
    settings = {"temperature": 9.0, "cooling": 1.0} if name == "annealing" else {}

    def stop_once_under_way():
        while not live[EVALUATIONS] and not live[STOP]:
            time.sleep(0.001)
        live[STOP] = 1

    watcher = threading.Thread(target=stop_once_under_way)
    watcher.start()
    before = time.perf_counter_ns()
    try:
        batch = run(name, n, [7, 8], live, traced=2, max_evaluations=2**70, **settings)
    finally:
        live[STOP] = 1
        watcher.join()
    assert (len(batch.seeds), len(batch.traces), batch.boards, batch.failure) == (0, 0, None, None)
    assert live[SEED] == 7
    assert live[EVALUATIONS] > 0
    assert before < live[STARTED] < time.perf_counter_ns()


@every_solver
def test_no_run_begins_after_a_stop(name):
    live = new_live()
    live[STOP] = 1
    assert len(run(name, 8, 5, live).seeds) == 0
    assert live[STARTED] == 0


def test_a_batch_out_of_time_still_does_its_first_run():
    assert run("row-climb", 8, 1000, seconds=0.0).seeds.tolist() == [0]


def test_runs_share_out_no_more_time_than_passed():
    before = time.perf_counter()
    batch = run("steady-ga", 12, 200)
    assert 0 < batch.seconds.sum() < time.perf_counter() - before
    assert len(set(batch.seconds)) > 100


def test_processor_time_is_what_the_thread_spent_even_when_it_shares_a_processor():
    def timed(_):
        before = time.thread_time()
        batch = run("annealing", 1000, 20, max_iterations=300_000)
        return batch, time.thread_time() - before

    with ThreadPoolExecutor(8) as pool:
        for batch, spent in pool.map(timed, range(8)):
            assert np.all((batch.cpu_seconds > 0) & (batch.cpu_seconds <= batch.seconds))
            assert batch.cpu_seconds.sum() < 1.05 * spent + 0.05


def test_a_short_runs_processor_time_is_its_wall_time():
    batch = run("row-climb", 8, 5000)
    short = batch.seconds < LONG_RUN / 1e9
    assert short.any()
    assert np.array_equal(batch.cpu_seconds[short], batch.seconds[short])


@tk.kernel
def count_down(run, params, board):
    for cost in range(100_000, 0, -1):
        run.evaluations += params.step
        tk.record(run, cost, board.queens)


@pytest.mark.parametrize("step", [0, 1, 2**40])
def test_a_trace_keeps_a_thousand_improvements_then_one_for_each_two_percent_and_the_end(step):
    solver = tk.CompiledSolver(name="down", search=count_down, parameters=(tk.Parameter("step", int, 1),))
    expected = []
    for done in range(1, 100_001):
        grown = len(expected) >= 1000 and step and 50 * done * step >= 51 * expected[-1][0]
        if len(expected) < 1000 or grown or done == 100_000:
            expected.append([done * step, 100_001 - done])
    assert trace_rows(run(solver, 8, 5, traced=5, step=step))[:, 2:].tolist() == 5 * expected
