"""Solvers passed as objects from a script or a notebook."""

import json
import os
import random
import subprocess
import sys
import threading
from functools import partial
from pathlib import Path

import cloudpickle
import numpy as np
import pytest

from queensweep.sweeps import plugins
from queensweep.sweeps.errors import BadInput
from queensweep.sweeps.plugins.freezing.program import freeze

SCRIPT = """
import dataclasses, enum, functools, re
from random import shuffle
from numpy.random import rand
import numpy as np
from deap import base, creator

creator.create("Genes", list, tag=1)
toolbox = base.Toolbox()
toolbox.register("mix", shuffle)
WORDS = {"one", "two", "three", ("four", frozenset("abc"))}
TABLE = {"weights": np.arange(3), "pattern": re.compile("a+")}
UNUSED = 0

class Mode(enum.Enum):
    FAST = 1

@dataclasses.dataclass
class Settings:
    scale: int = 2
    @property
    def twice(self):
        return 2 * self.scale

@functools.cache
def triangle(k):
    return k and k + triangle(k - 1)

def make(offset):
    def solve(search, patience=5, *, mode=Mode.FAST):
        toolbox.mix(genes := creator.Genes(range(9)))
        search.record("random", genes[0] + genes[1] / 10)
        search.record("numpy", rand())
        known = [word for word in WORDS if word in {"one", "two"}]
        search.record("sum", len(known) + offset + Settings().twice + triangle(4) + TABLE["weights"].sum())
    return solve

solve = make(100)
"""
REPORT = """
import json, pathlib
from queensweep.solvers.contract import Batch, Budget
from queensweep.sweeps import plugins
solver = plugins.load(solve, pathlib.Path())
batch = solver.run(Batch(8, {}, Budget(), np.array([0, 1])))
assert not batch.failure, batch.failure.traceback
assert plugins.load(solve, pathlib.Path()).version == solver.version
print(json.dumps([solver.version, {name: values.tolist() for name, values in batch.metrics.items()}]))
"""


def test_a_script_gets_the_same_version_and_results_each_time(write):
    def launch(name, padding, hash_seed):
        command = [sys.executable, write(name, padding + SCRIPT + REPORT)]
        return json.loads(subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": hash_seed}))

    version, metrics = launch("first.py", "", "1")
    assert launch("moved/second.py", "# a comment\n\n", "2") == [version, metrics]
    assert metrics["sum"] == [119, 119]
    assert len({*metrics["random"], *metrics["numpy"]}) == 4


def fingerprint(source):
    exec(source, namespace := {"__name__": "__main__"})
    return freeze(namespace["solve"], Path()).digest()


@pytest.mark.filterwarnings("ignore:A class named")
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("patience=5", "patience=6"),
        ("make(100)", "make(100.0)"),
        ("len(known) +", "len(known) -"),
        ('in {"one", "two"}', 'in {"one"}'),
        ('"abc"', '"abd"'),
        ("arange(3)", "arange(4)"),
        ('"a+"', '"a*"'),
        ("FAST = 1", "FAST = 2"),
        ("scale: int = 2", "scale: int = 3"),
        ("2 * self", "3 * self"),
        ("k - 1", "k - 2"),
        ("tag=1", "tag=2"),
        ("import shuffle", "import choice as shuffle"),
        ("import rand\n", "import randn as rand\n"),
    ],
)
def test_any_edit_that_the_solver_can_reach_changes_its_fingerprint(old, new):
    assert fingerprint(SCRIPT) == fingerprint(SCRIPT.replace("UNUSED = 0", "UNUSED = 1"))
    assert fingerprint(SCRIPT) != fingerprint(SCRIPT.replace(old, new))


class Recorder:
    def __init__(self, value):
        self.value = value

    def __call__(self, search, scale=1):
        search.record("value", self.value * scale)


@pytest.mark.parametrize(
    "make",
    [Recorder, lambda k: partial(Recorder(1), scale=k), lambda k: lambda search: search.record("value", k)],
    ids=["instance", "partial", "closure"],
)
def test_callables_carry_their_state(run, make):
    three, four = plugins.load(make(3), Path()), plugins.load(make(4), Path())
    assert (run(three).metrics, run(four).metrics) == ({"value": [3]}, {"value": [4]})
    assert three.version != four.version


def test_an_imported_function_runs_as_it_is_in_memory(tmp_path, write, run, monkeypatch):
    source = """
        import early_helper
        def solve(search):
            import late_helper
            search.record("sum", early_helper.one() + late_helper.TEN)
            if search.n == 9:
                raise ValueError("nine")
    """
    files = [write("imported.py", source), write("early_helper.py", "def one(): return 1")]
    files.append(write("late_helper.py", "TEN = 10"))
    monkeypatch.syspath_prepend(tmp_path)
    from imported import solve

    write("early_helper.py", "def one(): return 2")
    solver = plugins.load(solve, tmp_path)
    write("late_helper.py", "TEN = 20")
    assert plugins.load(solve, tmp_path).version != solver.version
    plugins.close()
    for file in files:
        file.unlink()
    assert run(solver).metrics["sum"] == [11]
    assert 'raise ValueError("nine")' in run(solver, n=9).failure.traceback


def test_an_object_that_cannot_be_pickled_is_refused():
    lock = threading.Lock()

    def solve(search):
        lock.acquire()

    with pytest.raises(BadInput, match=r"solve \(.*test_objects.py, line \d+\) cannot be sent.*_thread.lock"):
        plugins.load(solve, Path())


def test_the_callers_state_is_untouched(run):
    def state():
        generators = random.getstate(), np.random.get_state()[1].tolist()
        return generators, dict(os.environ), list(sys.path), cloudpickle.list_registry_pickle_by_value()

    before = state()
    run(plugins.load(Recorder(1), Path()))
    assert state() == before
