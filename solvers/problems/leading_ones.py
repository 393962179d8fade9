"""LeadingOnes: a one counts only if every bit before it is a one too."""

import numpy as np

from ..contract import Bits, ProblemParams, Space
from ..native import Cells, kernel
from ..operators.walk import LocalMoves, Walk
from ..runtime.run import Run
from .bit_counts import head_after_flip, leading_ones
from .built_in import BuiltInProblem, Checker, CostKernel


@kernel
def shortfall(run: Run, unused: int, genes: Cells) -> int:
    return run.n - leading_ones(genes, run.n)


@kernel
def after_flip(run: Run, walk: Walk, cost: int, position: int, bit: int) -> int:
    return run.n - head_after_flip(walk.genes, run.n, run.n - cost, position)


class LeadingOnes(BuiltInProblem):
    name = "leading-ones"
    source = "Lengthen the leading run of ones (Rudolph, 1997)"
    cost_name = "bits after the leading ones"
    picture = "bits"
    local_moves = (LocalMoves("move", after_flip),)

    def space(self, n: int, params: ProblemParams) -> Space:
        return Bits(n)

    def checker(self, n: int, params: ProblemParams) -> Checker:
        return lambda bits: n - np.cumprod(bits, axis=-1).sum(axis=-1)

    def cost_kernel(self, n: int, params: ProblemParams) -> CostKernel:
        return shortfall, 0


problem = LeadingOnes()
