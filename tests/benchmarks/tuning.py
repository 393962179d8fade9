"""Our tuner against Optuna's TPE (the `bench` extra) and irace (if `Rscript` is on PATH), and its own time.

python tuning.py [steady-ga|annealing|annealing-tsp|ga-trap|leading-ones|own-time ...]
"""

import math
from statistics import median

from tuning_spaces import CASES, Range, Runner

from queensweep.solvers import Parameter
from queensweep.sweeps.planning.grammar import Given
from queensweep.sweeps.planning.space import Axis, Space
from queensweep.sweeps.tuning.race import Race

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

    space = Space({name: axis(name, values) for name, values in case.space.items()}, idle)
    race = Race(space, lambda s: [case.budget] if runner.is_valid(s) else None, [runner.has_target], effort, seed)
    rounds, results, first = race.rounds(), None, 10**9 + seed * 10**6
    try:
        while True:
            trials = rounds.send(results)
            results = [runner.run(t.entrant.setting, [first + k for k in t.runs], t.cut) for t in trials]
    except StopIteration:
        return race.winner.setting
