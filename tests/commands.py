"""Running the real command, and comparing what it stored."""

import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil
import pytest

from queensweep.sweeps.store.folder import Folder

ROOT = Path(__file__).parent.parent
QUEENSWEEP = str(Path(sys.executable).with_name("queensweep"))


def start(*arguments, env=None, **options):
    return subprocess.Popen(
        [QUEENSWEEP, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | (env or {}),
        **options,
    )


def finish(process, status=0):
    try:
        stdout, stderr = process.communicate(timeout=150)
    finally:
        process.kill()
    assert process.returncode == status, stderr
    return subprocess.CompletedProcess(process.args, status, stdout, stderr)


def queensweep(*arguments, status=0, **options):
    return finish(start(*arguments, **options), status)


def with_own_mounts(script, *arguments, **options):
    """Run a shell script that may mount things, unseen by any other process."""
    private = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*private, "true"]).returncode:
        pytest.skip("needs a mount namespace")
    return subprocess.run([*private, "sh", "-c", script, "sh", *arguments], capture_output=True, text=True, **options)


def stored(folder):
    """The rows as another program reads them, in order, without the columns that may differ."""
    rows = pd.read_parquet(Path(folder) / "runs").drop(columns=["seconds", "cpu_seconds", "machine"])
    rows["solution"] = rows["solution"].map(tuple, na_action="ignore")
    return rows.sort_values(["config", "seed"], ignore_index=True)


def assert_same_rows(folder, other):
    pd.testing.assert_frame_equal(stored(folder), stored(other))


def snapshot(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


def has_rows(folder):
    return sum(map(len, Folder(folder).stored().values()))


def descendants(process, named=""):
    found = []
    with suppress(psutil.Error):
        for child in psutil.Process(process.pid).children(recursive=True):
            with suppress(psutil.Error):
                found += [child] if re.search(named, " ".join(child.cmdline())) else []
    return found


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
