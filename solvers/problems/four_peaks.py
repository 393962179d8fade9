"""Four Peaks: the longer of the leading ones (head) and the trailing zeros (tail) counts, with a bonus for both."""

import math
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from ..contract import Bits, ProblemParams, Space
from ..native import Cells, kernel
from ..native.primitives import select
from ..operators.walk import LocalMoves, Walk, set_gene
from ..parameters import Parameter
from ..runtime.run import Run
from .bit_counts import head_after_flip, leading_ones, tail_after_flip, trailing_zeros
from .built_in import TARGET, BuiltInProblem, Candidates, Checker, CostKernel

THRESHOLD = Parameter("threshold", float, 0.1, "the share of n that head and tail must both exceed", low=0, high=0.5)
HEAD, TAIL = range(2)


class Peaks(NamedTuple):
    threshold: int
    ends: Cells
    """The HEAD and TAIL of the candidate that was last costed."""


@kernel
def _cost_of_ends(n: int, threshold: int, head: int, tail: int) -> int:
    return 2 * n - threshold - 1 - max(head, tail) - select(min(head, tail) > threshold, n, 0)


@kernel
def shortfall(run: Run, peaks: Peaks, genes: Cells) -> int:
    peaks.ends[HEAD] = head = leading_ones(genes, run.n)
    peaks.ends[TAIL] = tail = trailing_zeros(genes, run.n)
    return _cost_of_ends(run.n, peaks.threshold, head, tail)


@kernel
def _ends_after_flip(run: Run, walk: Walk, position: int) -> tuple[int, int]:
    genes, ends = walk.genes, walk.data.ends
    return head_after_flip(genes, run.n, ends[HEAD], position), tail_after_flip(genes, run.n, ends[TAIL], position)


@kernel
def after_flip(run: Run, walk: Walk, cost: int, position: int, bit: int) -> int:
    head, tail = _ends_after_flip(run, walk, position)
    return _cost_of_ends(run.n, walk.data.threshold, head, tail)


@kernel
def flip(run: Run, walk: Walk, position: int, bit: int) -> None:
    walk.data.ends[HEAD], walk.data.ends[TAIL] = _ends_after_flip(run, walk, position)
    set_gene(run, walk, position, bit)


def threshold_in_bits(n: int, params: ProblemParams) -> int:
    return math.ceil(Fraction(str(params["threshold"])) * n)  # in binary, 0.07 * 100 would round up to 8


class FourPeaks(BuiltInProblem):
    name = "four-peaks"
    source = "Grow both a head of ones and a tail of zeros, past two easier peaks (Baluja and Caruana, 1995)"
    cost_name = "shortfall from the highest peak"
    picture = "bits"
    parameters = (THRESHOLD, TARGET)
    local_moves = (LocalMoves("move", after_flip, flip),)

    def space(self, n: int, params: ProblemParams) -> Space:
        return Bits(n)

    def objection(self, n: int, params: ProblemParams) -> str | None:
        needed = 2 * threshold_in_bits(n, params) + 2
        if n < needed:
            return f"four-peaks with threshold {params['threshold']} needs {needed:,} bits for its ends, but n is {n:,}"
        return super().objection(n, params)

    def checker(self, n: int, params: ProblemParams) -> Checker:
        threshold = threshold_in_bits(n, params)

        def cost(bits: Candidates) -> Any:
            head = np.cumprod(bits, axis=-1).sum(axis=-1)
            tail = np.cumprod(1 - bits[..., ::-1], axis=-1).sum(axis=-1)
            return 2 * n - threshold - 1 - np.maximum(head, tail) - n * ((head > threshold) & (tail > threshold))

        return cost

    def cost_kernel(self, n: int, params: ProblemParams) -> CostKernel:
        return shortfall, Peaks(threshold_in_bits(n, params), np.zeros(2, np.int64))


problem = FourPeaks()
