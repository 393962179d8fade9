"""What happened inside runs, found by making them again. A sweep stores none of it."""

from collections.abc import Mapping

import pandas as pd

from ..errors import BadInput
from ..planning.plan import Plan
from .batches import closing_own_workers
from .single_run import PlannedRun, plan_of_call

MOST_RUNS = 1000


def history(
    solver: object, /, n: int | None = None, seeds: object = 1, *, problem: object = "queens", **parameters: object
) -> pd.DataFrame:
    """A row for each iteration of the very runs that a sweep stores; after the first 1,000, for one in each 2% more.

    The arguments are those of `solve`, but `seeds` is a sweep's: 5 is the first five, and `[5]` is seed 5.
    Each row has `seed`, `iteration`, `evaluations` and `best_cost`, the least so far. A built-in solver adds `cost`,
    which is a climber's current cost or a generation's best, and for a population `mean_cost` and `diversity`: the
    share of positions at which two members differ, on average. A function adds `last_cost`, of the candidate that it
    costed last, and a column for each name that it gives to `search.record`. A parameter with several values gets a
    column too.
    """
    plan = plan_of_call("history", solver, n, seeds, problem, parameters)
    if (runs := sum(map(len, plan.requests.values()))) > MOST_RUNS:
        raise BadInput(f"history takes up to {MOST_RUNS:,} runs, and these values make {runs:,}")
    frames, swept = [], _swept_values(plan)
    with closing_own_workers():
        for c, its_seeds in plan.requests.items():
            for seed in its_seeds.first(MOST_RUNS).tolist():
                rows = PlannedRun(plan.solvers[c.solver], plan.instance(c), c, seed).history()
                frames.append(pd.DataFrame([{**swept[c.id], "seed": seed, **row} for row in rows]))
    return pd.concat(frames, ignore_index=True)


def _swept_values(plan: Plan) -> dict[str, Mapping[str, object]]:
    """By configuration, the values in which some of them differ."""
    values = {
        c.id: {"n": c.n, **{f"problem.{key}": value for key, value in c.problem_values.items()}, **c.values}
        for c in plan.requests
    }
    first = next(iter(values.values()))
    swept = [key for key in first if any(other.get(key) != first[key] for other in values.values())]
    return {config: {key: its.get(key) for key in swept} for config, its in values.items()}
