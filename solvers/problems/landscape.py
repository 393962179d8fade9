"""An instance as a general solver sees it: the solver asks for a walk or a population, and names no problem."""

import math
from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np

from ..contract import PERMUTATIONS, CostSteps, Instance
from ..native import Kernel
from ..native.primitives import LANES
from ..operators.best_move import Scanner, new_scanner
from ..operators.draws import random_permutation, random_string
from ..operators.population import Population
from ..operators.walk import NEIGHBOURHOODS, LocalMoves, Walk, cost_by_trying
from ..runtime.run import NO_LIMIT
from .built_in import BuiltInProblem, CostKernel
from .user_cost import UserCost, call_back


class Landscape(ABC):
    """Only `new_walk` and `new_population` build the instance. Each batch has its own landscape."""

    ceiling: float
    """A number above every cost, of the type that the kernel's costs have."""
    usual_costs: int | None = None
    """If costs are whole numbers from 0 and nearly all below some small bound: that bound."""
    most_improvements = NO_LIMIT
    """How many times one climb can lower the cost."""
    shortest_climb: float | None = None
    """If the problem has a scanner of its own: how many moves steepest ascent averages, at least, to a dead end."""

    def __init__(self, instance: Instance) -> None:
        self.instance, self.n, self.space = instance, instance.n, instance.space
        self.neighbourhoods = self.space.neighbourhoods
        self.neighbourhood = self.neighbourhoods[0]
        """The default, until the solver chooses. It decides the space too, where a problem has two."""

    @property
    def permuted(self) -> bool:
        return self.neighbourhood != "move"

    @property
    def kind(self) -> str:
        """What is searched: bits, integers or permutations."""
        return PERMUTATIONS if self.permuted else self.space.kind

    @property
    def neighbours(self) -> int:
        """How many neighbours a candidate has."""
        return math.comb(self.n, 2) if self.permuted else self.n * (self.space.k - 1)

    @property
    def local_moves(self) -> LocalMoves | None:
        """The problem's own kernels for this neighbourhood, if it has any."""
        return None

    def cost_steps(self) -> CostSteps | None:
        """The scale of the costs, or None for the problem that the solvers' declared defaults were chosen for."""
        return self.instance.problem.cost_steps(self.n, self.instance.params)

    def explain(self, raised: BaseException) -> BaseException:
        """The cause behind an exception that a kernel raised."""
        return raised

    def new_scanner(self, walk: Walk) -> Scanner:
        return new_scanner(walk, self._worthwhile(self.local_moves))

    def new_walk(self, moving: bool = True) -> Walk:
        """A walk that is not `moving` only ever starts afresh, so it spares the notes that make moves quick to cost."""
        cost, data = self._cost_kernel()
        partner, make = NEIGHBOURHOODS[self.neighbourhood]
        local = self._worthwhile(self.local_moves) if moving else None
        moves = local or LocalMoves(self.neighbourhood, cost_by_trying)
        return Walk(
            genes=self._walk_genes(data),
            values=self.space.k,
            permuted=self.permuted,
            local=local is not None,
            work=self._move_work() if local else self._work(),
            start_work=self._work(),
            data=data,
            randomise=self._randomise(),
            cost=moves.cost or cost,
            partner=moves.partner or partner,
            cost_after=moves.cost_after,
            make=moves.make or make,
        )

    def new_population(self, size: int, spare_slots: int = 0) -> Population:
        cost, data = self._cost_kernel()
        slots, row = size + spare_slots, self.n + 1
        return Population(
            size=size,
            n=self.n,
            values=self.space.k,
            genes=self._new_genes(slots * row).reshape(slots, row),
            costs=np.zeros(slots, type(self.ceiling)),
            ceiling=self.ceiling,
            marks=self._new_genes(4 * row),
            work=self._work(),
            data=data,
            randomise=self._randomise(),
            cost=cost,
        )

    def _new_genes(self, count: int) -> np.ndarray:
        return np.zeros(count + LANES, self._gene_type())[:count]  # kernels may read LANES cells at once, anywhere

    def _walk_genes(self, data: Any) -> np.ndarray:
        return self._new_genes(self.n)

    def _randomise(self) -> Kernel:
        return random_permutation if self.permuted else random_string

    def _worthwhile(self, moves: LocalMoves | None) -> LocalMoves | None:
        return moves

    def _move_work(self) -> int:
        return self._work() if self.neighbourhood == "reverse" else 2 * math.ceil(self._work() / self.n)

    @abstractmethod
    def _cost_kernel(self) -> CostKernel: ...

    @abstractmethod
    def _gene_type(self) -> type: ...

    @abstractmethod
    def _work(self) -> int:
        """Roughly how many cells it takes to cost a whole candidate."""


class BuiltInLandscape(Landscape):
    ceiling = NO_LIMIT

    def __init__(self, instance: Instance, problem: BuiltInProblem) -> None:
        super().__init__(instance)
        self.problem = problem
        self.neighbourhood = problem.neighbourhood or self.neighbourhood

    @property
    def local_moves(self) -> LocalMoves | None:
        return next((moves for moves in self.problem.local_moves if moves.neighbourhood == self.neighbourhood), None)

    def _worthwhile(self, moves: LocalMoves | None) -> LocalMoves | None:
        return moves if moves is None or self.n >= self.problem.local_from else self.problem.small_moves

    def _cost_kernel(self) -> CostKernel:
        return self.problem.cost_kernel(self.n, self.instance.params)

    def _gene_type(self) -> type:
        """Narrow genes are quicker to copy, but each further type is another compilation."""
        narrow = np.uint16 if self.permuted else np.uint8
        return narrow if self.space.k <= np.iinfo(narrow).max else np.int32

    def _work(self) -> int:
        return self.problem.work(self.n, self.instance.params)


class UserLandscape(Landscape):
    ceiling = math.inf

    @cached_property
    def _user_cost(self) -> UserCost:
        return UserCost(self.instance.built.cost, self.n)

    def explain(self, raised: BaseException) -> BaseException:
        return self._user_cost.explain(raised)

    def _cost_kernel(self) -> CostKernel:
        return call_back, self._user_cost.callback

    def _gene_type(self) -> type:
        return np.int32

    def _work(self) -> int:
        return self._user_cost.work
