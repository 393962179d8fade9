"""One candidate that changes a move at a time, on any problem.

A move is a position and its partner. Under `move`, the position takes the partner as its value. Under `swap` and
`reverse`, the partner is another position.
"""

from typing import Any, NamedTuple

from ..native import Cells, Kernel, kernel
from ..runtime.run import Run, record, record_step, touch
from .draws import below, other_than, other_value
from .mutation import exchange, invert


class LocalMoves(NamedTuple):
    """A problem's own kernels for one neighbourhood. They may keep notes in its data about the walk's candidate."""

    neighbourhood: str
    cost_after: Kernel
    """`cost_after(run, walk, cost, position, partner)`: what a candidate that costs `cost` would cost after a move."""
    make: Kernel | None = None
    """`make(run, walk, position, partner)`, if a move must also change the notes."""
    cost: Kernel | None = None
    """`cost(run, data, genes)`, if the problem's usual cost does not leave the notes right."""
    partner: Kernel | None = None
    """`partner(run, walk, position)`, if the problem can draw one more quickly."""
    cost_after_ordered: Kernel | None = None
    """As `cost_after`, if that is quicker when the partner is known to be a later position."""


class Walk(NamedTuple):
    genes: Cells
    """The candidate."""
    values: int
    """How many values a gene can have."""
    permuted: bool
    local: bool
    """Whether `cost_after` is the problem's own, and so quicker than costing the whole candidate."""
    work: int
    """Roughly how many cells a move touches."""
    start_work: int
    """The same for a start."""
    data: Any
    """What the problem's kernels need."""
    randomise: Kernel
    cost: Kernel
    partner: Kernel
    cost_after: Kernel
    make: Kernel


@kernel
def start(run: Run, walk: Walk) -> Any:
    """Start from a random candidate. It counts as one evaluation, and is recorded. Returns its cost."""
    walk.randomise(run, walk.genes, walk.values)
    cost = walk.cost(run, walk.data, walk.genes)
    run.evaluations += 1
    record(run, cost, walk.genes)
    return cost


@kernel
def propose(run: Run, walk: Walk, cost: Any) -> tuple[int, int, Any]:
    """A random move, and the cost after it. It counts as one iteration and one evaluation."""
    run.iterations += 1
    run.evaluations += 1
    position = below(run, run.n)
    partner = walk.partner(run, walk, position)
    return position, partner, walk.cost_after(run, walk, cost, position, partner)


@kernel
def accept(run: Run, walk: Walk, position: int, partner: int, cost: Any) -> None:
    """Make a move, and record the result, which costs `cost`."""
    walk.make(run, walk, position, partner)
    record_step(run, cost, walk.genes)


@kernel
def undoing(walk: Walk, position: int, partner: int) -> int:
    """Before a move: the partner of the move, at the same position, that would undo it."""
    return partner if walk.permuted else walk.genes[position]


@kernel
def cost_by_trying(run: Run, walk: Walk, cost: Any, position: int, partner: int) -> Any:
    """`cost_after` for any problem: make the move, cost the whole candidate, and undo the move."""
    back, unsaved = undoing(walk, position, partner), run.unsaved
    walk.make(run, walk, position, partner)
    after = walk.cost(run, walk.data, walk.genes)
    walk.make(run, walk, position, back)
    run.unsaved = unsaved  # no position has changed after all
    return after


@kernel
def cost_by_making(run: Run, walk: Walk, cost: Any, position: int, partner: int) -> Any:
    """`cost_after` for a problem whose `make` returns what the move added to the cost."""
    back, unsaved = undoing(walk, position, partner), run.unsaved
    added = walk.make(run, walk, position, partner)
    walk.make(run, walk, position, back)
    run.unsaved = unsaved
    return cost + added


@kernel
def _other_value(run: Run, walk: Walk, position: int) -> int:
    return other_value(run, walk.values, walk.genes[position])


@kernel
def _other_position(run: Run, walk: Walk, position: int) -> int:
    return other_than(run, run.n, position)


@kernel
def set_gene(run: Run, walk: Walk, position: int, value: int) -> None:
    walk.genes[position] = value
    touch(run, position)


@kernel
def swap_genes(run: Run, walk: Walk, position: int, partner: int) -> None:
    exchange(walk.genes, position, partner)
    touch(run, position)
    touch(run, partner)


@kernel
def reverse_genes(run: Run, walk: Walk, position: int, partner: int) -> None:
    invert(walk.genes, min(position, partner), max(position, partner))
    run.unsaved = run.n


NEIGHBOURHOODS = {
    "move": (_other_value, set_gene),
    "swap": (_other_position, swap_genes),
    "reverse": (_other_position, reverse_genes),
}
"""For each, the kernels that draw a position's partner and that make a move."""
