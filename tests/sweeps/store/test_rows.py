import math
import pickle

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from queensweep.solvers.contract import STATUSES, BatchResult, Traits
from queensweep.sweeps.planning.plan import Configuration
from queensweep.sweeps.store.column_names import COUNTERS
from queensweep.sweeps.store.rows import Rows
from queensweep.sweeps.store.schema import runs_table, traces_table

EDGES = st.sampled_from([0, 1, *(2**bits + side for bits in (7, 8, 15, 16, 31, 32, 62) for side in (-1, 0))])
RUN = st.fixed_dictionaries(
    {
        "seed": EDGES,
        "status": st.sampled_from(STATUSES),
        **dict.fromkeys(COUNTERS, EDGES),
        "best_cost": EDGES.map(float) | st.floats(-1e300, 1e300).map(lambda cost: cost + 0.0) | st.just(math.nan),
        "seconds": st.floats(0, 1e6),
        "cpu_seconds": st.floats(0, 1e6) | st.none(),
        "metrics": st.dictionaries(st.sampled_from("ba"), st.floats(allow_nan=False)),
    }
)
SIZES = st.sampled_from([1, 8, 256, 257, 1000, 1001])
BATCHES = st.lists(st.tuples(SIZES, st.sampled_from([0, None]), st.lists(RUN, max_size=9)), min_size=1)


def keeps_candidate(run, target):
    return run["status"] == "solved" or (target is None and not math.isnan(run["best_cost"]))


def batch_of(n, target, runs):
    status = np.array([STATUSES.index(run["status"]) for run in runs], np.int8)
    names = {name for run in runs for name in run["metrics"]}
    return BatchResult(
        seeds=np.array([run["seed"] for run in runs], np.int64),
        status=status,
        **{name: np.array([run[name] for run in runs], np.int64) for name in COUNTERS},
        best_cost=np.array([run["best_cost"] for run in runs]),
        seconds=np.array([run["seconds"] for run in runs]),
        cpu_seconds=np.array([run["cpu_seconds"] for run in runs], float),
        solutions=np.tile(n * np.arange(n), (sum(keeps_candidate(run, target) for run in runs), 1)),
        traces=np.array([[run["seed"], 0, run["evaluations"]] for run in runs[:2]], np.int64).reshape(-1, 3),
        trace_costs=np.array([run["best_cost"] for run in runs[:2]]),
        metrics={name: np.array([run["metrics"].get(name, np.nan) for run in runs]) for name in names},
    )


@given(BATCHES, st.booleans())
def test_every_value_reaches_the_tables_whether_or_not_it_travels(batches, travels):
    configurations = [Configuration("solver", "1", n, "{}", Traits(target=target)) for n, target, _ in batches]
    rows = Rows.of(configurations, [batch_of(*batch) for batch in batches])
    rows = pickle.loads(pickle.dumps(rows)) if travels else rows
    runs, traces, expected, points = runs_table(rows), traces_table(rows), [], []
    for c, (n, target, some) in zip(configurations, batches, strict=True):
        points += [[c.id, run["seed"], 0, run["evaluations"], run["best_cost"]] for run in some[:2]]
        for run in some:
            solved = run["status"] == "solved"
            kept = keeps_candidate(run, target) and (n <= 1000 or target is None)
            solution = list(range(0, n * n, n)) if kept else None
            derived = {"solved": solved, "solution": solution, "metrics": sorted(run["metrics"].items())}
            expected.append(run | derived | {"config": c.id, "n": n, "problem": "queens"})
    runs.validate(full=True)
    others = ["problem_version", "problem_params", "solver", "version", "params", "machine", "release", "traits"]
    np.testing.assert_equal(runs.drop_columns(others).to_pylist(), expected)
    got = [list(point.values()) for point in (traces.to_pylist() if traces else [])]
    np.testing.assert_equal(got, points)
