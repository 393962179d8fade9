"""Whatever a solver does to its process costs only that run."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from queensweep.solvers.contract import EVALUATIONS, SEED, STATUSES, STOP, new_live
from queensweep.sweeps import plugins
from queensweep.sweeps.errors import SweepError
from queensweep.sweeps.plugins import loading

# Seed 2 misbehaves, after one iteration and four evaluations. `sum(range(...))` holds the interpreter's lock.
MISBEHAVING = """
import ctypes, os, signal, subprocess, sys, time
import numpy as np

def solve(search):
    search.cost([0] * 8)
    search.step()
    search.count(3)
    search.record("pid", os.getpid())
    if search.rng.random() == np.random.default_rng([2, 8]).random():
        {}
"""
HANGS = ["while True: pass", "time.sleep(600)", "sum(range(10**15))"]


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    ("code", "error", "in_traceback"),
    [
        ("raise ValueError('no luck')", "ValueError: no luck", "line 10, in solve\n    raise ValueError('no luck')"),
        ("sys.exit(0)", "SystemExit: 0", "sys.exit(0)"),
        ("raise KeyboardInterrupt", "KeyboardInterrupt", "line 10"),
        ("input()", "EOFError", "input()"),
        ("search.cost([9] * 8)", "out of range", "search.cost([9] * 8)"),
        ("os.closerange(3, 99); time.sleep(600)", "signal 9", "Killed"),
        ("os._exit(0)", "exited with status 0", "exited"),
        ("ctypes.string_at(0)", "Segmentation fault", 'mine.py", line 10 in solve'),
        ("os.kill(os.getpid(), signal.SIGKILL)", "signal 9", "Killed"),
    ],
)
def test_a_failure_costs_only_its_run(load, run, tmp_path, code, error, in_traceback):
    solver = load(MISBEHAVING.format(code))
    (tmp_path / "mine.py").unlink()
    batch = run(solver, range(5))
    assert batch.seeds.tolist() == [0, 1]
    assert (batch.failure.seed, batch.failure.iterations, batch.failure.evaluations) == (2, 1, 4)
    assert error in batch.failure.error
    assert in_traceback in batch.failure.traceback
    assert plugins.__path__[0] not in batch.failure.traceback
    assert run(solver, [3, 4]).seeds.tolist() == [3, 4]


@pytest.mark.parametrize("code", HANGS)
def test_a_hang_is_a_timeout_with_the_counts_so_far(load, run, code):
    solver = load(MISBEHAVING.format(code))
    batch = run(solver, range(5), traced=5, max_seconds=0.3)
    assert [STATUSES[status] for status in batch.status] == ["stuck", "stuck", "timeout"]
    assert (batch.failure, batch.iterations[2], batch.evaluations[2], batch.best_cost[2]) == (None, 1, 4, 28)
    assert batch.seconds[2] >= 0.3
    assert batch.metrics["own_evaluations"][2] == 3
    assert batch.traces[-2:].tolist() == [[2, 0, 1], [2, 1, 4]]
    assert run(solver, [3]).seeds.tolist() == [3]


def test_stopping_keeps_the_runs_that_had_ended(load, run):
    solver, live = load(MISBEHAVING.format(HANGS[-1])), new_live()
    with ThreadPoolExecutor() as pool:
        running = pool.submit(run, solver, range(5), live=live)
        try:
            wait_until(lambda: (live[SEED], live[EVALUATIONS]) == (2, 4))
        finally:
            live[STOP] = 1
    batch = running.result()
    assert (batch.seeds.tolist(), batch.failure) == ([0, 1], None)
    assert gone(int(batch.metrics["pid"][0]))
    assert len(run(solver, live=live).seeds) == 0


def test_a_worker_is_reused_until_it_dies_or_is_closed(load, run):
    solver = load(MISBEHAVING.format("pass"))

    def pid():
        return int(run(solver).metrics["pid"][0])

    first = pid()
    assert pid() == first
    psutil.Process(first).kill()
    wait_until(lambda: gone(first))
    second = pid()
    plugins.close()
    assert second != first
    assert gone(second)


def test_concurrent_callers_have_a_worker_each(load, run, tmp_path):
    solver = load(f"""
        import os, time
        def solve(search):
            os.makedirs(f"{tmp_path}/arrived/{{os.getpid()}}", exist_ok=True)
            while len(os.listdir("{tmp_path}/arrived")) < 3:
                time.sleep(0.01)
    """)
    with ThreadPoolExecutor(3) as pool:
        batches = list(pool.map(lambda seed: run(solver, [seed], max_seconds=30), range(3)))
    assert [(batch.seeds[0], STATUSES[batch.status[0]]) for batch in batches] == [(k, "stuck") for k in range(3)]


def test_prints_go_to_standard_error(load, run, capfd):
    run(load("import os\nprint('loading')\ndef solve(search): print('running'); os.write(1, b'raw')"))
    assert capfd.readouterr() == ("", "loading\nrunning\nraw")


def test_an_import_that_fails_only_later_fails_the_first_seed(load, run, write):
    data = write("data.txt", "")
    solver = load(f"open({str(data)!r}).close()\ndef solve(search): pass")
    plugins.close()
    data.unlink()
    solver.prepare(8, {})
    failure = run(solver, [7, 8]).failure
    assert (failure.seed, failure.error.partition(":")[0]) == (7, "FileNotFoundError")


def test_a_worker_and_its_children_die_with_a_killed_parent(write, tmp_path):
    child = "subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(600)'])"
    write("mine.py", MISBEHAVING.format(f"{child}; print('hanging'); {HANGS[-1]}"))
    script = """
import pathlib, numpy
from queensweep.solvers.contract import Budget, Batch
from queensweep.sweeps import plugins
from queensweep.sweeps.errors import SweepError
from queensweep.sweeps.plugins import loading
plugins.load("mine.py:solve", pathlib.Path()).run(Batch(8, {}, Budget(), numpy.array([2])))
"""
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, stderr=subprocess.PIPE, text=True) as parent:
        assert parent.stderr.readline() == "hanging\n"
        family = [process.pid for process in psutil.Process(parent.pid).children(recursive=True)]
        parent.kill()
    assert len(family) == 3
    wait_until(lambda: all(map(gone, family)))


def test_a_worker_starts_without_the_heavy_libraries(load, run):
    solver = load("""
        import sys
        def solve(search):
            for name in {"numba", "pandas", "pyarrow", "ray", "scipy", "typer"} & sys.modules.keys():
                search.record(name, 1)
    """)
    assert run(solver).metrics == {}


def test_a_worker_that_earlier_runs_used_up_costs_no_run(load, run):
    solver = load("""
        import os, resource
        resource.setrlimit(resource.RLIMIT_NOFILE, (40, 40))
        def solve(search):
            os.open(os.devnull, os.O_RDONLY)
    """)
    batch = run(solver, range(50))
    assert batch.failure is None
    assert 10 < len(batch.seeds) < 50 and batch.seeds.tolist() == list(range(len(batch.seeds)))


def test_no_first_call_is_in_a_runs_time(load, run):
    solver = load("""
        import functools, time
        table = functools.cache(lambda: time.sleep(1))
        def solve(search):
            table()
    """)
    assert STATUSES[run(solver, max_seconds=0.5).status[0]] == "stuck"


def test_a_closed_pipe_fails_no_run(load, run):
    solver = load("def solve(search): print('chatter' * 10_000)")
    plugins.close()
    (reader, writer), stderr = os.pipe(), os.dup(2)
    os.close(reader)
    os.dup2(writer, 2)
    try:
        batch = run(solver, range(3))
    finally:
        os.dup2(stderr, 2)
        os.close(writer)
        os.close(stderr)
    assert (len(batch.seeds), batch.failure) == (3, None)


@pytest.mark.parametrize(
    "code", ["open('/dev/full', 'wb', 0).write(b'x')", "resource.setrlimit(resource.RLIMIT_FSIZE, (1, 1))"]
)
def test_a_full_disk_stops_the_sweep_and_blames_no_seed(load, run, code):
    with pytest.raises(SweepError, match="is full"):
        run(load(f"import resource\ndef solve(search): {code}"))


def test_a_slow_import_is_explained_once(load, monkeypatch, capfd):
    monkeypatch.setattr(loading, "SLOW_SECONDS", 0)
    load("import time\ntime.sleep(0.2)\ndef solve(search): pass")
    assert capfd.readouterr().err.count("is still being imported") == 1
