"""Planning sweeps over problems."""

import pytest

from queensweep.sweeps import BadInput
from queensweep.sweeps.planning.blocks import Overrides
from queensweep.sweeps.planning.plan import make_plan
from queensweep.sweeps.planning.sweep import as_sweep
from queensweep.sweeps.plugins import find_solver

SQUARE = "TYPE: TSP\nDIMENSION: 4\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 0 9\n3 9 9\n4 9 0\nEOF\n"


def plan(source=None, **flags):
    overrides = Overrides(**flags)
    return make_plan(overrides.applied_to(source), overrides, find_solver)


def pairs(found):
    return [(c.problem, c.solver, c.n) for c in found.requests]


def test_every_problem_meets_every_solver_at_its_own_sizes():
    sweep = {"n": 9, "solver": ["ga", {"name": "annealing", "n": 11}], "problem": ["onemax", {"name": "trap", "n": 15}]}
    assert pairs(plan(sweep)) == [
        ("onemax", "ga", 9),
        ("onemax", "annealing", 11),
        ("trap", "ga", 15),
        ("trap", "annealing", 15),
    ]
    assert pairs(plan(sweep, problem="trap,costas", solver="ga")) == [("trap", "ga", 15), ("costas", "ga", 9)]
    assert {c.n for c in plan(sweep, n=20).requests} == {20}
    assert plan(sweep).name == "ga+annealing-on-onemax+trap"


def test_problems_alone_get_the_solvers_that_take_any():
    assert {c.problem for c in plan(problem="trap").requests} == {"trap"}
    assert {"ga", "annealing"} < {c.solver for c in plan(problem="trap").requests}


@pytest.mark.parametrize(("settings", "n"), [([], 10), (["block=4"], 8), (["trap.block=4,5"], 20)])
def test_the_default_size_is_one_that_the_problem_takes(settings, n):
    assert {c.n for c in plan(solver="ga", problem="trap", settings=settings).requests} == {n}


def test_settings_reach_problems_and_make_other_configurations():
    settings = ["trap.block=4,5", "block=10", "target=none,2"]
    found = plan(solver="ga", problem="trap,royal-road", n=20, settings=settings).requests
    assert [(c.problem, c.problem_values["block"]) for c in found][::2] == [
        ("trap", 4),
        ("trap", 5),
        ("royal-road", 10),
    ]
    assert [c.traits.target for c in found] == [None, 2] * 3
    assert len({c.id for c in found}) == 6


def blocky(search, block=2):
    search.cost(search.random())


def test_a_name_that_a_solver_and_a_problem_share_must_be_qualified():
    with pytest.raises(BadInput, match=r"ambiguous.*solver\.block.*problem\.block"):
        plan(solver=blocky, problem="trap", settings=["block=4"])
    (c,) = plan(solver=blocky, problem="trap", settings=["problem.block=4", "blocky.block=3"]).requests
    assert (c.problem_values["block"], c.values["block"]) == (4, 3)


def test_a_file_is_found_beside_its_sweep_sets_n_and_is_known_by_its_content(tmp_path, monkeypatch):
    (tmp_path / "study").mkdir()
    (tmp_path / "study/square.tsp").write_text(SQUARE)
    (tmp_path / "study/s.toml").write_text('n = [8, 9]\nsolver = "ga"\n[[problem]]\nname = "tsp"\nfile = "square.tsp"')
    (tmp_path / "copy.tsp").write_text(SQUARE)
    (tmp_path / "other.tsp").write_text(SQUARE.replace("9 9", "9 8"))
    monkeypatch.chdir(tmp_path)
    (c,) = plan("study/s.toml").requests
    assert (c.n, c.traits.instance_name) == (4, "square.tsp") and "file=square.tsp" in str(c)
    same, other = plan("study/s.toml", settings=["file=copy.tsp,other.tsp", "instance=0..3"]).requests
    assert same.id == c.id != other.id
    (tmp_path / "other.tsp").write_text(SQUARE.replace("9 9", "9"))
    for name, message in (("other.tsp", "other.tsp, line 7"), ("lost.tsp", "no file lost.tsp")):
        with pytest.raises(BadInput, match=f"--set file: .*{message}"):
            plan("study/s.toml", settings=[f"file={name}"])


def test_what_cannot_work_is_skipped_with_one_note():
    settings = ["ga.crossover=uniform,pmx", "trap.block=4,5"]
    found = plan(solver="ga,row-climb", problem="trap,queens", n=8, settings=settings)
    assert [(c.problem, c.values.get("crossover")) for c in found.requests] == [
        ("trap", "uniform"),
        ("queens", "pmx"),
        ("queens", None),
    ]
    (note,) = found.notes
    assert sorted(line.partition(":")[0] for line in note.splitlines()) == [
        "Skipped 2 settings of ga",
        "Skipped row-climb on trap",
        "Skipped trap at n = 8",
    ]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"solver": "row-climb", "problem": "onemax"}, "nothing is left to run: row-climb takes queens alone"),
        ({"solver": "ga", "problem": "trap", "n": 12}, "nothing is left to run: .*12"),
        ({"solver": "ga", "problem": "trap,onemax", "n": 20, "settings": ["block=7"]}, "7"),
        ({"solver": "ga", "problem": "onemax", "settings": ["crossover=pmx"]}, "pmx does not work on onemax"),
        ({"solver": "ga", "problem": "onemax", "settings": ["crossover=uniform,pnx"]}, "'pnx' is not a choice"),
        ({"solver": "steady-ga,ga", "settings": ["population=4"]}, "tournament 5 is larger than population 4"),
        ({"solver": "ga", "problem": "colouring", "settings": ["colours=1,3"]}, "1 is out of range"),
        ({"solver": "ga", "problem": "one-max"}, "no problem 'one-max'; did you mean 'onemax'"),
        ({"solver": "ga", "problem": "trap", "settings": ["blok=4"]}, "did you mean 'block'"),
        ({"solver": "Hill_Climbing"}, r"(?s)family of solvers.*steepest.*first-choice"),
    ],
)
def test_mistakes(flags, message):
    with pytest.raises(BadInput, match=message):
        plan(**flags)


def test_one_block_is_recognised_across_problems():
    found = plan(solver="annealing", problem="queens,tsp,trap", n=20, settings=["block=0.25n", "min_temperature=0.5"])
    queens, tsp, trap = found.requests
    assert queens.values["temperature"] < tsp.values["temperature"]
    assert queens.traits.multiples == tsp.traits.multiples
    assert queens.traits.multiples[0]["temperature"] == "default" and "min_temperature" not in tsp.traits.multiples[0]
    assert trap.traits.multiples[0]["problem.block"] == 0.25


def test_a_label_is_no_part_of_a_configuration():
    (plain,) = plan(solver="steepest").requests
    found = make_plan(as_sweep({"solver": [{"name": "steepest", "label": text} for text in ("up, up", "again")]}))
    (labelled,) = found.requests
    assert labelled.id == plain.id and labelled.traits.label == "up, up"
    assert found.notes == ["'up, up' and 'again' share a configuration, which takes the first label."]


def test_an_n_that_a_file_overrules_draws_a_note(tmp_path):
    (tmp_path / "four.tsp").write_text(
        "DIMENSION: 4\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 0 1\n3 1 1\n4 1 0"
    )
    sweep = {"solver": "ga", "problem": {"name": "tsp", "file": str(tmp_path / "four.tsp")}}
    notes = [make_plan(as_sweep(sweep | sizes)).notes for sizes in ({}, {"n": 4}, {"n": "30,40"})]
    assert notes == [[], [], ["An instance file sets its own n, so the n that was given is not used."]]
