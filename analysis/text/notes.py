"""What a reader of the summary must be told, as plain sentences."""

from collections.abc import Iterable, Iterator

import numpy as np

from .. import display, escape
from ..data.groups import reduce_groups
from ..data.study import CAPPED, FAILED, SOLVED, STUCK, Runs, Study
from ..data.timing import WALL
from ..statistics.contest import effort_units

MOST_NAMED = 4


def notes(runs: Runs) -> list[str]:
    """What a reader of the summary must be told, as plain sentences."""
    study = Study.of(runs)
    if not study.configurations:
        return []
    return [*_left_out(study), *_timing(study), *_seeding(study), *_counting(study), *_unbounded(study), *_idle(study)]


def _solvers(study: Study, indices: Iterable[int]) -> str:
    return display.listing(dict.fromkeys(study.homes[index].name for index in indices), MOST_NAMED)


def _left_out(study: Study) -> Iterator[str]:
    if waiting := int(study.waiting.sum()):
        yield (
            f"{display.count(waiting, 'finished run')} {'waits' if waiting == 1 else 'wait'} behind a pending seed, "
            "outside every statistic: short runs finish first, and would flatter the results."
        )
    if failures := int(study.count(FAILED).sum()):
        yield f"{display.count(failures, 'run')} failed, and {'counts' if failures == 1 else 'count'} as unsolved."


def _timing(study: Study) -> Iterator[str]:
    for column in ("machine", "release"):
        if column in study.runs:
            ended = study.in_order(study.runs[column].array)[study.status != FAILED]
            if len(names := sorted(map(escape.terminal, ended.dropna().unique()))) > 1:
                yield (
                    f"The runs come from {len(names)} {column}s ({display.listing(names, MOST_NAMED)}). Their times "
                    f"are never pooled or compared: each configuration is timed by the one in its {column} column."
                )
    by_wall = [index for index in study.active if study.timing.clocks[index] == WALL]
    if by_wall and "cpu_seconds" in study.runs:
        yield (
            f"Times of {_solvers(study, by_wall)} go by the wall clock, which a busy machine slows. There is no "
            "processor time for runs from before release 0.2, for a solver that waits or has child processes, or for "
            "plain Python on Windows."
        )


def _seeding(study: Study) -> Iterator[str]:
    sentences = {
        "fixed": "Every seed of {} gives the same run, which counts once, and in no verdict. The likely cause is a "
        "fixed seed in its code, such as random.seed(42). If it is meant to be so, declare it deterministic.",
        "unseeded": "Runs of {} are a valid sample, but cannot be replayed: they draw on a generator that the seed "
        "does not reach.",
    }
    for seeding, sentence in sentences.items():
        if names := _solvers(study, (i for i in study.active if study.configurations[i].seeding == seeding)):
            yield sentence.format(names)


def _counting(study: Study) -> Iterator[str]:
    sentences = {
        "own": "The evaluations of {} are its own count, which cannot be checked.",
        "nothing": "The evaluations of {} leave out its search, so it is compared by time alone. Only what goes "
        "through search.cost or search.count, or is added to run.evaluations, is counted.",
    }
    only_failed = study.count(FAILED) == np.diff(study.edges)
    ran = [index for index in study.active if not only_failed[index]]
    for counts, sentence in sentences.items():
        if names := _solvers(study, (i for i in ran if study.configurations[i].counts == counts)):
            yield sentence.format(names)


def _unbounded(study: Study) -> Iterator[str]:
    totals = study.samples(effort_units(study)[0]).totals
    if names := _solvers(study, np.flatnonzero(np.isinf(totals.bound) & (totals.solved > 0) & ~study.exact)):
        yield f"No budget bounds a run of {names}, so its intervals cannot allow for rare long runs that were not seen."


def _beyond_target(study: Study) -> np.ndarray:
    """For each configuration, whether all its runs were solved, and some at a cost below the target."""
    targets = np.array([each.target for each in study.configurations], float)
    least = reduce_groups(np.fmin, study.best_costs, study.edges, np.nan)
    return (study.count(SOLVED) == np.diff(study.edges)) & (least < targets)


def _idle(study: Study) -> Iterator[str]:
    """Why some configurations show no iteration or no evaluation, which their rows alone would not explain."""
    no_iterations, no_evaluations = (study.samples(unit).totals.effort == 0 for unit in ("iterations", "evaluations"))
    unsolved = study.count(SOLVED) == 0
    # A compiled solver counts its iterations. A function does so only if it calls search.step.
    may_step = np.array([each.compiled or each.params.get("max_iterations") == 0 for each in study.configurations])
    at_once = no_iterations & _beyond_target(study)
    if names := _solvers(study, np.flatnonzero(at_once)):
        yield (
            f"Every run of {names} passed the target before its first iteration. If costs can go lower still, set a "
            "lower target or none: in a problem of your own, `target=None`, as the default is 0."
        )
    if names := _solvers(study, np.flatnonzero(no_iterations & ~no_evaluations & ~may_step & ~at_once)):
        yield f"No iteration was counted for {names}: the runs ended at their start, or never called search.step."
    for idle, sentence in (
        (no_iterations & may_step & (study.count(CAPPED) > 0), "The budget ran out before the first iteration of {}."),
        (
            no_evaluations & (study.count(STUCK) > 0),
            "No candidate was costed by {}; only one that goes through search.cost counts.",
        ),
    ):
        indices = np.flatnonzero(idle & unsolved)
        if names := [f"{study.homes[index].label} at n = {study.configurations[index].n:,}" for index in indices]:
            yield sentence.format(display.listing(names, MOST_NAMED))
