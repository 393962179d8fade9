"""What surrounds the kernels: python overheads.py [start|engines|intake|stopping ...]"""

import os
import pickle
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from measuring import ONE_CLIMB, QUEENSWEEP, command, heading, main, python, row, scratch, seconds_of

from queensweep import sweeps
from queensweep.sweeps.planning.plan import make_plan
from queensweep.sweeps.planning.sweep import as_sweep
from queensweep.sweeps.running.batches import ScheduledBatch, execute
from queensweep.sweeps.running.engines.engine import Engine
from queensweep.sweeps.running.engines.placement import Placement
from queensweep.sweeps.running.runner import carry_out
from queensweep.sweeps.store.folder import Folder
from queensweep.sweeps.store.schema import runs_table
from queensweep.sweeps.store.writer import writing

SECONDS = 15
TURNS = 3
WORKLOADS = {
    "runs of about 10 µs": lambda scale: [{"name": "steady-ga", "n": "8,9", "seeds": round(100_000 * scale)}],
    "0.3 µs runs mixed with runs of up to a second": lambda scale: [
        {"name": "steepest", "n": 8, "max_restarts": 0, "seeds": round(50_000 * scale)},
        {"name": "random-search", "n": 18, "max_iterations": 2e7, "seeds": max(1, round(5 * scale))},
    ],
}


def start():
    def short_sweep():
        with scratch() as out:
            return command("run", *ONE_CLIMB, "--seeds", 1000, "--no-report", "--out", out)

    light, heavy = "import typer, rich", "import numba, pandas, pyarrow.parquet"
    cases = [
        ("`--help`", lambda: command("--help"), light),
        ("`run --help`", lambda: command("run", "--help"), light),
        ("an unknown option", lambda: command("run", "--sedes", 5), light),
        ("an unknown solver", lambda: command("run", "--solver", "steep"), light),
        ("a value out of range", lambda: command("run", "--set", "population=0"), light),
        ("a folder that is not there", lambda: command("summary", "nowhere"), light),
        ("1,000 short runs, `--no-report`", short_sweep, heavy),
    ]
    heading("Start-up, median of 9 turns", "command", "seconds", "against", "seconds", "ratio")
    for name, ours, baseline in cases:
        mine, theirs = np.median([(ours().seconds, python(baseline).seconds) for _ in range(9)], axis=0)
        row(name, f"{mine:.3f}", f"`{baseline}`", f"{theirs:.3f}", f"{mine / theirs:.2f}")


def bare(plan):
    """Two threads that call the kernels on the same seeds, and keep nothing."""
    batches = []
    for configuration, seeds in reversed(plan.requests.items()):
        batches += [
            ScheduledBatch(configuration, some)
            for some in np.array_split(seeds.first(len(seeds)), min(len(seeds), 400))
        ]
    with ThreadPoolExecutor(2) as pool:
        return seconds_of(lambda: list(pool.map(lambda batch: len(batch.solver.run(batch.for_solver).seeds), batches)))


def swept(plan, engine):
    """From the first small batch received, when a worker has started, until the last row is on disk."""
    received, outcome = [], Engine.outcome
    Engine.outcome = staticmethod(lambda future: received.append(time.perf_counter()) or outcome(future))
    try:
        with scratch() as out:
            carry_out(plan, Folder(out), Placement(engine, 2), print, progress=False)
            return time.perf_counter() - received[0]
    finally:
        Engine.outcome = staticmethod(outcome)


def engines():
    """Every turn counts: the machine drifts by more than the sides differ, so their best turns would compare luck."""
    heading("A sweep on two workers", "work", "µs a run", "side", "seconds, by turn", "throughput over all")
    for name, blocks in WORKLOADS.items():
        pilot = make_plan(as_sweep({"solver": blocks(2)}))
        plan = make_plan(as_sweep({"solver": blocks(2 * SECONDS / min(bare(pilot), bare(pilot)))}))
        turns = np.array([(bare(plan), swept(plan, "local"), swept(plan, "ray")) for _ in range(TURNS)])
        kernels, runs = turns[:, 0].mean(), sum(map(len, plan.requests.values()))
        for side, seconds in zip(("bare kernels", "local", "Ray"), turns.T, strict=True):
            each = ", ".join(f"{turn:.1f}" for turn in seconds)
            row(name, f"{2e6 * kernels / runs:.1f}", side, each, f"{kernels / seconds.mean():.1%}")


def intake():
    """The driver's share of a sweep: unpickling outcomes and storing them."""
    heading("What one driver takes in", "rows", "rows per second")
    for name, block in (
        ("n = 8, 14% solved", {"name": "steepest", "max_restarts": 0}),
        ("n = 100, solved", {"name": "swap-search", "n": 100}),
    ):
        plan = make_plan(as_sweep({"solver": block}))
        batches = [ScheduledBatch(*plan.requests, seeds) for seeds in np.arange(2_000_000).reshape(100, -1)]
        outcomes = [pickle.dumps(execute([batch]), protocol=5) for batch in batches]
        with scratch() as out:
            started = time.perf_counter()
            with writing(Folder(out), plan, None) as writer:
                for outcome in outcomes:
                    writer.add(runs_table(pickle.loads(outcome).rows))
            row(name, f"{2_000_000 / (time.perf_counter() - started):,.0f}")


def stopping():
    heading("From the signal to the exit, deep in an endless run", "engine", "solver", "Ctrl-C, s", "SIGTERM, s")
    for engine, (solver, n) in ((e, s) for e in ("local", "ray") for s in (("random-search", 99), ("steepest", 10**6))):
        sweeps.solve(solver, n=n, max_iterations=0)
        times = []
        for number in (signal.SIGINT, signal.SIGTERM):
            with scratch() as out:
                flags = f"run --solver {solver} --n {n} --max-iterations none --engine {engine} --out {out}".split()
                process = subprocess.Popen([QUEENSWEEP, *flags], stderr=subprocess.DEVNULL, start_new_session=True)
                time.sleep(2 if engine == "local" else 7)
                os.killpg(process.pid, number)
                times.append(f"{seconds_of(process.wait):.2f}")
                assert process.returncode == 130
        row(engine, f"{solver}, n = {n:,}", *times)


if __name__ == "__main__":
    main({"start": start, "engines": engines, "intake": intake, "stopping": stopping})
