"""Each kernel's results have the distribution of its plainly written twin's."""

import numpy as np
import pytest
from solver_tools import GAS, batch_for, outcomes
from twin_operators import CROSSOVERS, MUTATIONS
from twin_solvers import run_twin

from queensweep import solvers

TOLERANCE = 4.5
"""In standard errors. Some 250 means are compared, so a right kernel fails for about one choice of seeds in 600."""

# n, runs and settings. Each solver's first case is also the one in which a wrong rule must show.
CASES = {
    "steady-ga": [
        (8, 20_000, {"population": 4, "tournament": 2, "max_iterations": 100}),
        (8, 5_000, {}),
        (6, 10_000, {"population": 2, "tournament": 2, "mutation_rate": 0.3, "max_iterations": 40}),
        (20, 2_000, {"population": 15, "tournament": 15, "max_iterations": 100}),
    ],
    "generational-ga": [
        (12, 10_000, {"population": 4, "gene_mutation_rate": 0.1, "crossover": "none", "max_iterations": 200}),
        (10, 10_000, {"population": 9, "gene_mutation_rate": 0.05, "max_iterations": 60}),
        (8, 4_000, {"gene_mutation_rate": 0.0, "max_iterations": 9}),
        (70, 500, {"population": 14, "max_iterations": 20}),
    ],
    "row-climb": [
        (8, 50_000, {"max_restarts": 0}),
        (8, 20_000, {"max_iterations": 12}),
        (12, 10_000, {"restart_after": 1, "max_restarts": 5}),
        (70, 1_000, {"max_restarts": 0}),
    ],
    "steepest": [
        (8, 20_000, {"sideways": 20, "max_restarts": 0}),
        (6, 20_000, {"sideways": 2, "max_iterations": 30}),
        (4, 20_000, {"max_restarts": 1}),
        (66, 300, {"sideways": 3, "max_restarts": 0}),
    ],
    "min-conflicts": [(10, 40_000, {"max_iterations": 40}), (4, 20_000, {}), (130, 2_000, {})],
    "swap-search": [(8, 40_000, {"patience": 3, "max_restarts": 2}), (8, 10_000, {}), (100, 2_000, {})],
    "first-choice": [
        (8, 10_000, {"patience": 50, "max_restarts": 2}),
        (8, 10_000, {"neighbourhood": "swap", "accept_equal": False, "patience": 5, "max_iterations": 200}),
        (20, 2_000, {"neighbourhood": "swap"}),
    ],
    "annealing": [
        (8, 10_000, {"max_iterations": 300}),
        (8, 10_000, {"neighbourhood": "swap", "temperature": 5.0, "cooling": 0.9, "min_temperature": 0.4}),
        (10, 5_000, {"temperature": 0.2, "min_temperature": 2.0, "max_iterations": 200}),
    ],
    "random-search": [(5, 20_000, {"max_iterations": 20}), (12, 2_000, {"max_iterations": 50})],
}


def distance(name, n, runs, settings, wrong=False):
    """The greatest difference between kernel and twin, in standard errors, in any count or in how runs end."""
    solver = solvers.get(name)
    batch = batch_for(solver, n, runs, **settings)
    ours, theirs = (
        np.column_stack([rows[:, 0] == 0, rows[:, 0] == 1, rows[:, 1:]])
        for rows in (outcomes(solver.run(batch)), run_twin(name, batch, wrong))
    )
    error = np.sqrt((ours.var(axis=0) + theirs.var(axis=0)) / runs)
    return np.max(np.abs(ours.mean(axis=0) - theirs.mean(axis=0)) / np.maximum(error, 1e-12))


@pytest.mark.parametrize("name", CASES)
def test_a_kernel_matches_its_twin(name):
    for case in CASES[name]:
        assert distance(name, *case) < TOLERANCE, case


@pytest.mark.parametrize("name", CASES)
def test_a_wrong_rule_would_be_noticed(name):
    assert distance(name, *CASES[name][0], wrong=True) > 1.5 * TOLERANCE


@pytest.mark.parametrize("name", GAS)
@pytest.mark.parametrize(
    "operator", [{"crossover": kind} for kind in CROSSOVERS] + [{"mutation": kind} for kind in MUTATIONS], ids=str
)
def test_each_operator_acts_as_in_the_twin(name, operator):
    assert distance(name, 12, 5_000, {"population": 10, "max_iterations": 15} | operator) < TOLERANCE
