"""A short trial of a user's code before its sweep, to find the mistakes that would give wrong rows or verdicts."""

import random
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ....solvers.contract import FIXED_SEED, NOTHING, UNSEEDED, Instance, Traits
from ...planning.plan import Configuration, Plan
from .. import workers
from ..operators import SolverWithOperators
from ..problem import OwnProblem
from ..solver import SupervisedSolver, own_problem
from .examination import Finding, examine
from .probes import Subject
from .problem_trial import try_problem

MOST_COVERING = 40
"""How many configurations share the trial's time equally. Others are tried only if time is left."""

WARNINGS = {
    FIXED_SEED: "gave the same run for every seed, so its runs count as one and it is in no verdict. Does it seed a "
    "generator itself, as random.seed(42) does? Draw from search.rng instead. If it is meant to use no randomness, "
    "declare it deterministic (@queensweep.solvers.deterministic).",
    UNSEEDED: "gave different runs for one seed. Its runs are a valid sample, but cannot be replayed by `solve` or "
    "`verify`. Does it make a generator with no seed, as default_rng() does, or depend on the clock or on threads? "
    "Draw from search.rng, or seed yours from it.",
    NOTHING: "does its search without counting evaluations, so it is compared by time alone. To compare evaluations "
    "too, count each candidate or move that it tries (search.cost, search.count, or run.evaluations in a kernel).",
}


def try_out(plan: Plan, known: Mapping[str, Configuration], note: Callable[[str], None]) -> Plan:
    """The plan, with what the trial found in its configurations' traits. `known` are those in the folder, by id."""
    try:
        _try_problems(plan, [c for c in plan.requests if c.id not in known])
        findings = _try_solvers(plan, known, note)
    except BaseException:
        workers.close()
        raise
    requests = {_with_traits(c, findings.get(c), plan.instance(c)): seeds for c, seeds in plan.requests.items()}
    return replace(plan, requests=requests)


def _with_traits(c: Configuration, finding: Finding | None, instance: Instance | None) -> Configuration:
    changes: dict[str, Any] = finding._asdict() if finding else {}
    if finding and instance and not c.traits.space:
        changes["space"] = instance.space.kind
    if instance and (problem := own_problem(instance)) and not problem.outline(c.n, instance.params).compiled:
        changes["compiled"] = False  # any solver's time then goes mostly into the same Python code
    return replace(c, traits=replace(c.traits, **changes)) if changes else c


def _try_problems(plan: Plan, configurations: list[Configuration]) -> None:
    instances: dict[OwnProblem, list[Instance]] = defaultdict(list)
    for instance in dict.fromkeys(map(plan.instance, configurations)):
        if instance and (problem := own_problem(instance)):
            instances[problem].append(instance)
    for problem, its_instances in instances.items():
        try_problem(problem, its_instances)


def _try_solvers(
    plan: Plan, known: Mapping[str, Configuration], note: Callable[[str], None]
) -> dict[Configuration, Finding]:
    findings: dict[Configuration, Finding] = {}
    # Configurations are tried together if they can share a worker, which has one user's problem at most.
    untried: dict[tuple[SupervisedSolver, OwnProblem | None], dict[Configuration, Instance | None]] = defaultdict(dict)
    for c in plan.requests:
        solver = plan.solvers[c.solver]
        if isinstance(solver, SolverWithOperators):
            solver = solver.for_values(c.parameters, plan.instance(c))
        if not isinstance(solver, SupervisedSolver) or not (solver.program or solver.operators):
            continue
        if c.id in known and _was_tried(traits := known[c.id].traits):
            findings[c] = Finding(traits.counts, traits.seeding)
        elif c.n > 1:  # every solver solves n = 1 at once and alike, so that size shows nothing
            untried[solver, own_problem(plan.instance(c))][c] = plan.instance(c)
    for (solver, _), instances in untried.items():
        findings |= _try_solver(Subject(solver, instances), note)
    return findings


def _was_tried(traits: Traits) -> bool:
    """A folder of format 1 names no space for a user's solver, and a function is given one only by a trial."""
    return bool(traits.space)


def _try_solver(subject: Subject, note: Callable[[str], None]) -> dict[Configuration, Finding]:
    solver, configurations = subject.solver, list(subject.instances)
    tried = examine(subject, *_in_order_of_trial(configurations))
    for fault, warning in WARNINGS.items():
        if faulty := [c for c, finding in tried.items() if fault in finding]:
            advice = warning.replace("search.rng", "the operator's rng") if solver.operators else warning
            note(f"{solver.name if solver.program and len(faulty) == len(tried) else faulty[0]} {advice}")
    return {c: tried.get(c) or tried[_most_like(c, list(tried))] for c in configurations} if tried else {}


def _in_order_of_trial(configurations: list[Configuration]) -> tuple[list[Configuration], list[Configuration]]:
    """Some that between them have each size, problem and parameter value, the smallest size first; and the rest."""
    shuffled = random.Random(0).sample(configurations, len(configurations))
    seen: set[tuple[str, object]] = set()
    covering = []
    for c in (configurations[0], configurations[-1], *shuffled):
        values = {("n", c.n), ("problem", c.problem), *c.values.items()}
        if not values <= seen and len(covering) < MOST_COVERING:
            seen |= values
            covering.append(c)
    return sorted(covering, key=lambda c: c.n), [c for c in shuffled if c not in covering]


def _most_like(configuration: Configuration, tried: Sequence[Configuration]) -> Configuration:
    """The one that differs least: in problem, then in the number of choices, then of values, then in size."""

    def distance(other: Configuration) -> tuple[int, ...]:
        differing = [value for name, value in configuration.values.items() if other.values[name] != value]
        choices = sum(isinstance(value, str | bool) for value in differing)
        return other.problem != configuration.problem, choices, len(differing), abs(other.n - configuration.n)

    return min(tried, key=distance)
