import json

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from queensweep.analysis.data.traces import TracedRuns
from queensweep.sweeps.planning.plan import Configuration
from queensweep.sweeps.planning.seeds import Seeds
from queensweep.sweeps.reading import trace_budget
from queensweep.sweeps.store import schema

BUDGETS = (777, 5000)
SEEDS = 100
REQUESTS = {
    Configuration("a", "1", 8, json.dumps({"max_iterations": None, "max_evaluations": budget, "max_seconds": None})): (
        Seeds([0, SEEDS])
    )
    for budget in BUDGETS
}


def traces_of(c):
    """Each run improves at 300 random evaluations."""
    rng = np.random.default_rng(0)
    spent = np.concatenate([np.sort(rng.choice(c.budget.max_evaluations, 300, False)) + 1 for _ in range(SEEDS)])
    columns = [schema.same_label(c.id, len(spent)), np.repeat(np.arange(SEEDS), 300), spent, spent, -0.5 * spent]
    return pa.table(columns, schema=schema.TRACES)


TABLES = [traces_of(c) for c in REQUESTS]


@settings(max_examples=20)
@given(st.integers(100, 70_000), st.integers(10, SEEDS))
def test_traces_fit_the_limit_however_they_are_cut_and_stay_exact_at_budgets(limit, runs_in_a_part):
    rows = 300 * runs_in_a_part
    parts = [table.slice(start, rows) for table in TABLES for start in range(0, len(table), rows)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(trace_budget, "MOST_POINTS", limit)
        kept, uncut = (trace_budget.within_memory(tables, REQUESTS).to_pandas() for tables in (parts, TABLES))
    assert kept.equals(uncut) and len(kept) <= limit
    assert limit < 60_000 or len(kept) == 60_000
    for c, whole in zip(REQUESTS, TABLES, strict=True):
        thinned = TracedRuns.of(kept[kept["config"] == c.id], np.arange(SEEDS))
        exact = TracedRuns.of(whole.to_pandas(), np.arange(len(thinned.traces)))
        assert thinned.traces and (limit < 10_000 or len(thinned.traces) == SEEDS)
        np.testing.assert_array_equal(thinned.cost_at(np.array(BUDGETS)), exact.cost_at(np.array(BUDGETS)))
        assert [trace.costs[0] for trace in thinned.traces] == [trace.costs[0] for trace in exact.traces]
