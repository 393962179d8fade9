"""The planner of a tuning: every solver's race, side by side, and then the winners and defaults on fresh seeds."""

from collections.abc import Callable
from dataclasses import replace
from itertools import chain
from statistics import median_high

import pyarrow as pa

from ...analysis import display
from ...solvers.contract import CHANGES, NOTHING, SQUARES
from ..errors import BadInput
from ..planning.blocks import Block
from ..planning.grid import grids_of
from ..planning.plan import Configuration, Plan, Requests, plan_of
from ..planning.seeds import Seeds
from ..running.more_seeds import COLUMNS
from ..running.planners import seed_planner
from ..running.rounds import Ending, Planner, Round
from .preparation import Tuning
from .stored_race import SearchRuns, StoredRace, tried_examples

EFFORT_IN_PYTHON, EFFORT_IN_CANDIDATES, EFFORT_IN_MOVES = 1_000_000, 100_000_000, 500_000_000
"""The default efforts, by what an evaluation is. Each takes some ten seconds on a small instance."""
FEWEST_FULL_RUNS, DEFAULT_FULL_RUNS = 10, 200
"""With no target no run is cut short, so the effort must pay for this many on each instance."""


class Tuner:
    """`try_out` adds to a plan's traits what a trial of users' code finds; it has been applied to `examples`."""

    columns: tuple[str, ...] = COLUMNS

    def __init__(self, tuning: Tuning, examples: Plan, try_out: Callable[[Plan], Plan]) -> None:
        self.tuning, self.examples, self.try_out = tuning, examples, try_out
        searched = {one: tried_examples(one, examples) for one in tuning.subjects if one.space.axes}
        self.effort = _effort(tuning.effort, list(searched.values()))
        self.races = {one: StoredRace(one, examples, self.effort, tuning.seed, tuning.seeds) for one in searched}
        self.search_runs = SearchRuns()
        self.seconds = self.evaluations = 0.0
        self.other_runs: list[pa.Table] = []
        """Those that the confirmation has yet to be shown."""
        self.confirmation: Planner | None = None
        self.winners: list[Block] = []

    def observe(self, runs: pa.Table) -> None:
        seeds = runs["seed"].to_numpy()
        in_search = (seeds >= self.tuning.seeds.start) & (seeds < self.tuning.seeds.stop)
        if not in_search.all():
            self.other_runs.append(runs.filter(~in_search))
            runs = runs.filter(in_search)
        if len(runs):
            self.search_runs.add(runs)
            self.seconds += runs["seconds"].to_numpy().sum()
            self.evaluations += runs["evaluations"].to_numpy().sum()

    def first_round(self) -> Round:
        return self._search_round()

    def after_round(self) -> Round | Ending:
        if self.confirmation:
            while self.other_runs:
                self.confirmation.observe(self.other_runs.pop(0))
            return self.confirmation.after_round()
        for race in self.races.values():
            race.after_round(self.search_runs)
        return self._search_round()

    def _search_round(self) -> Round:
        requests: Requests = {}
        for race in self.races.values():
            for c, seeds in race.asked:
                requests[c] = Seeds([seeds.start, seeds.stop]) | requests.get(c, Seeds())
        if not requests:
            self.confirmation = seed_planner(self._confirmation_plan())
            return self.confirmation.first_round()
        left = sum(self.effort - one.race.spent for one in self.races.values() if one.asked)
        plan = replace(self.examples, requests=requests, auto=frozenset(), search=True)
        names = display.listing(subject.name for subject in self.races)
        each = " each" if len(self.races) > 1 else ""
        announcement = f"Tuning {names} on {self.effort:,} evaluations{each} (--effort)."
        return Round(plan, max(left, 0) * self.seconds / max(self.evaluations, 1), announcement)

    def _confirmation_plan(self) -> Plan:
        """A solver that has nothing to tune, or whose every setting failed, takes part with its default."""
        defaults, records = [], []
        for subject in self.tuning.subjects:
            race = self.races.get(subject)
            winner = race.race.winner if race else None
            if winner is None:
                self.winners += subject.blocks_at({}, subject.name)
            else:
                self.winners += subject.blocks_at(winner.setting, f"tuned {subject.name}")
            configurations = (winner and subject.configurations(winner.setting)) or []
            if winner and subject.default and subject.default != configurations:
                defaults += subject.blocks_at({}, f"default {subject.name}")
            if race:
                records.append(race.record(configurations, subject.default or [])._asdict())
        grids = grids_of([*self.winners, *defaults], None)
        plan = plan_of(self.tuning.sweep, grids, self.examples.precision)
        return self.try_out(replace(plan, name=self.examples.name, searches=records))


def _effort(given: int | None, examples: list[list[Configuration]]) -> int:
    """`examples` has some configurations of each solver that is searched."""
    for c in chain(*examples):
        if c.traits.counts == NOTHING:
            raise BadInput(f"{c.solver} cannot be tuned: a tuning's effort goes by evaluations, and it counts none")
    one_run_each = max(sum({c.instance_key: _full_run(c) for c in some}.values()) for some in examples)
    if given is None:
        usual = min(median_high(map(_default_effort, some)) for some in examples)
        return max(usual, DEFAULT_FULL_RUNS * one_run_each)
    if given < FEWEST_FULL_RUNS * one_run_each:
        raise BadInput(
            f"--effort {given:,} is too little: with no target, one try of a setting takes {one_run_each:,} "
            f"evaluations; give at least {FEWEST_FULL_RUNS * one_run_each:,}, or a smaller --max-evaluations"
        )
    return given


def _full_run(c: Configuration) -> int:
    return (c.budget.max_evaluations or 0) if c.traits.target is None else 0


def _default_effort(c: Configuration) -> int:
    if not c.traits.compiled:
        return EFFORT_IN_PYTHON
    return EFFORT_IN_MOVES if c.traits.counts in (CHANGES, SQUARES) else EFFORT_IN_CANDIDATES
