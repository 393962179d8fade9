"""Crossovers of two permutations. Each makes one child, and is given its cuts. A segment includes both its ends."""

from ..native import Cells, kernel
from ..native.primitives import copy_block, has_vector_sieve, select, sieve_by_vectors
from ..runtime.run import Run
from .cells import copy, fill, same
from .draws import below, segment

CROSSOVERS = ("cut-fill", "merge", "pmx", "order", "cycle", "none")
CUT_FILL, MERGE, PMX, ORDER, CYCLE, NONE = range(6)
FEW_GENES = 24
"""Up to this n, loops of a fixed length are quicker than a vector sieve, whose results take a while to read back."""


@kernel
def draw_cuts(run: Run, kind: int) -> tuple[int, int]:
    """The cuts that a pair's two children share."""
    if kind == CUT_FILL:
        return 1 + below(run, run.n - 1), 0
    if kind in (PMX, ORDER):
        return segment(run)
    return 0, 0


@kernel
def cross(run: Run, kind: int, cuts: tuple[int, int], first: Cells, second: Cells, child: Cells, marks: Cells) -> None:
    """Make a child by the crossover of this kind. `marks` is 4(n + 1) cells of scratch.

    The child needs n + 1 cells: to avoid a branch, some crossovers write every value and advance only past those kept.
    """
    if kind == CUT_FILL:
        cut_fill(first, second, child, marks, run.n, cuts[0])
    elif kind == MERGE:
        merge(run, first, second, child, marks)
    elif kind == PMX:
        pmx(first, second, child, marks, run.n, cuts)
    elif kind == ORDER:
        order(first, second, child, marks, run.n, cuts)
    elif kind == CYCLE:
        cycle(first, second, child, marks, run.n)
    else:
        copy(first, child, run.n)


@kernel
def cross_permutations(
    run: Run, kind: int, parents: tuple[Cells, Cells], children: tuple[Cells, Cells], marks: Cells
) -> None:
    """Make both of a pair's children, with the same cuts."""
    cuts = draw_cuts(run, kind)
    for child in range(2):
        cross(run, kind, cuts, parents[child], parents[1 - child], children[child], marks)


@kernel
def sieve(genes: Cells, n: int, unwanted: Cells, count: int, out: Cells, wanted: Cells) -> None:
    """Copy a permutation to `out`, in order, without the first `count` values of `unwanted`. `wanted` is scratch."""
    if sieve_by_vectors(genes, n, unwanted, count, out):
        return
    fill(wanted, n, 1)
    for index in range(count):
        wanted[unwanted[index]] = 0
    _copy_wanted(genes, n, wanted, out)


@kernel
def _copy_wanted(genes: Cells, n: int, wanted: Cells, out: Cells) -> None:
    filled = 0
    for position in range(n):
        out[filled] = value = genes[position]
        filled += wanted[value]


@kernel
def cut_fill(first: Cells, second: Cells, child: Cells, scratch: Cells, n: int, cut: int) -> None:
    """The first parent's genes left of the cut, then the missing values in the second parent's order."""
    if n > FEW_GENES or not has_vector_sieve():
        copy_block(first, child, n)
        sieve(second, n, first, cut, child[cut:], scratch)
        return
    for position in range(n):
        child[position] = value = first[position]
        scratch[value] = position >= cut
    _copy_wanted(second, n, scratch, child[cut:])


@kernel
def merge(run: Run, first: Cells, second: Cells, child: Cells, scratch: Cells) -> None:
    """Gene by gene, a coin picks the parent that gives its leftmost value not yet taken.

    Each parent becomes a linked list, so that no step has to skip an unpredictable number of taken values.
    """
    n = run.n
    if same(first, second, n):  # as is usual once a population has converged
        copy(first, child, n)
        return
    first_links, second_links = scratch, scratch[2 * (n + 1) :]
    first_head, second_head = _link(first, first_links, n), _link(second, second_links, n)
    for position in range(n):
        child[position] = value = select(below(run, 2) == 0, first_head, second_head)
        first_head, second_head = _unlink(first_links, first_head, value), _unlink(second_links, second_head, value)


@kernel
def _link(genes: Cells, links: Cells, n: int) -> int:
    """Make a linked list of the genes, and return its head. Value v has its neighbours at 2v and 2v + 1; n is none."""
    before = n
    for position in range(n):
        value = genes[position]
        links[2 * value], links[2 * before + 1] = before, value
        before = value
    links[2 * before + 1] = n
    return genes[0]


@kernel
def _unlink(links: Cells, head: int, value: int) -> int:
    """Take a value out of a list, and return the list's head."""
    before, after = links[2 * value], links[2 * value + 1]
    links[2 * before + 1], links[2 * after] = after, before
    return select(value == head, after, head)


@kernel
def pmx(first: Cells, second: Cells, child: Cells, where: Cells, n: int, cuts: tuple[int, int]) -> None:
    """Partially mapped: the second parent, with the first's segment brought into place by swaps."""
    for position in range(n):
        child[position] = value = second[position]
        where[value] = position
    for position in range(cuts[0], cuts[1] + 1):
        value, displaced = first[position], child[position]
        origin = where[value]
        child[origin], where[displaced] = displaced, origin
        child[position] = value


@kernel
def order(first: Cells, second: Cells, child: Cells, scratch: Cells, n: int, cuts: tuple[int, int]) -> None:
    """Keep the first parent's segment. From its end, wrapping round, add the missing values in the second's order."""
    low, high = cuts
    length, after = high + 1 - low, n - 1 - high
    turned, missing = scratch[n:], scratch[2 * n :]
    copy_block(second[high + 1 :], turned, after)
    copy_block(second, turned[after:], high + 1)
    sieve(turned, n, first[low:], length, missing, scratch)
    copy_block(missing[after:], child, low)
    copy_block(first[low:], child[low:], length)
    copy_block(missing, child[high + 1 :], after)


@kernel
def cycle(first: Cells, second: Cells, child: Cells, where: Cells, n: int) -> None:
    """The cycles of positions, from the left, come from the first and the second parent in turn."""
    for position in range(n):
        where[first[position]] = position
    fill(child, n, n)
    giver, other = first, second
    for start in range(n):
        if child[start] == n:
            child[start] = giver[start]
            position = where[second[start]]
            while position != start:
                child[position] = giver[position]
                position = where[second[position]]
            giver, other = other, giver
