"""A short trial of a user's solver before its sweep, to find the mistakes that would give wrong rows or verdicts."""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from ...solvers.contract import FIXED_SEED, NOTHING, OWN_COUNT, SEEDED, UNSEEDED, Traits
from ..planning.plan import Configuration, Plan
from . import workers
from .examination import Finding, examine
from .solver import OwnSolver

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
    findings: dict[Configuration, Finding] = {}
    for solver in plan.solvers.values():
        if isinstance(solver, OwnSolver):
            own = [c for c in plan.requests if c.solver == solver.name]
            earlier = {c: known[c.id].traits for c in own if c.id in known and _was_tried(known[c.id].traits)}
            findings |= {c: Finding(traits.counts, traits.seeding) for c, traits in earlier.items()}
            # Every solver solves n = 1 at once and alike, so that size shows nothing.
            if new := [c for c in own if c not in earlier and c.n > 1]:
                findings |= _try_solver(solver, new, note)
    if not findings:
        return plan
    requests = {
        replace(c, traits=replace(c.traits, **findings[c]._asdict())) if c in findings else c: seeds
        for c, seeds in plan.requests.items()
    }
    return replace(plan, requests=requests)


def _was_tried(traits: Traits) -> bool:
    """Untried configurations, as in a folder of format 1, read as plain functions that do their own counting.

    One that really is such a function is therefore tried again, which costs a second and changes nothing.
    """
    return (traits.counts, traits.compiled, traits.seeding) != (OWN_COUNT, False, SEEDED)


def _try_solver(
    solver: OwnSolver, configurations: list[Configuration], note: Callable[[str], None]
) -> dict[Configuration, Finding]:
    try:
        tried = examine(solver, *_in_order_of_trial(configurations))
    except BaseException:
        workers.close()
        raise
    for fault, warning in WARNINGS.items():
        if faulty := [c for c, finding in tried.items() if fault in finding]:
            note(f"{solver.name if len(faulty) == len(tried) else faulty[0]} {warning}")
    return {c: tried.get(c) or tried[_most_like(c, list(tried))] for c in configurations} if tried else {}


def _in_order_of_trial(configurations: list[Configuration]) -> tuple[list[Configuration], list[Configuration]]:
    """Some that between them have each size and each parameter value, the smallest size first; and the rest."""
    shuffled = random.Random(0).sample(configurations, len(configurations))
    seen: set[tuple[str, object]] = set()
    covering = []
    for c in (configurations[0], configurations[-1], *shuffled):
        values = {("n", c.n), *c.values.items()}
        if not values <= seen and len(covering) < MOST_COVERING:
            seen |= values
            covering.append(c)
    return sorted(covering, key=lambda c: c.n), [c for c in shuffled if c not in covering]


def _most_like(configuration: Configuration, tried: Sequence[Configuration]) -> Configuration:
    """The one that differs in the fewest choices, then in the fewest values, then least in size."""

    def distance(other: Configuration) -> tuple[int, int, int]:
        differing = [value for name, value in configuration.values.items() if other.values[name] != value]
        return sum(isinstance(value, str | bool) for value in differing), len(differing), abs(other.n - configuration.n)

    return min(tried, key=distance)
