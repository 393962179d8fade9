"""The corners of a sweep that cannot be run, and what the user is told of them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..errors import BadInput
from .blocks import OF_PROBLEM, Block

PAIR, INSTANCE, VALUES = "pair", "instance", "values"
"""What is at fault: the solver on this problem, the problem's n and values, or the solver's values."""
MOST_NAMED = 4


class Skip(NamedTuple):
    fault: str
    reason: str
    n: int
    place: str = ""
    """Where the value at fault was given, if one value is."""

    def __str__(self) -> str:
        return f"{self.place}: {self.reason}" if self.place else self.reason


def refuse_if_fatal(skips: Sequence[tuple[Block, Skip]], running: Sequence[Block]) -> None:
    """Skipping is for corners. Values that leave a solver's or a problem's block nothing to run are a mistake."""
    solvers = {block.origins[0] for block in running}
    problems = {block.origins[1] for block in running}
    problems |= {block.origins[1] for block, skip in skips if skip.fault != INSTANCE}
    for block, skip in skips:
        has_own_values = any(key.startswith(OF_PROBLEM) for key in block.given)
        if skip.fault == VALUES and block.origins[0] not in solvers:
            raise BadInput(str(skip))
        if skip.fault == INSTANCE and has_own_values and block.origins[1] not in problems:
            raise BadInput(str(skip))
    if not running:
        reasons = list(dict.fromkeys(str(skip) for _, skip in skips))[:MOST_NAMED]
        raise BadInput(f"nothing is left to run: {'; '.join(reasons)}")


def skip_note(skips: Iterable[tuple[Block, Skip]]) -> str:
    """A line for each solver or problem that lost something, with the first reason."""
    groups: dict[tuple[str, str], list[tuple[Block, Skip]]] = defaultdict(list)
    for block, skip in skips:
        groups[skip.fault, block.problem.name if skip.fault == INSTANCE else block.solver.name].append((block, skip))
    lines = []
    for (fault, name), group in groups.items():
        if fault == PAIR:
            what = f"{name} on {_some(block.problem.name for block, _ in group)}"
        elif fault == INSTANCE:
            what = f"{name} at n = {_some(str(skip.n) for _, skip in group)}"
        else:
            what = f"{len(group):,} {'setting' if len(group) == 1 else 'settings'} of {name}"
        reasons = list(dict.fromkeys(skip.reason for _, skip in group))
        lines.append(f"Skipped {what}: {'for example, ' if len(reasons) > 1 else ''}{reasons[0].rstrip('.')}.")
    return "\n".join(lines)


def _some(names: Iterable[str]) -> str:
    *others, last = distinct = list(dict.fromkeys(names))
    if len(distinct) > MOST_NAMED:
        return f"{', '.join(distinct[: MOST_NAMED - 1])} and {len(distinct) - MOST_NAMED + 1:,} more"
    return f"{', '.join(others)} and {last}" if others else last
