"""Stored rows are reused by solver version, so a seed's results may change only together with that version."""

import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from solver_tools import instance_of, outcomes, run, run_on, trace_rows

from queensweep import solvers

PINNED = {
    ("steady-ga", "1"): "3afb4452c3e678aa",
    ("generational-ga", "1"): "faa7acaed28a0dcc",
    ("row-climb", "1"): "246d7284ada89b81",
    ("steepest", "1"): "507f233dfc4422c5",
    ("min-conflicts", "1"): "66936cfce490fb68",
    ("swap-search", "1"): "611c81cc385bec8c",
    ("first-choice", "1"): "b42e7beb6ae899cc",
    ("annealing", "1"): "78197a639468733f",
    ("one-plus-one", "1"): "93eb8a4497382017",
    ("ga", "2"): "22c9754691745632",
    ("random-search", "1"): "b9228e1e9f169e80",
}


def digest(name):
    """Of a few runs at the defaults, and with each parameter changed in turn."""
    changes = [{}]
    for parameter in solvers.get(name).parameters:
        others = parameter.choices or {int: [7], float: [0.3], bool: [not parameter.default]}[parameter.kind]
        others = [value for value in others if value != "reverse"]  # these digests are older than that choice
        changes += [{parameter.name: value} for value in others]
    results = []
    for n in (8, 20, 70):
        for change in changes:
            batch = run(name, n, [0, 1, 2**40], traced=3, max_iterations=60 if n > 8 else 400, **change)
            arrays = outcomes(batch), trace_rows(batch), batch.solutions, batch.boards
            results += [array.astype(int).tolist() for array in arrays]
    return hashlib.sha256(json.dumps(results).encode()).hexdigest()[:16]


def digest_on(problem, n):
    batch = run_on("first-choice", instance_of(problem, n), 3, max_iterations=20_000)
    return hashlib.sha256(json.dumps([outcomes(batch).tolist(), batch.boards.tolist()]).encode()).hexdigest()[:16]


@pytest.mark.parametrize("name", solvers.NAMES)
def test_results_are_those_of_this_version(name):
    version = solvers.get(name).version
    assert digest(name) == PINNED.get((name, version)), "raise the solver's version, and pin the new one"


def test_results_are_the_same_on_a_processor_without_modern_instructions():
    """Of the solvers that use vector or bit instructions."""
    names = ("row-climb", "steepest", "min-conflicts", "steady-ga", "ga")
    script = f"import algorithms.test_pinned as t; print(*map(t.digest, {names}), t.digest_on('four-peaks', 150))"
    environment = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parents[1], env=environment)
    assert printed.decode().split() == [*map(digest, names), digest_on("four-peaks", 150)]
