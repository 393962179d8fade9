"""Frames of runs whose distributions are known."""

import hashlib
import json

import numpy as np
import pandas as pd

TEXT = ["config", "solver", "version", "machine", "params", "status"]


def runs_of(
    needed,
    *,
    solver="a",
    n=8,
    cap=None,
    status=None,
    version="1",
    machine="cpu",
    seeds=None,
    traits=None,
    problem=("queens", {}),
    **params,
):
    """A configuration whose runs need `needed` evaluations, each of which takes an iteration and a microsecond."""
    needed = np.asarray(needed, float)
    evaluations = np.minimum(needed, cap or np.inf).astype(np.int64)
    status = np.where(needed <= (cap or np.inf), "solved", "capped") if status is None else np.asarray(status)
    text = json.dumps({"max_iterations": None, "max_evaluations": cap, "max_seconds": None} | params, sort_keys=True)
    return pd.DataFrame(
        {
            "traits": json.dumps(traits or {}),
            "config": hashlib.sha256(ascii((solver, version, n, text, problem)).encode()).hexdigest()[:12],
            "problem": problem[0],
            "problem_params": json.dumps(problem[1]),
            "solver": solver,
            "version": version,
            "machine": machine,
            "params": text,
            "status": status,
            "n": n,
            "seed": np.arange(len(needed)) if seeds is None else seeds,
            "solved": status == "solved",
            "iterations": evaluations,
            "evaluations": evaluations,
            "restarts": 0,
            "best_cost": (status != "solved").astype(int),
            "seconds": evaluations * 1e-6,
        }
    )


def unsolved(costs, *, cap=1000, target=None, **values):
    """A configuration whose runs all reach their budget, at these best costs."""
    return runs_of([cap + 1] * len(costs), cap=cap, traits={"target": target}, **values).assign(best_cost=costs)


def together(*frames):
    """One frame, shuffled, with categorical text."""
    return pd.concat(frames).sample(frac=1, random_state=0).astype(dict.fromkeys(TEXT, "category"))


def geometric(rng, mean, size):
    """Memoryless run lengths, whose ERT is `mean` under any budget."""
    return rng.geometric(1 / mean, size)


def traces_of(runs, seeds=20):
    """Traces that fall from cost 8 at the first evaluation, by way of 4 half-way, to the run's best cost."""
    rows = [
        (run.config, run.seed, effort, effort, cost)
        for run in runs[runs["seed"] < seeds].itertuples()
        for effort, cost in [(1, 8), (max(run.evaluations // 2, 1), 4), (run.evaluations, run.best_cost)]
    ]
    return pd.DataFrame(rows, columns=["config", "seed", "iteration", "evaluations", "best_cost"])


def three_solvers(seeds=600, sizes=(8, 12, 16, 20), cap=100_000):
    """`cubic` leads, `doubling` is exponential, and `tuned` depends on `size` (best at 4n) but not on `idle`."""
    rng = np.random.default_rng(1)
    frames = []
    for n in sizes:
        frames.append(runs_of(geometric(rng, n**3 / 4, seeds), solver="cubic", n=n, cap=cap))
        frames.append(runs_of(geometric(rng, 2**n, seeds), solver="doubling", n=n, cap=cap))
        for size, factor in [(10, 8), (20, 4), (4 * n, 1)]:
            for idle in (0.1, 0.2):
                needed = geometric(rng, factor * n**3, seeds)
                traits = {"multiples": [{"size": 4} if factor == 1 else {}]}
                frames.append(runs_of(needed, solver="tuned", n=n, cap=cap, traits=traits, size=size, idle=idle))
    return together(*frames)
