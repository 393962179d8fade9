"""The textbook generational genetic algorithm, with every operator a parameter."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..contract import CANDIDATES
from ..native import Kernel
from ..native.primitives import copy_block
from ..operators.breeding import is_users
from ..operators.callbacks import call_crossover_twice, call_mutations, call_selection
from ..operators.crossover import cross_permutations
from ..operators.gene_mutation import (
    MEAN_MUTATIONS,
    PERMUTATION_MUTATIONS,
    Mutator,
    mutate_permutation,
    mutate_string,
    new_mutator,
    reset_mutator,
)
from ..operators.population import Population, cost_of, genes_in, populate, shared_parameters
from ..operators.selection import SELECTIONS, TOURNAMENT, Selector, cheapest, new_selector, select_parent, survey
from ..operators.string_crossover import STRING_CROSSOVERS, cross_strings
from ..parameters import Budget
from ..problems.genetic import GeneticSolver
from ..runtime.spending import most_without_restarts
from ..toolkit import Cells, Landscape, Parameter, Params, Run, interrupted, kernel, record, running, uniform

SOURCE = "Mitchell, An Introduction to Genetic Algorithms; Eiben and Smith, Introduction to Evolutionary Computing"

POPULATION, CROSSOVER, MUTATION = shared_parameters(least_population=1, crossover="order")
PARAMETERS = (
    POPULATION,
    Parameter("elites", int, 1, "the best members, copied unchanged; fewer than `population`", low=0, tuning="0..4"),
    Parameter("selection", str, "tournament", "how a parent is chosen", choices=SELECTIONS),
    Parameter(
        "tournament",
        int,
        2,
        "members drawn, of which the best is the parent",
        low=1,
        high=1_000_000,
        tuning="2..50:log",
    ),
    replace(CROSSOVER, follows_problem=True),
    Parameter("crossover_rate", float, 0.7, "the chance that a pair is crossed, and not copied", low=0, high=1),
    replace(MUTATION, default="genes", choices=PERMUTATION_MUTATIONS),
    MEAN_MUTATIONS,
)
STRING_CHOICES = {"crossover": STRING_CROSSOVERS, "mutation": ("genes",)}


def adapt(landscape: Landscape) -> tuple[Parameter, ...]:
    choices = {} if landscape.permuted else STRING_CHOICES
    return tuple(
        replace(p, choices=choices[p.name], default=choices[p.name][0]) if p.name in choices else p for p in PARAMETERS
    )


def conflict(params: Mapping[str, Any]) -> str | None:
    if params["elites"] >= params["population"]:
        return f"ga needs fewer elites than its population of {params['population']:,}, not {params['elites']:,}"
    return None


class Buffers(NamedTuple):
    population: Population
    """Two generations, each with a spare slot after it for a child that has no room."""
    latest: Cells
    """One cell: the first slot of the latest whole generation."""
    selector: Selector
    mutator: Mutator
    select: Kernel
    cross: Kernel
    mutate: Kernel


def allocate(landscape: Landscape, params: Params) -> Buffers:
    size = params.population
    cross, mutate = (cross_permutations, mutate_permutation) if landscape.permuted else (cross_strings, mutate_string)
    survey_for = TOURNAMENT if is_users(params.selection) else params.selection  # a tournament needs only the elites
    return Buffers(
        population=landscape.new_population(size, spare_slots=size + 2),
        latest=np.zeros(1, np.int64),
        selector=new_selector(size, survey_for, params.tournament, params.elites),
        mutator=new_mutator(landscape.n, params.mutations),
        select=call_selection if is_users(params.selection) else select_built_in,
        cross=call_crossover_twice if is_users(params.crossover) else cross,
        mutate=call_mutations if is_users(params.mutation) else mutate,
    )


def ranked(buffers: Buffers) -> NDArray[np.integer]:
    population, first = buffers.population, buffers.latest[0]
    return population.genes[first + np.argsort(population.costs[first : first + population.size], kind="stable"), :-1]


@kernel
def search(run: Run, params: Params, buffers: Buffers) -> None:
    population, selector, size = buffers.population, buffers.selector, params.population
    buffers.latest[0], old, new = 0, 0, size + 1
    if not populate(run, population):
        return
    reset_mutator(run, buffers.mutator)
    while running(run, size):
        survey(selector, population.costs[old:])
        for rank in range(params.elites):
            clone(population, old + selector.ranks.members[rank], new + rank)
        for child in range(params.elites, size, 2):
            first = old + buffers.select(run, params.selection, selector, population.costs[old:])
            second = old + buffers.select(run, params.selection, selector, population.costs[old:])
            if not breed(run, params, buffers, (first, second), new + child, min(2, size - child)):
                return
        buffers.latest[0], old, new = new, new, old
        run.iterations += 1
        run.evaluations += size - params.elites
        best = old + cheapest(population.costs[old:], size)
        record(run, population.costs[best], genes_in(population, best))


@kernel
def select_built_in(run: Run, selection: int, selector: Selector, costs: Cells) -> int:
    return select_parent(run, selector, costs)


@kernel
def clone(population: Population, original: int, slot: int) -> None:
    copy_block(genes_in(population, original), genes_in(population, slot), population.n)
    population.costs[slot] = population.costs[original]


@kernel
def breed(run: Run, params: Params, buffers: Buffers, parents: tuple[int, int], slot: int, room: int) -> bool:
    """Make a pair's children in `slot` and the next, and mutate and cost `room` of them. False if interrupted."""
    population = buffers.population
    crossed = uniform(run) < params.crossover_rate
    if crossed:
        pair = genes_in(population, parents[0]), genes_in(population, parents[1])
        children = genes_in(population, slot), genes_in(population, slot + 1)
        buffers.cross(run, params.crossover, pair, children, population.marks)
    else:
        clone(population, parents[0], slot)
        clone(population, parents[1], slot + 1)
    for child in range(slot, slot + room):
        genes = genes_in(population, child)
        mutated = buffers.mutate(run, params.mutation, buffers.mutator, genes, population.values)
        if interrupted(run, population.work + params.tournament):
            return False
        if crossed or mutated:  # a mere copy has its parent's cost already
            population.costs[child] = cost_of(run, population, genes)
    return True


def most_evaluations(landscape: Landscape, params: Params, budget: Budget) -> int | None:
    return most_without_restarts(budget, start=params.population, iteration=max(1, params.population - params.elites))


solver = GeneticSolver(
    name="ga",
    version="2",
    source=SOURCE,
    iteration="one generation",
    parameters=PARAMETERS,
    default_budget={"max_iterations": 10_000},
    counts=CANDIDATES,
    most_evaluations=most_evaluations,
    search=search,
    allocate=allocate,
    boards=ranked,
    swaps=True,
    adapt=adapt,
    roles=("selection", "crossover", "mutation"),
    conflict=conflict,
)
