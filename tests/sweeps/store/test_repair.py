import json
import os
import shutil
import signal
import threading

import pandas as pd
import pytest
from commands import ROOT, queensweep, snapshot, wait_until

from queensweep import sweeps
from queensweep.solvers.contract import STARTED, new_live
from queensweep.sweeps.running import replay
from queensweep.sweeps.store.folder import Folder

SWEEP = {"solver": ["row-climb", {"name": "steady-ga", "population": "4n"}], "n": "8,9", "seeds": "0..4,7"}


def run(out, sweep=SWEEP):
    return sweeps.run(sweep, out=out, engine="local", workers=1, progress=False)


@pytest.mark.parametrize("lose", [os.remove, lambda path: os.truncate(path, 300), lambda path: path.write_text("{}")])
def test_a_lost_manifest_is_rebuilt_from_the_rows(tmp_path, lose):
    out = tmp_path / "out"
    runs, parts = run(out), snapshot(out / "runs")
    lose(out / "manifest.json")
    with pytest.raises(sweeps.BadInput, match="verify --repair"):
        sweeps.verify(out)
    assert sweeps.verify(out, repair=True).rebuilt == [out / "manifest.json"]
    pd.testing.assert_frame_equal(sweeps.load(out), runs)
    for entry in Folder(out).manifest().sweeps:  # each sweep's blocks ask for the same runs
        assert len(run(out, {"solver": entry.solver})) == 12
    assert snapshot(out / "runs") == parts and sweeps.verify(out).ok


def test_a_manifest_is_rebuilt_from_old_rows_and_failures(tmp_path):
    folder = shutil.copytree(ROOT / "tests" / "sweeps" / "format-1", tmp_path / "old")
    (folder / "manifest.json").unlink()
    assert "38325cd8bbff8a2fe9c79751b03798db" in queensweep("verify", "--repair", folder).stdout
    runs = sweeps.load(folder)
    assert (len(runs), set(runs["release"])) == (28, {"unknown"})


def test_rows_copied_from_another_folder_are_named_and_kept(tmp_path, capsys):
    run(tmp_path / "a"), run(tmp_path / "b", {"solver": ["row-climb", "steepest"], "seeds": "50..52"})
    copied = shutil.copy(tmp_path / "b/runs/part-00000.parquet", tmp_path / "a/runs/part-00001.parquet")
    assert len(sweeps.load(tmp_path / "a")) == sweeps.export(tmp_path / "a", tmp_path / "a.csv") == 24
    told = capsys.readouterr().err
    assert told.count(f"Left out 6 of the runs in {copied}") == 2 and "queensweep summary" in told
    found = sweeps.verify(tmp_path / "a", repair=True)
    assert not found.set_aside and str(copied) in found.notes[0]


@pytest.mark.parametrize("seeding", ["unseeded", "seeded"])
def test_a_solver_that_does_not_repeat_is_no_damage_whether_or_not_that_was_known(tmp_path, seeding):
    def noisy(search):
        import os

        search.record("noise", int.from_bytes(os.urandom(6)))
        search.cost(search.rng.permutation(search.n))

    run(tmp_path, {"solver": ["row-climb", noisy], "seeds": 3})
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    for fields in manifest["configurations"].values():
        if fields["solver"] == "noisy":
            fields["traits"]["seeding"] = seeding
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    shutil.rmtree(tmp_path / "traces")
    found = sweeps.verify(tmp_path, repair=True, own=[noisy])
    assert (found.runs, found.set_aside) == (6, []) and "That is no damage" in found.notes[-1]
    assert sweeps.verify(tmp_path, own=[noisy]).ok


def test_ctrl_c_stops_a_replay_inside_its_kernel(tmp_path, monkeypatch):
    """The replay is given a budget that would last ten minutes."""
    sweep = {"solver": "random-search", "n": 99, "seeds": 1, "max_evaluations": 1}
    run(tmp_path, sweep)
    execute, live = replay.execute, new_live()

    def endless(batches, cells):
        (batch,) = batches
        params = json.dumps(batch.configuration.values | {"max_evaluations": None, "max_seconds": 600.0})
        c = type(batch.configuration)(batch.configuration.solver, batch.configuration.version, 99, params)
        return execute([batch._replace(configuration=c)], cells)

    def interrupt():
        wait_until(lambda: live[STARTED])
        os.kill(os.getpid(), signal.SIGINT)

    monkeypatch.setattr(replay, "execute", endless)
    monkeypatch.setattr(replay, "new_live", lambda: live)
    handler, threads = signal.signal(signal.SIGINT, signal.default_int_handler), set(threading.enumerate())
    threading.Thread(target=interrupt).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            sweeps.verify(tmp_path)
    finally:
        signal.signal(signal.SIGINT, handler)
    wait_until(lambda: set(threading.enumerate()) <= threads)


def test_a_path_that_is_not_utf_8(tmp_path):
    folder = tmp_path / os.fsdecode(b"caf\xe9")
    run(folder)
    (folder / "manifest.json").unlink()
    assert "rebuilt: " in queensweep("verify", "--repair", folder).stdout
    assert sweeps.export(folder, folder / "runs.csv") == sweeps.export(folder, folder / "ioh", "ioh") == 24
