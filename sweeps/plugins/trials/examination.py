"""The questions that a trial asks of a solver: what it counts, whether seeds matter, and whether a run repeats."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ....solvers.contract import CANDIDATES, DETERMINISTIC, FIXED_SEED, NOTHING, OWN_COUNT, SEEDED, UNSEEDED
from ....solvers.parameters import Budget
from ...errors import BadInput
from ...planning.plan import Configuration
from ..supervision import PATIENCE_SECONDS
from .probes import Prober, Sighting, Subject, operator_out_of_bounds, prober

TRIAL_SECONDS = 0.6
"""The time for runs in the first worker. Replaying them in a fresh one takes about half as long again."""
RUNS_PER_CONFIGURATION = 4
SHORTEST_RUN_SECONDS, LONGEST_RUN_SECONDS = 0.001, 0.05
SECOND_LOOK_SECONDS = 0.5
"""The length of a run, once, when short ones were all alike: a solver may draw nothing until its first restart."""
SLACK_SECONDS = 0.5
"""Extra time for a run that should end by its counts, since a busy machine or another seed may be slower."""
PAIR = (0, 1)
"""Seeds here count from the first spare one."""
MORE_SEEDS = range(2, 12)
"""Run only to confirm a suspicion, which two seeds may raise by chance."""
OPENING_SEED, PACING_SEED = 12, 13
ITERATIONS_PER_EVALUATION = 10
"""A solver that makes more than this is not counting what it tries."""
OPENING_STEPS = 3


class Finding(NamedTuple):
    """The traits that only running a solver can show."""

    counts: str
    seeding: str


class FirstRuns(NamedTuple):
    """A configuration's first runs, and a budget under which they can be repeated."""

    configuration: Configuration
    budget: Budget
    runs: dict[int, Sighting]


def examine(
    subject: Subject, covering: Sequence[Configuration], others: Sequence[Configuration]
) -> dict[Configuration, Finding]:
    """Findings for the configurations that there was time for, and whose runs did not fail."""
    if subject.solver.jitted_operator and (failure := operator_out_of_bounds(subject, covering)):
        named = " or ".join(value for values in subject.solver.literals.values() for value in map(str, values))
        raise BadInput(f"{named} indexes outside an array, so nothing was run:\n{failure.traceback}")
    examiner = Examiner(subject, min(LONGEST_RUN_SECONDS, TRIAL_SECONDS / RUNS_PER_CONFIGURATION / len(covering)))
    spent = 0.0
    for k, configuration in enumerate((*covering, *others)):
        if spent > (PATIENCE_SECONDS if k < len(covering) else TRIAL_SECONDS):
            break
        with prober(subject) as probes:
            examiner.look_at(configuration, probes)
        spent += probes.seconds
    examiner.replay()
    return examiner.findings


class Examiner:
    def __init__(self, subject: Subject, run_seconds: float) -> None:
        self.findings: dict[Configuration, Finding] = {}
        self._subject, self._solver, self._run_seconds = subject, subject.solver, run_seconds
        self._samples: list[FirstRuns] = []
        self._second_look_left = True

    def look_at(self, configuration: Configuration, probes: Prober) -> None:
        opening = {}
        if self._solver.compiled and not self._solver.operators:
            self._check_bounds(configuration, probes)
        elif not self.findings:  # the cost of first calls would cut the first sample too short
            brief = configuration.budget._replace(max_seconds=SHORTEST_RUN_SECONDS)
            opening = probes.run(configuration, brief, [OPENING_SEED])
        sample = _sample(configuration, probes, self._run_seconds)
        runs = list((sample.runs or opening).values())  # only the opening is left if it hung
        if not runs:
            return
        self._samples.append(sample)
        if _hides_its_search(runs) or (_all_alike(runs) and not self._solver.deterministic):
            allowed = probes.seconds + RUNS_PER_CONFIGURATION * self._run_seconds
            for seed in MORE_SEEDS:
                if probes.seconds < allowed:
                    runs += probes.run(configuration, sample.budget, [seed]).values()
        self.findings[configuration] = Finding(self._counts(configuration, runs), self._seeding(sample, runs, probes))

    def _check_bounds(self, configuration: Configuration, probes: Prober) -> None:
        if failure := probes.out_of_bounds(configuration):
            raise BadInput(f"{configuration} indexes outside an array, so nothing was run:\n{failure.traceback}")

    def _counts(self, configuration: Configuration, runs: list[Sighting]) -> str:
        if self._solver.operators:  # the built-in solver around them does the counting
            return CANDIDATES
        if _too_slow_to_tell(runs):
            same_setting = [found for c, found in self.findings.items() if c.parameters == configuration.parameters]
            return same_setting[-1].counts if same_setting else OWN_COUNT
        if _hides_its_search(runs):
            return NOTHING
        return OWN_COUNT if self._solver.compiled or any(run.counted for run in runs) else CANDIDATES

    def _seeding(self, sample: FirstRuns, runs: list[Sighting], probes: Prober) -> str:
        configuration = sample.configuration
        if self._solver.deterministic:
            if len({run.path for run in runs if not run.timed_out}) > 1:
                raise BadInput(f"{configuration} is declared deterministic, but two seeds gave different runs")
            return DETERMINISTIC
        if any(run.threads > 1 for run in runs):
            return UNSEEDED
        if self._solver.operators or not _all_alike(runs):
            return SEEDED
        cut_short = sample.budget[:2] != configuration.budget[:2]
        if cut_short and self._second_look_left:
            longer = _sample(configuration, probes, SECOND_LOOK_SECONDS)
            if not _all_alike(longer.runs.values()):
                return SEEDED
            self._second_look_left = False
        return FIXED_SEED

    def replay(self) -> None:
        """Repeat the samples backwards in a fresh worker. Runs that differ are unseeded, or lean on earlier ones."""
        samples = [s for s in self._samples if self.findings[s.configuration].seeding != UNSEEDED and _repeatable(s)]
        if not samples:
            return
        backwards = self._in_fresh_worker(samples[::-1], PAIR[::-1])
        suspects = [c for c, _, runs in samples if _differ(runs, backwards[c])]
        if not suspects:
            return
        # Chance differs each time. State does not: the same runs in the same order give the same results again.
        again = self._in_fresh_worker(samples[::-1], PAIR[::-1])
        if steady := [c for c in suspects if not _differ(backwards[c], again[c])]:
            used, used_again = (self._in_fresh_worker(samples + samples, PAIR) for _ in range(2))
            for c in steady:
                if _differ(used[c], backwards[c]) and not _differ(used[c], used_again[c]):
                    raise BadInput(
                        f"{c} keeps state from one run to the next, so nothing was run: a seed's result depends on "
                        "the runs before it. Look for a global, a cache, a mutable default or a generator made at "
                        "import (in a kernel, a buffer that is not reset), and make it anew in each run."
                    )
        for c in suspects:
            if self._solver.deterministic:
                raise BadInput(f"{c} is declared deterministic, but gave different runs for one seed")
            self.findings[c] = self.findings[c]._replace(seeding=UNSEEDED)

    def _in_fresh_worker(
        self, samples: list[FirstRuns], seeds: Sequence[int]
    ) -> dict[Configuration, dict[int, Sighting]]:
        with prober(self._subject, fresh=True) as probes:
            return {c: probes.run(c, budget, seeds) for c, budget, _ in samples}


def _sample(configuration: Configuration, probes: Prober, seconds: float) -> FirstRuns:
    """Runs that end by the clock cannot be compared, so a first run finds the counts that take about this long."""
    budget = configuration.budget._replace(max_seconds=seconds)
    first = probes.run(configuration, budget, [PACING_SEED])
    for run in first.values():
        if run.timed_out:
            budget = budget._replace(
                max_iterations=run.iterations or budget.max_iterations,
                max_evaluations=run.evaluations or budget.max_evaluations,
            )
    budget = budget._replace(max_seconds=seconds + SLACK_SECONDS)
    return FirstRuns(configuration, budget, probes.run(configuration, budget, PAIR) or first)


def _repeatable(sample: FirstRuns) -> bool:
    return any(seed in PAIR and not run.timed_out for seed, run in sample.runs.items())


def _all_alike(runs: Iterable[Sighting]) -> bool:
    ended = [(run.path, run.draws) for run in runs if not run.timed_out]
    return len(ended) > 1 and len(set(ended)) == 1


def _differ(some: dict[int, Sighting], others: dict[int, Sighting]) -> bool:
    pairs = [(some[seed], others[seed]) for seed in some.keys() & others.keys()]
    return any(one.path != other.path for one, other in pairs if not (one.timed_out or other.timed_out))


def _too_slow_to_tell(runs: Sequence[Sighting]) -> bool:
    """Whether the clock ended every run as it began. A search's first few candidates may all be improvements."""
    return all(run.timed_out and max(run.iterations, run.evaluations) <= OPENING_STEPS for run in runs)


def _hides_its_search(runs: Sequence[Sighting]) -> bool:
    """A search spends evaluations on candidates that turn out no better. One that hardly does, tries them uncounted."""
    iterations, evaluations = sum(run.iterations for run in runs), sum(run.evaluations for run in runs)
    if iterations > ITERATIONS_PER_EVALUATION * max(evaluations, 1):
        return True
    return all((run.solved or run.timed_out) and run.evaluations <= run.improvements + 1 for run in runs)
