"""The search alone: on real solvers, and on made-up ones whose best setting is known."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from queensweep import solvers
from queensweep.solvers import Budget, Instance, Parameter
from queensweep.solvers.contract import SOLVED, Batch
from queensweep.sweeps.planning.grammar import Given
from queensweep.sweeps.planning.space import Axis, SettingSpace
from queensweep.sweeps.tuning.race import Race
from queensweep.sweeps.tuning.ranges import edge_of
from queensweep.sweeps.tuning.scores import TrialRuns

BUDGET = 10**6


def axis(text, kind=float, **bounds):
    return Axis.parse(Given(text, "x"), Parameter("x", kind, None, **bounds))


def finish(race, run):
    """Returns every trial, in order."""
    rounds, results, asked = race.rounds(), None, []
    while True:
        try:
            trials = rounds.send(results)
        except StopIteration:
            return asked
        asked += trials
        results = [run(trial) for trial in trials]


def simulated(lengths, costs=lambda setting, instance, rng, count: np.ones(count), seed=0):
    """A solver whose runs would need these evaluations, and otherwise end at these costs."""
    rng = np.random.default_rng(seed)

    def run(trial):
        asked = trial.entrant.setting, trial.instance, rng, len(trial.runs)
        needed, limit = np.ceil(lengths(*asked)), trial.cut or trial.entrant.budgets[trial.instance]
        solved = needed <= limit
        return TrialRuns(np.minimum(needed, limit).astype(np.int64), solved, np.where(solved, 0, costs(*asked)))

    return run


def bowl(setting, instance, rng, count):
    return rng.exponential(1000 * math.exp(8 * (setting["x"] - 0.3) ** 2), count)


def never(setting, instance, rng, count):
    return np.full(count, np.inf)


def race_over(text, effort=10**7, has_target=(True,), budget=BUDGET, valid=lambda setting: True, seed=0):
    budgets = [budget] * len(has_target)
    return Race(
        SettingSpace({"x": axis(text)}), lambda s: budgets if valid(s) else None, list(has_target), effort, seed
    )


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(10**5, 10**7), st.integers(0, 1000), st.integers(1, 3))
def test_it_spends_about_its_effort_and_no_seed_twice_on_an_instance(effort, seed, instances):
    race = race_over("0..1", effort, [True] * instances, seed=seed)
    trials = finish(race, simulated(bowl, seed=seed))
    assert 0.8 * effort <= race.spent <= 1.05 * effort
    runs = [(trial.instance, number) for trial in trials for number in trial.runs]
    assert len(set(runs)) == len(runs)


def test_it_spends_its_effort_when_runs_are_far_shorter_than_their_budget():
    race = race_over("0..1", 10**8)
    finish(race, simulated(bowl))
    assert race.spent == pytest.approx(10**8, rel=0.05)


def test_rare_long_runs_are_not_hidden():
    """Below 0.5 nearly every run is three times as quick, but one in fifty takes the whole budget."""

    def lengths(setting, instance, rng, count):
        if setting["x"] < 0.5:
            return np.where(rng.random(count) < 0.02, np.inf, rng.exponential(300, count))
        return rng.exponential(1000, count)

    races = [race_over("0.1,0.2,0.3,0.4,0.6", 3 * 10**7, seed=seed) for seed in range(5)]
    for seed, race in enumerate(races):
        finish(race, simulated(lengths, seed=seed))
    assert [race.winner.setting["x"] for race in races] == [0.6] * 5


def test_settings_that_solve_nothing_are_ordered_by_how_close_they_came():
    race = race_over("0..1", budget=10_000)
    finish(race, simulated(never, lambda setting, _, rng, count: 50 * abs(setting["x"] - 0.7) + rng.random(count)))
    assert race.winner.setting["x"] == pytest.approx(0.7, abs=0.03)


def test_a_larger_instance_has_no_more_say():
    """Alone, the small one wants 0.2 and the large one, which takes fifty times as long, 0.8."""

    def lengths(setting, instance, rng, count):
        scale, best = ((100, 0.2), (5000, 0.8))[instance]
        return rng.exponential(scale * math.exp(8 * (setting["x"] - best) ** 2), count)

    race = race_over("0..1", 10**8, [True, True])
    finish(race, simulated(lengths))
    assert race.winner.setting["x"] == pytest.approx(0.5, abs=0.1)


def test_with_no_target_no_run_is_cut_and_no_scale_of_costs_dominates():
    def costs(setting, instance, rng, count):
        scale, best = ((1, 0.2), (1000, 0.8))[instance]
        return scale * ((setting["x"] - best) ** 2 + rng.normal(0, 0.01, count)) - 5

    race = race_over("0..1", 10**6, [False, False], budget=1000)
    trials = finish(race, simulated(never, costs))
    assert {trial.cut for trial in trials} == {None}
    assert race.winner.setting["x"] == pytest.approx(0.5, abs=0.15)


def test_invalid_settings_never_run_and_failing_ones_only_once():
    run = simulated(bowl)
    race = race_over("0..1", valid=lambda setting: setting["x"] > 0.2)
    trials = finish(race, lambda trial: None if trial.entrant.setting["x"] < 0.5 else run(trial))
    tried = [trial.entrant.setting["x"] for trial in trials]
    failing = [x for x in tried if x < 0.5]
    assert min(tried) > 0.2 and len(failing) == len(set(failing))
    assert 0.5 <= race.winner.setting["x"] < 0.6


def test_there_is_no_winner_if_everything_fails():
    race = race_over("0..1")
    finish(race, lambda trial: None)
    assert race.winner is None


def test_the_one_plus_one_is_tuned_to_near_the_least_of_its_formula():
    n, solver = 50, solvers.get("one-plus-one")
    instance = Instance(solvers.get_problem("leading-ones"), n, {"target": 0.0})

    def run(trial):
        budget = Budget(max_evaluations=trial.cut or BUDGET)
        result = solver.run(
            Batch(n, {"mutations": trial.entrant.setting["x"]}, budget, np.array(trial.runs), instance=instance)
        )
        return TrialRuns(result.evaluations, result.status == SOLVED, result.best_cost)

    def formula(mutations):
        p = mutations / n
        return ((1 - p) ** (1 - n) - (1 - p)) / (2 * p**2)

    race = race_over("0.1..10:log", 5 * 10**6)
    finish(race, run)
    assert formula(race.winner.setting["x"]) < 1.02 * formula(np.linspace(1, 2, 101)).min()


@pytest.mark.parametrize(
    ("text", "kind", "value", "edge"),
    [
        ("0.5..1.0", float, 0.51, "lower"),
        ("0.5..1.0", float, 0.7, None),
        ("0.5..1.0", float, 1.0, None),  # the parameter itself ends there
        ("0.1..0.5", float, 0.5, "upper"),
        ("0.1,0.2,0.4", float, 0.4, "upper"),
        ("0.1,0.2,0.4", float, 0.2, None),
        ("0..1", int, 0, None),
    ],
)
def test_edges(text, kind, value, edge):
    assert edge_of(axis(text, kind, low=0, high=1), value) == edge
