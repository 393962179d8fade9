"""What starts quickly does so by what it leaves unimported."""

import subprocess
import sys

import pytest
from commands import queensweep

SLOW = {"pandas", "pyarrow", "numba", "ray", "scipy", "matplotlib"}


def imported(stderr):
    return {line.rpartition("|")[2].strip() for line in stderr.splitlines() if line.startswith("import time:")}


@pytest.mark.parametrize(
    ("flags", "told"),
    [
        ("run --sedes 5", "--sedes"),
        ("run --solver ga annealing", "put commas, not spaces"),
        ("run --solver ga --population 50", "--set population="),
        ("run --solver ga --precision 5%", "0.02 for 2%"),
        ("solve --problem berlin52.tsp", "--problem tsp --set file=berlin52.tsp"),
        ("run studdy", "neither a file nor a preset"),
        ("run --solver steep", "did you mean 'steepest'"),
        ("run --set population=0", "out of range"),
        ("run --solver steady-ga --set population=3", "larger than population"),
        ("run --seeds 0", "0 seeds"),
        ("run --seeds 1000000000", "past the limit"),
        ("run --seeds 10 --precision 0.1", "names them"),
        ("run --workers 0", "workers"),
        ("run --n 8 10", "commas"),
        ("run --max-evaluations 5 --set max-evaluations=6", "given twice"),
        ("solve --n eight", "not a number"),
        ("reproduce nobody", "shipped claim"),
        *(
            (f"{name} nowhere", "does not exist")
            for name in ("summary", "report", "status", "verify", "export --out -")
        ),
    ],
)
def test_a_mistake_is_told_before_any_slow_import(tmp_path, flags, told):
    stderr = queensweep(*flags.split(), status=2, cwd=tmp_path, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert told in stderr
    assert "typer" in imported(stderr) and not SLOW & imported(stderr)


def test_a_worker_needs_none_of_the_slow_libraries():
    script = "import queensweep.sweeps.running.batches"
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-c", script], capture_output=True, text=True, check=True
    )
    assert SLOW & imported(done.stderr) == set()
