"""Folders that 0.1 stored: read as they are, and migrated by the first run."""

import json
import os
import shutil
from itertools import count

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from commands import ROOT
from hypothesis import given
from hypothesis import strategies as st

from queensweep import sweeps
from queensweep.solvers import PerQueen
from queensweep.sweeps.store import schema, writer
from queensweep.sweeps.store.column_names import NEW_IN_FORMAT_2
from queensweep.sweeps.store.files import parquet_bytes
from queensweep.sweeps.store.folder import Folder
from queensweep.sweeps.store.thinning import LONGEST_TRACE, thinned

STORED_ALREADY = {"solver": "steady-ga", "n": 8, "seeds": 4, "max_iterations": 30}


def run(out, sweep):
    return sweeps.run(sweep, out=out, engine="local", workers=1, progress=False)


def old_bytes(table):
    """Runs or traces with the columns and types of format 1."""
    table = table.select([name for name in table.column_names if name not in NEW_IN_FORMAT_2])
    costs = np.nan_to_num(table["best_cost"].to_numpy(), nan=-1).astype(np.int64)
    table = schema.with_column(table, "best_cost", pa.array(costs))
    if "solution" in table.column_names:
        table = schema.with_column(table, "solution", table["solution"].cast(pa.list_(pa.int16())))
    return parquet_bytes(table)


def as_format_1(folder, *releases):
    """Take from a folder all that format 2 added, and say which release ran each of its sweeps."""
    for part in Folder(folder).parts():
        part.write_bytes(old_bytes(Folder(folder).runs(part)))
    manifest = json.loads((folder / "manifest.json").read_text()) | {"format": 1}
    for fields in manifest["configurations"].values():
        del fields["traits"], fields["problem"], fields["problem_version"], fields["problem_params"]
    for entry, release in zip(manifest["sweeps"], releases, strict=True):
        entry["versions"]["queensweep"] = release
    (folder / "manifest.json").write_text(json.dumps(manifest))


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(ROOT / "tests" / "sweeps" / "format-1", tmp_path / "old")


def test_old_rows_get_the_new_columns(old):
    runs = sweeps.load(old)
    assert (set(runs["problem"]), set(runs["release"])) == ({"queens"}, {"0.1.0"})
    assert runs["cpu_seconds"].isna().all()
    traits = {solver: json.loads(text) for solver, text in zip(runs["solver"], runs["traits"], strict=True)}
    assert traits["swap-search"]["compiled"] and traits["swap-search"]["multiples"] == [{"patience": 5}]
    assert (traits["mixed"]["compiled"], traits["mixed"]["counts"]) == (False, "own")


class Killed(BaseException):
    pass


def test_a_migration_killed_at_any_point_loses_nothing(old, monkeypatch):
    """The disk changes only in a write that ends with a sync, or in a rename that is followed by one."""
    part = old / "runs" / "part-00000.parquet"
    rows = Folder(old).runs(part)
    part.write_bytes(old_bytes(rows.slice(0, 20)))
    part.with_name("part-00001.parquet").write_bytes(old_bytes(rows.slice(20)))
    before, traces = sweeps.load(old), sweeps.load_traces(old)

    for point in count():
        folder, syncs = shutil.copytree(old, old.with_name(f"{point}")), count()
        left = folder.with_name(f"{point}-left")

        def kill(_, folder=folder, left=left, syncs=syncs, point=point):
            if next(syncs) == point:
                shutil.copytree(folder, left)  # as a kill leaves it, with no cleaning up
                raise Killed

        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", kill)
            try:
                run(folder, STORED_ALREADY)
                break
            except Killed:
                pass
        pd.testing.assert_frame_equal(sweeps.load(left), before)
        assert len(pd.read_parquet(left / "runs")) == len(rows)
        run(left, STORED_ALREADY)
        pd.testing.assert_frame_equal(sweeps.load(left), before)
        assert all(pq.read_schema(part).names == schema.RUNS.names for part in Folder(left).parts())
        assert pq.read_schema(left / "failures.parquet").names == schema.FAILURES.names
        assert json.loads((left / "manifest.json").read_text())["format"] == 2
        pd.testing.assert_frame_equal(sweeps.load_traces(left), traces)
        assert pd.read_parquet(left / "traces")["best_cost"].dtype == float
    assert point >= 10  # before and after renaming the failures, two parts, the traces and the manifest
    assert sweeps.verify(folder).digest == "38325cd8bbff8a2fe9c79751b03798db"


def test_derived_multiples_are_those_that_a_sweep_records_today(tmp_path):
    def patient(search, patience: int = PerQueen(3), rate: float = 1.0):
        search.cost(search.rng.permutation(search.n))

    blocks = [
        {"name": "Steady_GA", "population": [32, "4n", "1.5n"], "max_iterations": "2n"},
        {"name": "swap-search"},
        {"name": "annealing", "max_iterations": 9},
        {"name": "annealing", "max_iterations": 9, "temperature": 7},
        {"name": "swap-search", "patience": "40,1n..2n:1n"},
        {"name": patient, "rate": "0.5n,4", "max_evaluations": 5},
    ]
    run(tmp_path, {"solver": blocks, "n": "8,9", "seeds": 1})

    def multiples():
        return {
            str(c): {json.dumps(way, sort_keys=True) for way in c.traits.multiples}
            for c in Folder(tmp_path).manifest().configurations.values()
        }

    recorded = multiples()
    as_format_1(tmp_path, "0.1.1")
    assert multiples() == recorded and max(map(len, recorded.values())) == 2


def test_runs_that_either_release_may_have_timed_pool_with_neither(tmp_path):
    for seeds, budget in (("0..3", 50), ("2..5", 50), ("0..0", 60), ("5..5", 40)):
        run(tmp_path, {"solver": "row-climb", "seeds": seeds, "max_iterations": budget})
    as_format_1(tmp_path, "0.1.0", "0.1.1", "0.1.1", "0.1.1")
    releases = sweeps.load(tmp_path).groupby("max_iterations")["release"].apply(list).to_dict()
    either = "0.1.0 or 0.1.1"
    assert releases == {40: ["0.1.1"], 50: ["0.1.0", "0.1.0", either, either, "0.1.1", "0.1.1"], 60: [either]}


def traces_of(lengths):
    """A run for each length, which improves at every third evaluation."""
    steps = np.concatenate([np.arange(length) for length in lengths])
    seeds = np.repeat(np.arange(len(lengths)), lengths)
    return pa.table(
        [schema.same_label("a", len(steps)), seeds, steps, 3 * steps + 1, 1e6 - steps], schema=schema.TRACES
    )


@given(st.lists(st.sampled_from([1, 1500, LONGEST_TRACE, 3301, 9000]), min_size=1, max_size=3), st.integers(3000, 9999))
def test_long_traces_are_thinned_alike_however_the_file_is_cut(lengths, size):
    table = traces_of(lengths)
    kept = thinned(table.slice(start, size) for start in range(0, len(table), size))
    for seed, length in enumerate(lengths):
        expected = []
        for step in range(length):
            is_due = step < 1000 or 100 * (3 * step + 1) >= 102 * (3 * expected[-1] + 1)
            if length <= LONGEST_TRACE or is_due or step >= length - 2:
                expected.append(step)
        assert kept["iteration"].to_numpy()[kept["seed"].to_numpy() == seed].tolist() == expected


def test_a_huge_old_trace_is_read_thinned_and_stays_whole_on_disk(tmp_path, monkeypatch):
    config = run(tmp_path, {"solver": "row-climb", "seeds": 2})["config"][0]
    path = tmp_path / "traces" / "part-00000.parquet"
    content = old_bytes(schema.with_column(traces_of([200_000] * 2), "config", schema.same_label(config, 400_000)))
    path.write_bytes(content)
    as_format_1(tmp_path, "0.1.1")
    assert 2000 < len(sweeps.load_traces(tmp_path)) < 2600
    monkeypatch.setattr(writer, "PART_BYTES", 1 << 20)
    run(tmp_path, {"solver": "row-climb", "seeds": 3})
    assert pd.read_parquet(path)["best_cost"].tolist() == traces_of([200_000] * 2)["best_cost"].to_pylist()
    assert sweeps.load_traces(tmp_path)["seed"].nunique() == 3
