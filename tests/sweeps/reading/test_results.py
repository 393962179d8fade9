import json
import shutil
from contextlib import suppress

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from commands import ROOT, queensweep, snapshot

from queensweep import analysis, solvers, sweeps
from queensweep.sweeps.store.files import Damaged, parquet_bytes
from queensweep.sweeps.store.folder import Folder

SWEEP = {"n": [8, 10], "seeds": 60, "solver": [{"name": "steady-ga", "population": [50, "4n"]}, "row-climb"]}


def run(out, sweep=SWEEP, **options):
    return sweeps.run(sweep, out=out, engine="local", progress=False, **options)


def rewrite(folder, change):
    """Change a folder's rows as a frame, and store them again as a well-formed part."""
    (part,) = Folder(folder).parts()
    table = Folder(folder).runs(part)
    rows = change(pd.DataFrame(table.to_pylist(), dtype=object))
    part.write_bytes(parquet_bytes(pa.Table.from_pylist(rows.to_dict("records"), table.schema)))


def setting(seed, **values):
    def change(rows):
        for name, value in values.items():
            rows[name] = pd.Series(
                [value if s == seed else old for s, old in zip(rows["seed"], rows[name], strict=True)], dtype=object
            )
        return rows

    return change


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    run(folder)
    return folder


@pytest.fixture
def copy(original, tmp_path):
    return shutil.copytree(original, tmp_path / "copy")


def test_rows_past_a_pending_seed_wait(copy):
    rewrite(copy, lambda rows: rows[(rows["seed"] != 20) | (rows["n"] == 8)])
    summary = analysis.summarize(sweeps.load(copy))
    assert set(zip(summary["n"], summary["runs"], summary["waiting"], strict=True)) == {(8, 60, 0), (10, 20, 39)}
    assert sweeps.status(copy)["missing"].sum() == 3
    assert len(sweeps.load_traces(copy).drop_duplicates(["config", "seed"])) == 3 * 60 + 3 * 20
    assert "117 finished runs wait" in queensweep("summary", copy).stderr


def test_traces_left_by_a_crash_are_not_doubled(original, copy):
    rewrite(copy, lambda rows: rows[rows["seed"] < 30])
    run(copy)
    assert len(pd.read_parquet(copy / "traces")) == len(pd.read_parquet(original / "traces"))


def test_a_run_in_two_folders_counts_once(original, tmp_path):
    run(tmp_path, seeds="30..89")
    runs = sweeps.load(original, tmp_path, original)
    assert runs.groupby("config")["seed"].agg(list).tolist() == [list(range(90))] * 6
    run(tmp_path / "whole", seeds=90)
    assert len(sweeps.load_traces(original, tmp_path)) == len(sweeps.load_traces(tmp_path / "whole"))


def test_a_finished_run_outranks_a_timeout(original, copy):
    rewrite(copy, setting(3, status="timeout", solved=False, evaluations=10**9, best_cost=1, solution=None))
    for folders in ((original, copy), (copy, original)):
        assert sweeps.load(*folders)["status"].tolist() == sweeps.load(original)["status"].tolist()


@pytest.mark.parametrize("values", [{"iterations": 12345}, {"solution": [0] * 8}, {"metrics": [("extra", 1.0)]}])
def test_any_other_disagreement_is_an_error(original, copy, values):
    rewrite(copy, setting(3, **values))
    with pytest.raises(sweeps.SweepError, match="disagree on seed 3"):
        sweeps.load(original, copy)


@pytest.mark.parametrize(
    ("where", "count"),
    [
        (["n=10"], 3),
        (["N = 4..9"], 3),
        (["solver=Row_Climb"], 2),
        (["solver!=row-climb", "n>8"], 2),
        (["population=4n"], 2),
        (["population>=40"], 3),
        (["steady-ga.population=50"], 4),
        (["max-restarts=none"], 2),
        (["mutation_rate=0.80"], 4),
        ({"n": range(9), "steady-ga.population": ["4n", 7]}, 2),
        ({"max_restarts": None}, 2),
    ],
)
def test_where_keeps_whole_configurations(original, where, count):
    assert sweeps.load(original, where=where).groupby("config").size().tolist() == [60] * count


@pytest.mark.parametrize(
    ("where", "message"),
    [("n=99", "leaves no"), ("solved=true", "no key 'solved'"), ("n", "KEY=VALUES"), ("solver>1", "not a choice")],
)
def test_bad_conditions(original, where, message):
    with pytest.raises(sweeps.BadInput, match=message):
        sweeps.load(original, where=[where])


def test_only_the_version_last_run_is_shown(copy, monkeypatch):
    import dataclasses

    get = solvers.get
    with monkeypatch.context() as patch:
        patch.setattr(solvers, "get", lambda name: dataclasses.replace(get(name), version="other"))
        run(copy, {"solver": "row-climb", "seeds": 5})
    done = queensweep("summary", copy, "--format", "json")
    assert [row["runs"] for row in json.loads(done.stdout) if row["solver"] == "row-climb"] == [5]
    assert "Left out version 1 of row-climb" in done.stderr
    assert len(sweeps.load(copy, all_versions=True)) == 365
    run(copy)
    assert set(sweeps.load(copy)["version"]) == {"1"}


@pytest.mark.parametrize(
    ("change", "why", "sound"),
    [
        (setting(3, solution=[0, 1, 2, 3, 4, 5, 6, 7]), "solution", 354),
        (setting(3, solution=None), "lacks its solution", 354),
        (setting(3, best_cost=2), "disagree", 354),
        (setting(3, params="{}"), "or params", 354),
        (lambda rows: pd.concat([rows, rows.head(1)]), "stored twice", 360),
        (lambda rows: rows.assign(iterations=rows["iterations"] + 1), "replayed", 0),
        (
            lambda rows: rows.assign(iterations=rows["iterations"] + (rows["seed"] < 9) * (rows["n"] == 8)),
            "replayed",
            333,
        ),
    ],
)
def test_verify_finds_wrong_rows_and_repair_lets_them_be_recomputed(original, copy, change, why, sound):
    rewrite(copy, change)
    found = sweeps.verify(copy)
    assert not found.ok
    assert why in found.problems[Folder(copy).parts()[0]]
    repaired = sweeps.verify(copy, repair=True)
    assert repaired.runs == sound == len(sweeps.load(copy))
    run(copy)
    assert sweeps.verify(copy).digest == sweeps.verify(original).digest


def test_the_digest_tells_results_apart(original, copy):
    run(copy, seeds=61)
    assert sweeps.verify(copy).digest != sweeps.verify(original).digest
    assert sweeps.verify(copy).replayed == 200


def test_format_1_opens_whole(tmp_path):
    """This folder must never be regenerated: it stands for what users have stored."""
    folder = shutil.copytree(ROOT / "tests" / "sweeps" / "format-1", tmp_path / "old")
    before = snapshot(folder)
    runs, found = sweeps.load(folder), sweeps.verify(folder)
    assert runs["status"].value_counts().to_dict() == {"solved": 13, "failed": 5, "stuck": 5, "capped": 3, "timeout": 2}
    assert (found.ok, found.digest) == (True, "38325cd8bbff8a2fe9c79751b03798db")
    assert len(sweeps.load_traces(folder)) == 110
    assert "ZeroDivisionError" in sweeps.load_failures(folder)["traceback"].iloc[0]
    assert runs["placed"].notna().sum() == 12
    assert snapshot(folder) == before
    run(folder, {"solver": "row-climb", "seeds": 3})
    assert len(sweeps.load(folder, all_versions=True)) == len(runs) + 3


def test_lost_traces_are_never_made_up_and_repair_replays_them(original, copy, tmp_path):
    shutil.rmtree(copy / "traces")
    with pytest.raises(Damaged, match="lacks the trace of seed 0"):
        sweeps.export(copy, tmp_path / "ioh", "ioh")
    assert not (tmp_path / "ioh").exists()
    runs = snapshot(copy / "runs")
    assert not sweeps.verify(copy).ok
    assert sweeps.verify(copy, repair=True).rebuilt == [copy / "traces" / "part-00000.parquet"]
    assert snapshot(copy / "runs") == runs
    assert sweeps.verify(copy).ok and len(sweeps.load_traces(copy)) == len(sweeps.load_traces(original))


def test_verify_names_a_file_that_another_program_rewrote(copy):
    assert "no checksum" not in queensweep("verify", copy).stderr
    (part,) = Folder(copy).parts()
    pq.write_table(pq.read_table(part), part)
    assert f"no checksum: {part}" in queensweep("verify", copy).stderr


def test_every_kind_of_file_is_checked_for_its_checksum(tmp_path):
    folder = shutil.copytree(ROOT / "tests" / "sweeps" / "format-1", tmp_path / "old")
    assert sweeps.verify(folder).unsealed == []
    files = sorted(folder.rglob("*.parquet"))
    for file in files:
        pq.write_table(pq.read_table(file), file)
    assert len(files) == 3 and sweeps.verify(folder).unsealed == files


def test_a_lost_manifest_is_named(copy):
    (copy / "manifest.json").unlink()
    before = snapshot(copy)
    for call in (run, sweeps.load):
        with pytest.raises(sweeps.BadInput, match="has runs but lost its manifest"):
            call(copy)
    assert snapshot(copy) == before


def test_a_default_with_floating_point_noise_has_its_own_label_and_can_be_chosen(tmp_path):
    def lazy(search, rate: float = 0.1 * 3):
        pass

    runs = run(tmp_path, {"solver": [lazy, {"name": lazy, "rate": [0.3, 0.4]}], "seeds": 1})
    assert analysis.summarize(runs)["label"].tolist() == [f"lazy (rate={rate})" for rate in (0.3, 0.1 * 3, 0.4)]
    assert len(sweeps.load(tmp_path, where=["rate=0.3"])) == 2
    assert "costed by lazy (rate=0.3) at n = 8, " in queensweep("summary", tmp_path).stderr


def test_a_budget_that_the_start_alone_spends_is_told(tmp_path):
    flags = "run --solver min-conflicts --n 20,200 --seeds 5 --max-evaluations 30000 --out".split()
    told = "The budget ran out before the first iteration of min-conflicts at n = 200."
    assert told in queensweep(*flags, tmp_path).stderr
    assert told in (tmp_path / "report" / "index.html").read_text()


def test_no_flipped_bit_is_misread(tmp_path):
    run(tmp_path, {"solver": "swap-search", "n": [8, 9], "seeds": 6})
    folder = Folder(tmp_path)
    (part,) = folder.parts()
    content, table = part.read_bytes(), folder.runs(part)
    for bit in range(0, 8 * len(content), 3):
        part.write_bytes((int.from_bytes(content) ^ 1 << bit).to_bytes(len(content)))
        with suppress(Damaged):
            assert folder.runs(part).to_pylist() == table.to_pylist(), bit


def test_a_stray_copy_of_a_part_is_what_repair_sets_aside(original, copy):
    shutil.copy(copy / "runs" / "part-00000.parquet", copy / "runs" / "part-00000 copy.parquet")
    with pytest.raises(Damaged, match=r"copy\.parquet is damaged"):
        sweeps.load(copy)
    assert len(sweeps.verify(copy, repair=True).set_aside) == 1
    assert len(sweeps.load_traces([copy])) == len(sweeps.load_traces(original))


def test_parts_that_cannot_be_listed_are_an_error(copy):
    shutil.rmtree(copy / "runs")
    (copy / "runs").write_text("")
    assert queensweep("verify", copy, status=1).stderr.startswith("error: ")
