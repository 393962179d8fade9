"""Mutation by gene of a walk's candidate, as moves that can be taken back."""

from typing import Any, NamedTuple

import numpy as np

from ..native import Cells, Kernel, kernel
from ..runtime.run import Run
from .draws import below
from .gene_mutation import Mutator, draw_gap, new_mutator
from .walk import Walk, cost_by_making, undoing

POSITION, CHOICE, MOVES = range(3)


class WalkMutator(NamedTuple):
    gaps: Mutator
    state: Cells
    """The next mutation's POSITION and its CHOICE among the partners, and the last mutation's MOVES."""
    undo: Cells
    """The position and the partner that undo each of those moves."""
    step: Kernel
    """`step(run, walk, cost, position, partner)` makes a move, and returns the new cost if the walk is `local`."""


def new_walk_mutator(walk: Walk, mutations: float) -> WalkMutator:
    n = len(walk.genes)
    step = _only_make if not walk.local else _make_and_add if walk.cost_after is cost_by_making else _cost_and_make
    return WalkMutator(new_mutator(n, mutations), np.zeros(3, np.int64), np.zeros(2 * n, np.int32), step)


@kernel
def _only_make(run: Run, walk: Walk, cost: Any, position: int, partner: int) -> Any:
    walk.make(run, walk, position, partner)
    return cost


@kernel
def _make_and_add(run: Run, walk: Walk, cost: Any, position: int, partner: int) -> Any:
    return cost + walk.make(run, walk, position, partner)


@kernel
def _cost_and_make(run: Run, walk: Walk, cost: Any, position: int, partner: int) -> Any:
    after = walk.cost_after(run, walk, cost, position, partner)
    walk.make(run, walk, position, partner)
    return after


@kernel
def _choose_ahead(run: Run, walk: Walk, mutator: WalkMutator) -> None:
    """Like a gap, a choice is drawn one mutation early."""
    mutator.state[CHOICE] = below(run, walk.values - 1) if walk.permuted or walk.values > 2 else 0


@kernel
def reset_walk_mutator(run: Run, walk: Walk, mutator: WalkMutator) -> None:
    """Every run must begin with this."""
    draw_gap(run, mutator.gaps)
    _choose_ahead(run, walk, mutator)
    mutator.state[POSITION] = draw_gap(run, mutator.gaps)


@kernel
def mutate_walk(run: Run, walk: Walk, mutator: WalkMutator, cost: Any) -> Any:
    """Mutate a walk's candidate, which costs `cost`, by moves that `take_back` can undo. Returns its new cost."""
    position, moves = mutator.state[POSITION], 0
    while position < run.n:
        choice = mutator.state[CHOICE]
        _choose_ahead(run, walk, mutator)
        gap = draw_gap(run, mutator.gaps)
        excluded = position if walk.permuted else walk.genes[position]
        partner = choice + (choice >= excluded)
        mutator.undo[2 * moves], mutator.undo[2 * moves + 1] = position, undoing(walk, position, partner)
        cost = mutator.step(run, walk, cost, position, partner)
        position, moves = position + 1 + gap, moves + 1
    mutator.state[POSITION], mutator.state[MOVES] = position - run.n, moves
    return cost if walk.local or moves == 0 else walk.cost(run, walk.data, walk.genes)


@kernel
def take_back(run: Run, walk: Walk, mutator: WalkMutator) -> None:
    for move in range(mutator.state[MOVES] - 1, -1, -1):
        walk.make(run, walk, mutator.undo[2 * move], mutator.undo[2 * move + 1])
