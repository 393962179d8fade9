"""Storing, choosing, verifying and exporting runs on problems other than queens."""

import json
import shutil

import iohinspector
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from commands import assert_same_rows, queensweep

from queensweep import analysis, sweeps
from queensweep.sweeps.reading import results
from queensweep.sweeps.store.files import parquet_bytes
from queensweep.sweeps.store.folder import Folder

SEEDS = 6
OWN_PROBLEM = """
from pathlib import Path
from queensweep.solvers import Integers, Problem

def wide(n, population: int = 1):
    Path({marker!r}).touch()
    return Problem(Integers(n, 100_000), lambda x: -1.0 if population == 1 else -x.sum() / {divisor}, target=None)
"""


def run(out, sweep):
    return sweeps.run(sweep, out=out, engine="local", workers=1, progress=False)


def sweep_on(file, budget=300):
    problems = ["queens", {"name": "trap", "block": [2, 4]}, {"name": "tsp", "file": str(file)}]
    problems.append({"name": "tsp", "instance": [0, 1]})
    return {"problem": problems, "solver": "first-choice", "n": 8, "seeds": SEEDS, "max_evaluations": budget}


@pytest.fixture(scope="module")
def cities(tmp_path_factory):
    path = tmp_path_factory.mktemp("files") / "towns9.tsp"
    places = "".join(f"{k} {k * 37 % 101} {k * k * 13 % 97}\n" for k in range(1, 10))
    path.write_text(f"TYPE: TSP\nDIMENSION: 9\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n{places}EOF\n")
    return path


@pytest.fixture(scope="module")
def original(tmp_path_factory, cities):
    folder = tmp_path_factory.mktemp("original")
    run(folder, sweep_on(cities))
    return folder


@pytest.fixture
def copy(original, tmp_path):
    return shutil.copytree(original, tmp_path / "copy")


def change_first_row(folder, problem, change):
    (part,) = Folder(folder).parts()
    table = Folder(folder).runs(part)
    rows = table.to_pylist()
    row = next(row for row in rows if row["problem"] == problem)
    row |= change(row)
    part.write_bytes(parquet_bytes(pa.Table.from_pylist(rows, table.schema)))


def test_frames_name_the_problem_and_its_parameters(original):
    runs, traces = sweeps.load(original), sweeps.load_traces(original)
    assert set(runs["block"].dropna()) == {2, 4} and set(runs["file"].dropna()) == {"towns9.tsp"}
    tours = runs[runs["problem"] == "tsp"]
    assert [sorted(tour) for tour in tours["solution"]] == [list(range(n)) for n in tours["n"]]
    keys = ["config", "problem", "solver", "n", "seed"]
    assert traces.groupby(keys)["best_cost"].min().to_dict() == runs.set_index(keys)["best_cost"].to_dict()
    assert sweeps.status(original)["problem"].value_counts().to_dict() == {"tsp": 3, "trap": 2, "queens": 1}


@pytest.mark.parametrize(
    ("where", "problems"),
    [
        ("problem=Trap,queens", "queens trap trap"),
        ("block=4", "trap"),
        ("trap.block=4", "queens trap tsp tsp tsp"),
        ("file=towns9", "tsp"),
        ("file=towns9.tsp", "tsp"),
        (["problem=tsp", "file!=towns9"], "tsp tsp"),
        ({"problem": "tsp", "tsp.instance": 1}, "tsp"),
    ],
)
def test_where_reaches_problems_and_their_parameters(original, where, problems):
    assert sweeps.load(original, where=where).drop_duplicates("config")["problem"].tolist() == problems.split()


@pytest.mark.parametrize(
    ("problem", "change", "why"),
    [
        ("tsp", lambda row: {"best_cost": row["best_cost"] - 1}, "whose cost is not"),
        ("tsp", lambda row: {"solution": [0] * row["n"]}, "whose cost is not"),
        ("tsp", lambda row: {"solution": None}, "lacks its solution"),
        ("tsp", lambda row: {"solved": True, "status": "solved"}, "disagree"),
        ("trap", lambda row: {"problem_params": '{"block":8,"target":0.0}'}, "wrong problem"),
        ("trap", lambda row: {"iterations": 1 + row["iterations"]}, "replayed"),
    ],
)
def test_verify_uses_each_problems_checker(copy, problem, change, why):
    change_first_row(copy, problem, change)
    (found,) = sweeps.verify(copy).problems.values()
    assert why in found


def test_a_folder_keeps_its_instance_files(original, copy, cities):
    whole = sweeps.verify(copy)
    assert whole.ok and whole.replayed == 6 * SEEDS and whole.solutions == sweeps.load(copy)["solution"].count()
    (kept,) = (copy / "instances").iterdir()
    assert kept.read_bytes() == cities.read_bytes()
    kept.write_text(cities.read_text().replace("37", "38"))
    assert list(sweeps.verify(copy).problems) == [kept]
    repaired = sweeps.verify(copy, repair=True)
    assert (repaired.runs, repaired.solutions) == (whole.runs, whole.solutions - SEEDS)
    assert "towns9.tsp went unchecked" in repaired.notes[0]
    run(copy, sweep_on(cities))
    assert sweeps.verify(copy) == whole


def test_a_manifest_is_rebuilt_with_its_problems(original, copy):
    (copy / "manifest.json").unlink()
    sweeps.verify(copy, repair=True)
    pd.testing.assert_frame_equal(sweeps.load(copy), sweeps.load(original))
    blocks = [block for entry in Folder(copy).manifest().sweeps for block in entry.solver]
    assert {"sweep.problem": "trap", "problem.block": ["4"]}.items() <= next(
        block for block in blocks if block.get("problem.block") == ["4"]
    ).items()
    assert ["towns9.tsp"] in [block.get("problem.file") for block in blocks]


def test_a_raised_budget_reuses_runs_of_the_same_instance_only(tmp_path):
    def trap(block, budget):
        return {"problem": {"name": "trap", "block": block}, "solver": "steepest", "n": 8, "max_evaluations": budget}

    old = run(tmp_path / "raised", trap(2, 500) | {"seeds": 20})
    new = run(tmp_path / "raised", trap([2, 4], 900) | {"seeds": 20})
    assert new["seconds"][:20][old["solved"]].equals(old["seconds"][old["solved"]]) and old["solved"].any()
    for block, budget in ((4, 900), (2, 900), (2, 500)):
        run(tmp_path / "fresh", trap(block, budget) | {"seeds": 20})
    assert_same_rows(tmp_path / "raised", tmp_path / "fresh")


def test_the_csv_export_has_the_summary_of_the_folder(copy, tmp_path):
    (part,) = Folder(copy).parts()
    runs = Folder(copy).runs(part)
    part.write_bytes(parquet_bytes(runs.filter(runs["seed"].to_numpy() != 4)))  # so that seed 5 waits
    sweeps.export(copy, tmp_path / "runs.csv")
    summary = analysis.summarize(results.read([copy]).study)
    assert set(summary["waiting"]) == {1}
    for same in (tmp_path / "runs.csv", sweeps.load(copy)):
        pd.testing.assert_frame_equal(analysis.summarize(same), summary)


def test_ioh_has_a_function_for_each_setting_of_a_problem(original, tmp_path):
    assert sweeps.export(original, tmp_path / "all", "ioh") == 6 * SEEDS
    manager = iohinspector.DataManager()
    manager.add_folder(str(tmp_path / "all"))
    theirs, ours = manager.overview, sweeps.load(original)
    assert theirs["function_id"].n_unique() == theirs["function_name"].n_unique() == 6
    lines = manager.load(monotonic=False).to_pandas()
    assert sorted(theirs["best_y"]) == sorted(lines.groupby("data_id")["raw_y"].min()) == sorted(ours["best_cost"])

    sweeps.export(original, tmp_path / "one", "ioh", where="block=4")
    (index,) = tmp_path.glob("one/*/*.json")
    assert (json.loads(index.read_text())["function_id"], "trap (block=4)") in theirs[
        "function_id", "function_name"
    ].rows()


def test_a_users_problem_runs_only_when_named_and_shows_its_last_version(tmp_path):
    out, file, marker = tmp_path / "out", tmp_path / "mine.py", tmp_path / "was-run"
    problem = {"name": f"{file}:wide", "population": [1, 2]}
    for divisor in (3, 7):
        file.write_text(OWN_PROBLEM.format(marker=str(marker), divisor=divisor))
        run(out, {"problem": problem, "solver": {"name": "ga", "population": 4}, "seeds": 3, "max_iterations": 5})
    runs = sweeps.load(out, where="wide.population=2")
    assert len(sweeps.load(out, all_versions=True)) == 12 and set(runs["population"]) == {4}
    assert runs["problem_population"].tolist() == [2] * 3 and np.max(runs["solution"].tolist()) > 2**16
    assert runs["best_cost"].tolist() == [-x.sum() / 7 for x in runs["solution"]]
    assert analysis.summarize(results.read([out]).study)["mean_cost"][0] == -1
    with pytest.raises(sweeps.BadInput, match=r"write ga\.population or wide\.population"):
        sweeps.load(out, where="population=2")

    marker.unlink()
    unnamed = sweeps.verify(out)
    assert (unnamed.solutions, unnamed.replayed, len(unnamed.not_checked)) == (0, 0, 2) and not marker.exists()
    assert "6 solutions rechecked; 6 replayed" in queensweep("verify", out, "--problem", problem["name"]).stdout
