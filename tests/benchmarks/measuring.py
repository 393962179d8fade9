"""What the benchmarks share: timing a command or a call, and printing a table."""

import compileall
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

QUEENSWEEP = str(Path(sys.executable).with_name("queensweep"))
ONE_CLIMB = ["--solver", "steepest", "--n", "8", "--set", "max_restarts=0"]


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """Peak resident memory."""
    output: str


def measure(*command, env=None):
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=errors, env=os.environ | (env or {}))
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        output.seek(0), errors.seek(0)
        if os.waitstatus_to_exitcode(status) not in (0, 2):  # 2 is a usage error, which is timed too
            raise SystemExit(errors.read())
        return Cost(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), output.read())


def command(*arguments, **options):
    return measure(QUEENSWEEP, *arguments, **options)


def python(code, *arguments, **options):
    return measure(sys.executable, "-c", code, *arguments, **options)


def seconds_of(function, *arguments, **options):
    started = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - started


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def heading(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    print("|---" * len(columns) + "|")


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def main(sections):
    """Run the sections named on the command line, or all."""
    for package in ("analysis", "solvers", "sweeps"):  # as installing does, and did for what we are compared with
        compileall.compile_dir(Path(__file__).parents[2] / package, quiet=1)
    for name in sys.argv[1:] or sections:
        sections[name]()
