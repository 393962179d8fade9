import pickle

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from queensweep.solvers.contract import COUNTS, SOLVED, STATUSES, BatchResult
from queensweep.sweeps.planning.plan import Configuration
from queensweep.sweeps.store.rows import Rows
from queensweep.sweeps.store.schema import runs_table, traces_table

EDGES = st.sampled_from([0, 1, *(2**bits + side for bits in (7, 8, 15, 16, 31, 32, 62) for side in (-1, 0))])
RUN = st.fixed_dictionaries(
    {
        "seed": EDGES,
        "status": st.sampled_from(STATUSES),
        **dict.fromkeys(COUNTS, EDGES),
        "best_cost": EDGES | st.just(-1),
        "seconds": st.floats(0, 1e6),
        "cpu_seconds": st.floats(0, 1e6) | st.none(),
        "metrics": st.dictionaries(st.sampled_from("ba"), st.floats(allow_nan=False)),
    }
)
BATCHES = st.lists(st.tuples(st.sampled_from([1, 8, 256, 257, 1000, 1001]), st.lists(RUN, max_size=9)), min_size=1)


def batch_of(n, runs):
    status = np.array([STATUSES.index(run["status"]) for run in runs], np.int8)
    names = {name for run in runs for name in run["metrics"]}
    return BatchResult(
        seeds=np.array([run["seed"] for run in runs], np.int64),
        status=status,
        **{name: np.array([run[name] for run in runs], np.int64) for name in COUNTS},
        seconds=np.array([run["seconds"] for run in runs]),
        cpu_seconds=np.array([run["cpu_seconds"] for run in runs], float),
        solutions=np.tile(np.arange(n, dtype=np.int32), ((status == SOLVED).sum(), 1)),
        traces=np.array([[run["seed"], 0, run["evaluations"], 5] for run in runs[:2]], np.int64).reshape(-1, 4),
        metrics={name: np.array([run["metrics"].get(name, np.nan) for run in runs]) for name in names},
    )


@given(BATCHES, st.booleans())
def test_every_value_reaches_the_tables_whether_or_not_it_travels(batches, travels):
    configurations = [Configuration("solver", "1", n, "{}") for n, _ in batches]
    rows = Rows.of(configurations, [batch_of(*batch) for batch in batches])
    rows = pickle.loads(pickle.dumps(rows)) if travels else rows
    runs, traces, expected, points = runs_table(rows), traces_table(rows), [], []
    for c, (n, some) in zip(configurations, batches, strict=True):
        points += [[c.id, run["seed"], 0, run["evaluations"], 5] for run in some[:2]]
        for run in some:
            solved = run["status"] == "solved"
            board = list(range(n)) if solved and n <= 1000 else None
            derived = {"solved": solved, "solution": board, "metrics": sorted(run["metrics"].items())}
            expected.append(run | derived | {"config": c.id, "n": n, "problem": "queens"})
    runs.validate(full=True)
    assert runs.drop_columns(["solver", "version", "params", "machine", "release", "traits"]).to_pylist() == expected
    assert [list(point.values()) for point in (traces.to_pylist() if traces else [])] == points
