import itertools
import json

import pytest

from queensweep.sweeps import BadInput, Sweep
from queensweep.sweeps.planning.blocks import Overrides
from queensweep.sweeps.planning.plan import make_plan
from queensweep.sweeps.planning.sweep import PRESETS, as_sweep, folder_name, shipped
from queensweep.sweeps.plugins import find_solver

CLEAN = """\
name = "étude"
n = "8..12:4"
seeds = 10
max_evaluations = 1_000_000

[[solver]]
name = "steady-ga"
population = [50, "4n"]
mutation_rate = 0.8
"""


def plan(source, **flags):
    return make_plan(as_sweep(source), Overrides(**flags))


def runs(source, **flags):
    return {c.id: seeds.to_json() for c, seeds in plan(source, **flags).requests.items()}


def column(source, key, **flags):
    return [(c.solver, c.n if key == "n" else c.values.get(key)) for c in plan(source, **flags).requests]


@pytest.fixture
def file(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "study.toml").write_bytes(text.encode(encoding))
        return tmp_path / "study.toml"

    return write


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('name = "étude"', '\ufeffname = "étude"'),
        ("\n", "\r\n"),
        ("\n", "  \n  "),
        ('"steady-ga"', '" Steady_GA "'),
        ("[[solver]]", "[solver]"),
        ("[[solver]]", "[[ Solver ]]"),
        ("mutation_rate", "Mutation-Rate"),
        ("seeds = 10", 'SEEDS = " 10"'),
        ("1_000_000", "1e6"),
        ("1_000_000", '"1E6"'),
        ("0.8", '"0.80"'),
        ("mutation_rate = 0.8", "tournament = 5"),
        ('[50, "4n"]', '"4N, 50, 50"'),
    ],
)
def test_a_file_as_people_type_it_is_the_same_sweep(file, old, new):
    expected = runs(file(CLEAN))
    assert len(expected) == 4
    assert runs(file(CLEAN.replace(old, new))) == expected
    assert plan(file(CLEAN.replace(old, new))).name == "étude"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.8", "0,8", "line 9.*\n.*decimal takes a point"),
        ("0.8", '"0,8"', "mutation_rate: '0,8' is ambiguous"),
        ("seeds = 10", "seeds = 1,000", "line 3.*\n.*thousands"),
        ("seeds = 10", 'seeds = "1,000"', "seeds: '1,000' is ambiguous"),
        ('"8..12:4"', "8-30", "line 2.*\n.*two dots"),
        ('"8..12:4"', "8..30", "line 2.*\n.*quotes"),
        ('"8..12:4"', "“8”", "straight quotes"),
        ("population", "populaton", "steady-ga has no parameter 'populaton'; did you mean 'population'"),
        ("steady-ga", "stedy-ga", "solver 1: there is no solver 'stedy-ga'; did you mean 'steady-ga'"),
        ("seeds = 10", "tournament = 3", "no key 'tournament'; allowed: .* its solver's block"),
        ("seeds", "seed", "no key 'seed'; did you mean 'seeds'"),
        ("0.8", "1.5", "mutation_rate: 1.5 is out of range; allowed: a number from 0 to 1"),
        ("mutation_rate = 0.8", "tournament = 60", "tournament 60 is larger than population 50 at n = 8"),
        ('[50, "4n"]', "4", "population: tournament 5 is larger than population 4"),
        ("0.8", "0.8\nmutation-rate = 0.5", "mutation_rate is given twice"),
        ('name = "steady-ga"', "", "solver 1 has no name"),
        ('"8..12:4"', '"2..3"', "nothing is left to run.*solution"),
        ('"8..12:4"', "0", "n: 0 is out of range"),
        ('"8..12:4"', "1e9", "n: 1000000000 is out of range"),
        ('"8..12:4"', "1e6", "population 4,000,000 times n"),
        ('"8..12:4"', '"4..90000"', "configurations is past the limit"),
        ("seeds = 10", "seeds: 10", "line 3.*\n.*YAML"),
        ('"8..12:4"', "range(8,12)", "line 2.*\n.*a range 8..30"),
        ("0.8", "{ values = [0.8] }", "a table is not a value"),
        ("seeds = 10", "seeds = 10\nprecision = 0.02", "precision chooses the number of seeds, but .*seeds names them"),
        ("seeds = 10", "precision = 2", "precision: 2.0 is out of range"),
        ("seeds = 10", "precision = [0.1, 0.2]", "precision: give one number"),
        ("seeds = 10", 'seeds = "100/200"', "2 counts, one for each configuration, but steady-ga has 4"),
        ("seeds = 10", "seeds = 9e8", "runs is past the limit"),
    ],
)
def test_bad_input_names_its_place_and_cause(file, old, new, message):
    with pytest.raises(BadInput, match=message) as refusal:
        plan(file(CLEAN.replace(old, new)))
    assert "study.toml" in str(refusal.value)
    assert len(str(refusal.value).splitlines()) <= 2


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_other_encodings_are_named(file, encoding):
    with pytest.raises(BadInput, match="UTF-16"):
        plan(file(CLEAN, encoding))


def test_equal_values_make_one_configuration_with_all_their_seeds():
    blocks = [{"name": "steady-ga", "population": "4n"}, {"name": "steady-ga", "population": 32, "seeds": "5..19"}]
    assert list(runs({"n": 8, "seeds": 10, "solver": blocks}).values()) == [[[0, 20]]]
    assert runs({"solver": "steepest"}) == runs({"solver": "steepest", "max_iterations": 1e4, "max_seconds": "none"})


def test_ids_never_change():
    (configuration,) = plan({"solver": "steepest"}).requests
    assert configuration.params == (
        '{"max_evaluations":null,"max_iterations":10000,"max_restarts":null,"max_seconds":null,"sideways":0}'
    )
    assert configuration.id == "702eea1b8b967cbf"


def test_any_budget_lifts_the_default():
    assert column({"solver": "min-conflicts", "n": 20}, "max_iterations") == [("min-conflicts", 2000)]
    for budget in ({"max_evaluations": 5}, {"max_seconds": 1}, {"max_iterations": "none"}, {"max_evaluations": "none"}):
        assert column({"solver": "min-conflicts", **budget}, "max_iterations") == [("min-conflicts", None)]


def test_an_iterator_serves_every_block_and_an_endless_one_is_refused():
    found = plan({"solver": "steepest,row-climb", "n": iter([8, 9])})
    assert len(found.requests) == 4 and found.blocks[1].as_asked()["n"] == ["8", "9"]
    with pytest.raises(BadInput, match="past the limit"):
        plan({"solver": "steepest", "seeds": itertools.count()})


def test_flags_override_the_file_and_its_blocks():
    sweep = {"n": 8, "solver": [{"name": "steady-ga", "population": 20, "n": 9, "max_iterations": 5}, "row-climb"]}
    assert column(sweep, "n") == [("steady-ga", 9), ("row-climb", 8)]
    assert column(sweep, "n", n="10") == [("steady-ga", 10), ("row-climb", 10)]
    assert column(sweep, "max_iterations", max_iterations="0") == [("steady-ga", 0), ("row-climb", 0)]
    assert column(sweep, "population", settings=["population=30"]) == [("steady-ga", 30), ("row-climb", None)]
    assert column(sweep, "population", solver=["steady-ga,generational-ga"]) == [
        ("steady-ga", 20),
        ("generational-ga", 100),
    ]


def test_a_setting_for_one_solver_outranks_one_for_all():
    found = column(
        {"solver": "steady-ga,generational-ga"}, "population", settings=["steady-ga.population=9", "population=8"]
    )
    assert found == [("steady-ga", 9), ("generational-ga", 8)]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (["sideways=1"], "none of steady-ga, row-climb has a parameter 'sideways'"),
        (["row-climb.population=1"], "row-climb has no parameter 'population'"),
        (["steepest.sideways=1"], "'steepest' is not a solver or a problem of this sweep"),
        (["population"], "KEY=VALUES"),
        (["population=10", "population=20"], "twice"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(BadInput, match=message):
        plan({"solver": "steady-ga,row-climb"}, settings=settings)


def test_sizes_without_a_solution_are_skipped_with_a_note():
    found = plan(Sweep(solver="steepest", n="1..4"))
    assert [c.n for c in found.requests] == [1, 4]
    (note,) = found.notes
    assert note.startswith("Skipped queens at n = 2 and 3: ") and "solution" in note


@pytest.mark.parametrize("preset", shipped(PRESETS))
def test_presets_share_one_evaluation_budget_and_skip_nothing(preset):
    found = plan(preset)
    assert found.name == preset
    assert len({json.dumps(c.budget) for c in found.requests}) == 1
    assert not found.notes
    assert found.auto == found.requests.keys()


def test_a_name_cannot_leave_the_results_folder():
    assert [folder_name(name) for name in ("../../x", "/etc", "..", "e\u0301tude")] == ["x", "etc", "sweep", "étude"]


def test_a_configuration_keeps_each_way_in_which_it_was_asked_for():
    block = {"name": "steady-ga", "population": [32, "4n"], "max_evaluations": 1000}
    found = make_plan(Sweep(solver=[block], n=[8, 10])).requests
    assert {(c.n, c.values["population"]): c.traits.multiples for c in found} == {
        (8, 32): ({}, {"population": 4}),
        (10, 32): ({},),
        (10, 40): ({"population": 4},),
    }
    assert all(c.traits.compiled and c.traits.most_evaluations for c in found)


@pytest.mark.parametrize(
    ("solver", "multiples"), [("first-choice", {"patience": 1000}), ("min-conflicts", {"max_iterations": 100})]
)
def test_defaults_that_are_multiples_of_n_are_kept_too(solver, multiples):
    (configuration,) = make_plan(Sweep(solver=solver)).requests
    assert multiples.items() <= configuration.traits.multiples[0].items()


def test_only_configurations_whose_seeds_were_never_named_are_auto():
    found = plan({"solver": [{"name": "steepest", "n": [8, 9]}, {"name": "steepest", "n": 9, "seeds": [500]}]})
    assert [c.n for c in found.auto] == [8]
    assert [seeds.to_json() for seeds in found.requests.values()] == [[[0, 100]], [[0, 100], [500, 501]]]
    assert plan({"solver": "steepest", "seeds": 5}, seeds=" Auto", precision="0.1").precision == 0.1
    assert plan({"solver": "steepest", "precision": 0.1}, seeds=5, precision="none").precision is None


@pytest.mark.parametrize(
    ("word", "advice"),
    [("temperature=1,2", "--set temperature=1,2"), ("n=8", "--n 8"), ("sweep.yaml", "must be TOML")],
)
def test_a_word_that_is_no_sweep_gets_our_spelling(word, advice):
    with pytest.raises(BadInput, match=advice):
        as_sweep(word)


def options(search, heat=1, sizes=(1, 2)):
    search.cost(search.rng.permutation(search.n))


@pytest.mark.parametrize(("setting", "told"), [("heat=0.5", "annotate it as float"), ("sizes=1,2", "cannot be set")])
def test_a_users_solver_explains_a_refusal(setting, told):
    key, _, value = setting.partition("=")
    with pytest.raises(BadInput, match=told):
        make_plan(Sweep(solver=options), Overrides(settings=[setting]), find_solver)
    with pytest.raises(BadInput, match=told):
        make_plan(Sweep(solver={"name": options, key: value}), find_solver=find_solver)
