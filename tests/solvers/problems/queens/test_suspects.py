import numpy as np
import pytest
from solver_tools import batch_for

from queensweep import solvers
from queensweep.solvers.problems.queens import min_conflicts


@pytest.mark.parametrize("n", [4, 9, 70, 5000])
def test_keeping_suspects_changes_no_run_of_min_conflicts(monkeypatch, n):
    solver, batches = solvers.get("min-conflicts"), []
    for large in (1, n + 1):
        monkeypatch.setattr(min_conflicts, "LARGE", large)
        batches.append(solver.run(batch_for(solver, n, 100)))
    assert batches[0].iterations.sum() > 100
    assert np.array_equal(batches[0].iterations, batches[1].iterations)
    assert np.array_equal(batches[0].solutions, batches[1].solutions)
