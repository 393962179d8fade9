"""Every command and call, on small and large inputs: python scale.py [growth|report|repeated|commands ...]"""

import numpy as np
from measuring import ONE_CLIMB, command, heading, main, python, row, scratch, seconds_of

from queensweep import sweeps

# A sweep up to its summary, which is where the driver's memory should be flat.
DRIVER = """
import json, sys
from queensweep.sweeps.running.engines.placement import Placement
from queensweep.sweeps.planning.plan import make_plan
from queensweep.sweeps.running.runner import carry_out
from queensweep.sweeps.store.folder import Folder
from queensweep.sweeps.planning.sweep import as_sweep
carry_out(make_plan(as_sweep(json.loads(sys.argv[1]))), Folder(sys.argv[2]), Placement(sys.argv[3]), len, False)
"""
READ = """
import sys, time, pandas, pyarrow.parquet
from queensweep.analysis.data.study import RUN_COLUMNS as COLUMNS
started = time.perf_counter()
pyarrow.parquet.read_table(sys.argv[1], columns=list(COLUMNS), read_dictionary=COLUMNS).to_pandas()
print(time.perf_counter() - started)
"""
TEN = ["--solver", "row-climb,steepest", "--n", "8..12"]


def shown(cost):
    return f"{cost.seconds:.2f} s, {cost.megabytes:,.0f} MB"


def growth():
    heading("Growth, up to the summary", "configurations", "runs", "engine", "sweep", "files", "resuming it")
    for configurations, seeds in ((1, 10**6), (1, 10**7), (1000, 1000), (10_000, 1000)):
        block = f'{{"name": "steepest", "max_restarts": 0, "max_iterations": "100..{99 + configurations}"}}'
        for engine in ("local", "ray"):
            with scratch() as out:
                first, again = (python(DRIVER, f'{{"seeds": {seeds}, "solver": {block}}}', out, engine) for _ in "12")
                files = sum(path.is_file() for path in out.rglob("*"))
                row(f"{configurations:,}", f"{configurations * seeds:,}", engine, shown(first), files, shown(again))


def report():
    heading("The report on ten configurations", "runs", "report", "reading the columns", "page", "files with it")
    for seeds in (1000, 10**6):
        with scratch() as out:
            command("run", *TEN, "--seeds", seeds, "--no-report", "--out", out)
            cost, reading = min(command("report", out) for _ in "12"), float(python(READ, out / "runs").output)
            page, files = (out / "report" / "index.html").stat().st_size, sum(p.is_file() for p in out.rglob("*"))
            row(f"{10 * seeds:,}", shown(cost), f"{reading:.2f} s", f"{page / 1e6:.2f} MB", files)


def repeated():
    """Calls into new folders and into the used one take turns, five at a time, so that drift falls on both."""

    def call(out, population, first_seed):
        sweep = {"solver": {"name": "steady-ga", "population": population}, "seeds": range(first_seed, first_seed + 10)}
        return 1000 * seconds_of(sweeps.run, sweep, out=out, progress=False)

    heading("`sweeps.run` of ten short runs, in ms", "each call has", "the first", "calls 291 to 310", "ratio")
    for name, asked in (("new seeds", lambda k: (100, 10 * k)), ("a new configuration", lambda k: (20 + k, 0))):
        with scratch() as out:
            for k in range(290):
                call(out / "used", *asked(k))
            turns = [
                [
                    [call(out / folder.format(k), *asked(k)) for k in range(start, start + 5)]
                    for folder in ("{}", "used")
                ]
                for start in range(290, 310, 5)
            ]
        first, later = np.median(turns, axis=(0, 2))
        row(name, f"{first:.1f}", f"{later:.1f}", f"{later / first:.2f}")


def commands():
    def call(code, *arguments):
        return python(f"import sys\nfrom queensweep import analysis, sweeps\n{code}", *arguments)

    sizes = {"10,000 runs": [*TEN, "--seeds", 1000], "5,000,000 runs": [*TEN, "--seeds", 500_000]}
    sizes["2,000 configurations"] = [*TEN, "--seeds", 100, "--set", "max_restarts=0..199"]
    costs = {}
    for flags in sizes.values():
        with scratch() as folder:
            out = folder / "out"
            for name, cost in (
                ("`run --dry-run`", command("run", *flags, "--out", out, "--dry-run")),
                ("`run --no-report`", command("run", *flags, "--out", out, "--no-report")),
                ("the same, resumed", command("run", *flags, "--out", out, "--no-report")),
                *((f"`{name}`", command(name, out)) for name in ("status", "summary", "report", "verify")),
                ("`export`, csv", command("export", out, "--out", folder / "runs.csv")),
                ("`export`, ioh", command("export", out, "--format", "ioh", "--out", folder / "ioh")),
                ("`sweeps.load`", call("sweeps.load(sys.argv[1])", out)),
                ("and `analysis.summarize`", call("analysis.summarize(sweeps.load(sys.argv[1]))", out)),
                ("`run`, budget raised", command("run", *flags, "--out", out, "--no-report", "--max-iterations", 1e5)),
            ):
                costs.setdefault(name, []).append(shown(cost))
    heading("Commands, start-up included", "", *sizes)
    for name, cells in costs.items():
        row(name, *cells)

    heading("Other commands", "", "")
    with scratch() as out:
        cold = {"NUMBA_CACHE_DIR": str(out / "cache")}
        row(
            "first `run` of one solver, compiling",
            shown(command("run", *ONE_CLIMB, "--seeds", 100, "--no-report", "--out", out / "a", env=cold)),
        )
        row("first `queensweep run`, compiling", shown(command("run", "--out", out / "b", env=cold)))
        row("`solvers`", shown(command("solvers")))
        for flags in (
            "",
            "--solver swap-search --n 1e6",
            f"--output {out}/a.png",
            f"--solver annealing --n 33 --animate {out}/a.gif",
        ):
            row(f"`solve {flags.replace(f'{out}/', '')}`", shown(min(command("solve", *flags.split()) for _ in "12")))
        row("`reproduce persian-ga`", shown(command("reproduce", "persian-ga", "--out", out / "c")))
        row("`reproduce`", shown(command("reproduce", "--out", out / "d")))


if __name__ == "__main__":
    main({"growth": growth, "report": report, "repeated": repeated, "commands": commands})
