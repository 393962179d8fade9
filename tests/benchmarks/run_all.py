"""Every benchmark in turn, as Markdown. Leave the machine alone meanwhile."""

import subprocess
import sys
from pathlib import Path

from queensweep.sweeps import machine

print(f"{machine.processor()}, {machine.default_workers()} cores; {machine.versions()}", flush=True)
for script in ("kernels", "peers", "overheads", "own_solvers", "own_problems", "scale", "wide"):
    print(f"\n## {script}.py\n", flush=True)
    subprocess.run([sys.executable, Path(__file__).with_name(f"{script}.py")], check=True)
