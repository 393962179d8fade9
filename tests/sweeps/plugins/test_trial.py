"""What the trial finds in solvers as people write them."""

from dataclasses import replace
from pathlib import Path

import pytest

from queensweep import sweeps
from queensweep.solvers.contract import Traits
from queensweep.sweeps import plugins
from queensweep.sweeps.errors import BadInput
from queensweep.sweeps.planning.plan import make_plan
from queensweep.sweeps.plugins.trials import probes

COMPILED = (Path(__file__).parents[3] / "examples" / "compiled_solver.py").read_text()
SOLVERS = """
import itertools, random, time
import numpy as np
from queensweep.solvers import cost, deterministic

SEEN, FIRST, SHARED = set(), {}, np.random.default_rng(1)

def sample(search, rng):
    while search.step():
        search.cost(rng.permutation(search.n))

def mixed(search, way="sound"):
    search.record("clock", time.time())
    if way == "fixed":
        np.random.seed(42)
        sample(search, np.random)
    if way == "fixed-generator":
        sample(search, np.random.default_rng(42))
    if way == "unseeded":
        sample(search, np.random.default_rng())
    if way == "costs-once":
        boards = iter(lambda: random.sample(range(search.n), search.n), None)
        search.cost(next(board for board in boards if cost(board) == 0))
    if way == "counting":
        search.count(5)
    sample(search, search.rng)

def remembers(search):
    while search.step():
        board = tuple(search.rng.permutation(search.n))
        if board not in SEEN:
            SEEN.add(board)
            search.cost(board)

def shares_a_generator(search, shared=False):
    sample(search, SHARED if shared else search.rng)

def keeps_its_first_setting(search, skip=1):
    search.rng.random(FIRST.setdefault("skip", skip))
    sample(search, search.rng)

@deterministic
def enumerates(search):
    search.cost(next(board for board in itertools.permutations(range(search.n)) if cost(board) == 0))

@deterministic
def pretends(search):
    sample(search, search.rng)

def slow(search):
    while search.step():
        search.cost(search.rng.permutation(search.n))
        time.sleep(0.1)

def endless(search):
    time.sleep(600)
"""


@pytest.fixture
def try_out(write):
    """Returns the configurations after the trial, and what it said."""

    def try_out(name, source=SOLVERS, n=6, known=(), **values):
        block = {"name": f"{write('mine.py', source)}:{name}", **values}
        plan, notes = make_plan(sweeps.Sweep(solver=[block], n=n), find_solver=plugins.find_solver), []
        return list(plugins.try_out(plan, {c.id: c for c in known}, notes.append).requests), notes

    return try_out


def test_each_configuration_gets_its_own_traits_and_is_tried_only_once(try_out, monkeypatch):
    expected = {
        "sound": ("candidates", "seeded"),
        "counting": ("own", "seeded"),
        "costs-once": ("nothing", "seeded"),
        "fixed": ("candidates", "fixed"),
        "unseeded": ("candidates", "unseeded"),
    }
    tried, notes = try_out("mixed", way=list(expected))
    assert {c.values["way"]: (c.traits.counts, c.traits.seeding) for c in tried} == expected
    assert [note.split("way=")[1].split()[0] for note in notes] == ["fixed", "unseeded", "costs-once"]
    monkeypatch.delattr(plugins.trials.trial, "examine")
    again, notes = try_out("mixed", way=list(expected), known=tried)
    assert ([c.traits for c in again], notes) == ([c.traits for c in tried], [])


def test_a_configuration_from_format_1_is_tried(try_out):
    (tried,), _ = try_out("mixed", way="fixed")
    (again,), _ = try_out("mixed", way="fixed", known=[replace(tried, traits=Traits(most_evaluations=10**6))])
    assert again.traits.seeding == "fixed"


def test_a_fixed_seed_is_found_in_runs_too_long_to_finish(try_out):
    tried, _ = try_out("mixed", n=40, way=["sound", "fixed-generator"])
    assert [c.traits.seeding for c in tried] == ["seeded", "fixed"]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("remembers", {}),
        ("shares_a_generator", {"shared": [False, True]}),
        ("keeps_its_first_setting", {"skip": [1, 2]}),
    ],
)
def test_state_that_outlives_a_run_is_refused(try_out, name, values):
    with pytest.raises(BadInput, match="keeps state from one run to the next"):
        try_out(name, max_iterations=5000, **values)


def test_a_solver_that_is_declared_deterministic_must_be(try_out):
    (tried,), _ = try_out("enumerates")
    assert (tried.traits.counts, tried.traits.seeding) == ("nothing", "deterministic")
    with pytest.raises(BadInput, match="declared deterministic, but two seeds"):
        try_out("pretends")


def test_an_endless_solver_does_not_hold_the_trial(try_out, monkeypatch):
    monkeypatch.setattr(probes, "PATIENCE_SECONDS", 0.1)
    (tried,), _ = try_out("endless")
    assert (tried.traits.counts, tried.traits.seeding) == ("own", "seeded")


def test_a_slow_solver_is_not_said_to_hide_its_search(try_out):
    (tried,), notes = try_out("slow")
    assert tried.traits.counts in ("candidates", "own") and not notes


@pytest.mark.parametrize(("edit", "counts"), [("run.evaluations += 1", "own"), ("pass", "nothing")])
def test_a_kernel_that_forgets_to_count_is_compared_by_time(try_out, edit, counts):
    (tried,), _ = try_out("solver", COMPILED.replace("run.evaluations += 1", edit), n=12)
    assert (tried.traits.counts, tried.traits.seeding, tried.traits.compiled) == (counts, "seeded", True)


def test_an_index_outside_an_array_is_refused_with_its_line(try_out):
    with pytest.raises(BadInput, match=r"(?s)indexes outside an array.*mine.py, line \d+"):
        try_out("solver", COMPILED.replace("tk.below(run, run.n)", "tk.below(run, run.n + 1)"))
