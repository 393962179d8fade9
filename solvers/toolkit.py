"""All that a compiled solver of one's own needs. docs/solvers.md shows how it is used."""

from .native import Cells, kernel
from .operators.crossover import CROSSOVERS, cross, draw_cuts
from .operators.draws import below, other_than, permute, segment, shuffle, uniform
from .operators.gene_mutation import Mutator, mutate_string, new_mutator, reset_mutator
from .operators.mutation import MUTATIONS, mutate
from .operators.population import Population, cost_of, genes_in, populate
from .operators.selection import SELECTIONS, Selector, new_selector, select_parent, survey
from .operators.string_crossover import STRING_CROSSOVERS, cross_strings
from .operators.walk import Walk, accept, propose, start
from .parameters import Parameter, PerQueen
from .problems.general import NEIGHBOURHOOD, GeneralSolver
from .problems.landscape import Landscape
from .problems.queens.board import (
    Board,
    attackers,
    attacks,
    clear,
    move,
    move_change,
    new_board,
    permutation_cost,
    place,
    start_permuted,
    start_scattered,
    swap,
    swap_change,
)
from .problems.queens.solver import CompiledSolver
from .runtime.compiled import Params
from .runtime.run import NO_LIMIT, Run, interrupted, note, record, restart, running
from .runtime.spending import MAX_RESTARTS

__all__ = [
    "CROSSOVERS", "MAX_RESTARTS", "MUTATIONS", "NEIGHBOURHOOD", "NO_LIMIT", "SELECTIONS", "STRING_CROSSOVERS", "Board",
    "Cells", "CompiledSolver", "GeneralSolver", "Landscape", "Mutator", "Parameter", "Params", "PerQueen", "Population",
    "Run", "Selector", "Walk", "accept", "attackers", "attacks", "below", "clear", "cost_of", "cross", "cross_strings",
    "draw_cuts", "genes_in", "interrupted", "kernel", "move", "move_change", "mutate", "mutate_string", "new_board",
    "new_mutator", "new_selector", "note", "other_than", "permutation_cost", "permute", "place", "populate", "propose",
    "record", "reset_mutator", "restart", "running", "segment", "select_parent", "shuffle", "start", "start_permuted",
    "start_scattered", "survey", "swap", "swap_change", "uniform",
]  # fmt: skip
