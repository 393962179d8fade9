"""Our tuner against Optuna's TPE (the `bench` extra) and irace (if `Rscript` is on PATH), and its own time.

python tuning.py [steady-ga|annealing|annealing-tsp|ga-trap|leading-ones|own-time ...]
"""

import shutil
import time
from contextlib import ExitStack
from functools import partial
from statistics import median
from unittest.mock import patch

import numpy as np
from measuring import heading, main, row, scratch
from tuning_rivals import by_optuna, irace
from tuning_spaces import CASES, Range, Runner

from queensweep import sweeps
from queensweep.solvers import Parameter
from queensweep.sweeps.planning.blocks import Overrides
from queensweep.sweeps.planning.grammar import Given
from queensweep.sweeps.planning.space import Axis, SettingSpace
from queensweep.sweeps.running.engines.placement import Placement
from queensweep.sweeps.store.folder import Folder
from queensweep.sweeps.tuning.carrying_out import tune_in
from queensweep.sweeps.tuning.preparation import FIRST_SEARCH_SEED, SEEDS_PER_SEARCH, prepare
from queensweep.sweeps.tuning.race import Race
from queensweep.sweeps.tuning.tuner import Tuner

SEARCHES = range(10)


def by_racing(runner, effort, seed):
    """The search that `queensweep tune` makes, without a folder."""
    case = runner.case

    def axis(name, values):
        if not isinstance(values, Range):
            return Axis(Parameter(name, str, None, choices=values), values)
        text = f"{values.low}..{values.high}" + (":log" if values.log else "")
        return Axis.parse(Given(text, name), Parameter(name, type(values.low), None))

    def idle(setting):
        return ["tournament"] if setting.get("selection", "tournament") != "tournament" else []

    space = SettingSpace({name: axis(name, values) for name, values in case.space.items()}, idle)
    race = Race(space, lambda s: [case.budget] if runner.is_valid(s) else None, [runner.has_target], effort, seed)
    rounds, results, first = race.rounds(), None, FIRST_SEARCH_SEED + seed * SEEDS_PER_SEARCH
    try:
        while True:
            trials = rounds.send(results)
            results = [runner.run(t.entrant.setting, [first + k for k in t.runs], t.cut) for t in trials]
    except StopIteration:
        return race.winner.setting


def compare(name):
    case = CASES[name]
    runner = Runner(case)
    measure = "ERT" if runner.has_target else "mean best cost"
    heading(f"{case.solver} on {case.problem}, n = {case.n}", "tuner", "evaluations", f"median {measure}", "range")
    with ExitStack() as stack:
        tuners = {"queensweep": (by_racing, case.effort), "Optuna": (by_optuna, 2 * case.effort)}
        if shutil.which("Rscript"):
            tuners["irace"] = stack.enter_context(irace()), 2 * case.effort
        for tuner, (search, effort) in tuners.items():
            found = [runner.judge(search(runner, effort, seed)) for seed in SEARCHES]
            row(tuner, f"{effort:,}", f"{median(found):,.0f}", f"{min(found):,.0f} to {max(found):,.0f}")


def leading_ones():
    """Each winner is judged by Böttcher, Doerr and Neumann's formula, which is exact."""
    case = CASES["leading-ones"]

    def formula(mutations):
        p = mutations / case.n
        return ((1 - p) ** (1 - case.n) - (1 - p)) / (2 * p**2)

    least, runner = formula(np.linspace(1, 2, 1001)).min(), Runner(case)
    excess = [formula(by_racing(runner, case.effort, seed)["mutations"]) / least - 1 for seed in SEARCHES]
    heading(f"one-plus-one on leading-ones, n = {case.n}", "evaluations", "median above the least", "greatest")
    row(f"{case.effort:,}", f"{median(excess):.2%}", f"{max(excess):.2%}")


def own_time():
    """The processor time of a tuning in a new folder. Only two seeds confirm it.

    The tuner's is all that a sweep of the same runs would not do. The sweep's is sending, checking and storing them.
    """
    heading("The tuner's own time, at n = 32 and the default effort", "solver", "runs", "the tuner", "the sweep")
    spans = []

    def timed(function):
        def wrapper(*arguments):
            started = time.thread_time()
            result = function(*arguments)
            spans.append(time.thread_time() - started)
            return result

        return wrapper

    methods = {name: timed(getattr(Tuner, name)) for name in ("__init__", "observe", "first_round", "after_round")}
    for solver in ("steady-ga", "annealing"):
        with scratch() as out, patch.multiple(Tuner, **methods):
            sweeps.tune(solver=solver, n=32, effort=10_000, seeds=2, out=out / "warm", engine="local", progress=False)
            spans.clear()
            started = time.process_time()
            tuning = timed(prepare)(None, Overrides(solver=solver, n=32, seeds=2), None, 0)
            tune_in(tuning, Folder(out / "timed"), Placement("local"), len, progress=False)
            whole = time.process_time() - started
            in_runs = sweeps.load(out / "timed")["cpu_seconds"].sum()
        rest = sum(spans), whole - in_runs - sum(spans)
        row(solver, f"{in_runs:.2f} s", *(f"{seconds:.2f} s, {seconds / in_runs:.1%}" for seconds in rest))


if __name__ == "__main__":
    main({name: partial(compare, name) for name in CASES} | {"leading-ones": leading_ones, "own-time": own_time})
