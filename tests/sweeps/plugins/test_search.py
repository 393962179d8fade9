"""Counting, budgets and seeding, as a solver in a real worker meets them."""

import random
from pathlib import Path

import numpy as np
import pytest

from queensweep.solvers.contract import STATUSES
from queensweep.sweeps import plugins

SOLUTION = [4, 6, 0, 2, 7, 5, 3, 1]
ONE_PAIR = [5, 2, 0, 1, 4, 7, 3, 6]
ONE_COLUMN = [0] * 8
EXAMPLES = Path(__file__).parents[3] / "examples"


def scripted(search, code: str = ""):
    exec(code, {"s": search, "SOLUTION": SOLUTION, "ONE_PAIR": ONE_PAIR, "BAD": ONE_COLUMN, "np": np, "random": random})


@pytest.fixture(scope="module")
def solver():
    return plugins.load(scripted, Path())


@pytest.fixture(autouse=True)
def no_idle_workers():
    """These tests share one worker."""


def outcome(batch):
    assert batch.failure is None, batch.failure.traceback
    counts = batch.iterations, batch.evaluations, batch.restarts
    best_cost = None if np.isnan(batch.best_cost[0]) else batch.best_cost[0]
    return STATUSES[batch.status[0]], *(count[0] for count in counts), best_cost


LOOP = "s.cost(BAD)\nwhile s.step(): s.cost(BAD); s.cost(BAD)"
SWALLOWING = "for _ in range(5):\n  try: s.cost({})\n  except {}: pass\n"


@pytest.mark.parametrize(
    ("code", "budget", "expected"),
    [
        ("s.cost(SOLUTION); 1 / 0", {}, ("solved", 0, 1, 0, 0)),
        ("s.cost(ONE_PAIR); s.cost(BAD)", {}, ("stuck", 0, 2, 0, 1)),
        ("import copy; copy.deepcopy(s.cost)(BAD); s.cost(BAD)", {}, ("stuck", 0, 2, 0, 28)),
        ("pass", {}, ("stuck", 0, 0, 0, None)),
        (LOOP, {"max_iterations": 3}, ("capped", 3, 7, 0, 28)),
        (LOOP, {"max_iterations": 0}, ("capped", 0, 1, 0, 28)),
        (LOOP, {"max_evaluations": 4}, ("capped", 2, 4, 0, 28)),
        ("while True: s.cost(BAD)", {"max_evaluations": 9}, ("capped", 0, 9, 0, 28)),
        ("while True: s.step()", {"max_iterations": 9}, ("capped", 9, 0, 0, None)),
        ("while True: s.count(4)", {"max_evaluations": 9}, ("capped", 0, 12, 0, None)),
        ("s.cost(SOLUTION)", {"max_evaluations": 1}, ("solved", 0, 1, 0, 0)),
        ("s.step(); s.count(64); s.cost(SOLUTION)", {"max_evaluations": 9}, ("solved", 1, 65, 0, 0)),
        ("s.step()", {"max_iterations": 1}, ("capped", 1, 0, 0, None)),
        ("s.step(); s.step(); s.cost(SOLUTION)", {"max_iterations": 1}, ("capped", 1, 0, 0, None)),
        ("while True: s.step(); s.restart()", {"max_iterations": 3}, ("capped", 3, 0, 2, None)),
        (SWALLOWING.format("SOLUTION", "Exception") + "1 / 0", {}, ("solved", 0, 1, 0, 0)),
        (
            SWALLOWING.format("BAD", "BaseException") + "s.cost(SOLUTION)",
            {"max_evaluations": 2},
            ("capped", 0, 2, 0, 28),
        ),
        (SWALLOWING.format("SOLUTION", "BaseException") + "1 / 0", {}, ("solved", 0, 1, 0, 0)),
        ("while True:\n  try: s.cost(SOLUTION)\n  except BaseException: pass", {}, ("solved", 0, 1, 0, 0)),
        ("try: s.cost(SOLUTION)\nfinally: import os; os._exit(3)", {}, ("solved", 0, 1, 0, 0)),
    ],
)
def test_how_a_run_ends(solver, run, code, budget, expected):
    assert outcome(run(solver, code=code, **budget)) == expected


@pytest.mark.parametrize("code", ["while s.step(): pass", "while True: s.cost(BAD)", "while True: s.count()"])
def test_a_run_that_keeps_calling_times_out_without_ending_its_batch(solver, run, code):
    batch = run(solver, seeds=[0, 1], code=code, max_seconds=0.01)
    assert [STATUSES[status] for status in batch.status] == ["timeout"] * 2
    assert (batch.seconds >= 0.01).all()


def test_traces_hold_the_start_each_improvement_and_the_end(solver, run):
    code = "s.cost(BAD); s.step(); s.cost(BAD); s.step(); s.cost(ONE_PAIR); s.step(); s.cost(ONE_PAIR)"
    batch = run(solver, seeds=[5, 6], traced=1, code=code)
    assert batch.traces.tolist() == [[5, 0, 1], [5, 2, 3], [5, 3, 4]]
    assert batch.trace_costs.tolist() == [28, 1, 1]


def test_a_long_trace_is_thinned(solver, run):
    code = "board = [0] * 1500\nfor row in range(1500): board[row] = 2 * row % 1499; s.cost(board)"
    evaluations = run(solver, n=1500, traced=1, code=code).traces[:, 2]
    assert evaluations[:1002].tolist() == [*range(1, 1001), 1020, 1041]
    assert evaluations[-1] == 1500 and len(evaluations) < 1025


@pytest.mark.parametrize(
    ("code", "has_processor_time"),
    [
        ("sum(range(10**6))", True),
        ("import time; time.sleep(0.05)", False),
        ("import os; os.system('true')", False),
    ],
)
def test_a_run_that_waits_or_has_children_has_no_processor_time(solver, run, code, has_processor_time):
    batch = run(solver, code=code)
    assert (0 < batch.cpu_seconds[0] <= 1.01 * batch.seconds[0]) == has_processor_time


THREADS = """
from multiprocessing.pool import ThreadPool
with ThreadPool(2) as pool:
    while True: pool.map(s.cost, [BAD] * 20)
"""
STRANDED = """
import threading
threading.Thread(target=lambda: [s.cost(BAD) for _ in range(200)]).start()
threading.Event().wait()
"""


@pytest.mark.parametrize("code", [THREADS, STRANDED])
def test_a_run_may_end_in_another_thread(solver, run, code):
    assert outcome(run(solver, code=code, max_evaluations=90)) == ("capped", 0, 90, 0, 28)


@pytest.mark.parametrize(("child", "status"), [("raise SystemExit(3)", 3), ("1 / 0", 1), ("pass", 0)])
def test_a_forked_child_ends_without_touching_its_parents_run(solver, run, child, status):
    code = f"import os\nif os.fork(): s.record('exit', os.wait()[1] >> 8); s.cost(SOLUTION)\nelse: {child}"
    batch = run(solver, code=code)
    assert (outcome(batch), batch.metrics["exit"]) == (("solved", 0, 1, 0, 0), [status])


def test_the_best_board_is_a_copy(solver, run):
    batch = run(solver, code="board = np.array(ONE_PAIR); s.cost(board); board[:] = 0; s.cost(board)")
    assert batch.boards.tolist() == [ONE_PAIR]
    assert batch.solutions.shape == (0, 8)


def test_metrics(solver, run):
    code = """
s.record("a", 1); s.record("a", np.float32(2))
if s.rng.random() == np.random.default_rng([1, 8]).random():
    s.count(3); s.count(np.int64(4))
try: s.cost(SOLUTION)
finally: s.record("last", True)
"""
    batch = run(solver, seeds=[0, 1], code=code)
    np.testing.assert_equal(batch.metrics, {"a": [2, 2], "last": [1, 1], "own_evaluations": [np.nan, 7]})
    assert batch.evaluations.tolist() == [1, 8]
    assert batch.solutions.tolist() == [SOLUTION] * 2


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("s.record('seconds', 1)", "cannot be named 'seconds', which is a column"),
        ("s.record('max_seconds', 1)", "which is a budget"),
        ("s.record('code', 1)", "which is a parameter"),
        ("s.record('own_evaluations', 1)", "search.count"),
        ("s.record('a', '1')", "must be a number"),
        ("s.record(1, 1)", "must be text"),
        ("s.count(-1)", "whole number of evaluations, from 0, not -1"),
        ("import pickle; pickle.dumps(s.cost)", "a run stays in one process"),
        ("import os; os.wait() if os.fork() else s.cost(SOLUTION)", "only in the solver's own process"),
        ("vars(random).setdefault('kept', s).step()", "belongs to an earlier run"),
        ("s.count(1.5)", "not 1.5"),
        ("s.cost([0])", "has length 1, but n is 8"),
        ("s.step(); s.step(); 1 / 0", "ZeroDivisionError"),
    ],
)
def test_a_mistake_fails_the_run(solver, run, code, message):
    batch = run(solver, code=code, max_iterations=1)
    assert message in batch.failure.error
    assert len(batch.seeds) == 0


def test_each_generator_depends_on_the_seed_and_n_alone(solver, run):
    code = "for name, source in dict(a=s.rng, b=random, c=np.random).items(): s.record(name, source.random())"

    def draws(seeds, n=8):
        return np.column_stack(list(run(solver, seeds, n, code=code).metrics.values()))

    together = draws([0, 1, 2**32, 2**62])
    assert (draws([2**32, 0]) == together[[2, 0]]).all()
    assert len({*together.flat, *draws([0, 1], n=9).flat}) == 18


def test_no_run_but_the_first_begins_once_the_batch_is_out_of_time(solver, run):
    assert run(solver, seeds=range(5), seconds=0).seeds.tolist() == [0]


@pytest.mark.parametrize("reference", ["climb.py:climb", "deap_ga.py:deap_ga"])
def test_the_examples_solve_reproducibly(run, reference):
    solver = plugins.load(reference, EXAMPLES)
    first = run(solver, range(10), traced=10, max_evaluations=100_000)
    plugins.close()
    again = run(solver, range(9, -1, -1), max_evaluations=100_000)
    assert len(first.solutions) == 10
    assert len(set(first.evaluations)) > 5
    assert first.evaluations.tolist() == again.evaluations[::-1].tolist()
    assert first.solutions.tolist() == again.solutions[::-1].tolist()

    longest = int(first.iterations.argmax())
    trace, k = first.traces[first.traces[:, 0] == longest], first.iterations[longest] // 2
    prefix = run(solver, [longest], traced=1, max_iterations=k)
    before = trace[trace[:, 1] <= k]
    assert prefix.traces[: len(before)].tolist() == before.tolist()
    assert (prefix.iterations[0], prefix.best_cost[0]) == (
        k,
        first.trace_costs[first.traces[:, 0] == longest][len(before) - 1],
    )


def test_results_are_pinned(run):
    """If these change, raise SEARCH_VERSION."""
    assert run(plugins.load("climb.py:climb", EXAMPLES), range(3)).iterations.tolist() == [20, 109, 151]


def test_a_large_board(solver, run):
    batch = run(solver, n=1000, code="s.cost([*range(1, 1000, 2), *range(0, 1000, 2)])")
    assert batch.solutions.tolist() == [[*range(1, 1000, 2), *range(0, 1000, 2)]]
