"""Whole tunings of the real solvers."""

import json
import re
import shutil
import tomllib

import pandas as pd
import pytest
from commands import assert_same_rows, queensweep, stored

from queensweep import analysis, sweeps
from queensweep.analysis.text.tuning import tuning_findings
from queensweep.sweeps.reading.results import read
from queensweep.sweeps.running.scheduler import Scheduler

EFFORT = 300_000
SWEEP = {"solver": ["annealing", "min-conflicts", "first-choice"], "n": 12, "max_evaluations": 5000}
OWN = """
from typing import Annotated, Literal

def climb(search, swaps: Annotated[int, (1, 6)] = 6, accept: Literal["equal", "broken"] = "equal"):
    if accept == "broken":
        raise RuntimeError("not written yet")
    board = search.random()
    cost = search.cost(board)
    while search.step():
        other = board.copy()
        for a, b in search.rng.integers(search.n, size=(swaps, 2)):
            other[a], other[b] = other[b], other[a]
        if (new_cost := search.cost(other)) <= cost:
            board, cost = other, new_cost
"""


def tune(sweep, out, **options):
    return sweeps.tune(
        sweep, out=out, **{"effort": EFFORT, "seeds": 60, "engine": "local", "progress": False} | options
    )


def winners(folder):
    return tomllib.loads((folder / "tuned.toml").read_text(encoding="utf-8")) | {"name": ""}


def findings(folder):
    return {name: " ".join(sentences) for name, sentences in tuning_findings(read([folder]).study)}


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tuned")
    tune(SWEEP, folder, workers=2)
    return folder


def test_each_solver_gets_the_effort_on_seeds_of_the_search(tuned):
    runs = sweeps.load(tuned)
    assert (runs["search"] == (runs["seed"] >= 10**9)).all()
    spent = runs[runs["search"]].groupby("solver", observed=True)["evaluations"].sum()
    assert set(spent.index) == {"annealing", "first-choice"}
    assert spent.between(0.9 * EFFORT, 1.02 * EFFORT).all()


def test_only_fresh_seeds_are_ranked_but_effects_use_the_search(tuned, tmp_path):
    labels = {"min-conflicts"} | {f"{a} {b}" for a in ("tuned", "default") for b in ("annealing", "first-choice")}
    for runs in (sweeps.load(tuned), read([tuned]).study):
        ranking = analysis.rank(runs)
        assert set(ranking["label"]) == labels and set(ranking["runs"]) == {60}
        effects = analysis.parameter_effects(runs)
        assert {"neighbourhood", "min_temperature"} <= set(effects[effects["label"] == "annealing"]["parameter"])
        assert "max_evaluations" not in set(effects["parameter"])
    assert sweeps.export(tuned, tmp_path / "runs.csv") == sweeps.export(tuned, tmp_path / "ioh", "ioh") == 300
    assert sweeps.load_traces(tuned)["seed"].max() == 59
    assert sweeps.status(tuned)["done"].sum() == len(stored(tuned))
    assert sweeps.verify(tuned).ok


def test_the_gain_is_that_of_the_fresh_runs(tuned):
    runs = sweeps.load(tuned).query("not search and solver == 'annealing'")
    by_label = runs.groupby(runs["traits"].map(lambda traits: json.loads(traits)["label"]), observed=True)
    ert = by_label["evaluations"].sum() / by_label["solved"].sum()
    gain = analysis.tuning_gains(read([tuned]).study).set_index("name").loc["annealing"]
    assert gain["gain"] == pytest.approx(ert["default annealing"] / ert["tuned annealing"])
    assert 1 < gain["gain_low"] < gain["gain"] < gain["gain_high"]


def test_the_file_of_winners_asks_for_the_same_configurations(tuned, tmp_path):
    again = sweeps.run(tuned / "tuned.toml", out=tmp_path, progress=False)
    ranking = analysis.rank(sweeps.load(tuned))
    assert set(again["config"]) == set(ranking[~ranking["label"].str.startswith("default")]["config"])
    assert f'name = "{tuned.name}"' in (tuned / "tuned.toml").read_text()
    assert set(analysis.rank(again)["label"]) == {"tuned annealing", "tuned first-choice", "min-conflicts"}


def test_an_interrupted_tuning_resumes_to_the_same_rows_on_other_workers(tuned, tmp_path, monkeypatch):
    rounds, carry_on = [], Scheduler.run

    def interrupt_the_ninth_round(self, stopped):
        rounds.append(self)
        carry_on(self, lambda: len(rounds) == 9)
        if len(rounds) == 9:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Scheduler, "run", interrupt_the_ninth_round)
        tune(SWEEP, tmp_path, workers=1)
    assert "search is unfinished" in queensweep("summary", tmp_path).stderr
    assert sweeps.status(tmp_path)["missing"].sum() > 0
    tune(SWEEP, tmp_path, workers=1)
    assert_same_rows(tmp_path, tuned)
    assert winners(tmp_path) == winners(tuned)
    assert len(json.loads((tmp_path / "manifest.json").read_text())["sweeps"]) == 2


def test_another_seed_makes_another_search_in_the_same_folder(tuned, tmp_path):
    shutil.copytree(tuned, tmp_path, dirs_exist_ok=True)
    runs = tune(SWEEP, tmp_path, seed=1)
    assert runs[runs["search"]]["seed"].min() == 2 * 10**9
    assert winners(tmp_path) != winners(tuned)
    assert len(analysis.tuning_gains(read([tmp_path]).study)) == 2


def test_the_command_reports_what_it_found(tmp_path):
    done = queensweep(
        *("tune", "--solver", "annealing", "--n", "20,24", "--set", "min_temperature=0.4..3:log", "--effort", "4e6"),
        *(
            "--set",
            "neighbourhood=swap",
            "--max-evaluations",
            "1e4",
            "--seeds",
            200,
            "--engine",
            "local",
            "--out",
            tmp_path,
        ),
    )
    assert done.stdout.count("so keep it, or tune with more effort") == 2  # the default, 0.1, lies below the range
    assert "min_temperature at the lower end of 0.4..3:log" in done.stdout
    assert re.search(r"multiplies the ERT by at least \S+ for min_temperature", done.stdout)
    assert winners(tmp_path)["solver"][0].keys() == {"name", "label", "neighbourhood", "min_temperature"}
    figures = {path.stem for path in (tmp_path / "report" / "figures").iterdir()}
    assert {"gains", "search-parameters"} <= figures


def test_one_multiple_of_n_serves_all_sizes_and_idle_parameters_are_not_searched(tmp_path):
    block = {"name": "ga", "population": "0.1n..4n:log", "selection": ["tournament", "rank"], "tournament": "2..8"}
    runs = tune({"solver": block, "problem": "onemax", "n": [10, 30], "max_evaluations": 3000}, tmp_path, seeds=10)
    assert set(runs[runs["selection"] == "rank"]["tournament"]) == {2}
    assert runs["population"].min() >= 2
    assert winners(tmp_path)["solver"][0]["population"].endswith("n")


def test_with_no_target_it_goes_by_cost_at_equal_evaluations(tmp_path):
    cities = [f"{k + 1} {k * 37 % 101} {k * k * 11 % 97}" for k in range(20)]
    header = ["TYPE: TSP", "DIMENSION: 20", "EDGE_WEIGHT_TYPE: EUC_2D", "NODE_COORD_SECTION"]
    (tmp_path / "a, b.tsp").write_text("\n".join([*header, *cities, "EOF"]))
    sweep = {
        "solver": "annealing",
        "problem": {"name": "tsp", "file": [str(tmp_path / "a, b.tsp")]},
        "max_iterations": 999,
    }
    runs = tune(sweep, tmp_path / "out")
    assert set(runs["max_evaluations"]) == set(runs["evaluations"]) == {1000}
    assert "raises the mean best cost by at least" in findings(tmp_path / "out")["annealing"]
    assert analysis.tuning_gains(read([tmp_path / "out"]).study)["gain_low"].item() > 0
    again = sweeps.run(tmp_path / "out" / "tuned.toml", out=tmp_path / "again", progress=False)
    assert set(again["config"]) < set(runs["config"])


def test_a_users_solver_is_tuned_over_what_it_declares_and_failing_settings_are_dropped(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "own.py").write_text(OWN)
    runs = tune(
        {"solver": "own.py:climb", "problem": "all-interval", "n": 9, "max_evaluations": 300},
        tmp_path / "a/b",
        effort=40_000,
        seeds=10,
    )
    (winner,) = winners(tmp_path / "a/b")["solver"]
    assert winner["name"] == "../../own.py:climb" and winner["accept"] == "equal" and winner["swaps"] <= 3
    assert set(runs[runs["status"] == "failed"]["accept"]) == {"broken"}


def test_seeds_that_a_sweep_names_are_ranked_however_large(tmp_path):
    runs = sweeps.run({"solver": "annealing", "seeds": "1000000000..1000000009"}, out=tmp_path, progress=False)
    assert "search" not in runs
    pd.testing.assert_series_equal(analysis.rank(runs)["runs"], pd.Series([10], name="runs"))


@pytest.mark.parametrize(
    ("sweep", "options", "message"),
    [
        (None, {}, "name what to tune"),
        ({"solver": "random-search"}, {}, "nothing to tune in random-search"),
        ({"solver": "annealing"}, {"effort": 10}, "--effort: 10 is out of range"),
        ({"solver": "annealing"}, {"effort": "1e6,1e7"}, "give one number"),
        ({"solver": "annealing"}, {"seed": -1}, "--seed: -1 is out of range"),
        ({"solver": "annealing"}, {"seeds": "1000000000..1000000009"}, "confirmed on others"),
        ({"solver": "annealing", "max_evaluations": [100, 200]}, {}, "one budget"),
        ({"solver": "annealing", "problem": "tsp"}, {}, "--effort 300,000 is too little"),
        ({"solver": "annealing", "problem": "tsp", "max_seconds": 1}, {}, "give each run's budget"),
        ({"solver": {"name": "steady-ga", "population": "2..4", "tournament": "5..9"}}, {}, "larger than population"),
    ],
)
def test_mistakes_are_refused_before_anything_is_written(sweep, options, message, tmp_path):
    with pytest.raises(sweeps.BadInput, match=message):
        tune(sweep, tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()
