"""A real local Ray, and a real cluster of several nodes on loopback."""

import ipaddress
import json
import math
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import psutil
import pytest
from commands import ROOT, assert_same_rows, descendants, finish, has_rows, is_gone, queensweep, start, wait_until

from queensweep import sweeps
from queensweep.sweeps.errors import SweepError
from queensweep.sweeps.planning.plan import make_plan
from queensweep.sweeps.planning.sweep import as_sweep
from queensweep.sweeps.running import backlog
from queensweep.sweeps.running.batches import ScheduledBatch
from queensweep.sweeps.running.engines import engine, host, hosted, threads
from queensweep.sweeps.running.engines.placement import Placement, has_ray

pytestmark = [
    pytest.mark.skipif(os.name != "posix" or not has_ray(), reason="needs POSIX and Ray"),
    pytest.mark.xdist_group("ray"),
]

SWEEP = {"solver": "steady-ga,row-climb,swap-search", "n": "8,20", "seeds": 300, "max_iterations": 500}
FLAGS = ["run", "--no-report", *(f"--{key.replace('_', '-')}={value}" for key, value in SWEEP.items())]
# With this, Ray takes the machine's memory for full.
FULL_MACHINE = {"RAY_memory_usage_threshold": "0.001"}
# Stops at a file that the test holds, so that the test decides what happens in the middle of the sweep.
GATED = """
import os, time
def gated(search):
    if search.n == 5 and os.path.exists({gate!r}):
        open({gate!r} + ".reached", "w").close()
        while os.path.exists({gate!r}):
            time.sleep(0.05)
    while search.step():
        search.cost(search.rng.permutation(search.n))
"""


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    folder = tmp_path_factory.mktemp("local")
    sweeps.run(SWEEP, out=folder, engine="local", progress=False)
    return folder


@pytest.fixture(scope="module")
def running_cluster():
    token = {"RAY_AUTH_TOKEN": secrets.token_hex(16)}
    with tempfile.TemporaryDirectory(prefix="qs-", dir="/tmp") as home:
        command = [sys.executable, Path(__file__).with_name("cluster_program.py"), home]
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=os.environ | token
        ) as program:

            def cluster(*request):
                print(json.dumps(request), file=program.stdin, flush=True)
                return json.loads(program.stdout.readline())

            cluster.address = json.loads(program.stdout.readline())
            cluster.env = host.head_environment(Path(home)) | token
            yield cluster


@pytest.fixture
def cluster(running_cluster):
    yield running_cluster
    for node in running_cluster("nodes"):
        running_cluster("kill", node)
    wait_until(lambda: not running_cluster("demand"))  # it is reported late, and the next test must not see it


def test_a_local_ray_is_silent_on_loopback_and_gone_afterwards(tmp_path, local):
    (tmp_path / "home").mkdir()
    (tmp_path / "where.py").write_text(
        "import os\ndef where(search):\n    search.record('at_home', os.environ['HOME'].endswith('home'))\n"
        "    print(f'drew {search.rng.integers(10**9)} today')\n"
    )
    for name in ("analysis", "solvers"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('the user’s own module was imported')")
    options = {"cwd": tmp_path, "env": {"HOME": str(tmp_path / "home"), **FULL_MACHINE}}
    process, seen, addresses = start(*FLAGS, "--engine", "ray", "--out", "out", **options), set(), set()
    while process.poll() is None:
        for child in descendants(process):
            seen.add(child)
            with suppress(psutil.NoSuchProcess):
                addresses |= {end.ip for link in child.net_connections() for end in (link.laddr, link.raddr) if end}
        time.sleep(0.05)
    assert [line for line in finish(process).stderr.splitlines() if "runs/s" not in line] == []
    assert addresses and all(ipaddress.ip_address(ip.removeprefix("::ffff:")).is_loopback for ip in addresses)
    wait_until(lambda: all(map(is_gone, seen)))
    assert not (tmp_path / "home" / ".ray").exists()
    assert_same_rows(tmp_path / "out", local)

    flags = ["--solver", "where.py:where", "--seeds", "30", "--engine", "ray", "--no-report"]
    printed = queensweep("run", *flags, **options).stderr
    assert len(set(re.findall(r"drew (\d+) today", printed))) >= 30
    assert sweeps.load(tmp_path / "results" / "where")["at_home"].all()


def test_auto_moves_to_ray_only_when_much_work_is_left_and_keeps_to_its_workers(tmp_path, monkeypatch, local):
    on_threads, on_ray, at_once = [], [], []

    def watch(pool, futures):
        submit = pool.submit

        def watched(*arguments):
            futures.append(submit(*arguments))
            threads_busy, ray_busy = (sum(not future.done() for future in some) for some in (on_threads, on_ray))
            at_once.append(min(threads_busy, 2) + min(ray_busy, 2))
            return futures[-1]

        monkeypatch.setattr(pool, "submit", watched)

    watch(threads.Threads, on_threads)
    watch(hosted.HostedPool, on_ray)
    environment = dict(os.environ)
    sweeps.run(SWEEP, out=tmp_path / "short", progress=False, workers=2)
    assert not on_ray

    # The threads dawdle until Ray has taken over, however long it takes to start.
    execute = threads.execute
    monkeypatch.setattr(engine, "RAY_WORTH_SECONDS", 0)
    monkeypatch.setattr(backlog, "LARGEST_BATCH", 5)
    monkeypatch.setattr(threads, "execute", lambda *arguments: time.sleep(0.4) or execute(*arguments))
    sweeps.run(SWEEP, out=tmp_path / "long", progress=False, workers=2)
    assert 0 < len(on_ray) < 360 and max(at_once) == 2
    assert_same_rows(tmp_path / "long", local)
    assert dict(os.environ) == environment and "ray" not in sys.modules


def test_where_ray_cannot_start_auto_goes_on_with_threads(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", "/dev/null")
    notes, plan = [], make_plan(as_sweep({"solver": "row-climb"}))
    with closing(engine.Engine(Placement(workers=1), None, plan, notes.append)) as auto:
        auto.expect(math.inf)
        assert auto.room() == 2
        assert run_ten_seeds(auto, plan) == 10
    assert len(notes) == 1 and "Going on with threads" in notes[0] and "/dev/null/qs-" in notes[0]
    with pytest.raises(SweepError, match="a local Ray could not be started"):
        sweeps.run(SWEEP, out=tmp_path, engine="ray", progress=False)


def test_a_local_ray_keeps_its_files_in_tmpdir_and_is_replaced_if_it_dies_while_idle(monkeypatch):
    plan = make_plan(as_sweep({"solver": "row-climb"}))
    padding = "q" * (hosted.LONGEST_TEMPORARY_PATH - len("/tmp/12345678"))
    with tempfile.TemporaryDirectory(prefix=padding, dir="/tmp") as folder:
        monkeypatch.setattr(tempfile, "tempdir", folder)
        with closing(engine.Engine(Placement("ray", 1), None, plan, print)) as ray:
            wait_until(ray.room)
            assert list(Path(folder).glob("qs-*/session_latest/sockets/raylet"))
            ray.ray.host.process.kill()
            wait_until(lambda: ray.ray.failure)
            wait_until(ray.room)
            assert run_ten_seeds(ray, plan) == 10
        assert os.listdir(folder) == []


def run_ten_seeds(engine, plan):
    future = engine.submit([ScheduledBatch(*plan.requests, np.arange(10))])
    return engine.outcome(future).receipts[0].stored


def test_a_node_that_joins_is_used_and_the_demand_shows_before_it_does(tmp_path, cluster, local):
    process = start(*FLAGS, "--out", tmp_path, env=cluster.env | {"RAY_ADDRESS": cluster.address})
    wait_until(lambda: cluster("demand") >= 2)
    assert not has_rows(tmp_path)
    cluster("add", {})
    assert finish(process).stderr.count("The Ray cluster has no CPUs") == 1
    assert_same_rows(tmp_path, local)


def test_a_node_that_is_short_of_memory_delays_or_stops_a_sweep_and_fails_no_seed(tmp_path, cluster):
    script = f"""
import ray
from queensweep import sweeps
from queensweep.sweeps.errors import SweepError
from queensweep.sweeps.running.engines import pool
pool.MEMORY_PAUSES = [0] * 6
ray.init({cluster.address!r}, log_to_driver=False)
try:
    sweeps.run({{"solver": "row-climb", "seeds": 1}}, out="out")
except SweepError as error:
    print(error)
"""
    full = cluster("add", FULL_MACHINE | {"RAY_memory_monitor_refresh_ms": "50"})
    assert "the cluster stays short of memory" in run_script(script, tmp_path, cluster)
    assert sweeps.status(tmp_path / "out")[["done", "failed", "missing"]].values.tolist() == [[0, 0, 1]]

    flags = ["--solver", "row-climb", "--seeds", "1", "--no-report", "--address", cluster.address]
    process = start("run", *flags, "--out", tmp_path / "out", env=cluster.env)
    assert any("short of memory; their batches wait" in line for line in process.stderr)
    cluster("kill", full)
    cluster("add", {})
    finish(process)
    assert has_rows(tmp_path / "out") == 1


def run_script(script, folder, cluster):
    options = {"cwd": folder, "env": os.environ | cluster.env, "capture_output": True, "text": True, "timeout": 150}
    done = subprocess.run([sys.executable, "-c", script], **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_killed_node_costs_nothing_and_no_node_needs_the_solvers_file(tmp_path, cluster):
    gate, source = tmp_path / "gate", tmp_path / "gated.py"
    source.write_text(GATED.format(gate=str(gate)))
    flags = ["run", "--solver", f"{source}:gated", "--n", "4,5", "--seeds", "40", "--no-report"]
    queensweep(*flags, "--out", tmp_path / "local")
    gate.touch()
    process = start(*flags, "--address", cluster.address, "--out", tmp_path / "out", env=cluster.env)
    wait_until((tmp_path / "out" / "manifest.json").exists)  # by now the solver's file has been read
    source.unlink()
    doomed = cluster("add", {})
    wait_until((tmp_path / "gate.reached").exists)
    cluster("kill", doomed)
    cluster("add", {})
    gate.unlink()
    finish(process)
    assert_same_rows(tmp_path / "out", tmp_path / "local")


def test_a_node_with_another_solver_version_is_refused_by_name(tmp_path, cluster):
    for package in ("analysis", "solvers", "sweeps"):
        shutil.copytree(ROOT / package, tmp_path / "other" / "queensweep" / package)
    with (tmp_path / "other/queensweep/solvers/problems/queens/row_climb.py").open("a") as source:
        source.write("import dataclasses\nsolver = dataclasses.replace(solver, version='0')\n")
    node = cluster("add", {"PYTHONPATH": str(tmp_path / "other")})
    flags = ["run", "--solver", "row-climb", "--address", cluster.address, "--out", tmp_path / "out"]
    error = queensweep(*flags, env=cluster.env, status=1).stderr
    assert f"node {socket.gethostname()}" in error and node in error and "its row-climb is version 0, not 1" in error
    assert not has_rows(tmp_path / "out")


def test_the_callers_ray_is_used_and_left_running_with_no_task(tmp_path, cluster, local):
    script = f"""
import os, signal, threading, time, ray
from queensweep import sweeps
ray.init({cluster.address!r}, log_to_driver=False)
sweeps.run({SWEEP!r}, out="out")
assert ray.is_initialized()

def interrupt_once_busy():
    while ray.available_resources().get("CPU"):
        time.sleep(0.05)
    time.sleep(1)
    os.kill(os.getpid(), signal.SIGINT)

while not ray.available_resources().get("CPU"):
    time.sleep(0.05)
threading.Thread(target=interrupt_once_busy).start()
try:
    sweeps.run({{"solver": "random-search", "n": 99, "max_iterations": "none"}}, out="endless")
except KeyboardInterrupt:
    print(ray.get(ray.remote(lambda: "the one CPU is free").remote(), timeout=60))
"""
    cluster("add", {})
    assert "the one CPU is free" in run_script(script, tmp_path, cluster)
    assert_same_rows(tmp_path / "out", local)


def test_a_wrong_token_or_a_silent_address_is_a_clear_error(tmp_path, cluster):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        silent = f"127.0.0.1:{unused.getsockname()[1]}"
        nowhere = start(*FLAGS, "--address", silent, "--out", tmp_path / "a", env=cluster.env)
        wrong = cluster.env | {"RAY_AUTH_TOKEN": "wrong"}
        error = queensweep(*FLAGS, "--address", cluster.address, "--out", tmp_path / "b", env=wrong, status=1).stderr
        assert "AuthenticationError" in error and "Traceback" not in error
        assert f"cannot use the Ray cluster at {silent}" in finish(nowhere, 1).stderr
