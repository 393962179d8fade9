import errno
import fcntl
import json
import os
import stat
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import snapshot

from queensweep import sweeps
from queensweep.sweeps.planning.plan import make_plan
from queensweep.sweeps.planning.sweep import Sweep
from queensweep.sweeps.reading import results
from queensweep.sweeps.running.batches import ScheduledBatch, execute
from queensweep.sweeps.store import schema, writer
from queensweep.sweeps.store.folder import Folder
from queensweep.sweeps.store.locking import locked


def run(out, sweep):
    return sweeps.run(sweep, out=out, engine="local", workers=1, progress=False)


def plan(seeds):
    return make_plan(Sweep(solver="row-climb", seeds=seeds))


def add(to, seeds):
    (configuration,) = plan(1).requests
    rows = execute([ScheduledBatch(configuration, np.array(seeds), traced=len(seeds))]).rows
    to.add(schema.runs_table(rows), schema.traces_table(rows))
    to.flush()


def test_rounds_make_one_entry_and_repeating_them_adds_none(tmp_path):
    folder = Folder(tmp_path)
    for is_first_time in (True, False):
        with writer.writing(folder, plan(2), "run --seeds 2") as rounds:
            for seeds in (2, 4, 8):
                rounds.record(plan(seeds), f"run --seeds {seeds}")
                if is_first_time:
                    add(rounds, range(len(sweeps.load(tmp_path)), seeds))
                    assert sweeps.load(tmp_path)["seed"].tolist() == list(range(seeds))
        (entry,) = folder.manifest().sweeps
        assert (entry.command, entry.requests[0]["seeds"]) == ("run --seeds 8", [[0, 8]])


def test_readers_get_the_multiples_of_every_sweep_and_folder(tmp_path):
    for name, population in (("a", "4n"), ("a", 32), ("b", 32)):
        run(tmp_path / name, {"solver": {"name": "steady-ga", "population": population}, "seeds": 2})
    for folders in ([tmp_path / "a"], [tmp_path / "a", tmp_path / "b"]):
        (text,) = set(sweeps.load(*folders)["traits"])
        assert ["population" in way for way in json.loads(text)["multiples"]] == [True, False]
    assert set(pd.read_parquet(tmp_path / "a" / "runs")["release"]) == {version("queensweep")}


def test_users_keep_the_names_of_newer_columns_and_their_own_counts_are_marked(tmp_path):
    def named(search, release: int = 3, problem: str = "mine"):
        search.record("cpu_seconds", 7)
        search.record("traits", 8)
        search.cost(search.rng.permutation(search.n))
        search.count(5)

    runs = run(tmp_path, {"solver": named, "seeds": 2})
    names = ["problem", "param_problem", "param_release", "metric_cpu_seconds", "metric_traits"]
    assert runs.loc[0, names].tolist() == ["queens", "mine", 3, 7, 8]
    assert json.loads(runs["traits"][0])["counts"] == "own"
    assert results.read([tmp_path]).study.configurations[0].traits["counts"] == "own"
    for frame in (runs, sweeps.load_traces(tmp_path)):  # they are the user's to change
        frame.loc[0, "seed"] = 9
        assert frame["seed"][0] == 9


def test_a_part_that_windows_will_not_replace_is_left_and_the_sweep_goes_on(tmp_path, monkeypatch):
    rename = Path.replace

    def deny(source, target):
        if target == tmp_path / "runs" / "part-00000.parquet":
            error = PermissionError(errno.EACCES, "Access is denied")
            error.winerror = 5
            raise error
        return rename(source, target)

    with writer.writing(Folder(tmp_path), plan(6), None) as one:
        add(one, [0, 1])
        monkeypatch.setattr(Path, "replace", deny)
        monkeypatch.setattr(writer, "READER_SECONDS", 0)
        add(one, [2, 3])
        add(one, [4, 5])
    assert sweeps.verify(tmp_path).ok and sweeps.load(tmp_path)["seed"].tolist() == list(range(6))
    run(tmp_path.with_name("undisturbed-windows"), {"solver": "row-climb", "seeds": 6})
    assert len(sweeps.load_traces(tmp_path)) == len(sweeps.load_traces(tmp_path.with_name("undisturbed-windows")))


@pytest.mark.parametrize("number", [errno.ESTALE, errno.EIO])
def test_a_system_error_in_reading_is_not_damage(tmp_path, monkeypatch, number):
    run(tmp_path, {"solver": "row-climb", "seeds": 2})
    before, read, errors = snapshot(tmp_path / "runs"), Path.read_bytes, [OSError(errno.ESTALE, "stale")]

    def failing(path):
        if path.suffix == ".parquet" and errors:
            raise errors.pop()
        return read(path)

    monkeypatch.setattr(Path, "read_bytes", failing)
    assert len(sweeps.load(tmp_path)) == 2
    errors += [OSError(number, os.strerror(number))] * 100
    with pytest.raises(sweeps.SweepError, match="no sign of damage"):
        sweeps.verify(tmp_path, repair=True)
    errors.clear()
    assert snapshot(tmp_path / "runs") == before and not (tmp_path / "damaged").exists()


def test_the_directory_is_synced_after_each_rename(tmp_path, monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append(os.fstat(descriptor)))
    with writer.writing(Folder(tmp_path), plan(1), None) as one:
        add(one, [0])
    directories = {status.st_ino for status in synced if stat.S_ISDIR(status.st_mode)}
    assert directories == {path.stat().st_ino for path in (tmp_path, tmp_path / "runs", tmp_path / "traces")}


@pytest.mark.filterwarnings("ignore:.*flock")
def test_on_a_disk_without_locks_the_marker_is_named(tmp_path, monkeypatch):
    def unsupported(*_):
        raise OSError(errno.ENOSYS, "not implemented")

    monkeypatch.setattr(fcntl, "flock", unsupported)
    with locked(Folder(tmp_path)), pytest.raises(sweeps.BadInput, match=r"no file locks.*\.queensweep-lock"):
        run(tmp_path, {"solver": "row-climb", "seeds": 1})
