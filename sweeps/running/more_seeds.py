"""The planner that doubles seeds until they suffice, or until a precision is reached."""

import math
import operator
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa

from ...analysis import display
from ...analysis.data.totals import Totals
from ...solvers.contract import DETERMINISTIC, FIXED_SEED, NOTHING
from ..planning.plan import Configuration, Plan
from ..planning.seeds import FIRST_SEEDS
from ..store import schema
from . import shortfalls, stopping
from .mean_costs import CostStanding, contested
from .rounds import Ending, Round
from .stopping import Allowance, Outlook, Standing

STAGE_ENDS = FIRST_SEEDS * 2 ** np.arange(stopping.DOUBLINGS_FORESEEN)
"""Stage 0 is the first seeds, and each later stage is the seeds that one doubling adds."""
COLUMNS = ("config", "seed", "solved", "evaluations", "best_cost", "seconds", "cpu_seconds")

AnyStanding = Standing | CostStanding


def standing_of(configuration: Configuration, runs: pa.Table) -> AnyStanding:
    """The sums over some of a configuration's runs."""
    traits, processor = configuration.traits, runs["cpu_seconds"].to_numpy()
    seconds = np.where(np.isnan(processor), runs["seconds"].to_numpy(), processor)
    if traits.target is None:
        return CostStanding.of(runs["best_cost"].to_numpy(), float(seconds.sum()))
    if traits.counts == NOTHING:  # such a solver is compared by time
        effort, bound = seconds, math.inf
    else:
        effort = runs["evaluations"].to_numpy()
        bound = math.inf if traits.most_evaluations is None else traits.most_evaluations
    return Standing(Totals.of(effort, runs["solved"].to_numpy(), bound), float(seconds.sum()))


def outlooks_of(standings: dict[Configuration, AnyStanding]) -> dict[Configuration, Outlook]:
    """With no target, a configuration has an outlook only once two of its runs have a cost."""
    by_ert = {c: standing for c, standing in standings.items() if isinstance(standing, Standing)}
    by_cost = {c: standing for c, standing in standings.items() if isinstance(standing, CostStanding)}
    prospects = dict(zip(by_ert, stopping.outlooks(list(by_ert.values())), strict=True))
    return prospects | {c: standing.outlook() for c, standing in by_cost.items() if standing.costed > 1}


def may_get_more_seeds(configuration: Configuration) -> bool:
    """More seeds tell nothing new if the runs ignore them, or if there is only one candidate."""
    return configuration.traits.seeding not in (DETERMINISTIC, FIXED_SEED) and configuration.n > 1


class MoreSeeds:
    columns: tuple[str, ...] = COLUMNS

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.by_id = {c.id: c for c in plan.requests if c in plan.auto and may_get_more_seeds(c)}
        self.doublings = dict.fromkeys(self.by_id.values(), 0)
        self.stages: dict[Configuration, dict[int, AnyStanding]] = {c: {} for c in self.doublings}
        self.longest = dict.fromkeys(self.doublings, 0)
        """The most evaluations that one run took."""

    def observe(self, runs: pa.Table) -> None:
        runs = runs.combine_chunks()
        stages = STAGE_ENDS.searchsorted(runs["seed"].to_numpy(), side="right")
        for config, rows in schema.rows_by_config(runs).items():
            if config not in self.by_id:
                continue
            c = self.by_id[config]
            for stage in np.unique(stages[rows]).tolist():
                some = runs.take(rows[stages[rows] == stage])
                new, earlier = standing_of(c, some), self.stages[c].get(stage)
                self.stages[c][stage] = _sum([earlier, new]) if earlier else new
                self.longest[c] = max(self.longest[c], int(some["evaluations"].to_numpy().max()))

    def first_round(self) -> Round:
        return Round(self._asked())

    def after_round(self) -> Round | Ending:
        standings = {c: _sum(stages) for c in self.doublings if (stages := self._finished_stages(c))}
        # A configuration with failed runs gets no more seeds: they would fail too, at a cost that is never stored.
        sound = {c: standing for c, standing in standings.items() if standing.runs == self._count(c)}
        prospects = outlooks_of(sound)
        solving = {c: prospects[c] for c, one in sound.items() if isinstance(one, Standing) and one.totals.solved}
        by_cost = {c: outlook for c, outlook in prospects.items() if c.traits.target is None}
        precision = self.plan.precision
        if precision is None:
            by_cost = contested(by_cost)
            wanting = solving | stopping.in_doubt(solving) | by_cost
            due = stopping.share_out(list(wanting.values()), self._allowance_left(standings))
        else:
            wanting = solving | by_cost
            due = [stopping.doublings_to(precision, outlook) or 0 for outlook in wanting.values()]
        if any(due):
            return self._double({c: count for c, count in zip(wanting, due, strict=True) if count}, wanting)
        if precision is None:
            return Ending(self._asked(), shortfalls.undecided(solving) + shortfalls.undecided_costs(by_cost))
        notes = shortfalls.imprecise(precision, list(self.doublings), sound, prospects, self.longest)
        return Ending(self._asked(), notes, fell_short=bool(notes))

    def _double(self, due: dict[Configuration, int], prospects: dict[Configuration, Outlook]) -> Round:
        """One doubling at a time, however many are due, since each shows better how many more are needed."""
        for c in due:
            self.doublings[c] += 1
        seconds_after = sum(prospects[c].seconds[count] - prospects[c].seconds[1] for c, count in due.items())
        if self.plan.precision is None:
            return Round(self._asked(), seconds_after)
        runs = sum(int(prospects[c].seeds[count] - prospects[c].seeds[0]) for c, count in due.items())
        seconds = seconds_after + sum(prospects[c].seconds[0] for c in due)
        announcement = (
            f"A precision of {100 * self.plan.precision:g}% will take about {runs:,} more runs, "
            f"and {display.duration(seconds)} of processor time, shared among the workers."
        )
        return Round(self._asked(), seconds_after, announcement)

    def _count(self, configuration: Configuration) -> int:
        return FIRST_SEEDS * 2 ** self.doublings[configuration]

    def _asked(self) -> Plan:
        return self.plan.with_counts({c: self._count(c) for c in self.doublings})

    def _finished_stages(self, configuration: Configuration) -> list[AnyStanding]:
        stages = self.stages[configuration]
        return [stages[stage] for stage in range(self.doublings[configuration] + 1) if stage in stages]

    def _allowance_left(self, standings: dict[Configuration, AnyStanding]) -> Allowance:
        first = sum(stages[0].seconds for stages in self.stages.values() if 0 in stages)
        added = sum(standing.seconds for standing in standings.values()) - first
        return stopping.allowance_left(first, added, sum(self._count(c) - FIRST_SEEDS for c in self.doublings))


def _sum(standings: list[Any]) -> AnyStanding:
    """The standings are of one configuration, and so of one kind."""
    return reduce(operator.add, standings)
