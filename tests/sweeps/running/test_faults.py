"""Real processes meet real faults; repeating the command must then give the rows of an undisturbed sweep."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time

import pytest
from commands import (
    QUEENSWEEP,
    assert_same_rows,
    descendants,
    finish,
    has_rows,
    is_gone,
    queensweep,
    snapshot,
    start,
    wait_until,
    with_own_mounts,
)

from queensweep import sweeps
from queensweep.sweeps.running.engines.placement import has_ray

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")
needs_ray = pytest.mark.skipif(not has_ray(), reason="needs Ray")

SHORT = ["run", "--solver", "row-climb,steepest", "--n", "8,9", "--seeds", "3000", "--no-report"]
ENDLESS = "run --solver random-search --n 4,99 --seeds 1 --max-iterations none --workers 2 --no-report".split()
# The command, but saving so often and so slowly that a kill is likely to land in the middle of a write.
WRITING_CONSTANTLY = """
from queensweep.sweeps import commands
from queensweep.sweeps.running import backlog
from queensweep.sweeps.store import writer
backlog.LARGEST_BATCH, writer.FLUSH_SECONDS, writer.PART_ROWS = 10, 0, 2000
commands.main()
"""


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    queensweep(*SHORT, "--out", folder)
    return folder


def busy_writer(folder, *flags):
    command = [sys.executable, "-c", WRITING_CONSTANTLY, *SHORT, "--out", folder, *flags]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_the_driver_killed_at_random_moments(tmp_path, undisturbed):
    moments, rows = random.Random(0), 0
    for _ in range(6):
        process = busy_writer(tmp_path)
        wait_until(lambda rows=rows: has_rows(tmp_path) > rows)
        time.sleep(moments.uniform(0, 0.2))
        process.kill()
        finish(process, -signal.SIGKILL)
        assert sweeps.verify(tmp_path).ok
        before, rows = rows, len(sweeps.load(tmp_path))
        assert rows > before
    queensweep(*SHORT, "--out", tmp_path)
    assert_same_rows(tmp_path, undisturbed)
    assert len(sweeps.load_traces(tmp_path)) == len(sweeps.load_traces(undisturbed))


@needs_ray
def test_a_killed_driver_leaves_no_ray_process(tmp_path, undisturbed):
    process = busy_writer(tmp_path, "--engine", "ray")
    wait_until(lambda: has_rows(tmp_path))
    ray = descendants(process)
    assert descendants(process, "raylet")
    process.kill()
    finish(process, -signal.SIGKILL)
    wait_until(lambda: all(map(is_gone, ray)))
    queensweep(*SHORT, "--out", tmp_path)
    assert_same_rows(tmp_path, undisturbed)


@needs_ray
@pytest.mark.parametrize("victim", ["^ray::(IDLE|queensweep)", "^[^ ]*/raylet "])
def test_a_sweep_outlives_a_killed_worker_or_local_node(tmp_path, undisturbed, victim):
    process = busy_writer(tmp_path, "--engine", "ray")
    wait_until(lambda: has_rows(tmp_path))
    for child in wait_until(lambda: descendants(process, victim)):
        child.kill()
    finish(process)
    assert_same_rows(tmp_path, undisturbed)


@pytest.mark.parametrize(
    ("engine", "number"),
    [("local", signal.SIGINT), ("local", signal.SIGTERM), pytest.param("ray", signal.SIGINT, marks=needs_ray)],
)
def test_a_signal_stops_an_endless_run_and_keeps_what_finished(tmp_path, engine, number):
    process = start(*ENDLESS, "--engine", engine, "--out", tmp_path, start_new_session=True)
    wait_until(lambda: has_rows(tmp_path))
    children = descendants(process)
    os.killpg(process.pid, number)  # as a terminal does
    assert "repeat the command to resume" in finish(process, 130).stderr
    assert sweeps.status(tmp_path)[["n", "done", "missing"]].values.tolist() == [[4, 1, 0], [99, 0, 1]]
    wait_until(lambda: all(map(is_gone, children)))


def test_an_interrupted_sweep_is_an_even_sample_and_resumes(tmp_path, undisturbed):
    process = busy_writer(tmp_path)
    wait_until(lambda: has_rows(tmp_path) > 400)
    process.terminate()
    finish(process, 130)
    done = sweeps.status(tmp_path)["done"]
    assert done.max() < 3000 and done.max() - done.min() <= 60
    queensweep(*SHORT, "--out", tmp_path)
    assert_same_rows(tmp_path, undisturbed)


def test_a_second_writer_is_refused_and_readers_are_not(tmp_path):
    first = start(*ENDLESS, "--out", tmp_path)
    try:
        wait_until(lambda: has_rows(tmp_path))
        assert f"process {first.pid} on" in queensweep(*SHORT, "--out", tmp_path, status=2).stderr
        assert f"process {first.pid} on" in queensweep("verify", "--repair", tmp_path, status=2).stderr
        assert "1 done, 1 missing" in queensweep("status", tmp_path).stdout
        assert len(json.loads(queensweep("summary", tmp_path, "--format", "json").stdout)) == 1
    finally:
        first.terminate()
    finish(first, 130)


def test_readers_see_whole_parts_while_they_are_replaced(tmp_path):
    process, counts = busy_writer(tmp_path), [0]
    wait_until(lambda: has_rows(tmp_path))
    while process.poll() is None:
        counts.append(len(sweeps.load(tmp_path)))
    finish(process)
    assert counts == sorted(counts) and len(set(counts)) > 3


def test_a_write_that_fails_halfway(tmp_path, undisturbed):
    import resource

    queensweep(*SHORT, "--seeds", "10", "--out", tmp_path)
    before = snapshot(tmp_path / "runs")
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))  # noqa: E731
    error = queensweep(*SHORT, "--out", tmp_path, status=1, preexec_fn=limit).stderr
    assert f"cannot write in {tmp_path}" in error and "Traceback" not in error
    assert snapshot(tmp_path / "runs") == before
    queensweep(*SHORT, "--out", tmp_path)
    assert_same_rows(tmp_path, undisturbed)


@pytest.mark.parametrize(("fault", "message"), [("size=64k", "No space left"), ("ro", "Read-only")])
def test_a_full_or_read_only_disk(tmp_path, undisturbed, fault, message):
    script = f"""
        mkdir disk && mount -t tmpfs tmpfs disk && "$@" --seeds 10 --out disk/out && mount -o remount,{fault} disk
        "$@" --out disk/out; echo "status $?"; cp -r disk/out rescued
    """
    done = with_own_mounts(script, QUEENSWEEP, *SHORT, cwd=tmp_path)
    assert "status 1" in done.stdout
    assert f"cannot write in disk/out: {message}" in done.stderr and "Traceback" not in done.stderr
    assert sweeps.verify(tmp_path / "rescued").runs == 40
    queensweep(*SHORT, "--out", tmp_path / "rescued")
    assert_same_rows(tmp_path / "rescued", undisturbed)


def flip_a_byte(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


@pytest.mark.parametrize(
    ("dataset", "damage", "readers"),
    [
        ("runs", lambda content: content[:-20], [["summary"], ["status"], [*SHORT, "--out"]]),
        ("runs", lambda content: b"", [["summary"]]),
        ("runs", flip_a_byte, [["summary"]]),
        ("traces", flip_a_byte, [["report"]]),
    ],
)
def test_a_damaged_part_is_named_and_can_be_repaired(tmp_path, undisturbed, dataset, damage, readers):
    folder = shutil.copytree(undisturbed, tmp_path / "copy")
    part = folder / dataset / "part-00000.parquet"
    part.write_bytes(damage(part.read_bytes()))
    for command in readers:
        assert f"{part} is damaged" in queensweep(*command, folder, status=1).stderr
    assert str(part) in queensweep("verify", folder, status=1).stdout
    queensweep("verify", folder, "--repair")
    assert len(list((folder / "damaged").iterdir())) == (2 if dataset == "runs" else 1)
    queensweep(*SHORT, "--out", folder)
    assert_same_rows(folder, undisturbed)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("thesis.tex", "mine", "other things"),
        ("manifest.json", '{"name": "a web page"}', "other things"),
        ("manifest.json", "not JSON", "not queensweep's"),
        ("manifest.json", '{"application": "queensweep", "format": 3}', "format 3"),
    ],
)
def test_a_folder_that_is_not_ours_is_not_touched(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    assert message in queensweep(*SHORT, "--out", tmp_path, status=2).stderr
    assert snapshot(tmp_path) == {tmp_path / name: content.encode()}
