"""The hardware and software at hand."""

import os
import platform
import re
import shlex
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path


@cache
def processor() -> str:
    """The name of the processor's model."""
    if sys.platform == "darwin":
        return subprocess.check_output(["/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string"], text=True).strip()
    if sys.platform == "linux":
        model = re.search(r"^(?:model name|CPU part)\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
        return model[1].strip() if model else platform.machine()
    return platform.processor()


@cache
def versions() -> dict[str, str]:
    """Of Python and the packages that compute and store runs. Ray is left out where it is not installed."""
    found = {"python": platform.python_version()}
    found |= {package: version(package) for package in ("queensweep", "numba", "numpy", "pyarrow")}
    with suppress(PackageNotFoundError):
        found["ray"] = version("ray")
    return found


def command_line(arguments: Sequence[str]) -> str:
    """A command that the user can paste into this system's shell."""
    return " ".join(map(quote_for_windows, arguments)) if sys.platform == "win32" else shlex.join(arguments)


def quote_for_windows(argument: str) -> str:
    """Quote an argument so that both cmd and PowerShell pass it on unchanged.

    No quoting suits both if PowerShell would expand something in it. It is then quoted for PowerShell, the default.
    """
    if re.fullmatch(r"[\w./\\:=+-]+", argument):
        return argument
    if re.search(r"[`“”„]|\$[\w({?^$:]", argument):
        return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", argument) + "'"  # PowerShell takes curly quotes as quotes too
    # A program reads backslashes before a double quote as escapes, so those are doubled, as is the quote itself.
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", argument).replace('"', '""') + '"'


def default_workers() -> int:
    """The cores that this process may use: by CPU affinity, cgroup quota and SLURM allocation."""
    from loky import cpu_count

    allocation = os.environ.get("SLURM_CPUS_PER_TASK") or os.environ.get("SLURM_CPUS_ON_NODE") or ""
    return max(1, min(cpu_count(), int(allocation))) if allocation.isdigit() else cpu_count()
