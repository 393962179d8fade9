"""The crossover and the mutation of a genetic algorithm on permutations, each built in or a user's."""

from typing import Any, NamedTuple

from ..native import Kernel
from .callbacks import OperatorCallback, call_crossover, call_mutation, no_cuts
from .crossover import cross, draw_cuts


class Breeding(NamedTuple):
    draw_cuts: Kernel
    cross: Kernel
    mutate: Kernel
    """`mutate(run, params.mutation, genes)` makes one mutation."""


def is_users(operator: object) -> bool:
    """Whether the value of a parameter such as `params.crossover` stands for a user's function."""
    return isinstance(operator, OperatorCallback)


def new_breeding(params: Any, built_in_mutation: Kernel) -> Breeding:
    crossover = (no_cuts, call_crossover) if is_users(params.crossover) else (draw_cuts, cross)
    return Breeding(*crossover, call_mutation if is_users(params.mutation) else built_in_mutation)
