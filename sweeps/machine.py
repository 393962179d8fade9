"""The hardware and software at hand."""

import os
import platform
import re
import shlex
import subprocess
import sys
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path


@cache
def processor() -> str:
    if sys.platform == "darwin":
        return subprocess.check_output(["/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string"], text=True).strip()
    if sys.platform == "linux":
        model = re.search(r"^(?:model name|CPU part)\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
        return model[1].strip() if model else platform.machine()
    return platform.processor()


@cache
def versions() -> dict[str, str]:
    packages = ("queensweep", "numba", "numpy", "pyarrow", "ray")
    return {"python": platform.python_version()} | {package: version(package) for package in packages}


def command_line(arguments: Sequence[str]) -> str:
    """A command as this system's shell takes it."""
    return subprocess.list2cmdline(arguments) if sys.platform == "win32" else shlex.join(arguments)


def default_workers() -> int:
    """The cores that this process may use: by CPU affinity, cgroup quota and SLURM allocation."""
    from loky import cpu_count

    allocation = os.environ.get("SLURM_CPUS_PER_TASK") or os.environ.get("SLURM_CPUS_ON_NODE") or ""
    return max(1, min(cpu_count(), int(allocation))) if allocation.isdigit() else cpu_count()
