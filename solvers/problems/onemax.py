"""OneMax: every bit should be a one."""

from ..contract import Bits, ProblemParams, Space
from ..native import Cells, kernel
from ..operators.walk import LocalMoves, Walk
from ..runtime.run import Run
from .bit_counts import count_ones
from .built_in import BuiltInProblem, Checker, CostKernel


@kernel
def zeros(run: Run, unused: int, genes: Cells) -> int:
    return run.n - count_ones(genes, run.n)


@kernel
def after_flip(run: Run, walk: Walk, cost: int, position: int, bit: int) -> int:
    return cost + 1 - 2 * bit


class OneMax(BuiltInProblem):
    name = "onemax"
    source = "Make every bit a one: the simplest test of an evolutionary algorithm"
    cost_name = "zeros"
    picture = "bits"
    local_moves = (LocalMoves("move", after_flip),)

    def space(self, n: int, params: ProblemParams) -> Space:
        return Bits(n)

    def checker(self, n: int, params: ProblemParams) -> Checker:
        return lambda bits: n - bits.sum(axis=-1)

    def cost_kernel(self, n: int, params: ProblemParams) -> CostKernel:
        return zeros, 0


problem = OneMax()
