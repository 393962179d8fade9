"""Own solvers through the commands and the Python API."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import psutil
import pytest

from queensweep import sweeps

ROOT = Path(__file__).parents[3]
COMMAND = Path(sys.executable).with_name("queensweep")

# While the file `broken` exists, seed 1 raises, seed 3 crashes and seed 5 hangs.
FLAKY = """
import os, time
import numpy as np

def flaky(search):
    draw = search.rng.random()
    seed = next((k for k in range(8) if np.random.default_rng([k, search.n]).random() == draw), None)
    search.count(5)
    if os.path.exists("broken"):
        if seed == 1:
            raise ValueError("no luck")
        if seed == 3:
            os._exit(7)
        if seed == 5:
            time.sleep(600)
    search.cost([4, 6, 0, 2, 7, 5, 3, 1])
"""


@pytest.fixture
def queensweep(tmp_path):
    def queensweep(line, status=0):
        done = subprocess.run([COMMAND, *line.split()], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done

    return queensweep


def run_locally(sweep, out):
    return sweeps.run(sweep, out=out, engine="local", progress=False)


def test_a_raise_a_crash_and_a_hang_cost_a_run_each_and_failures_are_retried(queensweep, write, tmp_path):
    write("mine.py", FLAKY)
    broken = write("broken", "")
    line = "run --engine local --solver mine.py:flaky --n 8 --seeds 8 --max-seconds 0.5 --no-report --out out"
    assert "2 runs failed" in queensweep(line, status=1).stderr
    statuses = sweeps.load(tmp_path / "out").set_index("seed")["status"].to_dict()
    assert statuses == dict.fromkeys(range(8), "solved") | {1: "failed", 3: "failed", 5: "timeout"}
    assert 'raise ValueError("no luck")' in "".join(sweeps.load_failures(tmp_path / "out")["traceback"])

    shown = subprocess.run([COMMAND, "status", "out"], cwd=tmp_path, capture_output=True, text=True)
    assert "2 failed" in shown.stdout
    assert "exited with status 7" in shown.stdout + shown.stderr
    shown = subprocess.run([COMMAND, "summary", "out", "--format", "json"], cwd=tmp_path, capture_output=True)
    assert [(row["runs"], row["solved"], row["failed"]) for row in json.loads(shown.stdout)] == [(8, 5, 2)]

    broken.unlink()
    queensweep(line)
    assert sweeps.load(tmp_path / "out")["solved"].sum() == 7
    assert sweeps.load_failures(tmp_path / "out").empty


def test_a_solver_that_always_fails_stops_early_with_its_traceback(queensweep, write, tmp_path):
    write("mine.py", "def hopeless(search):\n    search.cost([0.5] * search.n)")
    done = queensweep("run --engine local --solver mine.py:hopeless --n 8 --seeds 100000 --no-report --out out", 1)
    assert "search.cost([0.5] * search.n)" in done.stderr
    assert 0 < len(sweeps.load_failures(tmp_path / "out")) < 100


def test_a_solver_that_cannot_be_loaded_is_bad_input(queensweep, write, tmp_path):
    write("mine.py", "import absent")
    assert "absent" in queensweep("run --engine local --solver mine.py:solve --n 8 --out out", 2).stderr
    assert not (tmp_path / "out").exists()


def test_a_sweep_file_finds_its_solver_resumes_and_runs_again_after_an_edit(write, tmp_path):
    write("study/code/mine.py", "from helper import K\ndef solve(search, k=1): search.record('product', k * K)")
    sweep = write("study/study.toml", 'n = 8\nseeds = 3\n[[solver]]\nname = "code/mine.py:solve"\nk = [1, 2]')
    write("study/code/helper.py", "K = 1")
    first = run_locally(sweep, tmp_path / "out")
    pd.testing.assert_frame_equal(run_locally(sweep, tmp_path / "out"), first)
    write("study/code/helper.py", "K = 5")
    assert run_locally(sweep, tmp_path / "out")["product"].tolist() == [5, 5, 5, 10, 10, 10]
    assert sweeps.load(tmp_path / "out")["version"].nunique() == 1
    assert sweeps.load(tmp_path / "out", all_versions=True)["version"].nunique() == 2


def test_the_default_budget_ends_a_solver_that_never_steps_and_no_worker_stays(tmp_path):
    def counter(search):
        while True:
            search.count(1000)

    before = set(psutil.Process().children())
    runs = run_locally({"n": 8, "seeds": 2, "solver": [{"name": counter}]}, tmp_path / "out")
    assert runs[["solver", "status", "evaluations"]].to_numpy().tolist() == [["counter", "capped", 1_000_000]] * 2
    assert set(psutil.Process().children()) <= before


def test_results_do_not_depend_on_the_workers_and_solve_replays_them(queensweep, tmp_path):
    reference = f"{ROOT}/examples/climb.py:climb"
    sweep = {"n": 8, "seeds": 60, "solver": [{"name": reference, "patience": [10, 50]}]}
    one, three = (
        sweeps.run(sweep, out=tmp_path / str(k), engine="local", workers=k, progress=False).filter(
            regex="^(?!.*seconds)"
        )
        for k in (1, 3)
    )
    pd.testing.assert_frame_equal(one, three)
    evaluations = one.query("seed == 2 and patience == 50")["evaluations"].item()
    assert str(evaluations) in queensweep(f"solve --solver {reference} --n 8 --seed 2").stdout


def test_the_manuals_examples_run(queensweep, write, tmp_path):
    solver, command, script = re.findall(r"```\w+\n(.*?)```", (ROOT / "docs/own-solvers.md").read_text(), re.DOTALL)
    write("descent.py", solver)
    assert "descent" in queensweep(command.removeprefix("queensweep") + " --engine local --no-report").stdout
    script = script.replace('out="results/descent"', 'out="results/descent", engine="local"')
    subprocess.run([sys.executable, write("script.py", script)], cwd=tmp_path, check=True)
    assert sweeps.load(tmp_path / "results/descent")["solved"].tolist() == [True] * 20


def test_the_report_shows_failures_and_says_whose_counts_they_are(queensweep, write, tmp_path):
    write("mine.py", FLAKY)
    write("broken", "")
    queensweep("run --engine local --solver mine.py:flaky --n 8 --seeds 3 --out out", status=1)
    page = (tmp_path / "out/report/index.html").read_text()
    assert "ValueError: no luck" in page
    assert "own count" in page
