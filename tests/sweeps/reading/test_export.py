import json

import iohinspector
import pandas as pd
import pytest
from commands import queensweep, snapshot

from queensweep import analysis, sweeps
from queensweep.sweeps.reading import exports, results

SWEEP = {
    "n": [1, 8, 12],
    "seeds": "70000..70119",
    "max_iterations": 60,
    "solver": [
        {"name": "steady-ga", "population": [50, "10n"]},
        {"name": "steepest", "max_restarts": 0},
        "swap-search",
    ],
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    sweeps.run(SWEEP, out=folder, engine="local", progress=False)
    return folder


def test_csv_has_every_run_and_a_column_per_parameter_and_metric(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(exports, "CSV_ROWS", 100)
    assert sweeps.export(folder, tmp_path / "runs.csv") == 12 * 120
    runs = sweeps.load(folder).astype({"config": str}).sort_values(["config", "seed"], ignore_index=True)
    rows = pd.read_csv(tmp_path / "runs.csv", dtype={"solution": str})
    rows = rows.sort_values(["config", "seed"], ignore_index=True)
    for name in ("config", "seed", "status", "evaluations", "population", "patience", "placed"):
        assert rows[name].dropna().to_dict() == runs[name].dropna().to_dict()
    assert rows["seconds"].tolist() == pytest.approx(runs["seconds"].tolist(), rel=1e-12)
    assert rows["solution"].dropna().tolist() == [" ".join(map(str, board)) for board in runs["solution"].dropna()]


@pytest.mark.parametrize("where", ["solver=swap-search", "n=12"])
def test_csv_gives_the_folders_summary_with_its_metrics(folder, tmp_path, where):
    sweeps.export(folder, tmp_path / "runs.csv", where=where)
    summary = analysis.summarize(results.read([folder], where).study)
    assert summary["mean_metric_placed"].notna().any()
    pd.testing.assert_frame_equal(analysis.summarize(tmp_path / "runs.csv"), summary)


def test_csv_keeps_failed_runs_and_users_text_stays_text(tmp_path):
    def odd(search, note: str = '=HYPERLINK("x"),\n'):
        search.record("=1+1", 2)
        search.cost([0] * (search.n + int(search.rng.integers(2))))

    runs = sweeps.run({"solver": odd, "seeds": 12}, out=tmp_path / "out", progress=False)
    sweeps.export(tmp_path / "out", tmp_path / "runs.csv")
    rows = pd.read_csv(tmp_path / "runs.csv").sort_values("seed")
    assert rows["status"].tolist() == runs["status"].tolist() and set(rows["status"]) == {"stuck", "failed"}
    assert set(rows["note"]) == {'\'=HYPERLINK("x"),\\n'} and "'=1+1" in rows


def test_iohinspector_finds_our_successes_and_evaluation_counts(folder, tmp_path):
    assert "Wrote 1,200 traced runs" in queensweep("export", folder, "--format", "ioh", "--out", tmp_path).stderr
    manager = iohinspector.DataManager()
    manager.add_folder(str(tmp_path))
    assert len(manager.algorithms) == len(list(tmp_path.iterdir())) == 4
    lines = manager.load(monotonic=False, include_meta_data=True).to_pandas()
    theirs = lines.groupby("data_id").agg(
        n=("dimension", "first"), start=("evaluations", "min"), end=("evaluations", "max"), best=("raw_y", "min")
    )
    ours = sweeps.load(folder).query("seed < 70100")
    assert set(theirs["start"]) == {1}
    expected = sorted(zip(ours["n"], ours["evaluations"], ours["best_cost"], strict=True))
    assert sorted(zip(theirs["n"], theirs["end"], theirs["best"], strict=True)) == expected
    assert sorted(manager.overview.select("dimension", "evals", "best_y").rows()) == expected
    first_hits = lines[lines["raw_y"] == 0].groupby("data_id")["evaluations"].min()
    assert sorted(first_hits) == sorted(ours.loc[ours["solved"], "evaluations"])
    index = json.loads(next(tmp_path.glob("steepest*/*.json")).read_text())
    assert [run["seed"] for run in index["scenarios"][0]["runs"]] == list(range(70000, 70100))


def test_an_export_never_lands_on_results_or_other_files(folder):
    before = snapshot(folder)
    for out, format in (
        (folder / "manifest.json", "csv"),
        (folder / "runs" / "x.csv", "csv"),
        (folder, "csv"),
        (folder / "runs.XLSX", "csv"),
        (folder, "ioh"),
    ):
        with pytest.raises(sweeps.BadInput):
            sweeps.export(folder, out, format)
    assert snapshot(folder) == before


def test_ioh_keeps_the_runs_that_failed(tmp_path):
    def fragile(search):
        while search.rng.random() > 0.1:
            search.cost(search.rng.permutation(search.n))
        raise ValueError

    runs = sweeps.run({"solver": fragile, "n": 4, "seeds": 40}, out=tmp_path / "out", progress=False)
    assert set(runs["status"]) == {"solved", "failed"}
    assert sweeps.export(tmp_path / "out", tmp_path / "ioh", "ioh") == 40
    manager = iohinspector.DataManager()
    manager.add_folder(str(tmp_path / "ioh"))
    assert (manager.overview["best_y"] == 0).to_list() == runs["solved"].tolist()
    assert manager.overview["evals"].to_list() == runs["evaluations"].clip(lower=1).tolist()


def test_ioh_takes_the_first_hundred_seeds_of_all_that_were_asked(tmp_path):
    for seeds in ("500..599", 60):
        sweeps.run({"solver": "row-climb", "seeds": seeds}, out=tmp_path / "out", progress=False)
    sweeps.export(tmp_path / "out", tmp_path / "ioh", "ioh")
    index = json.loads(next(tmp_path.glob("ioh/*/*.json")).read_text())
    assert [run["seed"] for run in index["scenarios"][0]["runs"]] == [*range(60), *range(500, 540)]


def test_results_are_printed_as_utf_8_whatever_the_locale(folder):
    for command in (["summary"], ["export", "--out", "-"]):
        assert "steady-ga" in queensweep(*command, folder, env={"PYTHONIOENCODING": "ascii"}).stdout


@pytest.mark.parametrize("format", ["csv", "ioh"])
def test_a_sweep_with_no_runs_yet_exports_none(tmp_path, format):
    sweeps.run({"solver": "row-climb", "seeds": 3}, out=tmp_path / "results", progress=False)
    for part in (tmp_path / "results").glob("*/*.parquet"):
        part.unlink()
    assert sweeps.export(tmp_path / "results", tmp_path / "out", format) == 0
