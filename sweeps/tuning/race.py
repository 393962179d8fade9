"""The search for one solver's best setting. It asks for runs round by round, and decides from their results alone.

A race opens with settings spread evenly over the space. In each later round, the settings that may still be the best
are brought up to the same total effort, and new ones are drawn near the best. Then each parameter is probed by itself,
and the last rounds halve the field.
"""

import itertools
from collections.abc import Callable, Generator, Iterable, Sequence
from statistics import median

import numpy as np

from ..planning.space import Setting, SettingSpace
from .entrants import GROWTH, Entrant, Trial, levelled
from .proposals import Coordinates, Proposals
from .scores import SettingScores, Tally, TrialRuns, overall_scores

# Shares of the whole effort.
OPENING = 0.10
EXPLORING_ENDS = 0.62
PROBING = 0.08
ROUND = 0.03
LEAST_ENTRY, MOST_ENTRY = 0.0005, 0.01
"""What a new setting is given to show itself."""
MOST_WHILE_EXPLORING = 0.035
"""What one setting may have had by the end of exploring."""
AIM = 0.98
"""A round's effort is known only afterwards, so the race aims a little short."""

OPENING_PER_AXIS, MOST_OPENING = 12, 64
MOST_NEWCOMERS = 10
MOST_SURVIVORS = 14
PARENTS = 6
FINALISTS = (12, 8, 6, 4, 3, 2, 2)
"""How many settings are in each of the last rounds."""
SPARE_ROUNDS = 3
"""They spend what the last round left, if its runs were shorter than expected."""
MOST_EXPLORING_ROUNDS = 24
ENTRY_SUCCESSES = 2.5
"""A new setting is given the effort in which the leader would solve this many runs."""
FIRST_PATIENCE = 10
"""A new setting gets several runs at once if each can have this many times the leader's ERT."""
DOUBT = 1.5
"""A setting survives while it is within this many standard errors of the leader."""
MOST_RUNS = 50_000
"""Of one setting on one instance. More would tell nothing that matters."""
DRAWS_PER_NEWCOMER = 10


Rounds = Generator[list[Trial], Sequence[TrialRuns | None], None]
"""Yields each round's trials, and is sent the runs of each: None if some of them failed."""


class Race:
    """`budgets_of` gives a setting's `Entrant.budgets`, or None if it is invalid. A `favourite` is sure of a place."""

    def __init__(
        self,
        space: SettingSpace,
        budgets_of: Callable[[Setting], Sequence[float] | None],
        has_target: list[bool],
        effort: int,
        seed: int = 0,
        favourite: Coordinates | None = None,
        most_runs: int = MOST_RUNS,
    ) -> None:
        self.space, self.budgets_of, self.has_target, self.effort = space, budgets_of, has_target, effort
        self.most_runs = most_runs
        self.favourites = [favourite] if favourite else []
        self.proposals = Proposals(space, seed)
        self.first_runs = itertools.count(0, most_runs)
        self.seen: set[frozenset[object]] = set()
        self.field: list[Entrant] = []
        """The settings that have run, without any that failed."""
        self.scores = SettingScores(np.empty(0), np.empty(0))
        self.spent = 0.0
        self.tried = 0
        self.winner: Entrant | None = None
        """Known once the rounds are over, unless every setting failed."""

    @property
    def leader(self) -> Entrant:
        """The setting that is most surely good: among hundreds, one with few runs may just have been lucky."""
        return self.field[self.scores.order(DOUBT)[0]]

    def rounds(self) -> Rounds:
        yield from self._open()
        for number in range(MOST_EXPLORING_ROUNDS):
            progress = max(self.spent / self.effort / EXPLORING_ENDS, number / MOST_EXPLORING_ROUNDS)
            if progress >= 1 or not self.field:
                break
            yield from self._explore(progress)
        if self.field:
            yield from self._probe()
        yield from self._halve()

    def _open(self) -> Rounds:
        wanted = min(OPENING_PER_AXIS * len(self.space.axes), MOST_OPENING)
        allowance = OPENING * self.effort / wanted
        entrants = self._enter([*self.favourites, *self.proposals.opening()], wanted)
        if entrants and not all(self.has_target):  # there, no run is cut, so fewer settings may be affordable
            one_run_each = sum(self._opening_units(entrants[0]))
            entrants = entrants[: max(2, int(2 * OPENING * self.effort / max(one_run_each, allowance)))]
        yield from self._run(dict.fromkeys(entrants, allowance))

    def _explore(self, progress: float) -> Rounds:
        share, entry = ROUND * self.effort, self._entry()
        value, error = self.scores
        to_beat = value[self.field.index(self.leader)]
        ceiling = max(MOST_WHILE_EXPLORING * self.effort * progress, (1 + GROWTH) * entry)
        hopeful = [self.field[k] for k in self.scores.order(-DOUBT) if value[k] - DOUBT * error[k] <= to_beat]
        survivors = [one for one in hopeful if one.effort + entry <= ceiling][:MOST_SURVIVORS]
        allowances = levelled(survivors, max(share / 2, 2 * entry), entry, ceiling)
        wanted = int(np.clip((share - sum(allowances.values())) // entry, 2, MOST_NEWCOMERS))
        parents = [self.field[k].point for k in self.scores.order(DOUBT)[:PARENTS]]
        points = itertools.islice(self.proposals.near(parents, progress), wanted * DRAWS_PER_NEWCOMER)
        yield from self._run(allowances | dict.fromkeys(self._enter(points, wanted), entry))

    def _probe(self) -> Rounds:
        """In two rounds, since a setting's first can hold only the runs that are sure to fit."""
        entry = self._entry()
        affordable = int(2 * PROBING * self.effort / entry)
        probes = self._enter(self.proposals.probes(self.leader.point), affordable)
        share = PROBING * self.effort
        yield from self._run({one: share / len(probes) / (1 + GROWTH) for one in probes})
        probes = [one for one in probes if not one.failed]
        yield from self._run(levelled(probes, share - sum(one.effort for one in probes), entry))

    def _halve(self) -> Rounds:
        finalists = [self.field[k] for k in self.scores.order(DOUBT)]
        for number, count in enumerate(FINALISTS + FINALISTS[-1:] * SPARE_ROUNDS):
            share = (AIM * self.effort - self.spent) / max(len(FINALISTS) - number, 1)
            if finalists:
                yield from self._run(levelled(finalists[:count], share, self._entry()))
            kept = set(finalists[:count])
            finalists = [self.field[k] for k in self.scores.order(DOUBT / 2) if self.field[k] in kept]
        if self.field:
            self.winner = finalists[0] if finalists else self.leader

    def _enter(self, points: Iterable[Coordinates], most: int) -> list[Entrant]:
        """The first settings at these points that are new and valid."""
        entrants = []
        for point in points:
            if len(entrants) == most:
                break
            setting = self.space.setting_at(point)
            if (key := frozenset(setting.items())) not in self.seen:
                self.seen.add(key)
                if budgets := self.budgets_of(setting):
                    tallies = [Tally() for _ in budgets]
                    entrants.append(Entrant(setting, point, budgets, tallies, next(self.first_runs)))
        return entrants

    def _units(self) -> list[float]:
        """On each instance, what one observation of a good setting takes: a success, or with no target, a run."""
        best = [self.field[k].tallies for k in self.scores.order(DOUBT)[:PARENTS]]
        return [
            median(one.effort / max(one.solved if has_target else one.runs, 1) for one in tallies)
            for tallies, has_target in zip(zip(*best, strict=True), self.has_target, strict=True)
        ]

    def _opening_units(self, entrant: Entrant) -> list[float]:
        pairs = zip(entrant.budgets, self.has_target, strict=True)
        return [LEAST_ENTRY * self.effort if has_target else budget for budget, has_target in pairs]

    def _entry(self) -> float:
        units = sum(self._units())
        if not all(self.has_target):
            return max(units, LEAST_ENTRY * self.effort)
        return float(np.clip(ENTRY_SUCCESSES * units, LEAST_ENTRY * self.effort, MOST_ENTRY * self.effort))

    def _run(self, allowances: dict[Entrant, float]) -> Rounds:
        """An allowance is split among the instances so that each yields about as many observations."""
        trials, left = [], AIM * self.effort - self.spent
        known_units = self._units() if self.field else None
        for entrant, allowance in allowances.items():
            units = known_units or self._opening_units(entrant)
            planned = [self._trial(entrant, k, allowance * unit / sum(units), unit) for k, unit in enumerate(units)]
            expected = sum(trial.expected_effort for trial in planned)
            if expected <= left:
                left -= expected
                trials += [trial for trial in planned if trial.runs]
        if not trials:
            return
        results = yield trials
        for trial, runs in zip(trials, results, strict=True):
            self._count(trial, runs)
        self.field = [one for one in dict.fromkeys([*self.field, *(t.entrant for t in trials)]) if not one.failed]
        if self.field:
            self.scores = overall_scores([one.tallies for one in self.field], self.has_target)

    def _trial(self, entrant: Entrant, instance: int, allowance: float, unit: float) -> Trial:
        """As many runs as should fit in the allowance. One is cut only if it alone would take all of that.

        A shorter limit on every run would hide the rare long runs that decide an ERT. Only a setting's first runs
        share their allowance, as nothing yet tells how many will fit.
        """
        tally, budget = entrant.tallies[instance], entrant.budgets[instance]
        count, longest = allowance // budget, allowance
        if tally.runs:
            count = max(count, min(round(allowance / tally.run_length), GROWTH * tally.ended))
        elif self.field and self.has_target[instance]:
            count = max(count, allowance // (FIRST_PATIENCE * unit))
            longest = allowance / max(count, 1)
        allowed = range(entrant.first_run, entrant.first_run + self.most_runs)
        runs = allowed[tally.runs : tally.runs + max(1, int(count))]
        is_cut = self.has_target[instance] and longest < budget
        return Trial(entrant, instance, runs, max(1, int(longest)) if is_cut else None)

    def _count(self, trial: Trial, runs: TrialRuns | None) -> None:
        tally = trial.entrant.tallies[trial.instance]
        if trial.instance == 0 and not tally.runs:
            self.tried += 1
        if runs is not None:
            self.spent -= tally.effort
            tally.add(runs, trial.cut)
            self.spent += tally.effort
        if runs is None or not (self.has_target[trial.instance] or np.isfinite(tally.cost)):
            trial.entrant.failed = True
