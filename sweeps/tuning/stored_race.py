"""A race whose trials are a sweep's runs: it asks for them as configurations and seeds, and is told the stored rows."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...analysis.data.searches import SearchRecord
from ...solvers.contract import DETERMINISTIC, FIXED_SEED, Traits
from ...solvers.parameters import PerQueen, Value
from ..planning import grammar
from ..planning.plan import Configuration, Plan, canonical
from ..planning.space import Setting
from ..store import schema
from .race import MOST_RUNS, Race, Trial
from .ranges import edge_of
from .scores import TrialRuns
from .subject import Tunable

MOST_IDENTICAL_RUNS = 16
"""For a solver that ignores its seed. It needs more than one, since its first runs may be cut short."""


class SearchRuns:
    """The stored runs on a search's seeds. Those that a resumed search has yet to ask for are there too."""

    def __init__(self) -> None:
        self.parts: dict[str, list[list[NDArray[np.generic]]]] = {}

    def add(self, runs: pa.Table) -> None:
        columns = [runs[name].to_numpy() for name in ("seed", *TrialRuns._fields)]
        for config, rows in schema.rows_by_config(runs).items():
            self.parts.setdefault(config, []).append([column[rows] for column in columns])

    def of(self, configuration: Configuration, seeds: range) -> TrialRuns | None:
        """In the order of their seeds, so that sums do not depend on the engine. None unless all are there."""
        if configuration.id not in self.parts:
            return None
        stored, *columns = map(np.concatenate, zip(*self.parts[configuration.id], strict=True))
        order = stored.argsort()
        rows = order[slice(*stored[order].searchsorted([seeds.start, seeds.stop]))]
        return TrialRuns(*(column[rows] for column in columns)) if len(rows) == len(seeds) else None


class StoredRace:
    """`examples` is the tuning's sample, with the traits that a trial of users' code found."""

    def __init__(self, subject: Tunable, examples: Plan, effort: int, seed: int, seeds: range) -> None:
        self.subject, self.examples, self.seed, self.seeds = subject, examples, seed, seeds
        self.like = {c.instance_key: c.traits for c in tried_examples(subject, examples)}
        """For each instance, the traits of some setting."""
        self.configurations: dict[frozenset[object], list[Configuration]] = {}
        repeats = any(traits.seeding in (DETERMINISTIC, FIXED_SEED) for traits in self.like.values())
        has_target = [traits.target is not None for traits in self.like.values()]
        most_runs = MOST_IDENTICAL_RUNS if repeats else MOST_RUNS
        self.race = Race(subject.space, self._budgets, has_target, effort, seed, subject.default_point, most_runs)
        self.rounds = self.race.rounds()
        self.asked: list[tuple[Configuration, range]] = []
        """The round under way; empty once the race is over."""
        self._advance(None)

    def after_round(self, runs: SearchRuns) -> None:
        if self.asked:
            self._advance([runs.of(*asked) for asked in self.asked])

    def _advance(self, results: Sequence[TrialRuns | None] | None) -> None:
        try:
            trials = next(self.rounds) if results is None else self.rounds.send(results)
        except StopIteration:
            trials = []
        self.asked = [(self._configuration(one), self.seeds[one.runs.start : one.runs.stop]) for one in trials]

    def _budgets(self, setting: Setting) -> list[float] | None:
        found = {c.instance_key: c for c in self.subject.configurations(setting) or ()}
        if not found.keys() >= self.like.keys():
            return None
        configurations = self.configurations[frozenset(setting.items())] = [found[key] for key in self.like]
        return [
            min(c.budget.max_evaluations or math.inf, c.traits.most_evaluations or math.inf) for c in configurations
        ]

    def _configuration(self, trial: Trial) -> Configuration:
        """A run that may be cut short is stored under that smaller budget, so that it replays like any other."""
        c = self.configurations[frozenset(trial.entrant.setting.items())][trial.instance]
        traits = c.traits
        if trial.cut:
            c = replace(c, params=canonical(c.values | {"max_evaluations": trial.cut}))
            cut = self.subject.block.solver.traits(c.n, c.parameters, c.budget, self.examples.instance(c))
            traits = replace(traits, most_evaluations=cut.most_evaluations)
        return replace(c, traits=with_findings(traits, self.like[c.instance_key]))

    def record(self, winner: Sequence[Configuration], default: Sequence[Configuration]) -> SearchRecord:
        axes = self.subject.space.axes
        setting: Mapping[str, Value | PerQueen] = self.race.winner.setting if self.race.winner else {}
        edges = {name: edge_of(axes[name], value) for name, value in setting.items()}
        return SearchRecord(
            name=self.subject.name,
            ranges=self.subject.ranges,
            effort=self.race.effort,
            seed=self.seed,
            spent=int(self.race.spent),
            tried=self.race.tried,
            setting={name: grammar.as_text(value) for name, value in setting.items()},
            edges={name: edge for name, edge in edges.items() if edge},
            winner=[c.id for c in winner],
            default=[c.id for c in default],
        )


def tried_examples(subject: Tunable, examples: Plan) -> list[Configuration]:
    """The subject's own configurations among the examples."""
    pairs = zip(examples.blocks, examples.members, strict=True)
    own = {c for block, members in pairs if block.origins[0] == subject.block.origins[0] for c in members}
    return [c for c in examples.requests if c in own]


def with_findings(traits: Traits, tried: Traits) -> Traits:
    """The traits, with what only a trial of a user's code can tell taken from another setting's."""
    return replace(traits, counts=tried.counts, seeding=tried.seeding, compiled=tried.compiled)
