"""N-Queens as a problem: `candidate[row]` is the column of that row's queen."""

from ...contract import Integers, ProblemParams, Space
from ..built_in import BuiltInProblem, Checker, CostKernel
from .board import new_board, permutation_cost
from .checker import attacking_pairs

UNSOLVABLE = (2, 3)


class Queens(BuiltInProblem):
    name = "queens"
    source = "Place n queens on an n by n board so that no two attack each other"
    cost_name = "attacking pairs"
    picture = "board"
    version = ""
    parameters = ()

    def space(self, n: int, params: ProblemParams) -> Space:
        return Integers(n, n)

    def objection(self, n: int, params: ProblemParams) -> str | None:
        if n < 1 or n in UNSOLVABLE:
            return f"no board of {n} queens is a solution; n must be 1, or 4 or more"
        return None

    def checker(self, n: int, params: ProblemParams) -> Checker:
        return attacking_pairs

    def kernel(self, n: int, params: ProblemParams) -> CostKernel:
        return permutation_cost, new_board(n)


problem = Queens()
