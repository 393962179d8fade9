import dataclasses
import json
import os
import random
import signal

import numpy as np
import pandas as pd
import polars
import pytest
from commands import QUEENSWEEP, assert_same_rows, queensweep, snapshot, stored, with_own_mounts

from queensweep import analysis, solvers, sweeps
from queensweep.sweeps.machine import default_workers
from queensweep.sweeps.planning.plan import make_plan
from queensweep.sweeps.running import backlog, batches
from queensweep.sweeps.store import writer

SWEEP = {"n": [1, 6, 9], "seeds": 150, "max_evaluations": 2000, "solver": list(solvers.NAMES)}
COLUMNS = """config problem problem_version problem_params solver version n seed machine release params traits
status solved iterations evaluations restarts best_cost seconds cpu_seconds solution metrics"""


def run(sweep, out, **options):
    return sweeps.run(sweep, out=out, engine="local", progress=False, **options)


def test_the_folder_is_a_plain_parquet_dataset(tmp_path):
    returned = run(SWEEP, tmp_path)
    rows = pd.read_parquet(tmp_path / "runs")
    assert list(rows) == COLUMNS.split()
    assert len(rows) == len(returned) == len(polars.read_parquet(tmp_path / "runs")) == len(solvers.NAMES) * 3 * 150
    assert not rows.duplicated(["config", "seed"]).any()
    assert set(rows["status"]) == {"solved", "capped"}
    assert rows["solution"].notna().equals(rows["solved"])
    assert (rows.loc[rows["n"] == 1, ["iterations", "best_cost"]] == 0).all(axis=None)
    assert rows["seconds"].between(0, 5).all() and rows["seconds"].nunique() > 100
    for board in rows["solution"].dropna():
        n = len(board)
        assert len(set(board)) == len(set(board + np.arange(n))) == len(set(board - np.arange(n))) == n

    loaded = sweeps.load(tmp_path)
    pd.testing.assert_frame_equal(loaded, returned)
    assert set(loaded.loc[loaded["solver"] == "steady-ga", "population"]) == {100}
    assert loaded["placed"].notna().equals(loaded["solver"] == "swap-search")
    assert set(sweeps.load_traces(tmp_path)["seed"]) == set(range(100))


def test_rows_do_not_depend_on_workers_batches_parts_or_history(tmp_path, monkeypatch):
    run(SWEEP, tmp_path / "plain", workers=1)
    monkeypatch.setattr(backlog, "LARGEST_BATCH", 7)
    monkeypatch.setattr(writer, "PART_ROWS", 500)
    run(SWEEP, tmp_path / "odd", n=9, seeds="0..149:3")
    run(SWEEP, tmp_path / "odd", seeds=40)
    run(SWEEP, tmp_path / "odd", workers=3)
    assert len(list((tmp_path / "odd" / "runs").iterdir())) > 5
    assert_same_rows(tmp_path / "plain", tmp_path / "odd")
    assert sweeps.verify(tmp_path / "plain").digest == sweeps.verify(tmp_path / "odd").digest


def test_running_again_computes_only_what_is_missing_and_returns_only_what_was_asked(tmp_path):
    first = run({"solver": "row-climb", "n": 8, "seeds": 50}, tmp_path)
    before = snapshot(tmp_path / "runs")
    assert len(run({"solver": "row-climb", "n": 8, "seeds": "10..19"}, tmp_path)) == 10
    assert snapshot(tmp_path / "runs") == before

    wider = run({"solver": "row-climb", "n": [8, 9], "seeds": 80}, tmp_path)
    assert wider.query("n == 8 and seed < 50")["seconds"].tolist() == first["seconds"].tolist()
    assert set(run({"solver": "steepest", "seeds": 5}, tmp_path)["solver"]) == {"steepest"}
    assert len(sweeps.load(tmp_path)) == 165
    assert len(list((tmp_path / "runs").iterdir())) == 1


def test_a_large_solution_is_checked_but_not_stored(tmp_path):
    runs = run({"solver": "swap-search", "n": [1000, 1001], "seeds": 2}, tmp_path)
    assert runs["solved"].all()
    assert runs["solution"].notna().tolist() == [True, True, False, False]


def test_a_false_solution_is_a_failure_and_never_a_row():
    class Liar:
        version, prepare = "1", staticmethod(solvers.get("row-climb").prepare)

        def run(self, request, live):
            batch = solvers.get("row-climb").run(request, live)
            solutions = batch.solutions.copy()
            solutions[1] = np.arange(8)
            return dataclasses.replace(batch, solutions=solutions)

    (configuration,) = make_plan(sweeps.Sweep(solver="row-climb")).requests
    outcome = batches.execute([batches.ScheduledBatch(configuration, np.arange(3), traced=3, own=Liar())])
    assert outcome.rows.numbers["seeds"].tolist() == np.unique(outcome.rows.traces[:, 0]).tolist() == [0, 2]
    assert [failure["seed"] for failure in outcome.failures] == [1]
    assert not len(outcome.receipts[0].left)


def test_a_time_budget_makes_timeout_rows(tmp_path):
    runs = run({"solver": "random-search", "n": 60, "seeds": 3, "max_seconds": 0.02}, tmp_path)
    assert set(runs["status"]) == {"timeout"}
    assert (runs["seconds"] >= 0.02).all()
    assert analysis.summarize(runs)["median_iterations"].isna().all()


def test_the_caller_is_left_as_it_was(tmp_path, capfd):
    import matplotlib

    def state():
        handlers = signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM)
        return (
            dict(os.environ),
            random.getstate(),
            np.random.get_state()[1].tolist(),
            handlers,
            matplotlib.rcParams.copy(),
        )

    before = state()
    run({"solver": "row-climb", "seeds": 20}, tmp_path, report=True)
    assert state() == before
    assert capfd.readouterr() == ("", "")
    assert (tmp_path / "report" / "index.html").exists()


def test_the_command_prints_results_and_notes_apart(tmp_path):
    flags = "--solver steady-ga,row-climb --n 2..4,8 --seeds 30 --set population=10,20 --format json".split()
    done = queensweep("run", *flags, cwd=tmp_path)
    folder = tmp_path / "results" / "steady-ga+row-climb"
    summary = json.loads(done.stdout)
    assert [row["runs"] for row in summary] == [30] * 6
    assert sum(row["solved"] for row in summary) == stored(folder)["solved"].sum()
    assert "Skipped queens at n = 2 and 3" in done.stderr
    assert "180/180 runs" in done.stderr
    assert "--set population=10,20" in (folder / "report" / "index.html").read_text()
    assert queensweep("summary", folder, "--format", "json").stdout == done.stdout
    assert "180 done, 0 missing, 0 failed" in queensweep("status", folder).stdout


@pytest.mark.parametrize(
    "flags",
    ["--solver nope", "--solver steady-ga --set tournament=101", "--n 8-30", "--n 2,3", "--workers 0", "no.toml"],
)
def test_bad_input_has_status_2_and_writes_nothing(tmp_path, flags):
    done = queensweep("run", *flags.split(), cwd=tmp_path, status=2)
    assert done.stdout == ""
    assert done.stderr.startswith("error: ") and len(done.stderr.splitlines()) <= 2
    assert not list(tmp_path.iterdir())


def test_a_dry_run_counts_what_is_left_and_writes_nothing(tmp_path):
    flags = ["run", "--solver", "row-climb", "--n", "8,20", "--seeds", "1000", "--dry-run", "--out", tmp_path / "out"]
    assert "2,000 of 2,000 runs to do" in queensweep(*flags).stdout
    assert not list(tmp_path.iterdir())

    run({"solver": "row-climb", "n": 8, "seeds": 600}, tmp_path / "out")
    before = snapshot(tmp_path)
    rows = json.loads(queensweep(*flags, "--format", "json").stdout)
    assert [row["to_do"] for row in rows] == [400, 1000]
    assert all(row["seconds"] > 0 for row in rows)
    assert snapshot(tmp_path) == before


def test_a_dry_run_of_endless_runs_gives_a_lower_bound(tmp_path):
    flags = "run --solver random-search --n 99 --max-iterations none --dry-run".split()
    assert "at least" in queensweep(*flags, cwd=tmp_path).stdout


def test_solvers_lists_every_parameter():
    listing = queensweep("solvers").stdout
    for solver in map(solvers.get, solvers.NAMES):
        assert all(text in listing for text in (solver.name, *(parameter.name for parameter in solver.parameters)))


def test_the_default_workers_respect_slurm_and_affinity(monkeypatch):
    with monkeypatch.context() as slurm:
        slurm.setenv("SLURM_CPUS_PER_TASK", "1")
        assert default_workers() == 1
    if hasattr(os, "sched_setaffinity"):
        allowed = os.sched_getaffinity(0)
        os.sched_setaffinity(0, [min(allowed)])
        try:
            assert default_workers() == 1
        finally:
            os.sched_setaffinity(0, allowed)


def test_the_default_workers_respect_a_cgroup_quota(tmp_path):
    script = 'mount -t tmpfs tmpfs /sys/fs/cgroup && echo "100000 100000" > /sys/fs/cgroup/cpu.max && "$@"'
    done = with_own_mounts(script, QUEENSWEEP, "run", "--solver", "row-climb", "--dry-run", cwd=tmp_path)
    assert "on 1 worker," in done.stdout, done.stderr


def test_a_repeated_option_is_not_dropped_in_silence(tmp_path):
    flags = "run --solver row-climb --solver steepest --n 8 -n 10 --seeds 5 --seeds=3 --no-report --out".split()
    told = [line.split()[0] for line in queensweep(*flags, tmp_path).stderr.splitlines() if "is repeated" in line]
    assert told == ["--n", "--seeds"]
    assert sweeps.load(tmp_path)["n"].tolist() == [10] * 6


def test_the_verdict_stands_under_the_table(tmp_path):
    done = queensweep(*"run --solver random-search,row-climb --n 10 --seeds 200 --no-report".split(), cwd=tmp_path)
    assert "At n = 10, row-climb" in done.stdout
